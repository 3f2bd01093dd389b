//! Expected values come from the LangRef and from IEEE 754, and properties from Rust's own arithmetic.

use super::float::Arithmetic;
use super::integer::{self, Int};
use super::real::Real;
use super::*;
use amdgcn::ir::{BinaryOp, Flags, FloatMode, FloatPredicate, IntPredicate, Module, Type};
use amdgcn::target::Chip;
use amdgcn::text::Reader;

/// Each word holds its own address.
struct Addresses;

impl Inputs for Addresses {
    fn word(&mut self, address: Address, _: Site) -> u32 {
        address.offset() as u32
    }

    fn read_again(&mut self, _: Address, _: Site, _: Site) {}

    fn sample(&self, _: &Request) -> [u32; 4] {
        [7; 4]
    }
}

/// Runs a shader whose `%id` is its lane, in which f32 denormals are flushed.
fn run(convention: &str, lanes: u64, body: &str, rest: &str) -> Trace {
    let text = format!(
        "define {convention} i32 @main(i32 %id) \"denormal-fp-math-f32\"=\"preserve-sign\" {{\nentry:\n{body}\n}}\n{rest}"
    );
    let (chip, mut module) = (Chip::named("gfx900").unwrap(), Module::default());
    Reader::for_chip(chip).read(text.as_bytes(), &mut module).unwrap_or_else(|error| panic!("{error} in {text}"));
    let main = module.functions.iter().find(|(_, function)| function.name == "main").unwrap().0;
    let plan = Plan::new(&module, main, chip, false).unwrap();
    let arguments = vec![Column::from_fn(u64::MAX, |lane| Scalar::exact(lane as u64))];
    let launch = Launch { waves: vec![WaveLaunch { lanes, arguments }], ..Launch::default() };
    let first = plan.run(&launch, &mut Addresses, Races::default(), 10_000);
    plan.run(&launch, &mut Addresses, first.memory.races, 10_000)
}

/// What the first four lanes return.
fn results(trace: &Trace) -> [Option<u64>; 4] {
    assert!(trace.stop.is_none(), "{:?}", trace.stop);
    [0, 1, 2, 3].map(|lane| trace.endings[0].returned.1.first()?.at(lane).known())
}

fn four_lanes(body: &str, rest: &str) -> [Option<u64>; 4] {
    results(&run("amdgpu_cs", 0xf, body, rest))
}

/// The `%r` of some instructions, of a 32-bit type.
fn value(ty: &str, lines: &str) -> Scalar {
    let trace = run("amdgpu_cs", 1, &format!("{lines}\n%bits = bitcast {ty} %r to i32\nret i32 %bits"), "");
    trace.endings[0].returned.1[0].at(0)
}

#[test]
fn integers_follow_the_langref() {
    for (lines, expected) in [
        ("%r = add i32 2147483647, 1", Some(0x8000_0000)),
        ("%r = add nsw i32 2147483647, 1", None),
        ("%r = shl i32 1, 32", None),
        ("%r = lshr exact i32 5, 1", None),
        ("%r = srem i32 -7, 2", Some(0xffff_ffff)),
        ("%r = and i32 undef, 0", Some(0)),
        ("%r = and i32 poison, 0", None),
        ("%f = freeze i32 poison\n%r = and i32 %f, 0", Some(0)),
        ("%r = select i1 true, i32 3, i32 poison", Some(3)),
        ("%r = call i32 @llvm.fshl.i32(i32 1, i32 -2147483648, i32 33)", Some(3)),
        ("%s = call i8 @llvm.ssub.sat.i8(i8 -100, i8 100)\n%r = sext i8 %s to i32", Some(0xffff_ff80)),
        ("%p = mul i128 18446744073709551616, 5\n%h = lshr i128 %p, 63\n%r = trunc i128 %h to i32", Some(10)),
        ("%w = bitcast <2 x i16> <i16 9, i16 undef> to i32\n%r = and i32 %w, 255", Some(9)),
        ("%r = call i32 @llvm.amdgcn.sbfe.i32(i32 240, i32 4, i32 4)", Some(0xffff_ffff)),
        ("%r = fptoui float -1.0 to i32", None),
        ("%r = call i32 @llvm.fptosi.sat.i32.f32(float 1.0e10)", Some(0x7fff_ffff)),
        ("%p = getelementptr {i8, [3 x i64]}, ptr null, i32 1, i32 1, i32 2\n%r = ptrtoint ptr %p to i32", Some(56)),
    ] {
        assert_eq!(value("i32", lines).known(), expected, "{lines}");
    }
}

#[test]
fn floats_allow_what_the_ir_allows_and_no_more() {
    // The square of 1 + 2^-12 is 1 + 2^-11 + 2^-24, and rounding it loses the last term.
    let square = |flags| {
        format!("%p = fmul {flags} float 0x3FF0010000000000, 0x3FF0010000000000\n%r = fsub {flags} float %p, 1.0")
    };
    let (apart, fused, denormal) = (2f32.powi(-11), 2f32.powi(-11) + 2f32.powi(-24), f32::from_bits(1 << 22));
    for (lines, allowed, refused) in [
        (square(""), &[apart][..], fused),
        (square("contract"), &[apart, fused], apart.next_down()),
        ("%r = fsub float 1.0, 1.0".into(), &[0.0], -0.0),
        ("%r = fsub nsz float 1.0, 1.0".into(), &[0.0, -0.0], denormal),
        ("%r = call float @llvm.minnum.f32(float 0.0, float -0.0)".into(), &[0.0, -0.0], denormal),
        ("%r = call float @llvm.maxnum.f32(float 0x7FF8000000000000, float 2.0)".into(), &[2.0], f32::NAN),
        ("%r = fmul float 0x3800000000000000, 1.0".into(), &[0.0, denormal], f32::MIN_POSITIVE),
        ("%r = fmul float 0x3800000000000000, 4.0".into(), &[0.0], 4.0 * denormal),
        ("%r = fdiv float 1.0, 3.0".into(), &[1.0 / 3.0], (1f32 / 3.0).next_up()),
        ("%r = fdiv afn float 1.0, 3.0".into(), &[(1f32 / 3.0).next_up()], 0.33333),
        ("%r = fdiv float 0.0, 0.0".into(), &[f32::NAN, -f32::NAN], f32::INFINITY),
        ("%r = uitofp i64 9007199791611905 to float".into(), &[9007199791611905u64 as f32], 2f32.powi(53)),
    ] {
        let result = value("float", &lines);
        assert!(allowed.iter().all(|x| result.admits(x.to_bits().into(), 0)), "{lines} gives {result}");
        assert!(!result.admits(refused.to_bits().into(), 0), "{lines} gives {result}");
    }
}

const BALLOT: &str = "%b = call i64 @llvm.amdgcn.ballot.i64(i1 true)\n%r = trunc i64 %b to i32\n";

#[test]
fn lanes_meet_after_a_loop_and_keep_their_own_values() {
    let body = format!(
        "br label %loop
        exit:\n{BALLOT}%s = shl i32 %next, 4\n%both = or i32 %s, %r\nret i32 %both
        loop:\n%i = phi i32 [0, %entry], [%next, %loop]\n%next = add i32 %i, 1
        %again = icmp ult i32 %i, %id\nbr i1 %again, label %loop, label %exit"
    );
    assert_eq!(four_lanes(&body, ""), [0x1f, 0x2f, 0x3f, 0x4f].map(Some));
}

#[test]
fn lanes_that_continue_early_wait_for_the_others() {
    let body = format!(
        "%odd = trunc i32 %id to i1\nbr label %loop
        loop:\n%first = phi i1 [true, %entry], [false, %early], [false, %late]\n{BALLOT}br i1 %first, label %early, label %exit
        early:\nbr i1 %odd, label %loop, label %late
        late:\nbr label %loop
        exit:\nret i32 %r"
    );
    assert_eq!(four_lanes(&body, ""), [Some(0xf); 4]);
}

#[test]
fn irreducible_flow_and_calls_run() {
    let body = "%odd = trunc i32 %id to i1\nbr i1 %odd, label %a, label %b
        a:\n%x = phi i32 [%id, %entry], [%y2, %b]\n%x2 = call i32 @double(i32 %x)
        %done = icmp ugt i32 %x2, 9\nbr i1 %done, label %exit, label %b
        b:\n%y = phi i32 [%id, %entry], [%x2, %a]\n%y2 = add i32 %y, 1\nbr label %a
        exit:\nret i32 %x2";
    let double = "define i32 @double(i32 %x) {\n%r = shl i32 %x, 1\nret i32 %r\n}";
    assert_eq!(four_lanes(body, double), [14, 14, 14, 14].map(Some));
    assert_eq!(four_lanes(&body.replace(", 9", ", 4"), double), [6, 6, 6, 6].map(Some));
    assert_eq!(four_lanes(&body.replace(", 9", ", 1"), double), [2, 2, 6, 6].map(Some));
}

#[test]
fn a_lane_is_lost_at_an_unknown_branch() {
    let body = "%two = icmp eq i32 %id, 2\n%c = select i1 %two, i1 undef, i1 true\nbr i1 %c, label %a, label %a\na:\nret i32 %id";
    assert_eq!(run("amdgpu_cs", 0xf, body, "").endings[0].lost, 0b100);
}

#[test]
fn helper_lanes_serve_derivatives_only() {
    let swap = "%n = call i32 @llvm.amdgcn.update.dpp.i32(i32 9, i32 %id, i32 177, i32 15, i32 15, i1 false)\n";
    let in_quads = format!("{swap}%r = call i32 @llvm.amdgcn.wqm.i32(i32 %n)\nret i32 %r");
    assert_eq!(results(&run("amdgpu_ps", 0b1101, &in_quads, ""))[0], Some(1));
    assert_eq!(results(&run("amdgpu_ps", 0b1101, &format!("{swap}ret i32 %n"), "")), [None, Some(0), Some(3), Some(2)]);
    for (intrinsic, expected) in [("wqm.demote", Some(1)), ("kill", None)] {
        let body = format!("%keep = icmp ne i32 %id, 1\ncall void @llvm.amdgcn.{intrinsic}(i1 %keep)\n{in_quads}");
        let trace = run("amdgpu_ps", 0xf, &body, "");
        assert_eq!((results(&trace)[0], trace.endings[0].discarded), (expected, 0b10));
    }
}

#[test]
fn whole_wave_mode_computes_inactive_lanes() {
    let body = "%s = call i32 @llvm.amdgcn.set.inactive.i32(i32 %id, i32 100)\n%t = add i32 %s, 1
        %n = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %t, i32 257, i32 15, i32 15, i1 false)
        %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %n)\nret i32 %r";
    assert_eq!(four_lanes(body, ""), [2, 3, 4, 101].map(Some));
}

#[test]
fn bytes_that_race_are_unknown() {
    let lds = "@lds = addrspace(3) global [4 x i32] undef";
    let start = "%other = xor i32 %id, 1\n%own = getelementptr i32, ptr addrspace(3) @lds, i32 %id
        %theirs = getelementptr i32, ptr addrspace(3) @lds, i32 %other\n";
    let (store, load) = ("store i32 %id, ptr addrspace(3) %own\n", "%r = load i32, ptr addrspace(3) %theirs\n");
    let barrier = "call void @llvm.amdgcn.s.barrier()\n";
    let run = |lines: &[&str]| four_lanes(&[start, &lines.concat(), "ret i32 %r"].concat(), lds);
    assert_eq!(run(&[store, barrier, load]), [1, 0, 3, 2].map(Some));
    assert_eq!(run(&[store, load]), [None; 4]);
    assert_eq!(run(&[store, barrier, load, store]), [None; 4]);
    assert_eq!(run(&[barrier, load]), [None; 4]);
}

#[test]
fn atomics_go_in_lane_order() {
    let body =
        "%r = atomicrmw add ptr addrspace(1) inttoptr (i64 64 to ptr addrspace(1)), i32 %id monotonic\nret i32 %r";
    assert_eq!(four_lanes(body, ""), [64, 64, 65, 67].map(Some));
}

#[test]
fn a_run_stops_where_the_ir_has_no_meaning() {
    let stop = |body: &str| run("amdgpu_cs", 0xf, body, "").stop.map(|stop| stop.kind);
    let load = "%a = alloca [3 x i32], addrspace(5)\n%p = getelementptr i32, ptr addrspace(5) %a, i32 %id
        %r = load i32, ptr addrspace(5) %p\nret i32 %r";
    assert_eq!(stop(load), Some(StopKind::Undefined("an address is out of bounds")));
    assert_eq!(stop(&load.replace("[3", "[4")), None);
    assert_eq!(stop("br label %l\nl:\nbr label %l"), Some(StopKind::StepLimit));
}

#[test]
fn a_run_that_fills_memory_stops_with_no_branch_to_count_its_steps() {
    let fill = |n: u32| {
        format!(
            "%at{n} = getelementptr [16 x [65536 x i8]], ptr addrspace(1) null, i32 %id, i32 {n}
            call void @llvm.memset.p1.i32(ptr addrspace(1) %at{n}, i8 1, i32 65536, i1 false)\n"
        )
    };
    let trace = run("amdgpu_cs", 0xffff, &((0..16).map(fill).collect::<String>() + "ret i32 0"), "");
    assert_eq!(trace.stop.map(|stop| stop.kind), Some(StopKind::StepLimit));
    assert!(trace.memory.cells.len() < 2 * MOST_RECORDS);
}

#[test]
fn partly_known_integers_cover_every_value() {
    let mut dice = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let values = [(); 2].map(|()| u64::from(dice.u8(..) >> dice.u32(..8)));
        let vague =
            values.map(|value| Scalar::partial(value, u64::from(dice.u8(..) & dice.u8(..) & dice.u8(..))).into());
        let exact = values.map(|value| Int::exact(value.into()));
        let (op, predicate) = (BinaryOp::ALL[dice.usize(..13)], IntPredicate::ALL[dice.usize(..10)]);
        let apply =
            |x| [integer::binary(op, Flags::empty(), 8, x), integer::compare(predicate, 8, x)].map(|x| x.half(0));
        for (vague, exact) in apply(vague).into_iter().zip(apply(exact)) {
            assert!(exact.known().is_none_or(|exact| vague.admits(exact, 0)), "{op:?} {predicate:?} {values:?}");
        }
    }
}

#[test]
fn intervals_cover_every_value() {
    let (mut dice, float) =
        (fastrand::Rng::with_seed(2), Arithmetic::new(Type::FLOAT, Flags::empty(), FloatMode::default()));
    for _ in 0..20_000 {
        let mut draw = || {
            [0.0, -0.0, 1.0, f32::INFINITY, dice.f32() - 0.5, f32::from_bits(dice.u32(..) & !(1 << 23))]
                [dice.usize(..6)]
        };
        let [a, b, c] = [(); 3].map(|()| draw());
        let around = |x: f32, other: f32| Format::Single.scalar(Real::point(x.into()).or(Real::point(other.into())));
        let [x, y, z] = [around(a, draw()), around(b, b.next_up()), around(c, c)];
        let sum = |product| float.monotonic([product, z], |[product, c]| product + c);
        for (interval, actual) in [
            (float.fused_or_not([x, y, z]), a * b + c),
            (float.fused_or_not([x, y, z]), a.mul_add(b, c)),
            (sum(float.fusible_product(x, y, |[a, b]| a * b)), a.mul_add(b, c)),
            (float.divide(y, x), b / a),
            (float.pick([x, z], float::min_number), a.min(c)),
            (float.absolute(x), a.abs()),
            (x.field(0, 31).with_field(31, 1, x.field(31, 1)), a),
            (float.compare(FloatPredicate::Olt, x, y), f32::from_bits((a < b).into())),
        ] {
            assert!(interval.admits(actual.to_bits().into(), 0), "{a:?} {b:?} {c:?}: {actual:?} is outside {interval}");
        }
    }
}
