//! The emulator of the VLIW chips, on programs that are put together by hand.

mod flow;
mod graphics;
mod kernels;
mod rules;

use amdgcn::r600::isa::*;
use amdgcn::target::Chip;
use amdgcn_sim::image::{AttributeTable, TextureUnit};
use amdgcn_sim::memory::Regions;
use amdgcn_sim::r600::{Bindings, Code, Config, Group};
use amdgcn_sim::{Devices, Result, Rule, Stage, Strictness};

const X: u8 = 0;
const Y: u8 = 1;
const Z: u8 = 2;
const W: u8 = 3;
const ZERO: Source = Source::new(Operand::ZERO, 0);
const ONE: Source = Source::new(Operand::INT_ONE, 0);
const LITERAL: Source = Source::new(Operand::LITERAL, 0);
/// A chip of each generation.
const CHIPS: [&str; 4] = ["r600", "rv770", "redwood", "cayman"];
/// Where the clauses start.
const CLAUSES: u32 = 32;

fn r(gpr: u8, channel: u8) -> Source {
    Source::gpr(gpr, channel)
}

fn alu(op: AluOp, gpr: u8, channel: u8, sources: &[Source]) -> Alu {
    Alu::new(op, gpr, channel, std::array::from_fn(|index| sources.get(index).copied().unwrap_or_default()))
}

/// A program, and all that it runs on. R0.x of each lane holds the lane's number in the group.
struct Test {
    chip: &'static Chip,
    control: Vec<Control>,
    clauses: Vec<u32>,
    /// The first literal of every bundle that reads one.
    literal: u32,
    locks: [Lock; 2],
    config: Config,
    waves: Vec<u64>,
    bindings: Bindings,
    memory: Regions,
    attributes: AttributeTable,
}

impl Test {
    fn on(chip: &str) -> Self {
        Self {
            chip: Chip::named(chip).unwrap(),
            control: Vec::new(),
            clauses: Vec::new(),
            literal: 0,
            locks: Default::default(),
            config: Config { step_limit: 1000, ..Config::from_resources(8 | 4 << 8 | 1 << 21) },
            waves: vec![0xf],
            bindings: Bindings::default(),
            memory: Regions::default(),
            attributes: AttributeTable::default(),
        }
    }

    fn family(&self) -> Generation {
        self.chip.vliw.unwrap().family
    }

    fn next_clause(&self) -> u32 {
        CLAUSES + self.clauses.len() as u32 / 2
    }

    fn add(&mut self, op: ControlOp, operands: impl Into<Operands>) -> &mut Self {
        self.control.push(Control::new(op, operands));
        self
    }

    fn flow(&mut self, op: ControlOp, address: u32, pop_count: u8) -> &mut Self {
        self.add(op, Flow { address, pop_count, ..Flow::default() })
    }

    fn clause(&mut self, op: ControlOp, bundles: &[&[Alu]]) -> &mut Self {
        let address = self.next_clause();
        for bundle in bundles {
            let has_literal = bundle.iter().any(|alu| alu.used_sources().contains(&LITERAL));
            encode_bundle(self.family(), bundle, &[self.literal][..has_literal.into()], &mut self.clauses).unwrap();
        }
        let count = (self.next_clause() - address) as u8;
        self.add(op, AluClause { address, count, locks: self.locks, alternate: false })
    }

    fn alu(&mut self, bundles: &[&[Alu]]) -> &mut Self {
        self.clause(ControlOp::ALU, bundles)
    }

    fn fetches(&mut self, op: ControlOp, fetches: &[Fetch]) -> &mut Self {
        self.clauses.resize(self.clauses.len().next_multiple_of(4), 0);
        let (address, family) = (self.next_clause(), self.family());
        self.clauses.extend(fetches.iter().flat_map(|fetch| fetch.encode(family).unwrap()));
        self.add(op, FetchClause { address, count: fetches.len() as u8 })
    }

    fn map(&mut self, address: u64, words: &[u32]) -> &mut Self {
        self.memory.map(address, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
        self
    }

    fn words_at(&self, address: u64) -> Vec<u32> {
        self.memory.region(address).unwrap().data().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
    }

    fn run(&mut self) -> Result<Group> {
        let (family, is_cayman) = (self.family(), self.family() == Generation::Cayman);
        let end = Control::new(if is_cayman { ControlOp::CF_END } else { ControlOp::NOP }, Flow::default());
        let control = self.control.iter().copied().chain([Control { end_of_program: !is_cayman, ..end }]);
        let mut words: Vec<u32> = control.flat_map(|control| control.encode(family).unwrap()).collect();
        words.resize(2 * CLAUSES as usize, 0);
        let bytes: Vec<u8> = words.iter().chain(&self.clauses).flat_map(|word| word.to_le_bytes()).collect();
        let mut group = Group::new(&Code::new(self.chip, &bytes)?, self.config)?;
        for (index, &lanes) in (0..).zip(&self.waves) {
            let wave = group.add_wave(lanes)?;
            (0..4).try_for_each(|lane| wave.set_gpr(0, 0, lane, 4 * index + lane))?;
        }
        let (memory, images, attributes) = (&mut self.memory, &mut TextureUnit(self.chip), &mut self.attributes);
        group.run(&self.bindings, &mut Devices { memory, images, attributes }).map(|()| group)
    }

    /// A channel of a register in the first wave's first four lanes, after a run.
    fn result(&mut self, gpr: u8, channel: u8) -> [u32; 4] {
        let group = self.run().unwrap();
        [0, 1, 2, 3].map(|lane| group.waves()[0].gpr(gpr.into(), channel.into(), lane).defined("the result").unwrap())
    }

    #[track_caller]
    fn breaks(&mut self, rule: Rule, words: &str) {
        let fault = self.run().err().expect("the program should be stopped");
        assert!(fault.rule() == rule && fault.detail().contains(words), "{fault}");
    }

    /// Our code is stopped, and foreign code is warned.
    #[track_caller]
    fn is_disputed(&mut self, rule: Rule, words: &str) {
        self.breaks(rule, words);
        self.config.strictness = Strictness::Foreign;
        assert!(self.run().unwrap().warnings()[0].detail().contains(words));
    }

    fn as_pixel_shader(&mut self, lanes: u64) -> &mut Self {
        (self.config.stage, self.waves) = (Stage::Pixel { discards: true }, vec![lanes]);
        self
    }
}
