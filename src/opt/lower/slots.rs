//! Memory on chips under [`Features::SLOTS`], where each kind of it is a numbered resource with addresses of its own.
//!
//! | Storage | A load's address | A write's address |
//! |---|---|---|
//! | `Global` | Bytes | Words. Part of a word is stored as its bits and their mask |
//! | `Lds` | Bytes, with no offset, of a word at most | The same |
//! | `Private` | A row of registers; the offset is 4 for each further row, plus the channel | The same |
//! | `ConstantBuffer`, with no resource | Bytes of a kernel's arguments | |
//! | `Buffer`, with no resource | Bytes from the start of the code, which the constants follow | |

use super::Lowerer;
use super::values::Lanes;
use crate::ir::{self, IntPredicate, Value, space};
use crate::opt::expand::words_for;
use crate::opt::{Access, Id, Op, Storage, Traits, arg, low_mask};
use crate::target::Features;
use crate::{Error, Result};
use rustc_hash::FxHashSet;

/// The rows that private memory takes before it spreads over more channels, which makes an index dearer.
const PREFERRED_ROWS: u32 = 64;

impl Lowerer<'_> {
    #[inline]
    pub(super) fn has_slots(&self) -> bool {
        self.b.chip.has(Features::SLOTS)
    }

    pub(super) fn storage_in_slots(&mut self, space: u16, pointer: Value) -> Result<Storage> {
        let is_kernel = self.source.kernel.is_some();
        Ok(match space {
            space::PRIVATE => Storage::Private,
            space::CONSTANT if self.leads_to_constants(pointer)? => Storage::Buffer,
            space::GLOBAL | space::CONSTANT if is_kernel => Storage::Global,
            space::LDS if is_kernel => Storage::Lds,
            space::ARGUMENTS if is_kernel => Storage::ConstantBuffer,
            _ if is_kernel => return Err(self.b.chip.lacks(format_args!("address space {space}"))),
            _ => return Err(self.b.chip.lacks(format_args!("pointers to address space {space} in a shader"))),
        })
    }

    /// Whether a constant pointer leads to the module's own data, and not to what the host supplies.
    fn leads_to_constants(&mut self, pointer: Value) -> Result<bool> {
        let module = self.module;
        let (mut stack, mut seen) = (vec![pointer], FxHashSet::default());
        let (mut to_module, mut to_host, mut is_unknown) = (false, false, false);
        while let Some(value) = stack.pop() {
            match (module[value].op, self.state.constant_pointers.get(&value)) {
                _ if !seen.insert(value) => {}
                (ir::Op::Global(_), _) | (_, Some(true)) => to_module = true,
                (ir::Op::Param(_), _) | (_, Some(false)) => to_host = true,
                (ir::Op::Gep(_, operands), _) => stack.push(module.operands(operands)[0]),
                (ir::Op::Cast(ir::CastOp::Bitcast, inner) | ir::Op::Freeze(inner), _) => stack.push(inner),
                (ir::Op::Select(_, yes, no), _) => stack.extend([yes, no]),
                (ir::Op::Phi(edges), _) => stack.extend(module.edges(edges).iter().map(|&(_, value)| value)),
                (ir::Op::Zero | ir::Op::Bits(0, 0) | ir::Op::Undef | ir::Op::Poison, _) => {}
                _ => is_unknown = true,
            }
        }
        if is_unknown {
            let is_constant = |param: &ir::Param| module[param.value].ty.address_space() == Some(space::CONSTANT);
            let has_constants = self.state.globals.has_symbols();
            to_module |= has_constants;
            to_host |= !has_constants || self.source.function.params.iter().any(is_constant);
        }
        if to_module && to_host {
            return Err(self
                .b
                .chip
                .lacks("pointer that may lead to either a constant variable or an argument's memory"));
        }
        if to_module || to_host {
            self.state.constant_pointers.extend(seen.into_iter().map(|value| (value, to_module)));
        }
        Ok(to_module)
    }

    /// Adds an access in the form that the table above gives.
    #[inline(never)]
    pub(super) fn access_in_slots(&mut self, op: Op, access: Access, args: &[Id], words: usize) -> Id {
        let data = args.get(arg::DATA).copied().unwrap_or(Id::UNDEF);
        match (op, access.storage) {
            (Op::Fence, _) => self.add_whole_access(op, access, args, words),
            (Op::Load, Storage::Global) => {
                // Neighbours get one base, so that they can merge.
                let (base, further) = self.b.split_nearby(args[arg::ADDRESS]);
                let traits = if further == 0 { access.traits } else { access.traits | Traits::WRAPS };
                self.add_whole_access(op, Access { offset: access.offset + further, traits, ..access }, &[base], words)
            }
            (Op::Atomic, Storage::Global | Storage::Lds) if access.size > 4 => {
                self.failure.get_or_insert(self.b.chip.lacks("atomics of 64 bits").at(self.b.origin));
                self.b.tuple(&Lanes::from_elem(Id::ZERO, words))
            }
            (_, Storage::Global) => self.write_global(op, access, args[arg::ADDRESS], data),
            (_, Storage::Lds | Storage::Private) => self.word_by_word_access(op, access, args[arg::ADDRESS], data),
            (Op::Store | Op::Atomic, _) if args.len() <= arg::RESOURCE => {
                self.failure.get_or_insert(Error::invalid("constant memory cannot be written").at(self.b.origin));
                Id::UNDEF
            }
            _ => self.add_whole_access(op, access, args, words),
        }
    }

    /// The word that a byte lies in, and how far up in it, in bits.
    fn split_address(&mut self, base: Id, access: &Access) -> (Id, u32, Id) {
        let offset = access.offset as u32;
        if self.b.max(base) & 3 == 0 || access.align >= 4 && offset.is_multiple_of(4) {
            return (self.b.int_by(Op::LShr, base, 2), offset / 4, self.b.word_constant(8 * (offset % 4)));
        }
        let address = self.b.int_by(Op::Add, base, offset);
        let shift = if access.align >= 4 { Id::ZERO } else { self.b.int_by(Op::Shl, address, 3) };
        (self.b.int_by(Op::LShr, address, 2), 0, shift)
    }

    /// The low `size` bytes of a word and their mask, both moved up by `shift`.
    fn placed_bytes(&mut self, data: Id, size: u8, shift: Id) -> [Id; 2] {
        let bits = 8 * u32::from(size);
        [self.b.extend(data, bits, false), self.b.word_constant(low_mask(bits))]
            .map(|word| self.b.int(Op::Shl, word, shift))
    }

    fn write_global(&mut self, op: Op, access: Access, base: Id, data: Id) -> Id {
        let (index, further, shift) = self.split_address(base, &access);
        let add = |this: &mut Self, words: &[Id], size: u8, further: u32| {
            let args = [this.b.int_by(Op::Add, index, further), this.b.tuple(words)];
            this.add_whole_access(op, Access { size, offset: 0, ..access }, &args, (op == Op::Atomic).into())
        };
        let words =
            if access.size < 4 { self.placed_bytes(data, access.size, shift)[..].into() } else { self.words_of(data) };
        if op == Op::Atomic || access.size < 4 {
            return add(self, &words, access.size, further);
        }
        for (piece, further) in words.chunks(4).zip((further..).step_by(4)) {
            add(self, piece, 4 * piece.len() as u8, further);
        }
        Id::UNDEF
    }

    fn word_by_word_access(&mut self, op: Op, whole: Access, base: Id, data: Id) -> Id {
        let words = (0..words_for(8 * u32::from(whole.size))).map(|index| {
            let access = Access { size: whole.size.min(4), offset: whole.offset + 4 * index as i32, ..whole };
            let data = if op == Op::Store { self.b.word(data, index) } else { data };
            if whole.storage == Storage::Private {
                return self.access_frame(op, access, base, data);
            }
            let args = [self.b.int_by(Op::Add, base, access.offset as u32), data];
            let args = &args[..if op == Op::Load { 1 } else { 2 }];
            self.add_whole_access(op, Access { offset: 0, ..access }, args, (op != Op::Store).into())
        });
        let words: Lanes = words.collect();
        if op == Op::Store { Id::UNDEF } else { self.b.tuple(&words) }
    }

    /// Only the row of a register can be indexed, so an unknown channel is chosen among all of the row.
    fn access_frame(&mut self, op: Op, access: Access, base: Id, data: Id) -> Id {
        if self.b.frame_channels == 0 {
            self.b.frame_channels = self.b.frame.div_ceil(4 * PREFERRED_ROWS).clamp(1, 4).next_power_of_two();
        }
        let channels = self.b.frame_channels;
        let (mut word, mut further, shift) = self.split_address(base, &access);
        if self.b.max(word) & (channels - 1) != 0 {
            (word, further) = (self.b.int_by(Op::Add, word, further), 0);
        }
        let (row, channel) =
            (self.b.int_by(Op::LShr, word, channels.ilog2()), self.b.int_by(Op::And, word, channels - 1));
        let (channel, mut result) = (self.b.int_by(Op::Add, channel, further % channels), Id::UNDEF);
        for candidate in 0..channels {
            let is_meant = self.b.icmp_with(IntPredicate::Eq, channel, candidate);
            if is_meant == Id::FALSE {
                continue;
            }
            let offset = (4 * (further / channels) + candidate) as i32;
            let cell = Access { size: 4, offset, traits: Traits::empty(), ordering: ir::Ordering::NotAtomic, ..access };
            let old = self.add_whole_access(Op::Load, cell, &[row], 1);
            if op == Op::Load {
                result = self.b.select(is_meant, old, result);
                continue;
            }
            let mut new = data;
            if access.size < 4 {
                let [bytes, mask] = self.placed_bytes(data, access.size, shift);
                let others = self.b.int_by(Op::Xor, mask, !0);
                let kept = self.b.int(Op::And, old, others);
                new = self.b.int(Op::Or, kept, bytes);
            }
            let new = self.b.select(is_meant, new, old);
            self.add_whole_access(Op::Store, cell, &[row, new], 0);
        }
        if op == Op::Load && access.size < 4 {
            let lowered = self.b.int(Op::LShr, result, shift);
            return self.b.extend(lowered, 8 * u32::from(access.size), false);
        }
        result
    }
}
