//! An instruction with all that can be worked out before it runs.

use amdgcn::isa::{self, Field, Format, Inst, Op, Operand, slot};
use amdgcn::target::{Chip, Generation, WaveSize};

use super::Mix;
use super::hazards::Roles;
use super::machine::Machine;
use super::registers::Registers;
use super::waits::{Class, Queue};
use super::{Message, control, memory, scalar, vector};
use crate::{Fault, Result, Rule};

/// What running an instruction does.
pub type Action = Box<dyn Fn(&mut Machine, &Facts) -> Result<()>>;

/// What the rules for waits and hazards ask about an instruction.
pub struct Facts {
    pub chip: &'static Chip,
    pub wave: WaveSize,
    pub inst: Inst,
    pub name: &'static str,
    pub format: Format,
    pub bytes: u64,
    /// With the implicit ones, but for the EXEC that every vector instruction reads.
    pub reads: Registers,
    pub writes: Registers,
}

pub struct Step {
    pub facts: Facts,
    pub action: Action,
    pub roles: Roles,
    /// This one instruction.
    pub mix: Mix,
    /// The ordered queue in which a load returns, and its class there.
    pub returns_in: Option<(Queue, Class)>,
    /// It touches VGPRs in lanes that EXEC leaves out.
    pub crosses_lanes: bool,
    pub vgprs: u32,
    pub sgprs: u32,
    /// Before gfx10, VCC and its like lie at the top of the allocation, and take this many.
    pub extra_sgprs: u32,
}

impl Step {
    pub fn decode(chip: &'static Chip, wave: WaveSize, words: &[u32]) -> Result<Self> {
        let illegal = |error: amdgcn::Error| Fault::new(Rule::IllegalInstruction, error.message());
        let (inst, length) = isa::decode(chip, wave, words).map_err(illegal)?;
        isa::validate(chip, wave, &inst).map_err(illegal)?;
        Self::new(chip, wave, inst, 4 * length as u64)
    }

    pub fn new(chip: &'static Chip, wave: WaveSize, inst: Inst, bytes: u64) -> Result<Self> {
        let name = inst.op.name();
        let lacks = || Fault::new(Rule::IllegalInstruction, format!("{} has no {name}", chip.name));
        let facts = Facts::new(chip, wave, inst, inst.op.format(chip).ok_or_else(lacks)?, bytes);
        let action = match facts.format {
            _ if facts.is_valu() || facts.is_scalar_float() => vector::prepare(&facts),
            _ if facts.is_salu() => control::prepare(&facts).or_else(|| scalar::prepare(&facts)),
            _ => memory::prepare(&facts),
        };
        let touched = facts.reads | facts.writes;
        Ok(Self {
            action: action.ok_or_else(|| Fault::unsupported(format!("the instruction {name}")))?,
            roles: Roles::of(&facts),
            mix: Mix {
                valu: facts.is_valu().into(),
                salu: (facts.is_salu() && facts.format != Format::Sopp).into(),
                memory: (!facts.is_valu() && !facts.is_salu()).into(),
            },
            returns_in: Queue::of_load(&facts),
            crosses_lanes: inst.form.is_dpp() || name.contains("lane") || facts.is_matrix_product(),
            vgprs: facts.vgprs(),
            sgprs: touched.scalars_below(chip.limits.sgprs),
            extra_sgprs: extra_sgprs(chip.generation, touched),
            facts,
        })
    }
}

fn extra_sgprs(generation: Generation, touched: Registers) -> u32 {
    let below_vcc = |pairs: u32| touched.meets(Registers::scalars(3 << (u32::from(Operand::VCC) - 2 * pairs)));
    match generation {
        Generation::Gfx8 | Generation::Gfx9 if below_vcc(2) => 6,
        Generation::Gfx7 | Generation::Gfx8 | Generation::Gfx9 if below_vcc(1) => 4,
        _ => 2 * u32::from(touched.meets(Registers::VCC)),
    }
}

impl Facts {
    fn new(chip: &'static Chip, wave: WaveSize, inst: Inst, format: Format, bytes: u64) -> Self {
        let (name, none) = (inst.op.name(), Registers::NONE);
        let mut facts = Self { chip, wave, inst, name, format, bytes, reads: none, writes: none };
        facts.reads = match facts.dual_halves() {
            Some([x, y]) => x.reads | y.reads,
            None => Registers::of_all(inst.src.into_iter().chain(facts.further_addresses())) | facts.implicit_reads(),
        };
        facts.writes = Registers::of_all(inst.dst) | facts.implicit_writes();
        facts
    }

    /// The two operations of a VOPD instruction.
    pub fn dual_halves(&self) -> Option<[Self; 2]> {
        let half = |inst| Self::new(self.chip, self.wave, inst, Format::Vop2, self.bytes);
        (self.format == Format::Vopd).then(|| isa::split(&self.inst).map(half))
    }

    #[inline]
    pub fn get(&self, field: Field) -> u32 {
        self.inst.modifiers.get(field)
    }

    #[inline]
    pub fn has(&self, field: Field) -> bool {
        self.inst.modifiers.has(field)
    }

    /// The 16 bits of a SOPP or SOPK instruction.
    pub fn immediate(&self) -> u32 {
        self.inst.imm as u32 & 0xffff
    }

    #[inline]
    pub fn is_before(&self, generation: Generation) -> bool {
        self.chip.generation < generation
    }

    pub fn is_salu(&self) -> bool {
        self.format.is_scalar_alu()
    }

    pub fn is_valu(&self) -> bool {
        self.format.is_vector_alu()
    }

    pub fn is_vmem(&self) -> bool {
        self.format.is_vector_memory()
    }

    pub fn is_scalar_float(&self) -> bool {
        self.is_salu() && self.named(&["_f16", "_f32"])
    }

    pub fn is_matrix_product(&self) -> bool {
        self.named(&["v_wmma", "v_swmmac"])
    }

    pub fn releases_vgprs(&self) -> bool {
        self.inst.op == Op::s_sendmsg && Message::releases_vgprs(self.chip, self.immediate())
    }

    pub fn is_branch(&self) -> bool {
        self.name.starts_with("s_cbranch") || self.inst.op == Op::s_branch
    }

    pub fn is_gds(&self) -> bool {
        self.format == Format::Ds && self.has(Field::GDS)
    }

    pub fn is_nsa(&self) -> bool {
        self.format == Format::Mimg && self.has(Field::NSA)
    }

    /// A store or an atomic outside LDS.
    pub fn stores(&self) -> bool {
        (self.is_vmem() || self.format == Format::Smem) && !self.inst.src[slot::DATA].is_none()
    }

    pub fn loads_into_lds(&self) -> bool {
        self.is_vmem() && self.has(Field::LDS)
    }

    /// The lane mask at `code`, as wide as the wave.
    pub fn mask(&self, code: u16) -> Operand {
        Operand::new(code, self.wave.mask_words() as u8)
    }

    pub fn source(&self, slot: usize) -> Registers {
        Registers::of(self.inst.src[slot])
    }

    pub fn further_addresses(&self) -> impl Iterator<Item = Operand> {
        let count = if self.is_nsa() { self.get(Field::NSA) } else { 0 };
        self.inst.nsa.into_iter().take(count as usize).map(|number| Operand::vgpr(number.into(), 1))
    }

    fn named(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.name.contains(part))
    }

    fn implicit_reads(&self) -> Registers {
        let has_lds_limit = self.is_before(Generation::Gfx9) && !self.named(&["swizzle", "permute"]);
        let reads_m0 = self.named(&["movrel", "swaprel", "sendmsg", "ds_append", "ds_consume", "addtid_b32"])
            || self.named(&["interp"]) && self.format != Format::Vinterp
            || self.format == Format::Ldsdir
            || self.format == Format::Exp && self.has(Field::ROW)
            || self.format == Format::Ds && (has_lds_limit || self.is_gds())
            || self.loads_into_lds();
        let reads_destination = self.named(&["s_cmov", "s_bitset", "s_addk", "s_mulk", "s_fmac", "v_swap"]);
        Registers::M0.when(reads_m0)
            | Registers::of(self.mask(Operand::VCC)).when(self.named(&["v_div_fmas", "s_cbranch_vcc"]))
            | Registers::EXEC.when(self.named(&["saveexec", "wrexec"]))
            | Registers::of(self.inst.dst[0]).when(reads_destination)
    }

    fn implicit_writes(&self) -> Registers {
        Registers::EXEC.when(self.named(&["saveexec", "wrexec", "v_cmpx", "v_cmpsx"]))
            | Registers::M0.when(self.named(&["s_set_gpr_idx"]) && self.inst.op != Op::s_set_gpr_idx_off)
            | self.source(0).when(self.named(&["v_swap"]))
    }

    fn vgprs(&self) -> u32 {
        let end = |operand: Operand, words: u32| u32::from(operand.code - Operand::FIRST_VGPR) + words;
        let operands = self.inst.dst.into_iter().chain(self.inst.src).chain(self.further_addresses());
        let named =
            operands.filter(|operand| operand.is_vgpr()).map(|operand| end(operand, operand.words.into())).max();
        // These chips skip a D16 instruction whose data would not fit unpacked.
        let is_d16 = self.format == Format::Mimg && self.has(Field::D16);
        let (stoney, vega) = (self.chip.name == "gfx810", self.chip.generation == Generation::Gfx9);
        let unpacked = match is_d16 {
            true if (stoney || vega) && self.named(&["gather4"]) => end(self.inst.dst[0], 4),
            true if stoney && self.stores() => end(self.inst.src[slot::DATA], self.get(Field::DMASK).count_ones()),
            _ => 0,
        };
        named.unwrap_or(0).max(unpacked)
    }
}

#[cfg(test)]
mod tests {
    use amdgcn::target::CHIPS;

    use super::*;

    /// Parts of the names of the instructions that docs/emulator.md lists as not emulated.
    const LEFT_OUT: &str = "s_rfe _fork s_cbranch_join s_subvector s_setvskip s_setkill s_endpgm_saved s_scratch _src2_ \
        ds_gws ds_condxchg buffer_store_lds v_mqsad_u32 v_screen_partition image_atomic_fcmpswap \
        image_atomic_rsub gather4h fp8 bf8 v_swmmac ds_bvh_stack _load_tr_ _block image_atomic_pk image_bvh8 \
        image_bvh_dual s_alloc_vgpr s_barrier_init s_barrier_join s_barrier_leave s_get_barrier_state";

    #[test]
    fn all_other_instructions_are_emulated() {
        let mut wrong = Vec::new();
        for (chip, &op) in CHIPS.iter().flat_map(|chip| Op::ALL.iter().map(move |op| (chip, op))) {
            if op.exists_on(chip) {
                let is_left_out = LEFT_OUT.split(' ').any(|part| op.name().contains(part));
                let is_refused = Step::new(chip, WaveSize::Wave64, Inst::new(op), 4).is_err();
                wrong.extend((is_refused != is_left_out).then_some(op.name()));
            }
        }
        assert!(wrong.is_empty(), "{wrong:?}");
    }
}
