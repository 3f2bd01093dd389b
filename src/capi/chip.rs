//! Finding a chip, and asking what it has.

use super::boundary::{attempt, fixed_text, output, required, status, text};
use super::{amdgcn_error, amdgcn_status};
use crate::Result;
use crate::target::{Chip, Family, Features, Generation};
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// A chip. It is constant data of the library, and is never destroyed.
pub struct amdgcn_chip(Chip);

// A `&Chip` is passed off as a `&amdgcn_chip`. `repr(transparent)` would make cbindgen reveal the inner type.
const _: () = assert!(size_of::<amdgcn_chip>() == size_of::<Chip>());

pub fn required_chip(chip: Option<&'static amdgcn_chip>) -> Result<&'static Chip> {
    required(chip, "chip").map(|chip| &chip.0)
}

/// What a driver needs to know of a chip to choose what to build.
#[repr(C)]
pub struct amdgcn_chip_info {
    /// LLVM's name for it, such as "gfx1030".
    pub name: [c_char; 16],
    /// 60, 70, 80, 90, 101, 103, 110, 115 or 120, for gfx6 to gfx12; 30, 31, 40 or 50 for R600, R700, Evergreen
    /// and Cayman.
    pub generation: u32,
    /// The most LDS that a workgroup can have, in bytes.
    pub lds_size: u32,
    pub has_wave32: bool,
    /// LS runs merged with HS, and ES with GS.
    pub has_merged_stages: bool,
    /// There are 16-bit instructions. Without them, 16-bit arithmetic is done in 32 bits.
    pub has_alu16: bool,
    /// Images and formatted buffers take 16-bit data.
    pub has_d16: bool,
    /// Images take 16-bit coordinates.
    pub has_a16: bool,
    /// Images take 16-bit derivatives beside 32-bit coordinates.
    pub has_g16: bool,
    pub has_dot_products: bool,
    pub has_ray_tracing: bool,
    /// Geometry can run as NGG, in `AMDGCN_STAGE_GS`.
    pub has_ngg: bool,
    /// It must. Parameters go through the attribute ring, and stream output is the shader's work.
    pub needs_ngg: bool,
    /// There is `amdgcn_build_matrix_multiply_add`.
    pub has_matrices: bool,
    /// The hardware finds each wave's scratch memory: a shader gets no descriptor and no offset for it.
    pub has_architected_scratch: bool,
}

/// Finds a chip by LLVM's name ("gfx1030") or Mesa's ("navi21"), in any letter case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_chip_find(
    name: *const c_char,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> *const amdgcn_chip {
    attempt(error, || Chip::named(text(name, "name")?)).map_or(std::ptr::null(), |chip| std::ptr::from_ref(chip).cast())
}

/// Fills in `info`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdgcn_chip_get_info(
    chip: Option<&'static amdgcn_chip>,
    info: *mut amdgcn_chip_info,
    size: usize,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    status(error, || output(info, size, "info", describe(required_chip(chip)?)))
}

fn describe(chip: &Chip) -> amdgcn_chip_info {
    amdgcn_chip_info {
        name: fixed_text(chip.name),
        generation: generation_number(chip),
        lds_size: chip.limits.lds,
        has_wave32: chip.has(Features::WAVE32),
        has_merged_stages: chip.has(Features::MERGED_SHADERS),
        has_alu16: chip.has(Features::ALU16),
        has_d16: chip.has(Features::D16),
        has_a16: chip.has(Features::A16),
        has_g16: chip.has(Features::G16),
        has_dot_products: chip.has(Features::DOT_PRODUCTS),
        has_ray_tracing: chip.has(Features::RAY_TRACING),
        has_ngg: chip.limits.primitive_index_stride != 0,
        needs_ngg: chip.has(Features::NGG_ONLY),
        has_matrices: chip.has(Features::WMMA),
        has_architected_scratch: chip.has(Features::ARCHITECTED_SCRATCH),
    }
}

fn generation_number(chip: &Chip) -> u32 {
    match (chip.vliw.map(|vliw| vliw.family), chip.generation) {
        (Some(Family::R600), _) => 30,
        (Some(Family::R700), _) => 31,
        (Some(Family::Evergreen), _) => 40,
        (Some(Family::Cayman), _) => 50,
        (None, Generation::Gfx6) => 60,
        (None, Generation::Gfx7) => 70,
        (None, Generation::Gfx8) => 80,
        (None, Generation::Gfx9) => 90,
        (None, Generation::Gfx10) => 101,
        (None, Generation::Gfx10_3) => 103,
        (None, Generation::Gfx11) => 110,
        (None, Generation::Gfx11_5) => 115,
        (None, Generation::Gfx12) => 120,
    }
}
