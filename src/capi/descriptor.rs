//! Descriptor words, and the layout of input SGPRs.

use super::boundary::{attempt, choice, input, output, required, status, text};
use super::chip::{amdgcn_chip, required_chip};
use super::function::amdgcn_stage;
use super::{amdgcn_error, amdgcn_status};
use crate::descriptor::*;
use std::ffi::c_char;
use std::mem::MaybeUninit;

from_c!(enums DataFormat, NumberFormat, Swizzle, Bounds, Dimension, BorderOrder);
from_c!(enums AddressMode, Filter, MipFilter, Reduction, CompareFunction, BorderColor);
from_c!(struct BufferDescriptor:
    address records stride data_format number_format swizzle bounds index_stride element_size add_lane);
from_c!(struct ImageDescriptor:
    address dimension data_format number_format swizzle width height depth pitch first_level last_level levels
    first_layer last_layer samples tiling min_lod border_order);
from_c!(struct SamplerDescriptor:
    address_mode mag_filter min_filter mip_filter reduction max_anisotropy compare min_lod max_lod lod_bias
    border_color border_index unnormalized truncate_coordinates cube_seams);

pub(super) unsafe fn write_words<const N: usize>(to: *mut u32, words: [u32; N]) -> crate::Result<()> {
    output(to.cast(), size_of_val(&words), "words", words)
}

unsafe fn read_words<const N: usize>(from: *const u32) -> crate::Result<[u32; N]> {
    input(from.cast(), size_of::<[u32; N]>(), "words")
}

/// Makes the four words of a buffer descriptor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_buffer_encode(
    chip: Option<&'static amdgcn_chip>,
    buffer: *const BufferDescriptor,
    size: usize,
    words: *mut u32,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || write_words(words, input(buffer, size, "buffer")?.encode(required_chip(chip)?)?))
}

/// Makes the eight words of an image descriptor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_image_encode(
    chip: Option<&'static amdgcn_chip>,
    image: *const ImageDescriptor,
    size: usize,
    words: *mut u32,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || write_words(words, input(image, size, "image")?.encode(required_chip(chip)?)?))
}

/// Makes the four words of a sampler descriptor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sampler_encode(
    chip: Option<&'static amdgcn_chip>,
    sampler: *const SamplerDescriptor,
    size: usize,
    words: *mut u32,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || write_words(words, input(sampler, size, "sampler")?.encode(required_chip(chip)?)?))
}

/// Reads four words back, for debugging. Bits that the struct has no field for are ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_buffer_decode(
    chip: Option<&'static amdgcn_chip>,
    words: *const u32,
    buffer: *mut BufferDescriptor,
    size: usize,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || {
        output(buffer, size, "buffer", BufferDescriptor::decode(required_chip(chip)?, read_words(words)?)?)
    })
}

/// The same for the eight words of an image. Before gfx9 they do not say how many levels the whole image has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_image_decode(
    chip: Option<&'static amdgcn_chip>,
    words: *const u32,
    image: *mut ImageDescriptor,
    size: usize,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || output(image, size, "image", ImageDescriptor::decode(required_chip(chip)?, read_words(words)?)?))
}

/// The same for the four words of a sampler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_sampler_decode(
    chip: Option<&'static amdgcn_chip>,
    words: *const u32,
    sampler: *mut SamplerDescriptor,
    size: usize,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || {
        output(sampler, size, "sampler", SamplerDescriptor::decode(required_chip(chip)?, read_words(words)?)?)
    })
}

/// Hands out the input SGPRs of a shader, so that the shader and the command stream agree on them.
///
/// 16 user SGPRs fit, and 32 in the graphics stages from gfx9 on. Pointers and descriptors are aligned as instructions
/// need them, and later inputs fill the gaps. System inputs follow the user's, so add them last; but the merged HS and
/// GS of gfx9 on have theirs in s0 to s7.
pub struct amdgcn_layout(pub SgprLayout);

/// Makes an empty layout.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_layout_create(
    chip: Option<&'static amdgcn_chip>,
    stage: MaybeUninit<amdgcn_stage>,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> Option<Box<amdgcn_layout>> {
    let layout = attempt(error, || Ok(SgprLayout::new(required_chip(chip)?, choice(stage, "stage")?.into())));
    layout.ok().map(|layout| Box::new(amdgcn_layout(layout)))
}

/// Frees a layout. Builders that took their arguments from it do not need it any more.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_layout_destroy(layout: Option<Box<amdgcn_layout>>) {
    drop(layout);
}

/// Adds an input. Returns its first register, or -1 with the layout unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_layout_add(
    layout: Option<&mut amdgcn_layout>,
    name: *const c_char,
    kind: MaybeUninit<SgprKind>,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> i32 {
    let first = attempt(error, || required(layout, "layout")?.0.add(text(name, "name")?, choice(kind, "kind")?));
    first.map_or(-1, |first| first as i32)
}

/// The first register of an input, or -1 if there is none of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_layout_find(layout: Option<&amdgcn_layout>, name: *const c_char) -> i32 {
    let input = layout.zip(text(name, "name").ok()).and_then(|(layout, name)| layout.0.find(name));
    input.map_or(-1, |input| input.first as i32)
}

/// The register that the first word of user data lands in: 8 in a merged stage, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_layout_first_user_sgpr(layout: Option<&amdgcn_layout>) -> u32 {
    layout.map_or(0, |layout| layout.0.first_user())
}

/// The words of user data, gaps included. That is the `USER_SGPR` field of RSRC2.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_layout_user_sgprs(layout: Option<&amdgcn_layout>) -> u32 {
    layout.map_or(0, |layout| layout.0.user_count())
}
