//! Puts an operation in a kernel and runs it.

use crate::values::Type;
use amdgcn::ir::Module;
use amdgcn::target::Chip;
use amdgcn::text::Reader;
use amdgcn::{Compiler, Options};
use amdgcn_sim::loader::Object;
use amdgcn_sim::math::Rounding;
use amdgcn_sim::{Argument, Dispatch, Strictness};
use fastrand::Rng;
use std::fmt::Write;

const CHIPS: [&str; 8] = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1200"];
/// The emulator gives either neighbour of an approximate result. The chips take turns.
const APPROXIMATIONS: [Rounding; 3] = [Rounding::Up, Rounding::Down, Rounding::NearestEven];
/// The rows that also run with constant and uniform operands.
const MIXED_ROWS: usize = 6;

pub const FLUSHED: &str = r#""denormal-fp-math"="preserve-sign,preserve-sign""#;
pub const DOWNWARDS: &str = r#""amdgcn-round-f32"="down" "amdgcn-round-f16-f64"="down""#;
pub const UPWARDS: &str = r#""amdgcn-round-f32"="up" "amdgcn-round-f16-f64"="up""#;

/// The bits of up to three operands.
pub type Row = [u128; 3];

/// What a result may be.
#[derive(Clone, Copy)]
pub struct Expected {
    pub bits: u128,
    pub ulps: u128,
}

impl From<u128> for Expected {
    fn from(bits: u128) -> Self {
        Self { bits, ulps: 0 }
    }
}

/// Instructions that compute `%r` from `%a`, `%b` and `%c`.
pub struct Operation {
    pub text: String,
    pub operands: Vec<Type>,
    pub result: Type,
    pub attributes: &'static str,
}

#[derive(Clone, Copy)]
enum Place {
    Lane,
    Wave,
    Constant,
}

impl Operation {
    pub fn new(text: impl Into<String>, operands: &[Type], result: Type) -> Self {
        Self { text: text.into(), operands: operands.into(), result, attributes: "" }
    }

    pub fn call(name: &str, operands: &[Type], result: Type) -> Self {
        Self::new(format!("%r = call {result} @llvm.{name}({})", arguments(operands)), operands, result)
    }

    /// One member of the struct that an intrinsic returns.
    pub fn member(name: &str, operands: &[Type], members: [Type; 2], index: usize) -> Self {
        let (pair, arguments) = (format!("{{ {}, {} }}", members[0], members[1]), arguments(operands));
        let text = format!("%s = call {pair} @llvm.{name}({arguments})\n%r = extractvalue {pair} %s, {index}");
        Self::new(text, operands, members[index])
    }

    pub fn cast(name: &str, from: Type, to: Type) -> Self {
        Self::new(format!("%r = {name} {from} %a to {to}"), &[from], to)
    }

    pub fn under(self, attributes: &'static str) -> Self {
        Self { attributes, ..self }
    }

    /// Runs it on edge values and random ones. Operands for which `model` gives nothing are left out.
    pub fn check<E: Into<Expected>>(&self, model: impl Fn(Row) -> Option<E>) {
        self.check_with(&[], model);
    }

    pub fn check_with<E: Into<Expected>>(&self, chosen: &[Row], model: impl Fn(Row) -> Option<E>) {
        // A longer run sets this to some thousands.
        let count = std::env::var("ARITHMETIC_ROWS").map_or(128, |count| count.parse().unwrap());
        for (turn, chip) in CHIPS.into_iter().enumerate() {
            let mut rng = Rng::with_seed(turn as u64);
            let drawn = (0..100 * count).map(|_| self.draw(&mut rng));
            let rows = chosen.iter().copied().chain(drawn).filter_map(|row| Some((row, model(row)?.into())));
            let (rows, expected): (Vec<Row>, Vec<Expected>) = rows.take(chosen.len() + count).unzip();
            assert!(rows.len() >= count, "too few operands are defined for {}", self.text);
            let mixed: Vec<_> = (0..MIXED_ROWS).map(|_| rng.usize(..rows.len())).collect();
            let source = self.source(&rows, &mixed, &mut rng);
            let results = run(&source, chip, APPROXIMATIONS[turn % 3], &self.input(&rows, &mut rng), rows.len())
                .unwrap_or_else(|error| panic!("{} on {chip}: {error}", self.text));
            for (at, (index, got)) in (0..rows.len()).chain(mixed).zip(results).enumerate() {
                let Expected { bits, ulps } = expected[index];
                let (text, attributes, row, is_mixed) = (&self.text, self.attributes, rows[index], at >= rows.len());
                assert!(
                    self.result.distance(got, bits) <= ulps,
                    "{text} {attributes} on {chip} of {row:x?} (mixed: {is_mixed}) is {got:x}, not {bits:x}"
                );
            }
        }
    }

    fn draw(&self, rng: &mut Rng) -> Row {
        let mut row = [0; 3];
        for (index, ty) in self.operands.iter().enumerate() {
            row[index] = if index > 0 && rng.u8(..6) == 0 { ty.near(row[index - 1], rng) } else { ty.draw(rng) };
        }
        row
    }

    /// The bits above each operand are noise, which must not reach a result.
    fn input(&self, rows: &[Row], rng: &mut Rng) -> Vec<u8> {
        let masks = [0, 1, 2].map(|index| self.operands.get(index).map_or(0, |ty| ty.mask()));
        let values = rows.iter().flat_map(|row| row.iter().zip(masks));
        values.flat_map(|(value, mask)| (value | rng.u128(..) & !mask).to_le_bytes()).collect()
    }

    /// In `lanes` each lane takes a row. `mixed` runs one lane, with operands from all kinds of places.
    fn source(&self, rows: &[Row], mixed: &[usize], rng: &mut Rng) -> String {
        let mut text = String::from("target triple = \"amdgcn-amd-amdhsa\"\n");
        let start = |name| {
            format!(
                "define amdgpu_kernel void @{name}(ptr addrspace(4) %in, ptr addrspace(1) %out) {} {{
                %item = call i32 @llvm.amdgcn.workitem.id.x()\n%group = call i32 @llvm.amdgcn.workgroup.id.x()
                %first = shl i32 %group, 6\n%lane = add i32 %first, %item\n",
                self.attributes
            )
        };
        text += &(start("lanes") + &self.step(0, 0, [Place::Lane; 3], [0; 3]) + "ret void\n}\n" + &start("mixed"));
        for (step, &index) in mixed.iter().enumerate() {
            let any = [Place::Lane, Place::Wave, Place::Constant];
            let places = any[1..].get(step).map_or_else(|| any.map(|_| any[rng.usize(..3)]), |&all| [all; 3]);
            text += &self.step(index, rows.len() + step, places, rows[index]);
        }
        text + "ret void\n}\n!1 = !{float 1.0}\n!2 = !{float 2.5}\n"
    }

    /// Reads row `from` and writes result `to`, both counted from the lane's own.
    fn step(&self, from: usize, to: usize, places: [Place; 3], constants: Row) -> String {
        let mut text = String::new();
        let resize = |name, bits| if bits == 128 { "bitcast" } else { name };
        for (index, (ty, name)) in self.operands.iter().zip(["a", "b", "c"]).enumerate() {
            let lane = if let Place::Lane = places[index] { "@lane" } else { "0" };
            let whole =
                if let Place::Constant = places[index] { constants[index].to_string() } else { format!("%{name}2") };
            let (bits, offset) = (ty.bits(), 3 * from + index);
            writeln!(text, "%{name}1 = getelementptr [0 x i128], ptr addrspace(4) @in, i32 0, i32 {offset}").unwrap();
            writeln!(text, "%{name}0 = getelementptr [3 x i128], ptr addrspace(4) %{name}1, i32 {lane}").unwrap();
            writeln!(text, "%{name}2 = load i128, ptr addrspace(4) %{name}0, align 16").unwrap();
            writeln!(text, "%{name}3 = {} i128 {whole} to i{bits}", resize("trunc", bits)).unwrap();
            writeln!(text, "%{name} = bitcast i{bits} %{name}3 to {ty}").unwrap();
        }
        let bits = self.result.bits();
        writeln!(text, "{}\n%r0 = bitcast {} %r to i{bits}", self.text, self.result).unwrap();
        writeln!(text, "%r1 = {} i{bits} %r0 to i128\n%r2 = add i32 @lane, {to}", resize("zext", bits)).unwrap();
        text += "%r3 = getelementptr i128, ptr addrspace(1) @out, i32 %r2\nstore i128 %r1, ptr addrspace(1) %r3, align 16\n";
        // Each step gets names of its own. Those that all share were written with an @.
        text.replace('%', &format!("%s{to}.")).replace("@lane", "%lane").replace("@in", "%in").replace("@out", "%out")
    }
}

pub fn arguments(types: &[Type]) -> String {
    types.iter().zip(["a", "b", "c"]).map(|(ty, name)| format!("{ty} %{name}")).collect::<Vec<_>>().join(", ")
}

pub fn compile(source: &str, chip: &'static Chip) -> amdgcn::Result<Vec<u8>> {
    let mut module = Module::default();
    Reader::new().read(source.as_bytes(), &mut module)?;
    let program = Compiler::new(chip).compile(&module, &Options { verify: true, ..Options::default() })?;
    Ok(amdgcn::object::elf(&program))
}

fn run(
    source: &str,
    chip: &str,
    approximation: Rounding,
    input: &[u8],
    rows: usize,
) -> Result<Vec<u128>, Box<dyn std::error::Error>> {
    let chip = Chip::named(chip)?;
    let object = Object::load(&compile(source, chip)?, chip, Dispatch::CODE, &|_| None)?;
    let mut arguments = [Argument::Buffer(input.into()), Argument::Buffer(vec![0xa5; 16 * (rows + MIXED_ROWS)])];
    for (kernel, items) in [("lanes", rows as u32), ("mixed", 1)] {
        let dispatch = Dispatch {
            dimensions: 1,
            grid: [items, 1, 1],
            group: [64, 1, 1],
            offset: [0; 3],
            strictness: Strictness::Own,
            step_limit: 1 << 30,
            approximation,
        };
        dispatch.run(&object, kernel, &mut arguments)?;
    }
    let Argument::Buffer(output) = &arguments[1] else { unreachable!() };
    Ok(output.chunks(16).map(|bytes| u128::from_le_bytes(bytes.try_into().unwrap())).collect())
}
