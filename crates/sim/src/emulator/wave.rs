//! The registers of a wave.

use amdgcn::isa::Operand;
use amdgcn::target::Generation;

use super::hazards::History;
use super::row::Row;
use super::waits::{Ticket, Waits};
use super::{Code, Config};
use crate::definedness::Wide;
use crate::math::Mode;
use crate::{Fault, Result, Rule, Status, Word};

/// What a register holds before its first write: a value that stands out, and is no small number or plain float.
const UNWRITTEN: Word = Word { bits: 0xcdcd_cdcd, undefined: u32::MAX };

pub struct Wave {
    pub(super) lanes: u32,
    /// EXEC at the start.
    pub(super) launched: u64,
    /// By operand code, so VCC, M0 and EXEC are among them.
    pub(super) sgprs: [Word; 128],
    pub(super) vgprs: Vec<Row>,
    /// One bit.
    pub(super) scc: Word,
    pub(super) mode: Mode,
    /// From gfx10 on; before that it is a pair of SGPRs.
    pub(super) flat_scratch: [Word; 2],
    pub(super) pc: u64,
    /// Where the last jump through a register led.
    pub(super) last_jump: Option<u64>,
    pub(super) status: Status,
    pub(super) waits: Waits,
    pub(super) history: History,
    /// The latest stores to scratch and to the attribute ring.
    pub(super) scratch_store: Option<Ticket>,
    pub(super) ring_store: Option<Ticket>,
    /// It has handed its VGPRs back.
    pub(super) has_released_vgprs: bool,
    /// It has signalled a barrier, and has yet to wait for it.
    pub(super) has_signalled: bool,
    /// The most SGPRs named so far, and the most needed for VCC and its like.
    pub(super) sgprs_used: (u32, u32),
}

impl Wave {
    /// The bit of the MODE register that `s_set_gpr_idx_on` sets.
    pub(super) const INDEXES_VGPRS: u32 = 1 << 27;

    pub(super) fn new(code: &Code, config: &Config, exec: u64) -> Self {
        let generation = code.chip().generation;
        let mut wave = Self {
            lanes: code.wave().lanes(),
            launched: exec,
            sgprs: [UNWRITTEN; 128],
            vgprs: vec![Row::splat(UNWRITTEN); config.vgprs.min(256) as usize],
            scc: UNWRITTEN.extract(0, 1),
            mode: config.mode,
            flat_scratch: [UNWRITTEN; 2],
            pc: config.entry,
            last_jump: None,
            status: Status::Running,
            waits: Waits::new(generation),
            history: History::default(),
            scratch_store: None,
            ring_store: None,
            has_released_vgprs: false,
            has_signalled: false,
            sgprs_used: (0, 0),
        };
        wave.sgprs[usize::from(Operand::NULL)] = Word::ZERO;
        wave.set_exec(exec);
        wave.set_mode(generation, config.mode.register);
        wave
    }

    /// gfx12 has no bits for the treatment of NaNs, and from gfx10 on no chip indexes VGPRs by a mode.
    pub(super) fn set_mode(&mut self, generation: Generation, register: u32) {
        self.mode.register = match generation {
            Generation::Gfx12 => register & !(Mode::IEEE | Self::INDEXES_VGPRS) | Mode::DX10_CLAMP,
            _ if generation >= Generation::Gfx10 => register & !Self::INDEXES_VGPRS,
            _ => register,
        };
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// The address of the next instruction.
    pub fn pc(&self) -> u64 {
        self.pc
    }

    #[inline]
    pub(super) fn all_lanes(&self) -> u64 {
        crate::low_bits(self.lanes)
    }

    #[inline]
    pub fn exec(&self) -> u64 {
        self.mask(Operand::EXEC).bits
    }

    #[inline]
    pub(super) fn indexes_vgprs(&self) -> bool {
        self.mode.register & Self::INDEXES_VGPRS != 0
    }

    /// The lane mask that starts at the scalar register `code`.
    #[inline]
    pub(super) fn mask(&self, code: u16) -> Wide {
        self.read(Operand::new(code, 2)).masked(self.all_lanes())
    }

    /// One or two scalar registers.
    #[inline]
    pub(super) fn read(&self, operand: Operand) -> Wide {
        let has_high = operand.words > 1 && operand.code != Operand::NULL;
        let high = if has_high { self.sgpr(u32::from(operand.code) + 1) } else { Word::ZERO };
        Wide::join(self.sgpr(operand.code.into()), high)
    }

    /// Does nothing for an absent operand or for `null`.
    #[inline]
    pub(super) fn write(&mut self, operand: Operand, value: Wide) {
        (0..usize::from(operand.words.min(2))).for_each(|word| self.write_word(operand, word, value.word(word)));
    }

    #[inline]
    pub(super) fn write_word(&mut self, operand: Operand, word: usize, value: Word) {
        if let Some(register) = self.sgprs.get_mut(usize::from(operand.code) + word)
            && operand.code != Operand::NULL
        {
            *register = value;
        }
    }

    /// A word of a vector operand, which has been checked against the declared count.
    #[inline]
    pub(super) fn row(&self, operand: Operand, word: usize) -> &Row {
        &self.vgprs[usize::from(operand.code - Operand::FIRST_VGPR) + word]
    }

    #[inline]
    pub(super) fn row_mut(&mut self, operand: Operand, word: usize) -> &mut Row {
        &mut self.vgprs[usize::from(operand.code - Operand::FIRST_VGPR) + word]
    }

    pub fn set_exec(&mut self, lanes: u64) {
        let lanes = lanes & self.all_lanes();
        self.sgprs[usize::from(Operand::EXEC)..].copy_from_slice(&[lanes as u32, (lanes >> 32) as u32].map(Word::new));
    }

    /// `number` is an operand code, so 106 is VCC and 124 is M0. Undefined if there is no such register.
    #[inline]
    pub fn sgpr(&self, number: u32) -> Word {
        self.sgprs.get(number as usize).copied().unwrap_or(Word::UNDEFINED)
    }

    pub fn set_sgpr(&mut self, number: u32, value: impl Into<Word>) -> Result<()> {
        let register = self.sgprs.get_mut(number as usize).filter(|_| number != u32::from(Operand::NULL));
        *register.ok_or_else(|| Fault::invalid(format!("there is no SGPR {number}")))? = value.into();
        Ok(())
    }

    /// Sets FLAT_SCRATCH, as the hardware does from gfx11 on.
    pub fn set_scratch(&mut self, address: u64) {
        self.flat_scratch = [0, 1].map(|word| Wide::new(address).word(word));
    }

    /// Sets the trap registers in which gfx12 tells a compute wave its group and its number there. y and z come together
    /// or not at all.
    pub fn set_group_ids(&mut self, x: u32, y_and_z: Option<[u32; 2]>, wave: u32) {
        const TTMP7: usize = 115;
        let packed = y_and_z.map_or(UNWRITTEN, |[y, z]| Word::new(y & 0xffff | z << 16));
        let number = UNWRITTEN.insert(25, 7, Word::new(wave | u32::from(y_and_z.is_some()) << 5));
        self.sgprs[TTMP7..][..3].copy_from_slice(&[packed, number, x.into()]);
    }

    /// Undefined if there is no such register or lane.
    pub fn vgpr(&self, number: u32, lane: u32) -> Word {
        let row = self.vgprs.get(number as usize).filter(|_| lane < self.lanes);
        row.map_or(Word::UNDEFINED, |row| row.get(lane as usize))
    }

    /// Fails past the declared count, which must cover the inputs that the hardware loads.
    pub fn set_vgpr(&mut self, number: u32, lane: u32, value: impl Into<Word>) -> Result<()> {
        if lane >= self.lanes {
            return Err(Fault::invalid(format!("a wave of {} lanes has no lane {lane}", self.lanes)));
        }
        let declared = self.vgprs.len();
        let past_count =
            || Fault::new(Rule::RegisterCount, format!("v{number} is an input, but {declared} VGPRs are declared"));
        self.vgprs.get_mut(number as usize).ok_or_else(past_count)?.set(lane as usize, value.into());
        Ok(())
    }
}
