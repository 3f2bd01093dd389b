//! Values as the bytes that they are in memory: the same bytes under another type, and values cut and spliced.

use crate::Result;
use crate::ir::{Builder, CastOp, Op, Type, Value, limits};
use smallvec::SmallVec;

/// A scalar or a vector, and the offset at which it lies.
pub type Piece = (Value, u32);

/// Whether this module can take a type apart: a scalar or a vector of whole bytes, or `i1`.
pub fn is_bytes(ty: Type) -> bool {
    ty == Type::I1 || ty.element_bits().is_multiple_of(8) && (1..=limits::VECTOR_LANES).contains(&size(ty))
}

pub fn size(ty: Type) -> u32 {
    ty.bits().div_ceil(8)
}

pub fn converts(from: Type, to: Type) -> bool {
    from == to || is_bytes(from) && is_bytes(to) && size(from) == size(to)
}

/// The widest of a word, a half and a byte that divides every number whose bits are in `multiples`.
fn granule(multiples: u32) -> u32 {
    1 << multiples.trailing_zeros().min(2)
}

fn integers(size: u32, granule: u32) -> Type {
    Type::int(8 * granule as u16).with_lanes(if size == granule { 0 } else { (size / granule) as u8 })
}

/// A type for bytes that are only ever copied.
pub fn opaque_type(size: u32) -> Type {
    integers(size, granule(size))
}

/// A value's bytes as another type of the same size.
pub fn convert(b: &mut Builder, value: Value, to: Type) -> Result<Value> {
    let from = b.type_of(value);
    let as_integers = |ty: Type| Type::int(ty.element_bits() as u16).with_lanes(ty.lanes());
    let bits = match b.module()[value].op {
        _ if from == to => return Ok(value),
        Op::Undef => return b.undef(to),
        Op::Zero | Op::Bits(0, 0) => return b.zero(to),
        _ if from == Type::I1 => b.cast(CastOp::ZExt, value, Type::I8)?,
        _ if from.address_space().is_some() => b.cast(CastOp::PtrToInt, value, as_integers(from))?,
        _ => value,
    };
    let (last, through) = match to {
        Type::I1 => (CastOp::Trunc, Type::I8),
        _ if to.address_space().is_some() => (CastOp::IntToPtr, as_integers(to)),
        _ => return b.bitcast(bits, to),
    };
    let bits = b.bitcast(bits, through)?;
    b.cast(last, bits, to)
}

/// What a load from `offset` would give after stores of the pieces, in their order.
pub fn splice(b: &mut Builder, ty: Type, offset: u32, pieces: &[Piece]) -> Result<Value> {
    let extent = |b: &Builder, &(piece, at): &Piece| (at.wrapping_sub(offset), size(b.type_of(piece)));
    if let Some(last) = pieces.last().filter(|last| extent(b, last) == (0, size(ty))) {
        return convert(b, last.0, ty);
    }
    let extents = pieces.iter().map(|piece| extent(b, piece));
    let granule = granule(extents.fold(size(ty), |multiples, (start, size)| multiples | start | size));
    let undefined = b.undef(integers(granule, granule))?;
    let mut lanes = SmallVec::<[Value; 16]>::from_elem(undefined, (size(ty) / granule) as usize);
    for piece in pieces {
        let (start, size) = extent(b, piece);
        let source = convert(b, piece.0, integers(size, granule))?;
        for lane in 0..size / granule {
            if let Some(target) = lanes.get_mut((start.wrapping_add(lane * granule) / granule) as usize) {
                *target = b.element(source, lane)?;
            }
        }
    }
    let whole = b.gather(&lanes)?;
    convert(b, whole, ty)
}
