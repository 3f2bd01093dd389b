//! Small programs in assembly, run on the emulator. A `;` separates their instructions.

mod alu;
mod hazards;
mod images;
mod math;
mod memory;
mod objects;
mod rdna3;
mod rdna3_rules;
mod rules;
mod waits;

use amdgcn::target::{Chip, Generation, WaveSize};
use amdgcn_sim::emulator::{Code, Config, Group};
use amdgcn_sim::image::{AttributeTable, Parameters, TextureUnit};
use amdgcn_sim::memory::{Memory, Origin, Regions};
use amdgcn_sim::{Devices, Result, Rule, Word};

const CODE: u64 = 0x1_0000_0000;
/// 1,024 dwords, each of which holds its own index.
const DATA: u64 = 0x2_0000_0000;
const GENERATIONS: [&str; 6] = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx1010", "gfx1030"];

/// A group that is ready to run. Its waves have 64 lanes unless it is [`Bed::sized`], and start with
/// - s[0:3] a raw buffer over [`DATA`], s[4:5] its address, s6 to s31 and VCC zero, and M0 0xffff;
/// - v0 the lane, v1 four times that, v[2:3] that far into [`DATA`], and v4 to v15 zero.
struct Bed {
    chip: &'static Chip,
    lanes: u32,
    group: Group,
    memory: Regions,
}

impl Bed {
    fn new(chip: &str, program: &str) -> Self {
        Self::with(chip, &format!("{program}; s_endpgm"), 1, |_| {})
    }

    fn with(chip: &str, program: &str, waves: u32, adjust: impl FnOnce(&mut Config)) -> Self {
        Self::of_code(&assemble(chip, WaveSize::Wave64, program), waves, adjust)
    }

    fn sized(chip: &str, wave: WaveSize, program: &str) -> Self {
        Self::of_code(&assemble(chip, wave, &format!("{program}; s_endpgm")), 1, |_| {})
    }

    fn of_words(chip: &'static Chip, words: &[u32], waves: u32, adjust: impl FnOnce(&mut Config)) -> Self {
        Self::of_code(&Code::new(chip, WaveSize::Wave64, CODE, &bytes(words.iter().copied())), waves, adjust)
    }

    fn of_code(code: &Code, waves: u32, adjust: impl FnOnce(&mut Config)) -> Self {
        let (chip, lanes) = (code.chip(), code.wave().lanes());
        let mut config = Config { lds: 1024, vgprs: 32, step_limit: 1000, ..Config::new(code) };
        adjust(&mut config);
        let mut bed = Self { chip, lanes, group: Group::new(code, config).unwrap(), memory: Regions::default() };
        bed.memory.map(DATA, bytes(0..1024)).unwrap();
        for _ in 0..waves {
            let wave = bed.group.add_wave(u64::MAX >> (64 - lanes));
            (6..32).chain([106, 107]).for_each(|number| wave.set_sgpr(number, 0).unwrap());
            wave.set_sgpr(124, 0xffff).unwrap();
            for lane in 0..lanes {
                let values = [lane, 4 * lane, 4 * lane, 2].into_iter().chain([0; 12]);
                (0..).zip(values).for_each(|(number, value)| wave.set_vgpr(number, lane, value).unwrap());
            }
        }
        bed.set_sgprs(0, &[0, 2, 4096, bed.buffer_word(), 0, 2]);
        bed
    }

    /// The last word of a raw buffer of 32-bit unsigned integers, with the identity swizzle.
    fn buffer_word(&self) -> u32 {
        0xfac | if self.chip.generation >= Generation::Gfx10 { 20 << 12 | 1 << 24 | 3 << 28 } else { 4 << 12 | 4 << 15 }
    }

    fn set_sgprs(&mut self, first: u32, values: &[u32]) {
        for wave in self.group.waves_mut() {
            (first..).zip(values).for_each(|(number, &value)| wave.set_sgpr(number, value).unwrap());
        }
    }

    /// Gives all lanes of the first wave the same values.
    fn set_vgprs(&mut self, first: u32, values: &[u32]) {
        for (number, &value) in (first..).zip(values) {
            (0..self.lanes).for_each(|lane| self.group.waves_mut()[0].set_vgpr(number, lane, value).unwrap());
        }
    }

    /// Channel x of attribute 0 is 1 at the first vertex, 3 at the second and 9 at the third.
    fn run(&mut self) -> Result<()> {
        let attributes = &mut AttributeTable::default();
        attributes.set(0, 0, 0, Parameters { p0: 1.0.into(), p10: 2.0.into(), p20: 8.0.into() });
        self.group.run(&mut Devices { memory: &mut self.memory, images: &mut TextureUnit(self.chip), attributes })
    }

    #[track_caller]
    fn ran(mut self) -> Self {
        self.run().unwrap_or_else(|fault| panic!("{}: {fault}", self.chip.name));
        self
    }

    fn word(&self, number: u32, lane: u32) -> Word {
        self.group.waves()[0].vgpr(number, lane)
    }

    #[track_caller]
    fn vgprs<const N: usize>(&self, first: u32, lane: u32) -> [u32; N] {
        std::array::from_fn(|at| self.word(first + at as u32, lane).defined("the result").unwrap())
    }

    #[track_caller]
    fn sgprs<const N: usize>(&self, first: u32) -> [u32; N] {
        std::array::from_fn(|at| self.group.waves()[0].sgpr(first + at as u32).defined("the result").unwrap())
    }

    fn dwords<const N: usize>(&mut self, address: u64) -> [u32; N] {
        std::array::from_fn(|at| self.memory.load(address + 4 * at as u64, 4, Origin::default()).unwrap().bits)
    }

    #[track_caller]
    fn breaks(mut self, rule: Rule, words: &str) {
        let fault = self.run().err().unwrap_or_else(|| panic!("{}: no fault about {words:?}", self.chip.name));
        assert!(
            fault.rule() == rule && fault.to_string().contains(words),
            "{}: {fault}; not {words:?}",
            self.chip.name
        );
    }
}

fn assemble(chip: &str, wave: WaveSize, program: &str) -> Code {
    let chip = Chip::named(chip).unwrap();
    let words = amdgcn::isa::assemble(chip, wave, &program.replace(';', "\n"));
    Code::new(chip, wave, CODE, &bytes(words.unwrap_or_else(|error| panic!("{}: {program}: {error}", chip.name))))
}

fn bytes(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// `program` has a `%`: with `wrong` in its place it breaks the rule, and with `right` it runs.
#[track_caller]
fn contrast(chips: &str, rule: Rule, words: &str, program: &str, wrong: &str, right: &str) {
    for chip in chips.split(' ') {
        Bed::new(chip, &program.replace('%', wrong)).breaks(rule, words);
        Bed::new(chip, &program.replace('%', right)).ran();
    }
}
