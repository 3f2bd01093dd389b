//! The scratch descriptor, and the stores and loads of spilled values.

use super::{Emitter, Mode};
use crate::gcn::abi::{Scratch, ScratchBase};
use crate::gcn::machine::{Arg, Kind, Special};
use crate::isa::{self, Inst, Op, Operand, slot};
use crate::object::{Place, Program, RelocationKind, Symbol};
use crate::target::{Features, WaveSize};

/// The low bit of a descriptor's index stride. With it the stride is 64 lanes, without it 32.
const STRIDE_64: u32 = 1 << 21;
/// The bit of a descriptor's second word that gives each lane its own words.
const SWIZZLE_ENABLE: u16 = 31;
/// All of the hardware register `FLAT_SCR_LO`, as `s_setreg_b32` names it. The high half is the next.
const FLAT_SCRATCH_LOW: i32 = 20 | 31 << 11;

impl Emitter<'_> {
    fn load_number(&mut self, to: u16, bits: u32) {
        let inline = isa::inline_constant(self.chip, bits.into(), isa::OperandType::B32);
        self.move_word(to, inline.map_or(Arg::new(Kind::Literal, bits), Arg::fixed));
    }

    /// The wave's offset is added to the base once, so that accesses need no scalar offset.
    pub(super) fn set_up_scratch(&mut self, scratch: Scratch, program: &mut Program) {
        let word = |index| Operand::new(self.special(Special::ScratchDescriptor, index), 1);
        let (low, high, size) = (word(0), word(1), word(2));
        let base = match scratch.base {
            ScratchBase::Architected => return,
            ScratchBase::Descriptor(first) | ScratchBase::Address(first) | ScratchBase::Pointer(first) => first,
            ScratchBase::Indirect(pointer) => {
                self.push(Inst::with(Op::s_load_dwordx2, Operand::new(low.code, 2), &[Operand::sgpr(pointer, 2)]));
                low.code
            }
            ScratchBase::Relocated => {
                for (to, name) in [(low, "SCRATCH_RSRC_DWORD0"), (high, "SCRATCH_RSRC_DWORD1")] {
                    let symbol = program.symbols.iter().position(|symbol| symbol.name == name).unwrap_or_else(|| {
                        program.symbols.push(Symbol { name: name.into(), place: Place::External, local: false });
                        program.symbols.len() - 1
                    });
                    self.push(Inst::with(Op::s_mov_b32, to, &[Operand::new(Operand::LITERAL, 1)]));
                    self.stream.relocate_last((RelocationKind::Abs32Lo, symbol as u32));
                }
                low.code
            }
        };
        if let ScratchBase::Descriptor(first) = scratch.base {
            self.push(Inst::with(Op::s_mov_b64, Operand::new(size.code, 2), &[Operand::sgpr(first + 2, 2)]));
        } else {
            self.load_number(size.code, !0);
            self.load_number(
                size.code + 1,
                self.chip.limits.scratch_format & !if self.wave == WaveSize::Wave32 { STRIDE_64 } else { 0 },
            );
        }
        self.push(Inst::with(Op::s_add_u32, low, &[Operand::sgpr(base, 1), Operand::sgpr(scratch.offset, 1)]));
        self.push(Inst::with(Op::s_addc_u32, high, &[Operand::sgpr(base + 1, 1), Operand::new(Operand::ZERO, 1)]));
        if let ScratchBase::Pointer(_) = scratch.base {
            self.push(Inst::with(Op::s_bitset1_b32, high, &[Operand::new(Operand::ZERO + SWIZZLE_ENABLE, 1)]));
        }
        scratch.flat.inspect(|&initial| self.set_up_flat_scratch(initial, scratch.offset));
    }

    /// FLAT_SCRATCH is the address of the wave's scratch memory, or else a lane's size and the wave's offset in 256s.
    fn set_up_flat_scratch(&mut self, initial: u16, offset: u16) {
        let [first, second, offset] = [initial, initial + 1, offset].map(|code| Operand::sgpr(code, 1));
        let register = isa::flat_scratch(self.chip);
        let [low, high] = [0, 1].map(|half| Operand::new(register.map_or(initial, |register| register.code) + half, 1));
        if !self.chip.has(Features::FLAT_SCRATCH_POINTER) {
            self.push(Inst::with(Op::s_mov_b32, low, &[second]));
            self.push(Inst::with(Op::s_add_u32, first, &[first, offset]));
            return self.push(Inst::with(Op::s_lshr_b32, high, &[first, Operand::new(Operand::ZERO + 8, 1)]));
        }
        self.push(Inst::with(Op::s_add_u32, low, &[first, offset]));
        self.push(Inst::with(Op::s_addc_u32, high, &[second, Operand::new(Operand::ZERO, 1)]));
        if register.is_none() {
            for (half, imm) in [(low, FLAT_SCRATCH_LOW), (high, FLAT_SCRATCH_LOW + 1)] {
                self.push(Inst { imm, ..Inst::with(Op::s_setreg_b32, Operand::NONE, &[half]) });
            }
        }
    }

    /// The VGPR and the lane that hold a spilled SGPR.
    fn lane_of(&self, slot: u32) -> [Operand; 2] {
        let lanes = self.wave.lanes();
        [
            Operand::vgpr(self.layout.spill_lanes + (slot / lanes) as u16, 1),
            Operand::new(Operand::ZERO + (slot % lanes) as u16, 1),
        ]
    }

    /// `ops` has the opcodes for a descriptor and for architected scratch.
    fn scratch_access(&mut self, ops: [Op; 2], slot: u32) -> Inst {
        self.set_mode(Mode::Normal);
        let is_architected = self.chip.has(Features::ARCHITECTED_SCRATCH);
        let (offset, mut inst) = (self.layout.spill_area + 4 * slot, Inst::new(ops[usize::from(is_architected)]));
        inst.imm = (offset & self.chip.limits.buffer_offset) as i32;
        if is_architected {
            if offset != inst.imm as u32 {
                inst.src[slot::BASE] = Operand::new(self.special(Special::Temporary, 2), 1);
                self.load_number(inst.src[slot::BASE].code, offset - inst.imm as u32);
            }
            return inst;
        }
        inst.src[slot::BASE] = Operand::new(self.special(Special::ScratchDescriptor, 0), 4);
        inst.src[slot::OFFSET] = Operand::new(Operand::ZERO, 1);
        if offset != inst.imm as u32 {
            // The scalar offset counts bytes of the whole wave.
            inst.src[slot::OFFSET].code = self.special(Special::Temporary, 2);
            self.load_number(inst.src[slot::OFFSET].code, (offset - inst.imm as u32) * self.wave.lanes());
        }
        inst
    }

    pub(super) fn spill(&mut self, file: Kind, slot: u32, from: u16) {
        let inst = if file == Kind::Scalar {
            let [vgpr, lane] = self.lane_of(slot);
            Inst::with(Op::v_writelane_b32, vgpr, &[Operand::new(from, 1), lane, vgpr])
        } else {
            let mut store = self.scratch_access([Op::buffer_store_dword, Op::scratch_store_dword], slot);
            store.src[slot::DATA] = Operand::new(from, 1);
            store
        };
        self.push(inst);
    }

    pub(super) fn reload(&mut self, file: Kind, slot: u32, to: u16) {
        let inst = if file == Kind::Scalar {
            Inst::with(Op::v_readlane_b32, Operand::NONE, &self.lane_of(slot))
        } else {
            self.scratch_access([Op::buffer_load_dword, Op::scratch_load_dword], slot)
        };
        self.push(Inst { dst: [Operand::new(to, 1), Operand::NONE], ..inst });
    }
}
