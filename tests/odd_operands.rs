//! Each intrinsic with unusual constants and types: the code is valid, or the call is refused with a reason.

use amdgcn::ir::{Gpu, Intrinsic, Math, Module, Slot, Type};
use amdgcn::target::Chip;
use amdgcn::{Compiler, ErrorKind, Options, text};

const CHIPS: [&str; 7] = ["cayman", "gfx600", "gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1200"];

const MEMORY_INTRINSICS: [&str; 15] = [
    "raw.buffer.load",
    "raw.buffer.store",
    "raw.buffer.atomic.add",
    "raw.buffer.atomic.fadd",
    "raw.buffer.atomic.cmpswap",
    "struct.buffer.load.format",
    "raw.tbuffer.load",
    "struct.tbuffer.store",
    "image.load.2d",
    "image.store.2d",
    "image.atomic.add.2d",
    "image.atomic.cmpswap.2d",
    "image.sample.2d",
    "image.gather4.2d",
    "image.msaa.load.x.2dmsaa",
];

const USUAL_TYPES: [Type; 7] = [
    Type::I32,
    Type::FLOAT,
    Type::I32.with_lanes(8),
    Type::I32.with_lanes(4),
    Type::HALF.with_lanes(2),
    Type::FLOAT.with_lanes(3),
    Type::I16,
];

/// What a call has of the unusual.
#[derive(Clone, Copy, Debug)]
enum Oddity {
    Constant {
        position: usize,
        value: u32,
    },
    /// The type of each overload that admits it, and where the operands come from.
    Type(Type, Source),
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Uniform,
    Divergent,
    Literal(&'static str),
}

/// A function that makes the call and stores its result: a pixel shader, or a kernel where only those can store.
fn shader(chip: &Chip, intrinsic: Intrinsic, oddity: Oddity) -> Option<String> {
    let (module, signature, mut overloads) = (Module::default(), intrinsic.signature(), [Type::VOID; 6]);
    let (preferred, source) =
        if let Oddity::Type(ty, source) = oddity { (ty, source) } else { (Type::I32, Source::Uniform) };
    let mut name = |slot: &Slot| {
        let mut candidates = std::iter::once(preferred).chain(USUAL_TYPES);
        let ty = slot.resolve(&overloads).or_else(|| candidates.find(|&ty| slot.bind(ty, &mut overloads, &module)));
        ty.map(|ty| module.type_name(ty).to_string())
    };
    let (mut params, mut operands) = (String::new(), Vec::new());
    for (index, slot) in signature.params().iter().enumerate() {
        let ty = name(slot)?;
        operands.push(match (slot, oddity, source) {
            (_, Oddity::Constant { position, value }, _) if position == index => format!("{ty} {value}"),
            (Slot::Immediate(_), ..) => format!("{ty} 0"),
            (Slot::Field(_) | Slot::Below(_), ..) => format!("{ty} 1"),
            (.., Source::Literal(text)) => format!("{ty} {text}"),
            _ => {
                params += &format!(", {ty} {} %a{index}", if matches!(source, Source::Uniform) { "inreg" } else { "" });
                format!("{ty} %a{index}")
            }
        });
    }
    let results = signature.results().iter().map(name).collect::<Option<Vec<_>>>()?;
    let call = |result: &str| format!("call {result} @{intrinsic}({})", operands.join(", "));
    let stored = |ty: &str| format!("%x = {}\nstore {ty} %x, ptr addrspace(1) %out", call(ty));
    let body = match &results[..] {
        [] => call("void"),
        [only] => stored(only),
        several => stored(&format!("{{{}}}", several.join(", "))),
    };
    let stage = if chip.vliw.is_some() { "kernel" } else { "ps" };
    Some(format!("define amdgpu_{stage} void @main(ptr addrspace(1) inreg %out{params}) {{\n{body}\nret void\n}}"))
}

/// Compiles each intrinsic with each of its oddities, of which at least `least` must be accepted.
fn sweep(oddities: impl Fn(&[Slot]) -> Vec<Oddity>, least: usize) {
    let memory = MEMORY_INTRINSICS.map(|name| Intrinsic::named(&format!("llvm.amdgcn.{name}")).expect(name));
    let (gpu, math) = (Gpu::ALL.iter().map(|&op| op.into()), Math::ALL.iter().map(|&op| op.into()));
    let intrinsics: Vec<Intrinsic> = gpu.chain(math).chain(memory).collect();
    let (mut faults, mut compiled) = (Vec::new(), 0);
    for chip in CHIPS.map(|name| Chip::named(name).unwrap()) {
        let (mut compiler, mut reader) = (Compiler::new(chip), text::Reader::for_chip(chip));
        for &intrinsic in &intrinsics {
            let signature = intrinsic.signature();
            faults.extend(oddities(&[signature.params(), signature.results()].concat()).into_iter().find_map(
                |oddity| {
                    let (mut module, source) = (Module::default(), shader(chip, intrinsic, oddity)?);
                    reader.read(source.as_bytes(), &mut module).ok()?;
                    let program = compiler.compile(&module, &Options { verify: true, ..Options::default() });
                    let error = program.inspect(|_| compiled += 1).err()?;
                    (error.kind() == ErrorKind::Internal).then(|| format!("{}: {error}\n{source}", chip.name))
                },
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(compiled >= least, "{compiled}");
}

#[test]
fn no_constant_makes_an_invalid_instruction() {
    let edges = (6..32).flat_map(|bit| [1 << bit, (1 << bit) + 1, u32::MAX >> (31 - bit)]);
    let values: Vec<_> = (0..64).chain((0x110..0x180).step_by(15)).chain(edges).collect();
    let oddities = |slots: &[Slot]| {
        let is_number = |&position: &usize| {
            matches!(slots[position], Slot::Field(_) | Slot::Below(_) | Slot::Immediate(Type::I16 | Type::I32))
        };
        let with_each = |position| values.iter().map(move |&value| Oddity::Constant { position, value });
        (0..slots.len()).filter(is_number).flat_map(with_each).collect()
    };
    sweep(oddities, 10_000);
}

#[test]
fn no_type_makes_an_invalid_instruction() {
    let integers = [1, 3, 8, 16, 24, 32, 48, 64, 128].map(Type::int);
    let scalars = integers.into_iter().chain([Type::HALF, Type::BFLOAT, Type::FLOAT, Type::DOUBLE]);
    let types: Vec<_> = scalars.flat_map(|ty| [ty, ty.with_lanes(2), ty.with_lanes(3), ty.with_lanes(4)]).collect();
    let sources = [Source::Uniform, Source::Divergent, Source::Literal("zeroinitializer"), Source::Literal("undef")];
    let oddities = |slots: &[Slot]| {
        let is_admitted = |ty: Type| {
            slots.iter().any(|slot| matches!(slot, Slot::Any(_, class) if class.admits(ty, &Module::default())))
        };
        let types = types.iter().filter(|&&ty| ty == Type::I32 || is_admitted(ty));
        types.flat_map(|&ty| sources.map(|source| Oddity::Type(ty, source))).collect()
    };
    sweep(oddities, 10_000);
}

#[test]
fn an_atomic_on_two_halves_is_not_taken_for_one_on_a_float() {
    let source = "define amdgpu_cs void @main(<4 x i32> inreg %buffer, <2 x half> %x) {
      call <2 x half> @llvm.amdgcn.raw.buffer.atomic.fadd(<2 x half> %x, <4 x i32> %buffer, i32 0, i32 0, i32 0)
      ret void
    }";
    let mut reader = text::Reader::for_chip(Chip::named("gfx1200").unwrap());
    let error = reader.read(source.as_bytes(), &mut Module::default()).unwrap_err();
    assert!(error.to_string().contains("must be a scalar"), "{error}");
}

#[test]
fn a_barrier_whose_result_is_wider_than_its_operand_is_refused() {
    let source = r#"define amdgpu_vs <2 x float> @main(float %x) {
      %y = call <2 x float> asm sideeffect "", "=v,0"(float %x)
      ret <2 x float> %y
    }"#;
    let (chip, mut module) = (Chip::named("gfx900").unwrap(), Module::default());
    text::Reader::for_chip(chip).read(source.as_bytes(), &mut module).unwrap();
    assert_eq!(Compiler::new(chip).compile(&module, &Options::default()).unwrap_err().kind(), ErrorKind::Invalid);
}
