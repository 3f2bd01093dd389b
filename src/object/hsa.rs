//! What an HSA runtime reads of a kernel: its descriptor and its metadata, in code object version 5.

use super::config::{COMPUTE_LDS_SIZE, Field};
use super::container::{File, Section, SectionType, flag, pad, put_words};
use super::{Argument, ArgumentKind, Config, Entry, Kernel, Program};
use crate::ir::{Triple, space};
use crate::target::{Chip, Features, WaveSize};
use Value::{Flag, Number, Numbers, Text};
use rmp::encode::{self, ByteBuf};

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

/// What a key of the metadata may hold, other than maps.
#[derive(Clone, Copy)]
enum Value<'a> {
    Flag(bool),
    Number(u32),
    Numbers(&'a [u32]),
    Text(&'a str),
}

impl Value<'_> {
    fn write(self, out: &mut ByteBuf) {
        match self {
            Flag(flag) => {
                let Ok(()) = encode::write_bool(out, flag);
            }
            Number(number) => {
                let Ok(_) = encode::write_uint(out, number.into());
            }
            Numbers(numbers) => {
                let Ok(_) = encode::write_array_len(out, numbers.len() as u32);
                numbers.iter().for_each(|&number| Number(number).write(out));
            }
            Text(text) => {
                let Ok(()) = encode::write_str(out, text);
            }
        }
    }
}

/// Writes a MessagePack map, less the keys whose value is `None`. If it has a `list`, that many maps must follow.
fn write_map(out: &mut ByteBuf, fields: &[(&str, Option<Value<'_>>)], list: Option<(&str, usize)>) {
    let present = || fields.iter().filter_map(|&(key, value)| Some((key, value?)));
    let Ok(_) = encode::write_map_len(out, present().count() as u32 + u32::from(list.is_some()));
    for (key, value) in present() {
        Text(key).write(out);
        value.write(out);
    }
    if let Some((key, count)) = list {
        Text(key).write(out);
        let Ok(_) = encode::write_array_len(out, count as u32);
    }
}

pub fn metadata(program: &Program) -> Vec<u8> {
    let (chip, mut out) = (program.chip, ByteBuf::new());
    let no_replay = if chip.has(Features::XNACK_SETTING) && !chip.has(Features::XNACK) { ":xnack-" } else { "" };
    let target = format!("amdgcn-amd-amdhsa--{}{no_replay}", chip.name);
    let fields = [("amdhsa.target", Some(Text(&target))), ("amdhsa.version", Some(Numbers(&[1, 2])))];
    write_map(&mut out, &fields, Some(("amdhsa.kernels", kernels(program).count())));
    kernels(program).for_each(|kernel| kernel.write_metadata(chip, &mut out));
    out.into_vec()
}

impl HsaKernel<'_> {
    pub fn descriptor_name(&self) -> [&str; 2] {
        [&self.entry.name, DESCRIPTOR_SUFFIX]
    }

    fn write_metadata(&self, chip: &Chip, out: &mut ByteBuf) {
        let (kernel, usage, symbol) = (self.kernel, &self.entry.usage, self.descriptor_name().concat());
        let fields = [
            (".group_segment_fixed_size", Some(Number(usage.lds))),
            (".kernarg_segment_align", Some(Number(kernel.kernarg_align))),
            (".kernarg_segment_size", Some(Number(kernel.kernarg_size()))),
            (".max_flat_workgroup_size", Some(Number(kernel.max_group_size))),
            (".name", Some(Text(&self.entry.name))),
            (".private_segment_fixed_size", Some(Number(usage.scratch))),
            (".reqd_workgroup_size", kernel.required_group_size.as_ref().map(|sizes| Numbers(sizes))),
            (".sgpr_count", Some(Number(usage.sgprs))),
            (".sgpr_spill_count", Some(Number(usage.spilled_sgprs))),
            (".symbol", Some(Text(&symbol))),
            (".uses_dynamic_stack", Some(Flag(false))),
            (".vgpr_count", Some(Number(usage.vgprs))),
            (".vgpr_spill_count", Some(Number(usage.spilled_vgprs))),
            (".wavefront_size", Some(Number(usage.wave.lanes()))),
            (".workgroup_processor_mode", chip.has(Features::WGP).then_some(Number((!usage.cu_mode).into()))),
        ];
        write_map(out, &fields, Some((".args", kernel.arguments.len() + kernel.hidden_arguments().count())));
        kernel.arguments.iter().for_each(|argument| write_argument(argument, out));
        for hidden in kernel.hidden_arguments() {
            let fields = [
                (".offset", Some(Number(kernel.hidden_offset() + hidden.offset))),
                (".size", Some(Number(hidden.size))),
                (".value_kind", Some(Text(hidden.name))),
            ];
            write_map(out, &fields, None);
        }
    }
}

fn write_argument(argument: &Argument, out: &mut ByteBuf) {
    let (kind, space, pointee_align, read_only) = match argument.kind {
        ArgumentKind::Value => ("by_value", None, None, false),
        ArgumentKind::Buffer { space, read_only } => ("global_buffer", space_name(space), None, read_only),
        ArgumentKind::Lds { pointee_align } => ("dynamic_shared_pointer", Some("local"), Some(pointee_align), false),
    };
    let fields = [
        (".actual_access", read_only.then_some(Text("read_only"))),
        (".address_space", space.map(Text)),
        (".name", (!argument.name.is_empty()).then_some(Text(&argument.name))),
        (".offset", Some(Number(argument.offset))),
        (".pointee_align", pointee_align.map(Number)),
        (".size", Some(Number(argument.size))),
        (".value_kind", Some(Text(kind))),
    ];
    write_map(out, &fields, None);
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
