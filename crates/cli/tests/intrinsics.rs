//! Every image opcode, and every other intrinsic that Mesa 25 can emit, in modules that are made up and then run.
//!
//! The tests that are ignored by default take every dimension and operand size, and run llc's code for the same modules
//! too. `tools/sweep-intrinsics` runs them.

mod common;

use amdgcn::ir::{AtomicOp, Dim, ImageKind, ImageOp, ImageVariant as Variant, Module};
use amdgcn::isa::{Format, Op};
use amdgcn::target::Chip;
use amdgcn::{Compiler, ErrorKind, Options, text};
use common::{CHIPS, Folder};
use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

/// A shader in the making. Each lane has 4 KiB of `%memory` to itself: operands come from it, and results go to it.
struct Shader {
    body: String,
    values: u32,
    /// LLVM keeps helper lanes from storing to buffers, but not from storing through pointers.
    stores_to_buffer: bool,
}

impl Shader {
    fn new() -> Self {
        let body = "%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
            %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
            %mine = shl i32 %lane, 12
            %few = and i32 %uniform, 31
            %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine\n";
        Self { body: body.into(), values: 0, stores_to_buffer: false }
    }

    fn add(&mut self, instruction: &str) -> String {
        self.values += 1;
        writeln!(self.body, "%v{} = {instruction}", self.values).unwrap();
        format!("%v{}", self.values)
    }

    fn slot(&mut self) -> String {
        self.add(&format!("getelementptr i8, ptr addrspace(1) %own, i32 {}", 64 * self.values + 64))
    }

    fn load(&mut self, ty: &str) -> String {
        if ty == "i1" {
            let byte = self.load("i8");
            return format!("i1 {}", self.add(&format!("trunc {byte} to i1")));
        }
        let slot = self.slot();
        format!("{ty} {}", self.add(&format!("load {ty}, ptr addrspace(1) {slot}, align 16")))
    }

    /// A small number that differs between lanes and between operands.
    fn coordinate(&mut self, ty: &str) -> String {
        let number = self.add(&format!("add i32 %lane, {}", self.values));
        let cast = match ty {
            "i32" => "bitcast",
            "i16" => "trunc",
            _ => "uitofp",
        };
        format!("{ty} {}", self.add(&format!("{cast} i32 {number} to {ty}")))
    }

    fn call(&mut self, result: &str, name: &str, operands: &[String]) {
        let call = format!("call {result} {name}({})", operands.join(", "));
        if result == "void" {
            return writeln!(self.body, "{call}").unwrap();
        }
        let value = self.add(&call);
        let members = result.strip_prefix('{').map(|list| list.trim_end_matches('}').split(',').enumerate());
        for (index, ty) in members.clone().unwrap_or(result.split(',').enumerate()) {
            let member = members.as_ref().map(|_| self.add(&format!("extractvalue {result} {value}, {index}")));
            self.store(&format!("{ty} {}", member.as_ref().unwrap_or(&value)));
        }
    }

    fn store(&mut self, value: &str) {
        let store = if self.stores_to_buffer {
            let offset = self.add(&format!("add i32 %mine, {}", 64 * self.values));
            format!("call void @llvm.amdgcn.raw.buffer.store({value}, <4 x i32> %results, i32 {offset}, i32 0, i32 0)")
        } else {
            format!("store {value}, ptr addrspace(1) {}, align 16", self.slot())
        };
        writeln!(self.body, "{store}").unwrap();
    }

    fn finish(mut self, convention: &str) -> String {
        let pixel_input = if convention == "ps" { ", <2 x float> %ij" } else { "" };
        // The last store gives an operation without a result something to compare.
        self.store("i32 %lane");
        format!(
            "target triple = \"amdgcn--\"
            define amdgpu_{convention} void @main(<8 x i32> inreg %image, <4 x i32> inreg %descriptor,
                <4 x i32> inreg %results, ptr addrspace(1) inreg %memory, i32 inreg %uniform{pixel_input})
                \"target-features\"=\"+wavefrontsize64\"
                \"amdgpu-flat-work-group-size\"=\"64,64\" {{
              {}
              ret void
            }}",
            self.body
        )
    }
}

/// The sizes of an image operation's operands: coordinates, derivatives and channels, and whether it has a status.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Plain,
    ShortDerivatives,
    ShortAddresses,
    /// 16-bit channels, or a 64-bit atomic.
    OtherData,
    Status,
}

fn image_call(shader: &mut Shader, op: ImageOp, shape: Shape) {
    let (has, samples) = (|variant| op.variant.contains(variant), op.kind.has_sampler());
    let [float, int] = if shape == Shape::ShortAddresses { ["half", "i16"] } else { ["float", "i32"] };
    let data = match (op.kind, shape) {
        (ImageKind::Atomic(AtomicOp::FMin | AtomicOp::FMax), Shape::OtherData) => "double",
        (ImageKind::Atomic(AtomicOp::FMin | AtomicOp::FMax), _) => "float",
        (ImageKind::Atomic(_), Shape::OtherData) => "i64",
        (ImageKind::Atomic(_), _) => "i32",
        (_, Shape::OtherData) => "<4 x half>",
        (_, Shape::Status) => "{<4 x float>,i32}",
        _ => "<4 x float>",
    };
    let mut operands = match op.kind {
        ImageKind::Atomic(AtomicOp::CmpSwap) => vec![shader.load(data), shader.load(data)],
        ImageKind::Atomic(_) => vec![shader.load(data)],
        ImageKind::Store => vec![shader.load(data), "i32 15".into()],
        ImageKind::Gather4 | ImageKind::MsaaLoad => vec!["i32 2".into()],
        _ => vec!["i32 15".into()],
    };
    let has_level = op.kind == ImageKind::GetResInfo || has(Variant::LOD) || has(Variant::CLAMP) || has(Variant::MIP);
    for (count, ty) in [
        (has(Variant::OFFSET).into(), "i32"),
        (has(Variant::BIAS).into(), float),
        (has(Variant::COMPARE).into(), "float"),
        (op.derivative_count(), if shape == Shape::ShortDerivatives { "half" } else { float }),
        (op.coordinate_count() + usize::from(has_level), if samples { float } else { int }),
    ] {
        operands.extend((0..count).map(|_| shader.coordinate(ty)));
    }
    operands.push("<8 x i32> %image".into());
    operands.extend(samples.then(|| "<4 x i32> %descriptor, i1 false".into()));
    operands.push(format!("i32 {}, i32 0", u8::from(shape == Shape::Status)));
    shader.call(if op.kind == ImageKind::Store { "void" } else { data }, &format!("@{op}"), &operands);
}

/// A module for each operation, shape and dimension. If not `whole`, the dimensions take turns, and only the shapes come
/// that have opcodes of their own.
fn image_modules(whole: bool) -> Vec<(String, String)> {
    use ImageKind::*;
    let atomics = AtomicOp::ALL.iter().map(|&op| Atomic(op));
    let mut modules = Vec::new();
    for kind in [Sample, Gather4, GetLod, GetResInfo, Load, MsaaLoad, Store].into_iter().chain(atomics) {
        for variant in (0..=Variant::all().bits()).filter_map(Variant::from_bits) {
            let ops: Vec<_> =
                Dim::ALL.iter().map(|&dim| ImageOp { kind, dim, variant }).filter(|op| op.exists()).collect();
            let Some(&any) = ops.get(modules.len() % ops.len().max(1)) else { continue };
            let is_query = matches!(kind, GetLod | GetResInfo);
            let shapes = [
                (Shape::Plain, true),
                (Shape::ShortDerivatives, any.derivative_count() > 0),
                (Shape::ShortAddresses, whole),
                (Shape::OtherData, whole && !is_query && !variant.contains(Variant::PACKED)),
                (Shape::Status, whole && matches!(kind, Sample | Gather4 | Load | MsaaLoad)),
            ];
            for (shape, _) in shapes.into_iter().filter(|&(_, is_taken)| is_taken) {
                for &op in if whole { &ops[..] } else { std::slice::from_ref(&any) } {
                    let mut shader = Shader { stores_to_buffer: op.has_implicit_derivatives(), ..Shader::new() };
                    image_call(&mut shader, op, shape);
                    let convention = if op.has_implicit_derivatives() { "ps" } else { "cs" };
                    modules.push((format!("{op}-{shape:?}"), shader.finish(convention)));
                }
            }
        }
    }
    modules
}

/// A row of `mesa_intrinsics.txt` for each of its types, if the chip has it.
fn mesa_modules(chip: &Chip) -> Vec<(String, String)> {
    let mut modules = Vec::new();
    let rows = include_str!("mesa_intrinsics.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    for (number, row) in rows.enumerate() {
        let [chips, types, result, name, operands] = row.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let generation = ['6', '7', '8', '9', 'a', 'b', 'c', 'c', 'd'][chip.generation as usize];
        for (n, ty) in types.split(',').map(str::trim).enumerate() {
            let (ty, chips) = ty.split_once('@').unwrap_or((ty, chips));
            if chips != "all" && !chips.contains(generation) {
                continue;
            }
            let mut shader = Shader::new();
            let operand = |text: &str| match text.trim().replace('T', ty) {
                given if given.starts_with('=') => given[1..].to_owned(),
                ty => shader.load(&ty),
            };
            let operands: Vec<_> = operands.split(';').filter(|text| !text.is_empty()).map(operand).collect();
            shader.call(&result.replace('T', ty), &format!("@llvm.{name}"), &operands);
            let is_for_pixels = matches!(name.split('.').nth(1), Some("interp" | "exp" | "wqm" | "kill" | "live"));
            modules.push((format!("{number}-{name}-{n}"), shader.finish(if is_for_pixels { "ps" } else { "cs" })));
        }
    }
    modules
}

/// The emulator traces no rays, so these are only compiled.
fn ray_module(node: &str) -> String {
    let mut shader = Shader::new();
    let mut operands = [node, "float", "<3 x float>", "<3 x float>", "<3 x float>"].map(|ty| shader.load(ty)).to_vec();
    operands.push("<4 x i32> %descriptor".into());
    shader.call("<4 x i32>", "@llvm.amdgcn.image.bvh.intersect.ray", &operands);
    shader.finish("cs")
}

/// Only inline assembly reaches these, here as in LLVM.
const WITHOUT_INTRINSIC: [&str; 6] = [
    "image_atomic_rsub",
    "image_atomic_fcmpswap",
    "image_gather4h",
    "image_atomic_add_flt",
    "image_atomic_pk_add_f16",
    "image_atomic_pk_add_bf16",
];

/// The image mnemonics in a listing.
fn image_mnemonics(listing: &str) -> BTreeSet<String> {
    listing.split_whitespace().filter(|word| word.starts_with("image_")).map(str::to_owned).collect()
}

/// Nothing for a module that asks for what the chip lacks.
fn listing(compiler: &mut Compiler, name: &str, source: &str) -> Option<String> {
    let mut module = Module::default();
    let read = text::Reader::for_chip(compiler.chip()).read(source.as_bytes(), &mut module);
    match read.and_then(|()| compiler.compile(&module, &Options { listing: true, ..Options::default() })) {
        Err(error) if error.kind() == ErrorKind::Unsupported => None,
        program => program.unwrap_or_else(|error| panic!("{name}: {error}")).listing,
    }
}

/// Runs the modules against the interpreter: our code, and then llc's for those that it can compile.
/// Returns whether all pass.
fn check(chip: &str, modules: &[(String, String)], with_llc: bool) -> bool {
    let names: Vec<_> = modules.iter().map(|(name, _)| format!("{name}.ll")).collect();
    let folder =
        Folder::with(&names.iter().zip(modules).map(|(name, (_, text))| (&name[..], &text[..])).collect::<Vec<_>>());
    let run = |names: &[&str], flags: &str| {
        let (passed, others) = folder.check(names, chip, flags);
        println!("{chip}{flags}:\n{others}");
        passed == names.len()
    };
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let mut passes = run(&names, "");
    if with_llc {
        let llc = |name: &&str| {
            let mut command = Command::new("llc-22");
            command
                .current_dir(&folder.0)
                .args(["-filetype=obj", "-mcpu", chip, name])
                .output()
                .unwrap()
                .status
                .success()
        };
        let (compiled, refused): (Vec<_>, Vec<_>) = names.iter().copied().partition(llc);
        println!("{chip}: llc-22 cannot compile {refused:?}");
        passes &= run(&compiled, " --object .");
    }
    passes
}

fn sweep_images(whole: bool, with_llc: bool) {
    let mut passes = true;
    for chip in CHIPS.map(|name| Chip::named(name).unwrap()) {
        let (mut compiler, mut covered, mut modules) = (Compiler::new(chip), BTreeSet::new(), image_modules(whole));
        modules.retain(|(name, source)| {
            listing(&mut compiler, name, source).map(|text| covered.extend(image_mnemonics(&text))).is_some()
        });
        for node in ["i32", "i64"] {
            covered
                .extend(listing(&mut compiler, node, &ray_module(node)).iter().flat_map(|text| image_mnemonics(text)));
        }
        let opcodes = Op::ALL.iter().filter(|op| op.format(chip) == Some(Format::Mimg)).map(|op| op.mnemonic(chip));
        let missing: Vec<_> =
            opcodes.filter(|name| !covered.contains(&**name) && !WITHOUT_INTRINSIC.contains(&&**name)).collect();
        assert!(missing.is_empty(), "{}: {missing:?}", chip.name);
        passes &= check(chip.name, &modules, with_llc);
    }
    assert!(passes);
}

fn sweep_mesa(with_llc: bool) {
    let passes = CHIPS.map(|chip| check(chip, &mesa_modules(Chip::named(chip).unwrap()), with_llc));
    assert_eq!(passes, [true; CHIPS.len()]);
}

#[test]
fn every_image_opcode_runs() {
    sweep_images(false, false);
}

#[test]
fn every_intrinsic_of_mesa_runs() {
    sweep_mesa(false);
}

#[test]
#[ignore = "takes half a minute"]
fn every_image_opcode_agrees_with_llc() {
    sweep_images(false, true);
}

#[test]
#[ignore = "takes minutes"]
fn every_image_operation_agrees_with_llc() {
    sweep_images(true, true);
}

#[test]
#[ignore = "takes a minute"]
fn every_intrinsic_of_mesa_agrees_with_llc() {
    sweep_mesa(true);
}
