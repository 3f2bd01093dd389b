//! Objects that LLVM made, through the loader and the dispatcher.

use std::io::Write;
use std::process::{Command, Stdio};

use amdgcn::target::{Chip, WaveSize};
use amdgcn_sim::emulator::Group;
use amdgcn_sim::image::{AttributeTable, TextureUnit};
use amdgcn_sim::loader::Object;
use amdgcn_sim::math::Rounding;
use amdgcn_sim::memory::{Bytes, Regions};
use amdgcn_sim::{Argument, Devices, Dispatch, Result, Rule, Stage, Status, Strictness};

use crate::{CODE, DATA, GENERATIONS, bytes};

fn filter(command: &str, input: &[u8]) -> Vec<u8> {
    let (program, arguments) = command.split_once(' ').unwrap();
    let child = Command::new(program).args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("{program}: {error}"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command}");
    output.stdout
}

fn llc(chip: &str, module: &str) -> Vec<u8> {
    filter(&format!("llc-22 -mcpu={chip} -filetype=obj"), module.as_bytes())
}

fn mirror(chip: &str, object: &[u8], buffer_size: usize) -> Result<Argument> {
    let object = Object::load(object, Chip::named(chip).unwrap(), Dispatch::CODE, &|_| None)?;
    let dispatch = Dispatch {
        dimensions: 1,
        grid: [200, 1, 1],
        group: [100, 1, 1],
        offset: [0; 3],
        strictness: Strictness::Foreign,
        step_limit: 2000,
        approximation: Rounding::NearestEven,
    };
    let mut arguments = [Argument::Buffer(vec![0; buffer_size]), Argument::Value(bytes([7])), Argument::Lds(400)];
    dispatch.run(&object, "mirror", &mut arguments).map(|_| arguments[0].clone())
}

#[test]
fn kernels_run_whether_linked_or_not() {
    let expected = Argument::Buffer(bytes((0..200).map(|id| 7 * 10u32.pow(id % 4) + id / 100 * 100 + 99 - id % 100)));
    for chip in GENERATIONS {
        let object = llc(chip, include_str!("kernel.ll"));
        assert_eq!(mirror(chip, &object, 800), Ok(expected.clone()), "{chip}");
        assert_eq!(mirror(chip, &object, 796).unwrap_err().rule(), Rule::StrayAddress, "{chip}");
        let linked = filter("ld.lld-22 -shared /dev/stdin -o -", &object);
        assert_eq!(mirror(chip, &linked, 800), Ok(expected.clone()), "{chip}");
    }
}

#[test]
fn damaged_objects_never_panic() {
    let object = llc("gfx900", include_str!("kernel.ll"));
    assert!(mirror("gfx1030", &object, 800).unwrap_err().to_string().contains("for gfx900, not for gfx1030"));
    let mut random = fastrand::Rng::with_seed(1);
    let refused = (0..300).filter(|_| {
        let mut damaged = object.clone();
        (0..3).for_each(|_| damaged[random.usize(..object.len())] = random.u8(..));
        mirror("gfx900", &damaged, 800).is_err()
    });
    assert!(refused.count() > 50);
}

/// Returns a constant by way of scratch and LDS, and falls off its end.
const PART: &str = r#"
target triple = "amdgcn--"
@table = hidden addrspace(4) constant [2 x i32] [i32 5, i32 6]
@small = external addrspace(3) global i32, align 4
@large = external addrspace(3) global [16 x i32], align 65536

define amdgpu_cs i32 @main(i32 inreg %index) {
  %cell = alloca i32, addrspace(5)
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %index
  %constant = load i32, ptr addrspace(4) %entry
  store volatile i32 %constant, ptr addrspace(5) %cell
  %private = load volatile i32, ptr addrspace(5) %cell
  store volatile i32 %private, ptr addrspace(3) @small
  store volatile i32 0, ptr addrspace(3) @large
  %shared = load volatile i32, ptr addrspace(3) @small
  ret i32 %shared
}"#;

#[test]
fn a_shader_part_in_mesas_form_is_relocated_and_falls_through() {
    let (chip, file) = (Chip::named("gfx900").unwrap(), llc("gfx900", PART));
    assert!(Object::load(&file, chip, CODE, &|_| None).unwrap_err().to_string().contains("SCRATCH_RSRC_DWORD"));
    let scratch = |name: &str| {
        name.strip_prefix("SCRATCH_RSRC_DWORD").map(|word| if word == "0" { 0 } else { DATA >> 32 | 1 << 31 })
    };
    let object = Object::load(&file, chip, CODE, &scratch).unwrap();
    let (entry, code) = (object.entry("main").unwrap(), object.code(WaveSize::Wave64));
    assert_eq!(entry.scratch, 1024);
    let mut memory = Regions::default();
    memory.map(CODE, object.image.clone()).unwrap();
    memory.map(DATA, Bytes::undefined(1024)).unwrap();
    let mut config = entry.config(&code);
    config.stage = Stage::Part;
    let mut group = Group::new(&code, config).unwrap();
    let wave = group.add_wave(u64::MAX);
    wave.set_sgpr(0, 1).and_then(|()| wave.set_sgpr(1, 0)).unwrap();
    let attributes = &mut AttributeTable::default();
    group.run(&mut Devices { memory: &mut memory, images: &mut TextureUnit(chip), attributes }).unwrap();
    assert_eq!((group.waves()[0].status(), group.waves()[0].sgpr(0)), (Status::FellThrough, 6.into()));
}
