//! What only the VLIW chips have: slots in place of descriptors, and the words that a driver writes to them.

use super::boundary::{input, status};
use super::builder::{amdgcn_builder, amdgcn_value, build};
use super::chip::{amdgcn_chip, required_chip};
use super::descriptor::write_words;
use super::{amdgcn_error, amdgcn_status};
use crate::descriptor::{BufferDescriptor, ImageDescriptor, SamplerDescriptor};
use crate::ir::Type;
use crate::r600::slots;
use std::mem::MaybeUninit;

/// The constant buffer that holds a shader's `AMDGCN_ARG_SGPR` arguments on a VLIW chip, word after word.
pub const AMDGCN_R600_USER_DATA_BUFFER: u32 = 15;
/// The resource through which a shader reads `amdgcn_add_data` there: all of its code, with no stride.
pub const AMDGCN_R600_CODE_RESOURCE: u32 = 159;

const _: () = assert!(
    AMDGCN_R600_USER_DATA_BUFFER == slots::USER_DATA_BUFFER as u32
        && AMDGCN_R600_CODE_RESOURCE == slots::SHADER_CODE as u32
);

/// What stands for a descriptor on a VLIW chip (R600 to Cayman): the number of a resource, a sampler or a stream buffer.
///
/// `amdgcn_build_load_const` reads constant buffer `slot` at a constant offset, and resource `slot` at any other. A
/// vertex shader's store at a constant offset writes its vertex to buffer `slot % 4` of stream `slot / 4`.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_slot(builder: Option<&mut amdgcn_builder>, slot: u32) -> amdgcn_value {
    build(builder, |b| {
        b.chip.vliw.ok_or_else(|| b.chip.lacks("resource slots"))?;
        let words = [slot, 0, 0, 0].map(|word| b.ir.i32(word));
        b.ir.constant_elements(Type::I32.with_lanes(4), &words)
    })
}

/// Makes the eight words of a buffer resource of a VLIW chip. Before Evergreen only the first seven are used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_r600_buffer_encode(
    chip: Option<&'static amdgcn_chip>,
    buffer: *const BufferDescriptor,
    size: usize,
    words: *mut u32,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || write_words(words, input(buffer, size, "buffer")?.encode_resource(required_chip(chip)?)?))
}

/// The same for an image. `mip_address` is that of level 1, or 0 if there is none. `tiling` is the array mode, and the
/// pitch must be a multiple of 8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_r600_image_encode(
    chip: Option<&'static amdgcn_chip>,
    image: *const ImageDescriptor,
    size: usize,
    mip_address: u64,
    words: *mut u32,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || {
        write_words(words, input(image, size, "image")?.encode_resource(required_chip(chip)?, mip_address)?)
    })
}

/// Makes the three words of a sampler of a VLIW chip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_r600_sampler_encode(
    chip: Option<&'static amdgcn_chip>,
    sampler: *const SamplerDescriptor,
    size: usize,
    words: *mut u32,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || write_words(words, input(sampler, size, "sampler")?.encode_slot(required_chip(chip)?)?))
}
