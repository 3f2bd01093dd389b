//! The opcodes of memory instructions, by family, size and operation.

use crate::ir::{AtomicOp, ImageKind, ImageOp, ImageVariant};
use crate::isa::Flags;
use crate::isa::Op::{self, *};
use crate::opt::{self, Access, Conversion, Traits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Buffer,
    Flat,
    Global,
    Scratch,
}

/// The row of LDS, after the families'.
const LDS: usize = Family::Scratch as usize + 1;

pub fn scalar_load(is_buffer: bool, words: usize) -> Op {
    const POINTER: [Op; 5] = [s_load_dword, s_load_dwordx2, s_load_dwordx4, s_load_dwordx8, s_load_dwordx16];
    const BUFFER: [Op; 5] = [
        s_buffer_load_dword,
        s_buffer_load_dwordx2,
        s_buffer_load_dwordx4,
        s_buffer_load_dwordx8,
        s_buffer_load_dwordx16,
    ];
    (if is_buffer { BUFFER } else { POINTER })[words.ilog2() as usize]
}

/// The place in a row of plain accesses: bytes and halves, each in two variants, and then one to four words.
fn by_size(access: &Access, is_variant: bool) -> usize {
    if access.size < 4 {
        usize::from(access.size - 1) * 2 + usize::from(is_variant)
    } else {
        3 + usize::from(access.size / 4)
    }
}

/// For each family, then LDS. A load's variant is signed; a store's takes the high half.
#[rustfmt::skip]
const LOADS: [[Op; 8]; LDS + 1] = [
    [buffer_load_ubyte, buffer_load_sbyte, buffer_load_ushort, buffer_load_sshort,
     buffer_load_dword, buffer_load_dwordx2, buffer_load_dwordx3, buffer_load_dwordx4],
    [flat_load_ubyte, flat_load_sbyte, flat_load_ushort, flat_load_sshort,
     flat_load_dword, flat_load_dwordx2, flat_load_dwordx3, flat_load_dwordx4],
    [global_load_ubyte, global_load_sbyte, global_load_ushort, global_load_sshort,
     global_load_dword, global_load_dwordx2, global_load_dwordx3, global_load_dwordx4],
    [scratch_load_ubyte, scratch_load_sbyte, scratch_load_ushort, scratch_load_sshort,
     scratch_load_dword, scratch_load_dwordx2, scratch_load_dwordx3, scratch_load_dwordx4],
    [ds_read_u8, ds_read_i8, ds_read_u16, ds_read_i16, ds_read_b32, ds_read_b64, ds_read_b96, ds_read_b128],
];

#[rustfmt::skip]
const STORES: [[Op; 8]; LDS + 1] = [
    [buffer_store_byte, buffer_store_byte_d16_hi, buffer_store_short, buffer_store_short_d16_hi,
     buffer_store_dword, buffer_store_dwordx2, buffer_store_dwordx3, buffer_store_dwordx4],
    [flat_store_byte, flat_store_byte_d16_hi, flat_store_short, flat_store_short_d16_hi,
     flat_store_dword, flat_store_dwordx2, flat_store_dwordx3, flat_store_dwordx4],
    [global_store_byte, global_store_byte_d16_hi, global_store_short, global_store_short_d16_hi,
     global_store_dword, global_store_dwordx2, global_store_dwordx3, global_store_dwordx4],
    [scratch_store_byte, scratch_store_byte_d16_hi, scratch_store_short, scratch_store_short_d16_hi,
     scratch_store_dword, scratch_store_dwordx2, scratch_store_dwordx3, scratch_store_dwordx4],
    [ds_write_b8, ds_write_b8_d16_hi, ds_write_b16, ds_write_b16_d16_hi,
     ds_write_b32, ds_write_b64, ds_write_b96, ds_write_b128],
];

fn plain(row: usize, op: opt::Op, access: &Access, from_high_half: bool) -> Op {
    match op {
        opt::Op::Load => LOADS[row][by_size(access, access.traits.contains(Traits::SIGNED))],
        _ => STORES[row][by_size(access, from_high_half)],
    }
}

/// Atomics and converting accesses are rare and have regular names, so they are looked up by name.
fn named(name: std::fmt::Arguments<'_>) -> Option<Op> {
    Op::named(&name.to_string())
}

pub fn vector(family: Family, op: opt::Op, access: &Access, from_high_half: bool) -> Option<Op> {
    if let Some(atomic) = access.atomic {
        let (family, width) =
            (["buffer", "flat", "global", "scratch"][family as usize], if access.size == 8 { "_x2" } else { "" });
        let name = if atomic == AtomicOp::FAdd { "add_f32" } else { atomic.name() };
        return named(format_args!("{family}_atomic_{name}{width}"));
    }
    let firsts = match (access.conversion, op == opt::Op::Load) {
        (Conversion::None, _) => return Some(plain(family as usize, op, access, from_high_half)),
        (Conversion::Described, true) => [buffer_load_format_x, buffer_load_format_d16_x],
        (Conversion::Described, false) => [buffer_store_format_x, buffer_store_format_d16_x],
        (Conversion::Typed(_), true) => [tbuffer_load_format_x, tbuffer_load_format_d16_x],
        (Conversion::Typed(_), false) => [tbuffer_store_format_x, tbuffer_store_format_d16_x],
    };
    // The forms for more channels follow the one for one.
    Some(Op::ALL[firsts[usize::from(access.traits.contains(Traits::D16))] as usize + usize::from(access.size) - 1])
}

/// `pair` is present for an access in two halves, and says whether its offsets count in 64s.
pub fn lds(op: opt::Op, access: &Access, pair: Option<bool>, from_high_half: bool, returns: bool) -> Option<Op> {
    if let Some(is_coarse) = pair {
        const READS: [[Op; 2]; 2] = [[ds_read2_b32, ds_read2st64_b32], [ds_read2_b64, ds_read2st64_b64]];
        const WRITES: [[Op; 2]; 2] = [[ds_write2_b32, ds_write2st64_b32], [ds_write2_b64, ds_write2st64_b64]];
        return Some(
            (if op == opt::Op::Load { READS } else { WRITES })[usize::from(access.size == 16)][usize::from(is_coarse)],
        );
    }
    let (name, ty) = match access.atomic {
        None => return Some(plain(LDS, op, access, from_high_half)),
        Some(AtomicOp::Swap) if !returns => return Some(plain(LDS, op, access, false)),
        Some(AtomicOp::Swap) => ("wrxchg", 'b'),
        Some(AtomicOp::CmpSwap) => ("cmpst", 'b'),
        Some(op @ (AtomicOp::And | AtomicOp::Or | AtomicOp::Xor)) => (op.name(), 'b'),
        Some(op @ (AtomicOp::Add | AtomicOp::Sub | AtomicOp::Inc | AtomicOp::Dec)) => (op.name(), 'u'),
        Some(op @ (AtomicOp::SMin | AtomicOp::SMax)) => (&op.name()[1..], 'i'),
        Some(op @ (AtomicOp::UMin | AtomicOp::UMax)) => (&op.name()[1..], 'u'),
        Some(op @ (AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax)) => (&op.name()[1..], 'f'),
    };
    named(format_args!("ds_{name}{}_{ty}{}", if returns { "_rtn" } else { "" }, 8 * u32::from(access.size)))
}

pub fn image(op: ImageOp, is_g16: bool) -> Option<Op> {
    use ImageVariant as V;
    const PARTS: [(V, Flags); 7] = [
        (V::OFFSET, Flags::TEXEL_OFFSET),
        (V::BIAS, Flags::BIAS),
        (V::COMPARE, Flags::COMPARE),
        (V::DERIVATIVES.union(V::COARSE_DERIVATIVES), Flags::DERIVATIVES),
        (V::LOD, Flags::LOD),
        (V::CLAMP, Flags::LOD_CLAMP),
        (V::LOD_ZERO, Flags::LEVEL_ZERO),
    ];
    let has = |variant| op.variant.intersects(variant);
    let by_layout = |plain: [Op; 3], mip: [Op; 3]| {
        Some((if has(V::MIP) { mip } else { plain })[usize::from(has(V::PACKED)) + usize::from(has(V::SIGNED))])
    };
    // Each run of opcodes holds every combination of address parts once.
    let first = match (op.kind, has(V::COARSE_DERIVATIVES), is_g16) {
        (ImageKind::Sample, false, false) => image_sample,
        (ImageKind::Sample, true, false) => image_sample_cd,
        (ImageKind::Sample, false, true) => image_sample_d_g16,
        (ImageKind::Sample, true, true) => image_sample_cd_g16,
        (ImageKind::Gather4, ..) => image_gather4,
        (ImageKind::GetLod, ..) => return Some(image_get_lod),
        (ImageKind::GetResInfo, ..) => return Some(image_get_resinfo),
        (ImageKind::MsaaLoad, ..) => return Some(image_msaa_load),
        (ImageKind::Load, ..) => {
            return by_layout(
                [image_load, image_load_pck, image_load_pck_sgn],
                [image_load_mip, image_load_mip_pck, image_load_mip_pck_sgn],
            );
        }
        (ImageKind::Store, ..) => {
            return by_layout(
                [image_store, image_store_pck, image_store_pck],
                [image_store_mip, image_store_mip_pck, image_store_mip_pck],
            );
        }
        (ImageKind::Atomic(atomic), ..) => return named(format_args!("image_atomic_{}", atomic.name())),
    };
    Op::ALL[first as usize..]
        .iter()
        .copied()
        .take(32)
        .find(|opcode| PARTS.iter().all(|&(variant, part)| has(variant) == opcode.has(part)))
}
