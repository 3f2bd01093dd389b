//! The intrinsics that look at other lanes, or change which lanes run.
//!
//! Helper lanes run everything here, but a compiler runs them only where a derivative needs them. Elsewhere it is
//! unknown whether they are active.

use super::column::{Column, has_lane};
use super::integer;
use super::needs::Needs;
use super::scalar::Scalar;
use super::wave::Run;
use crate::math::{self, whole_quads};
use crate::{bits, low_bits, ones};
use amdgcn::ir::{FloatPredicate, Gpu, IntPredicate, Value};

/// Where a lane's result comes from.
#[derive(Clone, Copy)]
enum Source {
    Lane(u32),
    /// The operand that says what a lane keeps.
    Old,
    Zero,
    Unknown,
}

impl Run<'_> {
    pub fn across_lanes(&mut self, value: Value, gpu: Gpu, operands: &[Value]) {
        match (gpu, operands) {
            (Gpu::Wqm | Gpu::SoftWqm | Gpu::StrictWqm | Gpu::StrictWwm, &[x]) => self.copy(value, x),
            (Gpu::SetInactive, &[x, inactive]) => self.set_inactive(value, x, inactive),
            (Gpu::Ballot, &[condition]) => self.ballot(value, &self.first(condition)),
            (Gpu::ICmp | Gpu::FCmp, &[a, b, predicate]) => {
                self.ballot(value, &self.comparison(value, [a, b], predicate))
            }
            (Gpu::InverseBallot, &[mask]) => {
                let (holds, unknown) = self.first_lane(&self.first(mask)).bits();
                self.set_lanes(value, holds, unknown);
            }
            (Gpu::WqmVote, &[condition]) => {
                let (holds, unknown) = self.votes(&self.first(condition));
                self.set_lanes(value, whole_quads(holds), whole_quads(unknown) & !whole_quads(holds));
            }
            (Gpu::LiveMask, _) => self.set_lanes(value, !self.wave.helpers, 0),
            (Gpu::PsLive, _) => self.set_lanes(value, !self.wave.helpers, self.wave.ending.discarded),
            (Gpu::Kill | Gpu::WqmDemote, &[survives]) => self.discard(value, survives, gpu == Gpu::WqmDemote),
            (Gpu::EndPgm, _) => self.wave.remove(u64::MAX),
            (Gpu::InitExec, &[mask]) => self.restart_with(self.plan.module.constant_bits(mask).unwrap_or(0)),
            (Gpu::InitExecFromInput, &[input, shift]) => match self.first(input).at(0).known32() {
                Some(input) => self.restart_with(low_bits(bits(input, self.immediate(shift) % 32, 7))),
                None => self.lose(value, self.all_lanes()),
            },
            (Gpu::ReadFirstLane, &[x]) => self.set_uniform(value, x, |run, column| {
                if run.wave.ending.lost & run.up_to_first() == 0 { run.first_lane(column) } else { Scalar::Poison }
            }),
            (Gpu::ReadLane, &[x, lane]) => {
                let lane = self.lane_operand(lane).filter(|&lane| has_lane(self.readable(), lane));
                self.set_uniform(value, x, |_, column| lane.map_or(Scalar::Poison, |lane| column.at(lane)));
            }
            (Gpu::WriteLane, &[x, lane, old]) => {
                let chosen = self.lane_operand(lane);
                self.permute(value, x, Some(old), |lane| match chosen {
                    Some(chosen) if chosen == lane as usize => Source::Lane(lane),
                    Some(_) => Source::Old,
                    None => Source::Unknown,
                });
            }
            _ => self.shuffle(value, gpu, operands),
        }
    }

    fn shuffle(&mut self, value: Value, gpu: Gpu, operands: &[Value]) {
        let reach = math::permute_reach(self.plan.chip, self.plan.wave);
        let addressed = |addresses: &Column, lane: u32| {
            addresses.at(lane as usize).known32().map(|address| lane & !reach | address >> 2 & reach)
        };
        match (gpu, operands) {
            (Gpu::UpdateDpp, &[old, x, ref controls @ ..]) => self.dpp(value, x, Some(old), controls),
            (Gpu::MovDpp, &[x, ref controls @ ..]) => self.dpp(value, x, None, controls),
            (Gpu::MovDpp8 | Gpu::DsSwizzle, &[x, pattern]) => {
                let source = if gpu == Gpu::MovDpp8 { math::dpp8_source } else { math::swizzle_source };
                let pattern = self.immediate(pattern);
                self.permute(value, x, None, |lane| Source::Lane(source(pattern, lane)));
            }
            (Gpu::Permlane16 | Gpu::PermlaneX16, &[_, x, low, high, ..]) => {
                let [low, high] = [low, high].map(|selectors| self.first_lane(&self.first(selectors)).known32());
                let source = |lane| Some(math::permlane_source([low?, high?], gpu == Gpu::PermlaneX16, lane));
                self.permute(value, x, None, |lane| source(lane).map_or(Source::Unknown, Source::Lane));
            }
            (Gpu::Permlane64, &[x]) => self.permute(value, x, None, |lane| Source::Lane(lane ^ 32)),
            (Gpu::DsBPermute, &[addresses, x]) => {
                let addresses = self.first(addresses);
                self.permute(value, x, None, |lane| addressed(&addresses, lane).map_or(Source::Unknown, Source::Lane));
            }
            (Gpu::DsPermute, &[addresses, x]) => {
                let addresses = self.first(addresses);
                let senders = self.wave.mask | self.wave.ending.lost;
                // The highest lane that sends to a lane wins.
                let source = |lane: u32| {
                    let sends = |from: u32| addressed(&addresses, from).is_none_or(|to| to == lane);
                    match ones(senders).map(|from| from as u32).filter(|&from| sends(from)).last() {
                        Some(from) if addressed(&addresses, from).is_some() => Source::Lane(from),
                        Some(_) => Source::Unknown,
                        None => Source::Zero,
                    }
                };
                self.permute(value, x, None, source);
            }
            _ => self.set_unknown(value),
        }
    }

    /// The lanes that surely compute the current instruction.
    pub fn readable(&self) -> u64 {
        let with_helpers = self.wave.needs.intersects(Needs::HELPERS | Needs::WHOLE_QUADS | Needs::WHOLE_WAVE);
        self.wave.mask & !self.wave.ending.lost & if with_helpers { u64::MAX } else { !self.wave.helpers }
    }

    fn permute(&mut self, value: Value, x: Value, old: Option<Value>, source: impl Fn(u32) -> Source) {
        let (readable, old) = (self.readable(), old.map(|old| self.columns(old)));
        for (index, (&slot, column)) in self.plan.parts(value).iter().zip(self.columns(x)).enumerate() {
            let read = |lane: usize| match (source(lane as u32), &old) {
                (Source::Lane(from), _) if has_lane(readable, from as usize) => column.at(from as usize),
                (Source::Old, Some(old)) => old[index].at(lane),
                (Source::Zero, _) => Scalar::exact(0),
                _ => Scalar::Poison,
            };
            self.set(slot, Column::from_fn(self.wave.mask, read));
        }
    }

    fn dpp(&mut self, value: Value, x: Value, old: Option<Value>, controls: &[Value]) {
        let [control, rows, banks, bound_control] = [0, 1, 2, 3].map(|index| self.immediate(controls[index]));
        self.permute(value, x, old, |lane| match math::dpp_source(control, lane) {
            _ if !math::dpp_enabled(rows, banks, lane) => Source::Old,
            Some(from) => Source::Lane(from),
            None if bound_control == 1 => Source::Zero,
            None => Source::Old,
        });
    }

    fn set_inactive(&mut self, value: Value, x: Value, inactive: Value) {
        let (active, doubtful) = (self.wave.active, self.wave.ending.lost | self.wave.active & self.wave.helpers);
        for ((&slot, x), inactive) in self.plan.parts(value).iter().zip(self.columns(x)).zip(self.columns(inactive)) {
            let choose = |lane| match (has_lane(doubtful, lane), has_lane(active, lane)) {
                (true, _) => Scalar::Poison,
                (false, true) => x.at(lane),
                (false, false) => inactive.at(lane),
            };
            self.set(slot, Column::from_fn(self.wave.mask, choose));
        }
    }

    /// The lanes up to the first that is surely active.
    fn up_to_first(&self) -> u64 {
        let surely = self.readable() & self.wave.active;
        surely ^ surely.wrapping_sub(1)
    }

    /// The value in whichever of the running lanes is the first active one.
    pub fn first_lane(&self, column: &Column) -> Scalar {
        let candidates = ones(self.wave.active & self.up_to_first());
        candidates.map(|lane| column.at(lane)).reduce(Scalar::or).unwrap_or(Scalar::Poison)
    }

    fn lane_operand(&self, lane: Value) -> Option<usize> {
        Some((self.first_lane(&self.first(lane)).known32()? % self.plan.wave.lanes()) as usize)
    }

    fn set_uniform(&mut self, value: Value, x: Value, pick: impl Fn(&Self, &Column) -> Scalar) {
        for (&slot, column) in self.plan.parts(value).iter().zip(self.columns(x)) {
            self.set(slot, Column::Uniform(pick(self, &column)));
        }
    }

    /// The lanes that surely vote yes, and those that may.
    fn votes(&self, condition: &Column) -> (u64, u64) {
        let (holds, unknown) = condition.truth(self.wave.active);
        (holds & !self.wave.helpers, unknown | holds & self.wave.helpers | self.wave.ending.lost)
    }

    fn ballot(&mut self, value: Value, condition: &Column) {
        let (holds, unknown) = self.votes(condition);
        self.set_first(value, Column::Uniform(Scalar::partial(holds, unknown).field(0, self.width(value))));
    }

    fn comparison(&self, value: Value, [a, b]: [Value; 2], predicate: Value) -> Column {
        let (number, float, width) = (self.immediate(predicate) as usize, self.arithmetic(value, a), self.width(a));
        let compare = |[x, y]: [Scalar; 2]| {
            if self.plan.module[a].ty.is_float() {
                Some(float.compare(*FloatPredicate::ALL.get(number)?, x, y))
            } else {
                Some(
                    integer::compare(*IntPredicate::ALL.get(number.checked_sub(32)?)?, width, [x.into(), y.into()])
                        .half(0),
                )
            }
        };
        Column::map(self.wave.mask, &[self.first(a), self.first(b)], |operands| {
            compare(operands).unwrap_or(Scalar::Poison)
        })
    }

    /// A killed lane leaves. A demoted one stays as a helper while its quad has a pixel.
    fn discard(&mut self, value: Value, survives: Value, demotes: bool) {
        let discarded = !self.decide(value, survives) & self.wave.active;
        let wave = &mut *self.wave;
        wave.ending.discarded |= discarded & !wave.helpers;
        wave.helpers |= discarded;
        let pixels = self.launch.waves[wave.index as usize].lanes & !wave.helpers;
        wave.remove(if demotes { !whole_quads(pixels) } else { discarded });
    }
}
