//! The kernel descriptors and metadata of an HSA code object, version 3 or later.

use std::collections::HashMap;

use amdgcn::target::WaveSize;
use object::read::elf::SectionHeader;
use object::{LittleEndian, Object as _};
use rmpv::Value;

use super::{Elf, Entry, Object, Variable};
use crate::memory::little_endian;
use crate::{Fault, Result, bits};

const NT_AMDGPU_METADATA: u32 = 32;

#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub wave: WaveSize,
    /// The descriptor's `kernel_code_properties`. Its low seven bits choose the user SGPRs.
    pub properties: u32,
    /// Bytes for each lane.
    pub private_size: u32,
    pub argument_size: u32,
    /// Empty without metadata.
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    /// The metadata's `.value_kind`, such as `global_buffer` or `hidden_block_count_x`.
    pub kind: String,
    pub offset: u32,
    pub size: u32,
    /// For a pointer to LDS.
    pub pointee_align: u32,
}

impl Kernel {
    /// Calls may need more stack than `private_size`.
    pub fn has_dynamic_stack(&self) -> bool {
        bits(self.properties, 11, 1) != 0
    }
}

/// `functions` are in the order of their addresses.
pub(super) fn kernels(file: &Elf, object: &Object, functions: &[Variable]) -> Result<Vec<Entry>> {
    let metadata = metadata(file)?;
    let described = metadata["amdhsa.kernels"].as_array().into_iter().flatten();
    let described: HashMap<_, _> = described.map(|kernel| (kernel[".symbol"].as_str(), kernel)).collect();
    let kernel = |descriptor: &Variable| {
        let malformed = || Fault::invalid(format!("the kernel descriptor {:?} is malformed", descriptor.name));
        let start = usize::try_from(descriptor.address.wrapping_sub(object.address)).ok();
        let bytes = start.and_then(|start| object.image.get(start..)?.get(..64)).ok_or_else(malformed)?;
        let word = |offset: usize| little_endian(&bytes[offset..offset + 4]);
        let address = descriptor.address.wrapping_add(u64::from(word(16)) | u64::from(word(20)) << 32);
        let function = functions.get(functions.partition_point(|function| function.address < address));
        let function = function.filter(|function| function.address == address).ok_or_else(malformed)?;
        let described = described.get(&Some(descriptor.name.as_str()));
        let parameters = described.and_then(|kernel| kernel[".args"].as_array()).into_iter().flatten();
        let kernel = Kernel {
            wave: if bits(word(56), 10, 1) != 0 { WaveSize::Wave32 } else { WaveSize::Wave64 },
            properties: bits(word(56), 0, 16),
            private_size: word(4),
            argument_size: word(8),
            parameters: parameters.map(parameter).collect(),
        };
        let scratch = kernel.private_size.saturating_mul(kernel.wave.lanes());
        Ok(Entry {
            rsrc1: word(48),
            rsrc2: word(52),
            lds: word(0),
            scratch,
            kernel: Some(kernel),
            ..Entry::of(function)
        })
    };
    object.variables.iter().filter(|variable| variable.name.ends_with(".kd")).map(kernel).collect()
}

fn parameter(fields: &Value) -> Parameter {
    let number = |name: &str| fields[name].as_u64().map_or(0, |number| number.try_into().unwrap_or(u32::MAX));
    Parameter {
        kind: fields[".value_kind"].as_str().unwrap_or_default().into(),
        offset: number(".offset"),
        size: number(".size"),
        pointee_align: number(".pointee_align"),
    }
}

fn metadata(file: &Elf) -> Result<Value> {
    for section in file.sections() {
        let Some(mut notes) = section.elf_section_header().notes(LittleEndian, file.data())? else { continue };
        while let Some(note) = notes.next()? {
            if note.name() == b"AMDGPU" && note.n_type(LittleEndian).0 == NT_AMDGPU_METADATA {
                return rmpv::decode::read_value_with_max_depth(&mut note.desc(), 64)
                    .map_err(|error| Fault::invalid(format!("the object's metadata is malformed: {error}")));
            }
        }
    }
    Ok(Value::Nil)
}
