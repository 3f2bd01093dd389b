//! Keeps apart the instructions that a chip would get wrong together.
//!
//! Older chips have no interlock in some places, and need a number of wait states there. gfx10.1 has errata that
//! last until some particular instruction comes between. Every path counts, back edges included.

use super::flow::{Flow, State};
use super::registers::{EXEC, M0, Registers, VCC, is_permlane, overlap, reads, writes};
use super::{Line, Remedies, Stream, with_formats};
use crate::isa::{Field, Flags, Form, Format, Inst, Op, Operand, slot};
use crate::recycled::{Reset, emptied};
use crate::target::{Chip, DPP_WAIT_STATES, Features, Hazards};

bitflags::bitflags! {
    /// What has happened since the last remedy for it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    struct Seen: u8 {
        const COMPARE_TO_EXEC = 1 << 0;
        const SCALAR_READ_OF_EXEC = 1 << 1;
        const LDS = 1 << 2;
        const MEMORY = 1 << 3;
        const LDS_THEN_BRANCH = 1 << 4;
        const MEMORY_THEN_BRANCH = 1 << 5;
        /// The instruction just before is one of a run that may be replayed.
        const SCALAR_RUN = 1 << 6;
        const VECTOR_RUN = 1 << 7;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    VectorWrite,
    Interpolation,
    ScalarWrite,
    WideStore,
    WriteLane,
    LongImage,
}

/// No rule asks for more wait states than this.
const LONGEST: u8 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Event {
    cause: Cause,
    registers: Operand,
    /// The wait states since.
    age: u8,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Recent {
    events: Vec<Event>,
    seen: Seen,
    read_by_vector_memory: Registers,
    read_by_scalar_memory: Registers,
    read_in_run: Registers,
}

impl Reset for Recent {
    fn reset(&mut self) {
        *self = Self { events: emptied(&mut self.events), ..Self::default() };
    }
}

impl State for Recent {
    fn merge(&mut self, other: &Self) -> bool {
        let before = (self.events.len(), self.seen);
        for theirs in &other.events {
            if !self
                .events
                .iter()
                .any(|ours| (ours.cause, ours.registers) == (theirs.cause, theirs.registers) && ours.age <= theirs.age)
            {
                self.events.push(*theirs);
            }
        }
        self.seen |= other.seen;
        self.read_by_vector_memory.add_all(&other.read_by_vector_memory)
            | self.read_by_scalar_memory.add_all(&other.read_by_scalar_memory)
            | self.read_in_run.add_all(&other.read_in_run)
            | (before != (self.events.len(), self.seen))
    }
}

#[inline(never)]
pub(super) fn avoid(chip: &Chip, stream: &mut Stream, flow: &mut Flow<Recent>) {
    if !chip.suffers(Hazards::WAIT_STATES | Hazards::NSA | Hazards::VMEM_TO_SCALAR_WRITE) {
        return;
    }
    // Most instructions write a VGPR, and only DPP minds.
    let has_dpp = chip.suffers(Hazards::WAIT_STATES)
        && (stream.falls_through && !stream.follows_part
            || !stream.verbatim.is_empty()
            || stream.lines.iter().any(|line| line.inst.form == Form::Dpp16));
    let is_calm = !has_dpp && !chip.suffers(Hazards::NSA | Hazards::VMEM_TO_SCALAR_WRITE);
    let (last, falls_through) = (stream.lines.len().saturating_sub(1), stream.falls_through);
    let follows_part = stream.follows_part;
    flow.run(&mut stream.lines, |recent, lines, index, format| {
        // Few parts start with DPP, so those wait for the VGPRs of the one before, and no part waits at its end.
        if index == 0 && follows_part && has_dpp {
            [0, 128].into_iter().for_each(|first| recent.add(Cause::VectorWrite, Operand::vgpr(first, 128)));
        }
        let line = &mut lines[index];
        if is_calm && is_vop(format) && recent.pass_arithmetic(line) {
            return;
        }
        if line.is_request() {
            if index == last && falls_through {
                recent.settle(line);
            }
            return;
        }
        if line.is_verbatim() {
            return recent.pass_verbatim(chip, line, &stream.verbatim[line.inst.imm as usize]);
        }
        recent.pass(chip, line, format, has_dpp);
    });
}

fn is_vop(format: Format) -> bool {
    matches!(format, Format::Vop1 | Format::Vop2 | Format::Vop3)
}

impl Recent {
    /// [`Self::pass`] for the usual vector instruction, where wait states are the only rules and DPP is absent. False
    /// if it may be held up.
    #[inline]
    fn pass_arithmetic(&mut self, line: &mut Line) -> bool {
        let inst = &line.inst;
        let is_usual =
            inst.dst[0].is_vgpr() && !inst.op.has(Flags::READS_VCC | Flags::READS_M0) && inst.op != Op::v_writelane_b32;
        if !is_usual || self.events.iter().any(|event| event.cause == Cause::WideStore) {
            return false;
        }
        self.age(1 + u8::from(line.wait != super::waits::Counts::NONE));
        if !inst.dst[1].is_none() {
            self.add(Cause::VectorWrite, inst.dst[1]);
        }
        (self.seen, line.nops) = (self.seen - Seen::SCALAR_RUN - Seen::VECTOR_RUN, 0);
        true
    }

    #[inline]
    fn age(&mut self, wait_states: u8) {
        self.events.retain_mut(|event| {
            event.age += wait_states;
            event.age < LONGEST
        });
    }

    /// An event makes an earlier one like it needless.
    #[inline]
    fn add(&mut self, cause: Cause, registers: Operand) {
        match self.events.iter_mut().find(|event| (event.cause, event.registers) == (cause, registers)) {
            Some(event) => event.age = 0,
            None => self.events.push(Event { cause, registers, age: 0 }),
        }
    }

    /// Notes on a line what must go before it, and moves past it.
    fn pass(&mut self, chip: &Chip, line: &mut Line, format: Format, has_dpp: bool) {
        let waits = u8::from(line.wait != super::waits::Counts::NONE);
        line.nops = self.wait_states(chip, &line.inst, format).saturating_sub(waits);
        if chip.has(Features::XNACK) && self.breaks_run(&line.inst, format, waits + line.nops > 0) {
            line.nops = 1;
        }
        if chip.suffers(Hazards::VMEM_TO_SCALAR_WRITE) {
            line.remedies = self.errata(line, format);
        }
        self.age(waits + line.nops + 1);
        self.record(chip, &line.inst, format, has_dpp);
    }

    /// Any instruction of a block of inline assembly is taken to be its first, and its last. What lies between them is
    /// its author's business.
    fn pass_verbatim(&mut self, chip: &Chip, line: &mut Line, insts: &[Inst]) {
        let before = self.clone();
        for (&inst, format) in with_formats(chip, insts) {
            let mut first = Line::new(chip, inst);
            before.clone().pass(chip, &mut first, format, true);
            (line.nops, line.remedies) = (line.nops.max(first.nops), line.remedies | first.remedies);
            if first.remedies.contains(Remedies::VECTOR_INSTRUCTION) {
                line.inst.src[0] = inst.src[0];
            }
            let mut after = self.clone();
            after.pass(chip, &mut first, format, true);
            self.merge(&after);
        }
    }

    /// Leaves nothing for the next shader part to trip over.
    fn settle(&self, line: &mut Line) {
        let is_empty = |set: Registers| set == Registers::default();
        line.nops = self.events.iter().map(|event| LONGEST - event.age).max().unwrap_or(0);
        line.remedies.set(Remedies::MEMORY_SOURCES, !is_empty(self.read_by_vector_memory));
        line.remedies.set(Remedies::SCALAR_INSTRUCTION, !is_empty(self.read_by_scalar_memory));
        line.remedies.set(Remedies::SCALAR_RESULTS, self.seen.contains(Seen::SCALAR_READ_OF_EXEC));
        line.remedies.set(
            Remedies::STORES,
            self.seen.intersects(Seen::LDS | Seen::MEMORY | Seen::LDS_THEN_BRANCH | Seen::MEMORY_THEN_BRANCH),
        );
    }

    #[inline]
    fn wait_states(&self, chip: &Chip, inst: &Inst, format: Format) -> u8 {
        self.events.iter().map(|event| distance(chip, event, inst, format).saturating_sub(event.age)).max().unwrap_or(0)
    }

    #[inline]
    fn record(&mut self, chip: &Chip, inst: &Inst, format: Format, has_dpp: bool) {
        let mut add = |cause, registers| self.add(cause, registers);
        if chip.suffers(Hazards::NSA) {
            match format {
                Format::Mimg if inst.modifiers.get(Field::NSA) > 4 => add(Cause::LongImage, Operand::NONE),
                _ if inst.op == Op::v_writelane_b32 => add(Cause::WriteLane, Operand::NONE),
                _ => {}
            }
        } else if format.is_vector_alu() {
            let matters = |written: &Operand| written.is_scalar_register() || has_dpp && written.is_vgpr();
            writes(inst).into_iter().filter(matters).for_each(|written| add(Cause::VectorWrite, written));
            if format == Format::Vintrp && chip.suffers(Hazards::INTERP_READLANE) {
                add(Cause::Interpolation, inst.dst[0]);
            }
        } else if format.is_scalar_alu() && (inst.dst[0] == M0 || chip.suffers(Hazards::SCALAR_LOAD_OPERAND)) {
            add(Cause::ScalarWrite, inst.dst[0]);
        } else if format.is_vector_memory() && inst.src[slot::DATA].words > 2 {
            add(Cause::WideStore, inst.src[slot::DATA]);
        }
    }

    /// A run of memory instructions is replayed as a whole, so none may write what another read, and none may store.
    fn breaks_run(&mut self, inst: &Inst, format: Format, is_apart: bool) -> bool {
        let run = match format {
            Format::Smem => Seen::SCALAR_RUN,
            _ if format.is_vector_memory() => Seen::VECTOR_RUN,
            _ => Seen::empty(),
        };
        let continues = self.seen.intersects(run) && !is_apart;
        let breaks = continues && (inst.op.has(Flags::STORE | Flags::ATOMIC) || self.read_in_run.meets(inst.dst[0]));
        if breaks || !continues {
            self.read_in_run = Registers::default();
        }
        self.seen = (self.seen - Seen::SCALAR_RUN - Seen::VECTOR_RUN) | run;
        if !run.is_empty() {
            reads(inst, format == Format::Mimg).for_each(|operand| self.read_in_run.insert(operand));
        }
        breaks
    }

    fn errata(&mut self, line: &Line, format: Format) -> Remedies {
        let (inst, mut remedies) = (&line.inst, Remedies::empty());
        let overwrites = |read: &Registers| writes(inst).into_iter().any(|written| read.meets(written));
        let scalar_sources = || reads(inst, false).filter(|source| source.is_scalar_register());
        if line.wait.drains_scalar_loads() {
            self.read_by_scalar_memory = Registers::default();
        }
        if format.is_vector_alu() {
            let writes_exec = writes(inst).into_iter().any(|written| overlap(written, EXEC));
            remedies.set(Remedies::SCALAR_INSTRUCTION, overwrites(&self.read_by_scalar_memory));
            remedies.set(Remedies::SCALAR_RESULTS, writes_exec && self.seen.contains(Seen::SCALAR_READ_OF_EXEC));
            remedies
                .set(Remedies::VECTOR_INSTRUCTION, is_permlane(inst.op) && self.seen.contains(Seen::COMPARE_TO_EXEC));
            self.seen.set(Seen::COMPARE_TO_EXEC, writes_exec);
            if writes(inst).into_iter().any(|written| written.is_scalar_register() && written.code != Operand::NULL) {
                self.seen -= Seen::SCALAR_READ_OF_EXEC;
            }
        } else if format.is_vector_memory() || format == Format::Ds {
            scalar_sources()
                .chain([EXEC])
                .chain((format == Format::Ds).then_some(M0))
                .for_each(|source| self.read_by_vector_memory.insert(source));
            let (own, others) = if format == Format::Ds {
                (Seen::LDS, Seen::MEMORY_THEN_BRANCH)
            } else {
                (Seen::MEMORY, Seen::LDS_THEN_BRANCH)
            };
            remedies.set(Remedies::STORES, self.seen.contains(others));
            if remedies.contains(Remedies::STORES) {
                self.seen -= Seen::LDS | Seen::MEMORY | Seen::LDS_THEN_BRANCH | Seen::MEMORY_THEN_BRANCH;
            }
            self.seen |= own;
        } else {
            remedies.set(Remedies::MEMORY_SOURCES, overwrites(&self.read_by_vector_memory));
            if format == Format::Smem {
                scalar_sources().for_each(|source| self.read_by_scalar_memory.insert(source));
            }
            if inst.op.has(Flags::BRANCH) {
                self.seen |= Seen::from_bits_retain((self.seen & (Seen::LDS | Seen::MEMORY)).bits() << 2);
            }
        }
        let reads_exec = inst.op.has(Flags::WRITES_EXEC)
            || matches!(inst.op, Op::s_cbranch_execz | Op::s_cbranch_execnz)
            || !format.is_scalar_alu() && format != Format::Smem;
        if !format.is_vector_alu() && (reads_exec || scalar_sources().any(|source| overlap(source, EXEC))) {
            self.seen |= Seen::SCALAR_READ_OF_EXEC;
        }
        if format.is_vector_alu() || remedies.contains(Remedies::MEMORY_SOURCES) {
            self.read_by_vector_memory = Registers::default();
        }
        if format.is_scalar_alu() && format != Format::Sopp && !inst.dst[0].is_none()
            || remedies.contains(Remedies::SCALAR_INSTRUCTION)
        {
            self.read_by_scalar_memory = Registers::default();
        }
        remedies
    }
}

/// The wait states that an instruction needs after an event.
#[inline]
fn distance(chip: &Chip, event: &Event, inst: &Inst, format: Format) -> u8 {
    let is = |operand| overlap(operand, event.registers);
    let is_read = || inst.src.into_iter().any(is);
    let reads_lane = matches!(inst.op, Op::v_readlane_b32 | Op::v_readfirstlane_b32);
    match event.cause {
        Cause::VectorWrite if inst.form == Form::Dpp16 && is(EXEC) => 5,
        Cause::VectorWrite if event.registers.is_vgpr() => {
            DPP_WAIT_STATES * u8::from(inst.form == Form::Dpp16 && (is_read() || is(inst.dst[0])))
        }
        Cause::VectorWrite if format.is_vector_memory() => 5 * u8::from(is_read() || is(EXEC)),
        Cause::VectorWrite if format == Format::Smem => {
            4 * u8::from(chip.suffers(Hazards::SCALAR_LOAD_OPERAND) && is_read())
        }
        Cause::VectorWrite if matches!(inst.op, Op::v_readlane_b32 | Op::v_writelane_b32) => {
            4 * u8::from(is(inst.src[1]))
        }
        Cause::VectorWrite => 4 * u8::from(inst.op.has(Flags::READS_VCC) && is(VCC)),
        Cause::Interpolation => u8::from(reads_lane && is_read()),
        Cause::ScalarWrite if event.registers == M0 => {
            let is_gds = format == Format::Ds && inst.modifiers.has(Field::GDS);
            u8::from(
                inst.op == Op::s_sendmsg || is_gds || inst.op.has(Flags::READS_M0) && chip.suffers(Hazards::M0_INTERP),
            )
        }
        Cause::ScalarWrite => 4 * u8::from(format == Format::Smem && inst.src[slot::BASE].words == 4 && is_read()),
        Cause::WideStore => u8::from(format.is_vector_alu() && writes(inst).into_iter().any(is)),
        Cause::WriteLane => u8::from(format == Format::Mimg && inst.modifiers.has(Field::NSA)),
        Cause::LongImage => u8::from(matches!(format, Format::Mubuf | Format::Mtbuf) && inst.imm & 6 != 0),
    }
}
