//! Accesses through buffer descriptors.

use super::memory::WIDEST;
use super::values::Lanes;
use super::{Lowerer, Slot};
use crate::ir::{BufferKind, BufferOp, Flags, Inst, Type, Value};
use crate::opt::expand::words_for;
use crate::opt::{Access, Conversion, Id, Op, Storage, Traits, arg};
use crate::target::{Features, Hazards};
use crate::{Error, Result};

/// The size of the piece that starts with `left` bytes to go.
fn piece_size(left: u32, widest: u32) -> u32 {
    if left >= 4 { (left & !3).min(widest) } else { left.min(2) }
}

impl Lowerer<'_> {
    /// The value of an operand that the Builder made sure is a constant.
    pub(super) fn immediate(&self, value: Value) -> u32 {
        self.module.constant_bits(value).unwrap_or(0) as u32
    }

    pub(super) fn cache_traits(&self, cache: Value, flags: Flags) -> Traits {
        let mut traits = Traits::of_cache_operand(self.b.chip, self.immediate(cache));
        traits.set(Traits::INVARIANT, flags.contains(Flags::INVARIANT));
        traits
    }

    /// The channels of a texel as the hardware wants them in registers.
    pub(super) fn texel_words(&mut self, data: Value) -> Result<Lanes> {
        if self.b.chip.has(Features::D16_PACKED) { Ok(self.words(data)) } else { self.lanes(data) }
    }

    /// The type of a result's channels, and whether a status word follows them.
    pub(super) fn texel_type(&self, ty: Type) -> Result<(Type, bool)> {
        let (texel, has_status) = self.module.member(ty, 0).map_or((ty, false), |(texel, _)| (texel, true));
        if texel.element_bits() == 16 && !self.b.chip.has(Features::D16) {
            return Err(Error::unsupported(format!("{} has no 16-bit texels", self.b.chip.name)));
        }
        Ok((texel, has_status))
    }

    pub(super) fn texel_word_count(&self, channels: usize, is_d16: bool) -> usize {
        if is_d16 && self.b.chip.has(Features::D16_PACKED) { channels.div_ceil(2) } else { channels }
    }

    /// The lanes of a result that holds `channels` channels and then perhaps a status. Others are undefined.
    pub(super) fn texel_result(&mut self, result: Id, texel: Type, channels: usize, has_status: bool) -> Slot {
        let mut words: Lanes = (0..self.b[result].words.into()).map(|index| self.b.word(result, index)).collect();
        let status = if has_status { words.pop() } else { None };
        let mut lanes =
            if words.len() < channels { self.unpack(&words, texel.with_lanes(channels as u8)) } else { words };
        lanes.resize(texel.element_count(), Id::UNDEF);
        lanes.extend(status);
        self.keep(&lanes)
    }

    pub(super) fn buffer(&mut self, op: BufferOp, operands: &[Value], inst: &Inst) -> Result<Slot> {
        let operands = op.operands(operands);
        let mut traits = self.cache_traits(operands.cache, inst.flags);
        let needs_index = traits.contains(Traits::SWIZZLED) && self.b.chip.suffers(Hazards::SWIZZLE_NEEDS_INDEX);
        traits.set(Traits::INDEXED, op.indexed || needs_index);
        let offset = self.scalar(operands.offset);
        let (base, offset) = self.b.split_wrapping(offset, self.b.chip.limits.buffer_offset);
        let index = operands.index.map_or(Id::ZERO, |index| self.scalar(index));
        let mut args = [base, Id::UNDEF, self.packed(operands.resource), index, self.scalar(operands.scalar_offset)];
        let mut access =
            Access { storage: Storage::Buffer, traits, offset: offset as i32, align: 1, ..Access::default() };
        match (op.kind, operands.data) {
            (BufferKind::Load, _) => Ok(self.load_buffer(access, &args, inst.ty, 16)),
            (BufferKind::Store, Some(data)) => {
                let (words, size, mut done) = (self.words(data), self.type_of(data).bits().div_ceil(8), 0);
                while done < size {
                    let piece = piece_size(size - done, 16);
                    args[arg::DATA] = self.cut_piece(&words, done, piece);
                    self.add_access(
                        Op::Store,
                        Access { size: piece as u8, offset: (offset + done) as i32, ..access },
                        &args,
                        0,
                    );
                    done += piece;
                }
                Ok(Slot::EMPTY)
            }
            (BufferKind::Atomic(atomic), Some(data)) => {
                args[arg::DATA] = match operands.compare {
                    Some(expected) => self.exchange_data(data, expected),
                    None => self.packed(data),
                };
                (access.atomic, access.size) = (Some(atomic), (inst.ty.bits() / 8) as u8);
                let old = self.add_access(Op::Atomic, access, &args, words_for(inst.ty.bits()));
                Ok(self.unpacked(old, inst.ty))
            }
            (_, data) => {
                let typed = operands.format.map(|format| Conversion::Typed(self.immediate(format) as u8));
                access.conversion = typed.unwrap_or(Conversion::Described);
                self.convert_buffer(access, args, data, inst.ty)
            }
        }
    }

    fn convert_buffer(&mut self, mut access: Access, mut args: [Id; 5], data: Option<Value>, ty: Type) -> Result<Slot> {
        let (texel, has_status) = self.texel_type(data.map_or(ty, |data| self.type_of(data)))?;
        let (channels, is_d16) = (texel.element_count(), texel.element_bits() == 16);
        access.size = channels as u8;
        access.traits.set(Traits::D16, is_d16);
        access.traits.set(Traits::TFE, has_status);
        if let Some(data) = data {
            let words = self.texel_words(data)?;
            args[arg::DATA] = self.b.tuple(&words);
            self.add_access(Op::Store, access, &args, 0);
            return Ok(Slot::EMPTY);
        }
        let result =
            self.add_access(Op::Load, access, &args, self.texel_word_count(channels, is_d16) + usize::from(has_status));
        Ok(self.texel_result(result, texel, channels, has_status))
    }

    fn load_buffer(&mut self, access: Access, args: &[Id], ty: Type, widest: u32) -> Slot {
        let (size, mut words, mut done) = (ty.bits().div_ceil(8), Lanes::new(), 0);
        while done < size {
            let piece = piece_size(size - done, widest);
            let access = Access { size: piece as u8, offset: access.offset + done as i32, ..access };
            let loaded = self.add_access(Op::Load, access, args, words_for(8 * piece));
            if piece == size && ty.bits() > 1 {
                return self.unpacked(loaded, ty);
            }
            self.append_piece(&mut words, loaded, done, piece);
            done += piece;
        }
        let lanes = self.unpack(&words, ty);
        self.keep(&lanes)
    }

    /// `llvm.amdgcn.s.buffer.load`.
    pub(super) fn load_constant(&mut self, operands: &[Value], ty: Type) -> Slot {
        let (resource, offset) = (self.packed(operands[0]), self.scalar(operands[1]));
        let traits = self.cache_traits(operands[2], Flags::INVARIANT);
        let (base, offset) = match self.b.split_index(offset, false) {
            (base, constant) if constant as i32 >= 0 && constant.is_multiple_of(4) => (base, constant),
            _ => (offset, 0),
        };
        // The scalar unit has no loads of less than a word.
        let storage = if ty.bits().is_multiple_of(32) { Storage::ConstantBuffer } else { Storage::Buffer };
        let access = Access { storage, traits, offset: offset as i32, align: 4, ..Access::default() };
        self.load_buffer(access, &[base, Id::UNDEF, resource, Id::UNDEF, Id::ZERO], ty, WIDEST)
    }
}
