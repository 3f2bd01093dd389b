//! What an HSA runtime reads of a kernel: its descriptor and its metadata, in code object version 5.

use super::config::{COMPUTE_LDS_SIZE, Field};
use super::container::{File, Section, SectionType, flag, pad, put_words};
use super::{Argument, ArgumentKind, Config, Entry, Kernel, Program};
use crate::ir::{Triple, space};
use crate::target::{Chip, Features, WaveSize};
use rmpv::ValueRef as Value;

pub const DESCRIPTOR_SIZE: u32 = 64;
/// Turns the name of a kernel into that of its descriptor.
pub const DESCRIPTOR_SUFFIX: &str = ".kd";
/// Where a descriptor holds the distance from itself to its code.
pub const CODE_OFFSET_FIELD: u32 = 16;

/// The user SGPRs, which [`Inputs`](super::Inputs) numbers in the same way.
const USER_INPUTS: Field = Field::new(0, 7);
const WAVE32: Field = Field::new(10, 1);
const NT_AMDGPU_METADATA: u32 = 32;

const S_CODE_END: u32 = 0xbf9f_0000;
const LINES_AHEAD: usize = 3;

pub struct HsaKernel<'a> {
    /// Its place in [`Program::entries`].
    pub index: usize,
    pub entry: &'a Entry,
    kernel: &'a Kernel,
    /// The offset of its descriptor in .rodata.
    pub descriptor: u32,
}

/// The entries that get a descriptor.
pub fn kernels(program: &Program) -> impl Iterator<Item = HsaKernel<'_>> {
    let entries = if program.triple == Triple::Hsa { &program.entries[..] } else { &[] };
    let kernels = entries.iter().enumerate().filter_map(|(index, entry)| Some((index, entry, entry.kernel.as_ref()?)));
    kernels.zip(0..).map(|((index, entry, kernel), n)| HsaKernel {
        index,
        entry,
        kernel,
        descriptor: n * DESCRIPTOR_SIZE,
    })
}

/// Keeps the instruction fetch, which runs ahead, off whatever page follows the code.
pub fn pad_code(chip: &Chip, out: &mut Vec<u8>) {
    if chip.has(Features::CODE_END_PADDING) {
        let line = chip.limits.instruction_line as usize;
        let end = out.len().next_multiple_of(line) + LINES_AHEAD * line;
        while out.len() < end {
            put!(out, S_CODE_END);
        }
    }
}

/// The distance to the code is left as zero.
pub fn write_descriptors(program: &Program, out: &mut Vec<u8>) {
    for HsaKernel { entry, kernel, .. } in kernels(program) {
        let (config, usage) = (Config::new(program.chip, entry), &entry.usage);
        let properties = USER_INPUTS.of(kernel.inputs.bits()) | WAVE32.of(usage.wave == WaveSize::Wave32);
        put!(out, usage.lds, usage.scratch, kernel.kernarg_size());
        put_words(out, &[0; 8]);
        // The LDS size comes with each dispatch, since arguments add to it.
        put!(out, config.rsrc3, config.rsrc1, config.rsrc2 & !COMPUTE_LDS_SIZE.mask(), properties, 0u32);
    }
}

pub fn add_note(file: &mut File, metadata: &[u8]) -> Section {
    file.add(Section::new(".note", SectionType::Note, flag::ALLOC, 4), |out| {
        let owner = b"AMDGPU\0";
        put!(out, owner.len() as u32, metadata.len() as u32, NT_AMDGPU_METADATA);
        for bytes in [owner, metadata] {
            out.extend_from_slice(bytes);
            pad(out, 4);
        }
    })
}

/// A MessagePack map, less the keys whose value is `None`.
fn map<'a>(fields: Vec<(&'a str, Option<Value<'a>>)>) -> Value<'a> {
    Value::Map(fields.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect())
}

fn some<'a>(value: impl Into<Value<'a>>) -> Option<Value<'a>> {
    Some(value.into())
}

fn array<'a>(items: impl IntoIterator<Item: Into<Value<'a>>>) -> Option<Value<'a>> {
    Some(Value::Array(items.into_iter().map(Into::into).collect()))
}

pub fn metadata(program: &Program) -> Vec<u8> {
    let chip = program.chip;
    let no_replay = if chip.has(Features::XNACK_SETTING) && !chip.has(Features::XNACK) { ":xnack-" } else { "" };
    let target = format!("amdgcn-amd-amdhsa--{}{no_replay}", chip.name);
    let kernels: Vec<_> = kernels(program).map(|kernel| (kernel.descriptor_name().concat(), kernel)).collect();
    let document = map(vec![
        ("amdhsa.kernels", array(kernels.iter().map(|(symbol, kernel)| kernel.metadata(chip, symbol)))),
        ("amdhsa.target", some(target.as_str())),
        ("amdhsa.version", array([1, 2])),
    ]);
    let mut bytes = Vec::new();
    // A vector takes whatever is written to it.
    let _ = rmpv::encode::write_value_ref(&mut bytes, &document);
    bytes
}

impl HsaKernel<'_> {
    pub fn descriptor_name(&self) -> [&str; 2] {
        [&self.entry.name, DESCRIPTOR_SUFFIX]
    }

    fn metadata<'a>(&'a self, chip: &Chip, symbol: &'a str) -> Value<'a> {
        let (kernel, usage) = (self.kernel, &self.entry.usage);
        let hidden = kernel.hidden_arguments().map(|argument| {
            let offset = kernel.hidden_offset() + argument.offset;
            map(vec![(".offset", some(offset)), (".size", some(argument.size)), (".value_kind", some(argument.name))])
        });
        map(vec![
            (".args", array(kernel.arguments.iter().map(argument_metadata).chain(hidden))),
            (".group_segment_fixed_size", some(usage.lds)),
            (".kernarg_segment_align", some(kernel.kernarg_align)),
            (".kernarg_segment_size", some(kernel.kernarg_size())),
            (".max_flat_workgroup_size", some(kernel.max_group_size)),
            (".name", some(self.entry.name.as_str())),
            (".private_segment_fixed_size", some(usage.scratch)),
            (".reqd_workgroup_size", kernel.required_group_size.and_then(array)),
            (".sgpr_count", some(usage.sgprs)),
            (".sgpr_spill_count", some(usage.spilled_sgprs)),
            (".symbol", some(symbol)),
            (".uses_dynamic_stack", Some(Value::Boolean(false))),
            (".vgpr_count", some(usage.vgprs)),
            (".vgpr_spill_count", some(usage.spilled_vgprs)),
            (".wavefront_size", some(usage.wave.lanes())),
            (".workgroup_processor_mode", chip.has(Features::WGP).then(|| u32::from(!usage.cu_mode).into())),
        ])
    }
}

fn argument_metadata(argument: &Argument) -> Value<'_> {
    let (kind, space, pointee_align, read_only) = match argument.kind {
        ArgumentKind::Value => ("by_value", None, None, false),
        ArgumentKind::Buffer { space, read_only } => ("global_buffer", space_name(space), None, read_only),
        ArgumentKind::Lds { pointee_align } => ("dynamic_shared_pointer", Some("local"), Some(pointee_align), false),
    };
    map(vec![
        (".actual_access", read_only.then(|| "read_only".into())),
        (".address_space", space.map(Value::from)),
        (".name", (!argument.name.is_empty()).then(|| argument.name.as_str().into())),
        (".offset", some(argument.offset)),
        (".pointee_align", pointee_align.map(Value::from)),
        (".size", some(argument.size)),
        (".value_kind", some(kind)),
    ])
}

fn space_name(space: u16) -> Option<&'static str> {
    match space {
        space::GENERIC => Some("generic"),
        space::GLOBAL => Some("global"),
        space::GDS => Some("region"),
        space::CONSTANT => Some("constant"),
        space::PRIVATE => Some("private"),
        _ => None,
    }
}
