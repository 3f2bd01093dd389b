//! Compares what the interpreter says with what the machine did: final memory, exports, messages and results.

use super::frozen::{Frozen, thread};
use super::gcn::registers;
use super::runner::Runner;
use super::{Failure, Share};
use crate::emulator::{Group, Message};
use crate::interpreter::{self, Address, Column, Launch, Plan, SEVERAL, Scalar, Space, Trace, shares_lds};
use crate::{Export, Word, ones};
use amdgcn::ir::{Aggregate, Convention, Type, Value};
use amdgcn::target::{Features, Generation};
use std::collections::{BTreeMap, BTreeSet};

/// The error is the first output that differs.
type Outcome = Result<(), Box<Failure>>;

fn is_output(address: &Address) -> bool {
    matches!(address.space(), Space::Global | Space::Image)
}

/// Nothing says which words of LDS, or which counters, a lost lane changed.
fn has_all_lanes(trace: &Trace) -> bool {
    trace.endings.iter().all(|ending| ending.lost == 0)
}

/// Of the words that a run outputs, those whose comparison could fail. A lost lane counts as one that could not.
pub fn telling(plan: &Plan, launch: &Launch, trace: &Trace) -> Share {
    let mut share = Share::default();
    let is_compared =
        |address: &Address| is_output(address) || address.space() == Space::StageLds && has_all_lanes(trace);
    let stored = trace.memory.cells.iter().filter(|(address, cell)| cell.written != 0 && is_compared(address));
    stored.for_each(|(_, cell)| share.count(cell.value.is_telling(cell.written.into())));
    let exports =
        || trace.exports.iter().filter(|export| export.target != Export::NULL && counts(trace, export.thread));
    let exported = exports().flat_map(|export| export.words).flatten();
    exported
        .chain(trace.messages.iter().map(|sent| sent.payload))
        .for_each(|word| share.count(word.is_telling(u32::MAX.into())));
    trace.counters.touched().for_each(|counter| share.count(trace.counters.get(counter).is_some()));
    for (start, ending) in launch.waves.iter().zip(&trace.endings) {
        let (lanes, columns) = &ending.returned;
        let returned = columns.iter().flat_map(|column| ones(*lanes).map(|lane| column.at(lane)));
        returned.for_each(|word| share.count(word.is_telling(u32::MAX.into())));
        // With no colour or depth, which pixels survive is all that a pixel shader says.
        let is_empty = |export: &interpreter::Export| export.target == Export::NULL || export.words == [None; 4];
        let only_decides = || plan.entry.result == Type::VOID && trace.exports.iter().all(is_empty);
        if plan.entry.convention == Convention::Ps && !trace.exports.is_empty() && only_decides() {
            ones(start.lanes & !ending.lost).for_each(|_| share.count(true));
        }
        share.whole += u64::from((start.lanes & ending.lost).count_ones());
    }
    share
}

/// An instruction whose output is not telling.
pub fn vague_output(trace: &Trace) -> Option<Value> {
    let cells = trace
        .memory
        .cells
        .iter()
        .filter(|(address, cell)| is_output(address) && !cell.value.is_telling(cell.written.into()));
    let store = cells.filter_map(|(_, cell)| cell.last_store).min_by_key(|store| store.order);
    let is_vague = |word: &Scalar| !word.is_telling(u32::MAX.into());
    let export = || trace.exports.iter().find(|export| export.words.iter().flatten().any(is_vague));
    store.map(|store| store.instruction).or_else(|| export().map(|export| export.instruction))
}

/// Whether a lane's exports are compared.
fn counts(trace: &Trace, thread: u16) -> bool {
    let ending = &trace.endings[usize::from(thread / 64)];
    (ending.lost | ending.discarded) >> (thread % 64) & 1 == 0
}

pub struct Comparison<'a> {
    pub plan: &'a Plan<'a>,
    pub launch: &'a Launch,
    pub trace: &'a Trace,
    pub frozen: &'a Frozen<'a>,
    pub code: &'a dyn Runner,
}

/// The instructions behind an output, on either side.
#[derive(Clone, Copy)]
struct Source {
    thread: u16,
    ir: Option<Value>,
    machine: Option<u64>,
}

impl Comparison<'_> {
    /// Whether a lane that the interpreter lost wrote what another lane read. Then no output can be trusted.
    pub fn is_tainted(&self) -> bool {
        self.frozen.written.borrow().iter().filter(|(_, written)| written.by_lost_lanes != 0).any(
            |(address, written)| {
                let reader = self.trace.memory.cells.get(address).and_then(|cell| cell.read_by);
                reader.is_some_and(|reader| reader == SEVERAL || reader != thread(written.last))
            },
        )
    }

    pub fn run(&self, group: Option<&Group>) -> Outcome {
        self.memory()?;
        let Some(group) = group else { return Ok(()) };
        self.stage_lds(group)?;
        self.pixels(group)?;
        self.exports(group)?;
        self.messages(group)?;
        self.counters(group)?;
        self.results(group)
    }

    fn failure(&self, source: Source, what: String) -> Box<Failure> {
        Box::new(Failure {
            message: format!("wave {} lane {}: {what}", source.thread / 64, source.thread % 64),
            origin: source.ir.map(|value| self.plan.module[value].origin),
            instruction: source.machine.map(|offset| format!("{offset:#x}: {}", self.code.text(offset))),
        })
    }

    fn words(&self, source: Source, place: impl Fn() -> String, expected: Scalar, actual: Word) -> Outcome {
        if expected.admits(actual.bits.into(), actual.undefined.into()) {
            return Ok(());
        }
        Err(self.failure(source, format!("{} should be {expected}, but is {}", place(), Scalar::from(actual))))
    }

    fn memory(&self) -> Outcome {
        let (cells, written) = (&self.trace.memory.cells, self.frozen.written.borrow());

        let stores = cells.iter().filter_map(|(&address, cell)| Some((cell.last_store?.order, address)));
        let extra = written.keys().filter(|address| cells.get(address).is_none_or(|cell| cell.written == 0));
        let mut words: Vec<_> =
            stores.chain(extra.map(|&address| (u32::MAX, address))).filter(|word| is_output(&word.1)).collect();
        words.sort_unstable();
        for (_, address) in words {
            let (cell, machine, initial) = (cells.get(&address), written.get(&address), self.frozen.initial(address));
            let store = cell.and_then(|cell| cell.last_store);
            let before = Scalar::exact(initial.into());
            let mut expected = cell.map_or(before, |cell| cell.over(before));
            if let Some(lost) = machine.map(|machine| machine.by_lost_lanes).filter(|&lost| lost != 0) {
                expected = expected.or(Scalar::partial(expected.bits().0, lost.into()));
            }
            let source = Source {
                thread: store.map(|store| store.thread).or(machine.map(|machine| thread(machine.last))).unwrap_or(0),
                ir: store.map(|store| store.instruction),
                machine: machine.map(|machine| machine.last.instruction),
            };
            let place = || {
                let note = match (store, machine) {
                    (None, _) => ", which the IR does not write,",
                    (_, None) => ", which the machine code does not write,",
                    _ => "",
                };
                match address.space() {
                    Space::Image => format!("channel {} of a stored texel{note}", address.offset() / 4 % 4),
                    _ => format!("the word at {:#x}{note}", address.offset()),
                }
            };

            self.words(source, place, expected, machine.map_or(initial.into(), |machine| machine.word))?;
        }
        Ok(())
    }

    /// What a graphics stage leaves in LDS is for the next. The machine starts with only the touched words defined.
    fn stage_lds(&self, group: &Group) -> Outcome {
        if !shares_lds(self.plan.module) || !has_all_lanes(self.trace) {
            return Ok(());
        }
        let (cells, lds) = (&self.trace.memory.cells, group.lds());
        let pages = lds.undefined_bits().chunks(256).zip((0..).step_by(256));
        let defined =
            pages.filter(|(page, _)| *page != [u8::MAX; 256]).flat_map(|(_, start)| (start..start + 256).step_by(4));
        let words = defined.map(|offset| Address::new(Space::StageLds, offset)).chain(self.frozen.stage_lds());
        for word in words.collect::<BTreeSet<_>>() {
            let (cell, actual) = (cells.get(&word), lds.load(word.offset(), 4).unwrap_or(Word::UNDEFINED));
            let store = cell.and_then(|cell| cell.last_store);
            let source = Source {
                thread: store.map_or(0, |store| store.thread),
                ir: store.map(|store| store.instruction),
                machine: None,
            };
            let place = || format!("the word at {:#x} in LDS", word.offset());
            match cell {
                Some(cell) => {
                    self.words(source, place, cell.over(Scalar::exact(self.frozen.initial(word).into())), actual)?
                }
                None if actual.undefined == u32::MAX => {}
                None => return Err(self.failure(source, format!("{} is written, but not by the IR", place()))),
            }
        }
        Ok(())
    }

    /// A pixel survives if it is active at its wave's last export with the valid mask.
    fn pixels(&self, group: &Group) -> Outcome {
        for (wave, (start, ending)) in (0..).zip(self.launch.waves.iter().zip(&self.trace.endings)) {
            let last = group.exports().iter().rfind(|export| export.wave == wave && export.valid_mask);
            let reports = |export: &interpreter::Export| export.valid_mask && u32::from(export.thread / 64) == wave;
            let is_all_discarded = ending.discarded == start.lanes && last.is_some();
            if self.plan.entry.convention != Convention::Ps
                || !is_all_discarded && !self.trace.exports.iter().any(reports)
            {
                continue;
            }
            let (expected, actual) = (start.lanes & !ending.discarded, last.map_or(start.lanes, |export| export.lanes));
            if let Some(lane) = ones((expected ^ actual) & !ending.lost).next() {
                let source = Source {
                    thread: 64 * wave as u16 + lane as u16,
                    ir: None,
                    machine: last.map(|export| export.instruction),
                };
                let [wanted, got] =
                    [expected, actual].map(|lanes| if lanes >> lane & 1 != 0 { "kept" } else { "discarded" });
                return Err(self.failure(source, format!("the pixel should be {wanted}, but is {got}")));
            }
        }
        Ok(())
    }

    /// Each lane's exports to one target come in order; those to different targets in any.
    fn exports(&self, group: &Group) -> Outcome {
        let mut machine: BTreeMap<(u16, u32), std::collections::VecDeque<_>> = BTreeMap::new();
        for export in group.exports().iter().filter(|export| export.target != Export::NULL && export.enabled != 0) {
            for thread in ones(export.lanes).map(|lane| (64 * export.wave as usize + lane) as u16) {
                machine.entry((thread, export.target)).or_default().push_back(export);
            }
        }
        for export in
            self.trace.exports.iter().filter(|export| export.target != Export::NULL && export.words != [None; 4])
        {
            let (name, thread) = (|| target_name(export.target), export.thread);
            if !counts(self.trace, thread) {
                continue;
            }
            let actual = machine.get_mut(&(thread, export.target)).and_then(|queue| queue.pop_front());
            let source =
                Source { thread, ir: Some(export.instruction), machine: actual.map(|actual| actual.instruction) };
            // From gfx11 on, only the colour format says that a register holds two channels.
            let compressed = export.compressed && !self.plan.chip.has(Features::NGG_ONLY);
            let Some(actual) = actual.filter(|actual| actual.compressed == compressed && actual.done >= export.done)
            else {
                let how = if actual.is_some() { "lacks its `done` or `compr`" } else { "is missing" };
                return Err(self.failure(source, format!("the export to {} {how}", name())));
            };
            for (index, expected) in export.words.iter().enumerate() {
                let place = || format!("{} {index} of {}", if export.compressed { "pair" } else { "channel" }, name());
                // gfx6 exports no depth, stencil or mask without this bit.
                let is_always_enabled =
                    export.target == Export::DEPTH && index == 0 && self.plan.chip.generation == Generation::Gfx6;
                match *expected {
                    Some(expected) => {
                        self.words(source, place, expected, actual.values[index][usize::from(thread % 64)])?
                    }
                    None if actual.enables(index as u32) && !is_always_enabled => {
                        return Err(self.failure(source, format!("{} is exported, but not by the IR", place())));
                    }
                    None => {}
                }
            }
        }
        for (&(thread, target), rest) in &machine {
            if let Some(extra) = rest.front().filter(|_| counts(self.trace, thread)) {
                let source = Source { thread, ir: None, machine: Some(extra.instruction) };
                return Err(self.failure(source, format!("the IR has no such export to {}", target_name(target))));
            }
        }
        Ok(())
    }

    fn messages(&self, group: &Group) -> Outcome {
        for (wave, _) in (0..).zip(&self.trace.endings).filter(|(_, ending)| ending.lost == 0) {
            let sent = self.trace.messages.iter().filter(|message| message.wave == wave);
            let mut expected = sent.filter(|message| !Message::releases_vgprs(self.plan.chip, message.code));
            let mut actual = group.messages().iter().filter(|message| message.wave == wave);
            loop {
                let pair = (expected.next(), actual.next());
                let (ir, machine) = (pair.0.map(|sent| sent.instruction), pair.1.map(|sent| sent.instruction));
                let source = Source { thread: 64 * wave as u16, ir, machine };
                match pair {
                    (None, None) => break,
                    (Some(wanted), Some(got)) if wanted.code == got.message => {
                        self.words(source, || format!("M0 of message {:#x}", wanted.code), wanted.payload, got.m0)?;
                    }
                    (wanted, got) => {
                        let codes = [wanted.map(|sent| sent.code), got.map(|sent| sent.message)];
                        let [wanted, got] = codes.map(|code| code.map_or("none".into(), |code| format!("{code:#x}")));
                        return Err(self.failure(source, format!("the next message should be {wanted}, but is {got}")));
                    }
                }
            }
        }
        Ok(())
    }

    fn counters(&self, group: &Group) -> Outcome {
        let (ir, machine) = (&self.trace.counters, group.counters());
        let is_known = has_all_lanes(self.trace);
        for counter in ir.touched().chain(machine.touched()).filter(|_| is_known) {
            if let Some(expected) = ir.get(counter).filter(|&expected| machine.get(counter) != Some(expected)) {
                let actual = machine.get(counter).map_or("undefined".into(), |actual| format!("{actual:#x}"));
                let what = format!("the streamout counter {counter:?} should be {expected:#x}, but is {actual}");
                return Err(self.failure(Source { thread: 0, ir: None, machine: None }, what));
            }
        }
        Ok(())
    }

    /// A shader part leaves its integers in SGPRs and its floats in VGPRs, each from register 0.
    fn results(&self, group: &Group) -> Outcome {
        let (plan, result) = (self.plan, self.plan.entry.result);
        let members = match plan.module.aggregate(result) {
            Some(Aggregate::Struct { fields, .. }) => fields.clone(),
            Some(&Aggregate::Array { element, length }) => vec![element; length as usize],
            None => vec![result],
        };
        for (index, (ending, wave)) in self.trace.endings.iter().zip(group.waves()).enumerate() {
            let (lanes, mut columns, mut next) = (ending.returned.0, &ending.returned.1[..], [0, 0]);
            for &ty in &members {
                let parts = ty.element_count() * ty.element_bits().div_ceil(64) as usize;
                let Some(member) = columns.split_off(..parts) else { break };
                for column in registers(plan, ty, member) {
                    let number = next[usize::from(ty.is_float())];
                    next[usize::from(ty.is_float())] += 1;
                    let in_sgpr = Column::Uniform(
                        ones(lanes).map(|lane| column.at(lane)).reduce(Scalar::or).unwrap_or(Scalar::Poison),
                    );
                    for lane in ones(lanes).take(if ty.is_float() { 64 } else { 1 }) {
                        let source = Source { thread: (64 * index + lane) as u16, ir: None, machine: None };
                        let (file, expected, actual) = match ty.is_float() {
                            true => ('v', &column, wave.vgpr(number, lane as u32)),
                            false => ('s', &in_sgpr, wave.sgpr(number)),
                        };
                        self.words(source, || format!("the result in {file}{number}"), expected.at(lane), actual)?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn target_name(target: u32) -> String {
    match target {
        ..Export::DEPTH => format!("mrt{target}"),
        Export::DEPTH => "mrtz".into(),
        Export::FIRST_POSITION..=Export::LAST_POSITION => format!("pos{}", target - Export::FIRST_POSITION),
        Export::PRIMITIVE => "prim".into(),
        21 | 22 => format!("dual_src_blend{}", target - 21),
        Export::FIRST_PARAMETER.. => format!("param{}", target - Export::FIRST_PARAMETER),
        _ => format!("target {target}"),
    }
}
