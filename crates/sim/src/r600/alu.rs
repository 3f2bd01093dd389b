//! Runs a bundle. All its instructions read their sources before any of them writes.

use amdgcn::r600::isa::{Alu, AluOp, Bundle, CHANNELS, LockMode, Operand, Predicate, Scale, Source, TRANS_SLOT};
use amdgcn::target::Family;
use smallvec::SmallVec;

use super::arithmetic::{Kind, Test, evaluate, kind};
use super::group::Machine;
use super::rules::illegal;
use super::wave::{Row, UNDEFINED_ROW};
use crate::definedness::Dependence;
use crate::image::Parameters;
use crate::math::cube;
use crate::{Fault, LANES, Result, Rule, Status, Word, ones};

/// The shader engine that every wave runs on. It is not 0, so that code which forgets it goes wrong.
pub const ENGINE: u32 = 1;
const SIGN: u32 = 1 << 31;

/// An instruction, with the lanes that run it and the values of its sources.
pub(super) struct Issued<'a> {
    pub slot: usize,
    pub alu: &'a Alu,
    pub lanes: u64,
    pub sources: &'a [Row; 3],
}

impl Issued<'_> {
    pub fn at(&self, lane: usize) -> [Word; 3] {
        [self.sources[0][lane], self.sources[1][lane], self.sources[2][lane]]
    }
}

/// Room for the sources of a bundle and for one result, in which only the lanes that run mean anything.
pub(super) struct Bench {
    sources: [[Row; 3]; 5],
    result: Row,
}

fn fill(row: &mut Row, lanes: u64, mut value: impl FnMut(usize) -> Result<Word>) -> Result<()> {
    ones(lanes).try_for_each(|lane| value(lane).map(|word| row[lane] = word))
}

/// A float that depends on all of `words`.
fn float_of<const N: usize>(words: [Word; N], function: impl FnOnce([f32; N]) -> f32) -> Word {
    Word::from(function(words.map(|word| f32::from_bits(word.bits))))
        .spoiled_if(!words.into_iter().all(Word::is_defined))
}

impl Machine<'_, '_> {
    pub fn run_bundle(&mut self, bundle: &Bundle) -> Result<()> {
        let new = || Box::new(Bench { sources: [[UNDEFINED_ROW; 3]; 5], result: UNDEFINED_ROW });
        let mut bench = self.shared.bench.take().unwrap_or_else(new);
        self.issue(bundle, &mut bench)?;
        self.shared.bench = Some(bench);
        Ok(())
    }

    fn issue(&mut self, bundle: &Bundle, Bench { sources, result }: &mut Bench) -> Result<()> {
        let (all_lanes, mut issued) =
            (self.wave.clause.as_ref().map_or(0, |clause| clause.lanes), SmallVec::<[_; 5]>::new());
        for ((slot, alu), sources) in bundle.instructions.iter().zip(sources) {
            let lanes = match alu.predicate {
                Predicate::Always => all_lanes,
                Predicate::IfClear => all_lanes & !self.wave.predicate,
                Predicate::IfSet => all_lanes & self.wave.predicate,
            };
            for (index, row) in sources.iter_mut().enumerate() {
                let source = alu.used_sources().get(index).copied().unwrap_or(Source::new(Operand::ZERO, 0));
                self.source(alu, source, &bundle.literals, lanes, row)?;
            }
            issued.push(Issued { slot: *slot, alu, lanes, sources });
        }
        for (queue, pop) in self.wave.queues.iter_mut().zip([Operand::POP_A, Operand::POP_B]) {
            if issued.iter().flat_map(|one| one.alu.used_sources()).any(|source| source.operand == pop) {
                queue.pop_front();
            }
        }
        // From the last slot, since some operations add what the next slot made.
        for one in issued.iter().rev() {
            let kind = kind(one.alu.op);
            self.compute(kind, one, &issued, result)?;
            self.modify(one, result);
            let ran = |lane: usize| if one.lanes >> lane & 1 != 0 { result[lane] } else { Word::UNDEFINED };
            ones(all_lanes).for_each(|lane| self.wave.previous[one.slot][lane] = ran(lane));
            // These make nothing, whatever their write bit says.
            if one.alu.write && !matches!(kind, Kind::Address(_) | Kind::Barrier | Kind::Nothing) {
                self.write(one, result)?;
            }
        }
        Ok(())
    }

    fn source(&mut self, alu: &Alu, source: Source, literals: &[u32], lanes: u64, row: &mut Row) -> Result<()> {
        let Source { operand, channel, relative, .. } = source;
        let (channel, span) = (usize::from(channel), LANES - lanes.leading_zeros() as usize);
        let front = |queue: usize| self.wave.queues[queue].front().unwrap_or(&UNDEFINED_ROW);
        let mut copy = |from: &Row| row[..span].copy_from_slice(&from[..span]);
        match (operand, operand.as_gpr()) {
            (_, Some(gpr)) if relative => fill(row, lanes, |lane| {
                let gpr = self.relative(alu, gpr, lane)?;
                gpr.map_or(Ok(Word::UNDEFINED), |gpr| Ok(self.wave.row(gpr, channel)?[lane]))
            })?,
            (_, Some(gpr)) => copy(self.wave.row(gpr.into(), channel)?),
            (Operand::PREVIOUS_VECTOR, _) => copy(&self.wave.previous[channel]),
            (Operand::PREVIOUS_SCALAR, _) => copy(&self.wave.previous[TRANS_SLOT]),
            (Operand::QUEUE_A | Operand::POP_A, _) => copy(front(0)),
            (Operand::QUEUE_B | Operand::POP_B, _) => copy(front(1)),
            _ => row[..span].fill(self.uniform(alu, source, literals)?),
        }
        if source.absolute || source.negate {
            let (kept, flipped) = (!(SIGN * u32::from(source.absolute)), SIGN * u32::from(source.negate));
            let modified = |word: Word| Word { bits: word.bits & kept ^ flipped, undefined: word.undefined & kept };
            row[..span].iter_mut().for_each(|word| *word = modified(*word));
        }
        Ok(())
    }

    /// A source that is the same in all lanes.
    fn uniform(&mut self, alu: &Alu, source: Source, literals: &[u32]) -> Result<Word> {
        let (operand, channel) = (source.operand, usize::from(source.channel));
        if let Some(bits) = operand.as_inline() {
            return Ok(bits.into());
        }
        match (operand, operand.as_constant()) {
            (Operand::LITERAL, _) => Ok(literals[channel].into()),
            (Operand::WAVE_ID, _) => Ok(self.index.into()),
            (Operand::ENGINE_ID, _) => Ok(ENGINE.into()),
            (_, Some((lock, index))) if !source.relative => self.constant(lock, index, channel),
            _ if operand.as_parameter().is_some() && alu.op.name().starts_with("INTERP") => Ok(Word::UNDEFINED),
            _ => Err(Fault::unsupported(format!("operand {} in this place", operand.0))),
        }
    }

    fn constant(&mut self, lock: usize, index: u8, channel: usize) -> Result<Word> {
        let locked = self.wave.clause.as_ref().map(|clause| clause.locks[lock]).unwrap_or_default();
        match (locked.mode, index) {
            (LockMode::ByLoopCounter, _) => return Err(Fault::unsupported("constants by a loop's counter")),
            (LockMode::Unused, _) | (LockMode::OneLine, 16..) => {
                return Err(illegal(format!("the clause has not locked KC{lock}[{index}]")));
            }
            _ => {}
        }
        let (buffer, origin) = (self.bindings.constants(locked.buffer)?, self.origin(0));
        let offset = 256 * u64::from(locked.line) + 16 * u64::from(index) + 4 * channel as u64;
        buffer.locate(offset, 4).map_or(Ok(Word::ZERO), |address| self.devices.memory.load(address, 4, origin))
    }

    /// The register that a relative address names. `None` for a helper lane whose address is of no use.
    fn relative(&self, alu: &Alu, base: u8, lane: usize) -> Result<Option<u32>> {
        if alu.index_mode != 0 {
            return Err(Fault::unsupported("an address that is relative to anything but AR.x"));
        }
        let gpr = self.wave.address[lane].defined("a register's index").and_then(|index| {
            let (gpr, declared) = (i64::from(base) + i64::from(index.cast_signed()), self.wave.gprs());
            let detail = || format!("a relative address names R{gpr}, but {declared} are declared");
            let gpr = u32::try_from(gpr).ok().filter(|&gpr| gpr < declared);
            gpr.ok_or_else(|| Fault::new(Rule::StrayAddress, detail()))
        });
        if self.wave.valid >> lane & 1 == 0 { Ok(gpr.ok()) } else { gpr.map(Some) }
    }

    fn compute(&mut self, kind: Kind, one: &Issued, all: &[Issued], row: &mut Row) -> Result<()> {
        let (mode, family) = (self.config.mode, self.code.family());
        let mut each = |function, dependence| {
            ones(one.lanes).for_each(|lane| row[lane] = evaluate(function, dependence, one.at(lane), mode, family));
        };
        let flag = |lanes: u64| move |lane: usize| Ok(f32::from(lanes >> lane & 1 != 0).into());
        match kind {
            Kind::Value(function, dependence) => each(function, dependence),
            Kind::Joint => fill(row, one.lanes, |lane| self.joint(one, all, lane))?,
            Kind::Predicate(Test(function, dependence)) => {
                each(function, dependence);
                let passed = self.decide(one, row)?;
                self.set_predicate(one, passed)?;
                fill(row, one.lanes, flag(!passed))?;
            }
            Kind::Kill(Test(function, dependence)) => {
                each(function, dependence);
                let killed = self.decide(one, row)?;
                self.wave.valid &= !killed;
                fill(row, one.lanes, flag(killed))?;
            }
            Kind::Address(_) if one.alu.gpr != 0 && family == Family::Cayman => {
                return Err(Fault::unsupported("a load of an index register"));
            }
            Kind::Address(function) => {
                each(function, Dependence::Whole);
                ones(one.lanes)
                    .for_each(|lane| self.wave.address[lane] = std::mem::replace(&mut row[lane], Word::UNDEFINED));
            }
            Kind::Lds => self.access_lds(one)?,
            Kind::Barrier => self.wave.status = Status::AtBarrier,
            Kind::Nothing => {}
            Kind::NotEmulated => return Err(Fault::unsupported(one.alu.op.name())),
        }
        Ok(())
    }

    /// The lanes in which a test holds. Helpers may go either way.
    fn decide(&self, one: &Issued, outcomes: &Row) -> Result<u64> {
        ones(one.lanes & self.wave.valid)
            .try_for_each(|lane| outcomes[lane].defined("a branch or a kill").map(drop))?;
        Ok(ones(one.lanes).map(|lane| u64::from(outcomes[lane].bits != 0) << lane).sum())
    }

    fn set_predicate(&mut self, one: &Issued, passed: u64) -> Result<()> {
        if one.alu.update_exec && one.alu.scale != Scale::One {
            return Err(Fault::unsupported("a PRED_SET that breaks, continues or kills"));
        }
        if one.alu.update_predicate {
            self.wave.predicate = self.wave.predicate & !one.lanes | passed;
        }
        if let Some(clause) = self.wave.clause.as_mut().filter(|_| one.alu.update_exec) {
            clause.failed = (clause.failed | one.lanes) & !passed;
        }
        Ok(())
    }

    fn joint(&mut self, one: &Issued, all: &[Issued], lane: usize) -> Result<Word> {
        let (op, mode, slot) = (one.alu.op, self.config.mode, one.slot);
        let of = |slot, source: usize| {
            let runs = |other: &&Issued| other.slot == slot && other.lanes >> lane & 1 != 0;
            all.iter().find(runs).map_or(Word::UNDEFINED, |other| other.sources[source][lane])
        };
        let below = |shift: u32| move |mask: u32| (mask & (((1u64 << lane) - 1) >> shift) as u32).count_ones();
        Ok(match op {
            AluOp::DOT4 | AluOp::DOT4_IEEE => {
                let product = |[a, b]: [f32; 2]| if op == AluOp::DOT4 { mode.mul_legacy(a, b) } else { mode.mul(a, b) };
                let products = [0, 1, 2, 3].map(|slot| float_of([of(slot, 0), of(slot, 1)], product));
                float_of(products, |[x, y, z, w]| mode.add(mode.add(mode.add(x, y), z), w))
            }
            AluOp::MAX4 => {
                float_of([0, 1, 2, 3].map(|slot| of(slot, 0)), |[x, y, z, w]| mode.max(mode.max(x, y), mode.max(z, w)))
            }
            // The sources are zzxy and yxzz of the direction.
            AluOp::CUBE => float_of([of(2, 0), of(3, 0), of(0, 0)], |[x, y, z]| {
                let hit = cube(mode.input(x), mode.input(y), mode.input(z));
                [hit.tc, hit.sc, hit.ma, hit.id][slot]
            }),
            AluOp::MBCNT_32HI_INT => of(slot, 0).convert(below(32)),
            AluOp::MBCNT_32LO_ACCUM_PREV_INT => {
                let has_next = slot + 1 < CHANNELS && all.iter().any(|other| other.slot == slot + 1);
                let next = if has_next { self.wave.previous[slot + 1][lane] } else { Word::UNDEFINED };
                of(slot, 0).convert(|mask| below(0)(mask).wrapping_add(next.bits)).spoiled_if(!next.is_defined())
            }
            AluOp::INTERP_LOAD_P0 => self.parameters(one.alu.sources[0], one.alu.sources[0].channel, lane)?.p0,
            AluOp::INTERP_LOAD_P10 => self.parameters(one.alu.sources[0], one.alu.sources[0].channel, lane)?.p10,
            AluOp::INTERP_LOAD_P20 => self.parameters(one.alu.sources[0], one.alu.sources[0].channel, lane)?.p20,
            // The other slots only lend their multipliers, and the attribute need not have a channel that nobody reads.
            _ if !op.name().trim_start_matches("INTERP_").contains(char::from(b"XYZW"[slot])) => Word::UNDEFINED,
            _ => match self.parameters(one.alu.sources[1], slot as u8, lane) {
                Err(fault) if fault.rule() == Rule::StrayAddress && !one.alu.write => Word::UNDEFINED,
                found => {
                    let Parameters { p0, p10, p20 } = found?;
                    float_of([p0, p10, p20, of(slot | 1, 0), of(slot & 2, 0)], |[p0, p10, p20, i, j]| {
                        mode.interpolate(p20, j, mode.interpolate(p10, i, p0))
                    })
                }
            },
        })
    }

    fn parameters(&mut self, source: Source, channel: u8, lane: usize) -> Result<Parameters> {
        let attribute = source.operand.as_parameter().ok_or_else(|| illegal("an interpolation reads no parameter"))?;
        let origin = self.origin(lane);
        self.devices.attributes.parameters(attribute.into(), channel.into(), 0, origin)
    }

    fn modify(&self, one: &Issued, row: &mut Row) {
        let (Alu { scale, clamp, .. }, mode) = (*one.alu, self.config.mode);
        if scale != Scale::One || clamp {
            let modify = |[value]: [f32; 1]| {
                let scaled = mode.mul(value, [1.0, 2.0, 4.0, 0.5][scale as usize]);
                if clamp { mode.clamp(scaled) } else { scaled }
            };
            ones(one.lanes).for_each(|lane| row[lane] = float_of([row[lane]], modify));
        }
    }

    fn write(&mut self, one: &Issued, result: &Row) -> Result<()> {
        let (alu, channel) = (one.alu, usize::from(one.alu.channel));
        if !alu.relative {
            let row = self.wave.row_mut(alu.gpr.into(), channel)?;
            ones(one.lanes).for_each(|lane| row[lane] = result[lane]);
            return Ok(());
        }
        for lane in ones(one.lanes) {
            if let Some(gpr) = self.relative(alu, alu.gpr, lane)? {
                self.wave.row_mut(gpr, channel)?[lane] = result[lane];
            }
        }
        Ok(())
    }
}
