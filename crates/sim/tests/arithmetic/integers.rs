//! Integers of each kind of width: a boolean, part of a word, and whole and partial runs of words.

use crate::kernel::{DOWNWARDS, Operation, Row, UPWARDS, arguments};
use crate::values::Type::{self, Int};

const WIDTHS: [u32; 10] = [1, 7, 8, 16, 24, 32, 48, 64, 80, 128];

type Model = fn(Type, Row) -> Option<u128>;

fn signed_pair(ty: Type, [a, b, _]: Row) -> (i128, i128) {
    (ty.signed(a), ty.signed(b))
}

/// The operands of a signed division that is defined.
fn divisible(ty: Type, row: Row) -> Option<(i128, i128)> {
    Some(signed_pair(ty, row)).filter(|&(_, b)| b != 0 && (row[0], b) != (ty.sign(), -1))
}

fn amount(ty: Type, row: Row) -> Option<u32> {
    (row[1] < ty.bits().into()).then_some(row[1] as u32)
}

const DIVISIONS: [(&str, Model); 4] = [
    ("udiv", |_, [a, b, _]| a.checked_div(b)),
    ("urem", |_, [a, b, _]| a.checked_rem(b)),
    ("sdiv", |ty, row| divisible(ty, row).map(|(a, b)| (a / b) as u128)),
    ("srem", |ty, row| divisible(ty, row).map(|(a, b)| (a % b) as u128)),
];

fn each<const N: usize>(widths: &[u32], models: [(&str, Model); N], operation: impl Fn(&str, Type) -> Operation) {
    for (name, model) in models {
        for &bits in widths {
            operation(name, Int(bits)).check(|row| model(Int(bits), row));
        }
    }
}

fn binary(name: &str, ty: Type) -> Operation {
    Operation::new(format!("%r = {name} {ty} %a, %b"), &[ty; 2], ty)
}

#[test]
fn sums_products_and_shifts() {
    let models: [(&str, Model); 7] = [
        ("add", |_, [a, b, _]| Some(a.wrapping_add(b))),
        ("sub", |_, [a, b, _]| Some(a.wrapping_sub(b))),
        ("mul", |_, [a, b, _]| Some(a.wrapping_mul(b))),
        ("xor", |_, [a, b, _]| Some(a ^ b)),
        ("shl", |ty, row| Some(row[0] << amount(ty, row)?)),
        ("lshr", |ty, row| Some(row[0] >> amount(ty, row)?)),
        ("ashr", |ty, row| Some((ty.signed(row[0]) >> amount(ty, row)?) as u128)),
    ];
    each(&WIDTHS, models, binary);
}

#[test]
fn comparisons() {
    let models: [(&str, Model); 4] = [
        ("ne", |_, [a, b, _]| Some((a != b).into())),
        ("ult", |_, [a, b, _]| Some((a < b).into())),
        ("sge", |ty, [a, b, _]| Some((ty.signed(a) >= ty.signed(b)).into())),
        ("sgt", |ty, [a, b, _]| Some((ty.signed(a) > ty.signed(b)).into())),
    ];
    each(&WIDTHS, models, |name, ty| Operation { result: Int(1), ..binary(&format!("icmp {name}"), ty) });
    let models: [(&str, Model); 2] = [
        ("ucmp", |_, [a, b, _]| Some(a.cmp(&b) as i128 as u128)),
        ("scmp", |ty, [a, b, _]| Some(ty.signed(a).cmp(&ty.signed(b)) as i128 as u128)),
    ];
    each(&[8, 32, 128], models, |name, ty| Operation::call(name, &[ty; 2], Int(ty.bits() / 2)));
}

#[test]
fn division() {
    for (name, model) in DIVISIONS {
        for ty in [1, 8, 16, 20, 21, 32, 40, 64, 80, 128].map(Int) {
            // The greatest multiples of a divisor, and their neighbours, are where an estimate goes wrong.
            let mut rng = fastrand::Rng::with_seed(1);
            let mut hard = |index: u128| {
                let b = (ty.draw(&mut rng) >> (index & 1)).max(1);
                [((ty.mask() >> (index & 1)) / b * b).saturating_sub(index >> 1 & 1), b, 0]
            };
            let rows: Vec<_> = (0..64).map(&mut hard).collect();
            // The estimates are floats, but their rounding must not matter.
            for mode in &["", UPWARDS, DOWNWARDS][..if name == "udiv" { 3 } else { 1 }] {
                binary(name, ty).under(mode).check_with(&rows, |row| model(ty, row));
            }
        }
    }
}

#[test]
fn division_by_constants() {
    for ty in [8, 16, 32, 64, 128].map(Int) {
        for divisor in [3, 7, 14, 16, -1, -7, -8, 641, 1_000_000_007, ty.sign() as i128, (ty.sign() - 1) as i128] {
            let b = divisor as u128 & ty.mask();
            let tops = [ty.mask(), ty.sign() - 1].map(|top| top / b * b);
            let edges = tops.into_iter().flat_map(|top| [top, top.wrapping_sub(1), top.wrapping_neg(), !top]);
            let rows: Vec<_> = edges.chain([ty.sign(), ty.mask()]).map(|a| [a & ty.mask(), 0, 0]).collect();
            for (name, model) in [DIVISIONS[0], DIVISIONS[2]] {
                Operation::new(format!("%r = {name} {ty} %a, {}", ty.signed(b)), &[ty], ty)
                    .check_with(&rows, |[a, ..]| model(ty, [a, b, 0]));
            }
        }
    }
}

#[test]
fn remainders_by_constants() {
    for (ty, b) in [(Int(16), 16), (Int(32), 16), (Int(32), 10), (Int(64), 10)] {
        for (name, model) in [DIVISIONS[1], DIVISIONS[3]] {
            Operation::new(format!("%r = {name} {ty} %a, {b}"), &[ty], ty).check(|[a, ..]| model(ty, [a, b, 0]));
        }
    }
}

#[test]
fn exact_division() {
    for (ty, divisor) in [(Int(16), 24), (Int(32), -12), (Int(64), 8), (Int(128), -40i128)] {
        Operation::new(format!("%r = sdiv exact {ty} %a, {divisor}"), &[ty], ty)
            .check(|[a, ..]| (ty.signed(a) % divisor == 0).then(|| (ty.signed(a) / divisor) as u128));
    }
}

#[test]
fn division_of_extended_words() {
    for (extension, (name, model)) in ["zext", "sext"].into_iter().flat_map(|name| DIVISIONS.map(|model| (name, model)))
    {
        let text = format!("%x = {extension} i32 %a to i64\n%y = {extension} i32 %b to i64\n%r = {name} i64 %x, %y");
        let extend = |word| if extension == "sext" { Int(32).signed(word) as u64 as u128 } else { word };
        Operation::new(text, &[Int(32); 2], Int(64))
            .check_with(&[[1 << 31, 0xffff_ffff, 0]], |row| model(Int(64), row.map(extend)));
    }
}

fn saturated(ty: Type, value: i128) -> Option<u128> {
    Some(value.clamp(ty.signed(ty.sign()), (ty.sign() - 1) as i128) as u128)
}

const EXTREMES: [(&str, Model); 8] = [
    ("umin", |_, [a, b, _]| Some(a.min(b))),
    ("umax", |_, [a, b, _]| Some(a.max(b))),
    ("smin", |ty, [a, b, _]| Some(ty.signed(a).min(ty.signed(b)) as u128)),
    ("smax", |ty, [a, b, _]| Some(ty.signed(a).max(ty.signed(b)) as u128)),
    ("uadd.sat", |ty, [a, b, _]| Some(a.saturating_add(b).min(ty.mask()))),
    ("usub.sat", |_, [a, b, _]| Some(a.saturating_sub(b))),
    ("sadd.sat", |ty, [a, b, _]| saturated(ty, ty.signed(a).saturating_add(ty.signed(b)))),
    ("ssub.sat", |ty, [a, b, _]| saturated(ty, ty.signed(a).saturating_sub(ty.signed(b)))),
];

#[test]
fn extremes_and_saturation() {
    each(&WIDTHS, EXTREMES, |name, ty| Operation::call(name, &[ty; 2], ty));
}

#[test]
fn pairs_of_halves() {
    for (name, model) in EXTREMES {
        let text = format!(
            "%x = bitcast i32 %a to <2 x i16>\n%y = bitcast i32 %b to <2 x i16>
            %z = call <2 x i16> @llvm.{name}(<2 x i16> %x, <2 x i16> %y)\n%r = bitcast <2 x i16> %z to i32"
        );
        let half = |row: Row, shift: u32| Some(model(Int(16), row.map(|word| word >> shift & 0xffff))? & 0xffff);
        Operation::new(text, &[Int(32); 2], Int(32)).check(|row| Some(half(row, 0)? | half(row, 16)? << 16));
    }
}

#[test]
fn overflow() {
    type Checked = (&'static str, fn(u128, u128) -> Option<u128>, fn(i128, i128) -> Option<i128>);
    let operations: [Checked; 3] = [
        ("add", u128::checked_add, i128::checked_add),
        ("sub", u128::checked_sub, i128::checked_sub),
        ("mul", u128::checked_mul, i128::checked_mul),
    ];
    for ty in WIDTHS.map(Int) {
        let member = |name: String, index| Operation::member(&(name + ".with.overflow"), &[ty; 2], [ty, Int(1)], index);
        for (name, unsigned, signed) in operations {
            member(format!("u{name}"), 1)
                .check(|[a, b, _]| Some(u128::from(unsigned(a, b).is_none_or(|result| result > ty.mask()))));
            let overflows = |(a, b)| signed(a, b).is_none_or(|result| ty.signed(result as u128) != result);
            member(format!("s{name}"), 1).check(|row| Some(u128::from(overflows(signed_pair(ty, row)))));
        }
        member("smul".into(), 0).check(|[a, b, _]| Some(a.wrapping_mul(b)));
    }
}

#[test]
fn counting_and_reversing() {
    let models: [(&str, Model); 2] = [
        ("ctpop", |_, [a, ..]| Some(a.count_ones().into())),
        ("bitreverse", |ty, [a, ..]| Some(a.reverse_bits() >> (128 - ty.bits()))),
    ];
    let unary = |name: &str, ty| Operation::call(name, &[ty], ty);
    each(&WIDTHS, models, unary);
    each(&[16, 32, 48, 64, 80, 128], [("bswap", |ty, [a, ..]| Some(a.swap_bytes() >> (128 - ty.bits())))], unary);
    let models: [(&str, Model); 3] = [
        ("abs", |ty, [a, ..]| Some(ty.signed(a).unsigned_abs())),
        ("ctlz", |ty, [a, ..]| Some((a.leading_zeros() - (128 - ty.bits())).into())),
        ("cttz", |ty, [a, ..]| Some(a.trailing_zeros().min(ty.bits()).into())),
    ];
    let flagged = |name: &str, ty, flag| {
        Operation::new(format!("%r = call {ty} @llvm.{name}({}, i1 {flag})", arguments(&[ty])), &[ty], ty)
    };
    each(&WIDTHS, models, |name, ty| flagged(name, ty, false));
    for ty in [8, 32, 48, 128].map(Int) {
        for (name, model) in &models[1..] {
            flagged(name, ty, true).check(|row| model(ty, row).filter(|_| row[0] != 0));
        }
    }
}

/// The bits of (a, b) from `start` up, which is at most the width.
fn window(ty: Type, [a, b, _]: Row, start: u32) -> Option<u128> {
    Some(a.checked_shl(ty.bits() - start).unwrap_or(0) | b.checked_shr(start).unwrap_or(0))
}

#[test]
fn funnel_shifts() {
    let models: [(&str, Model); 2] = [
        ("fshl", |ty, row| window(ty, row, ty.bits() - (row[2] % u128::from(ty.bits())) as u32)),
        ("fshr", |ty, row| window(ty, row, (row[2] % u128::from(ty.bits())) as u32)),
    ];
    each(&WIDTHS, models, |name, ty| Operation::call(name, &[ty; 3], ty));
    Operation::new("%r = call i32 @llvm.fshl(i32 %a, i32 %a, i32 %b)", &[Int(32); 2], Int(32))
        .check(|[a, b, _]| Some(u128::from((a as u32).rotate_left(b as u32))));
}

#[test]
fn wide_forms_of_the_hardwares_operations() {
    let (word, wide) = (Int(32), Int(64));
    for (name, signed) in [("amdgcn.ubfe", false), ("amdgcn.sbfe", true)] {
        Operation::call(name, &[wide, word, word], wide).check(|[a, offset, width]| {
            let (shifted, field) =
                (if signed { wide.signed(a) as u128 } else { a } >> (offset % 64), Int(width as u32 % 64));
            Some(match field {
                Int(0) => 0,
                _ if signed => field.signed(shifted) as u128,
                _ => shifted & field.mask(),
            })
        });
    }
    for ty in [word, wide] {
        Operation::call("amdgcn.sffbh", &[ty], ty).check(|[a, ..]| {
            let differing = ty.signed(a) ^ ty.signed(a) >> 127;
            Some(if differing == 0 { u128::MAX } else { (differing.leading_zeros() + ty.bits() - 128).into() })
        });
    }
    Operation::call("amdgcn.mul.u24", &[word; 2], wide).check(|[a, b, _]| Some((a & 0xff_ffff) * (b & 0xff_ffff)));
    Operation::call("amdgcn.mul.i24", &[word; 2], wide)
        .check(|[a, b, _]| Some((Int(24).signed(a) * Int(24).signed(b)) as u128));
}
