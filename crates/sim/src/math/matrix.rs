//! Products of matrices that lie across the lanes of a wave: D = A * B + C, with 16 rows and 16 columns in D.

use amdgcn::target::{Chip, Generation, WaveSize};
use half::bf16;

use super::{Float, f16};
use crate::{Word, signed_bits};

const SIDE: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    F16,
    Bf16,
    F32,
    Integer { bits: u32, signed: bool },
}

impl Element {
    pub const I32: Self = Self::Integer { bits: 32, signed: true };

    pub fn bits(self) -> u32 {
        match self {
            Self::F16 | Self::Bf16 => 16,
            Self::F32 => 32,
            Self::Integer { bits, .. } => bits,
        }
    }

    /// Exact, as are the products and the integer sums that are made of it.
    fn value(self, raw: u32) -> f64 {
        match self {
            Self::F16 => f16::from_raw(raw.into()).widen(),
            Self::Bf16 => f32::from_bits(raw << 16).into(),
            Self::F32 => f32::from_bits(raw).into(),
            Self::Integer { bits, signed: true } => signed_bits(raw, 0, bits).into(),
            Self::Integer { .. } => raw.into(),
        }
    }

    fn encode(self, sum: f64, saturate: bool) -> u32 {
        let sum = if sum.is_nan() { f64::NAN } else { sum };
        match self {
            Self::F16 => f16::nearest(sum).raw() as u32,
            Self::Bf16 => bf16::from_f64(sum).to_bits().into(),
            Self::F32 => (sum as f32).to_bits(),
            Self::Integer { .. } if saturate => sum as i32 as u32,
            Self::Integer { .. } => sum as i64 as u32,
        }
    }
}

/// Reads one register of A, B or C (0, 1 or 2): the matrix, the register's number within it, and the lane.
pub type Reader<'a> = &'a dyn Fn(usize, u32, usize) -> Word;

#[derive(Clone, Copy, Debug)]
pub struct MatrixProduct {
    /// Of A and of B.
    factors: [Element; 2],
    /// Of C and of D.
    sum: Element,
    depth: u32,
    high: bool,
    saturate: bool,
    /// The runs of 16 lanes in the wave.
    runs: u32,
    /// gfx12 shares A and B out among the runs, and packs C and D. gfx11 repeats A and B in each run.
    is_spread: bool,
}

impl MatrixProduct {
    pub fn new(chip: &Chip, wave: WaveSize, factors: [Element; 2], sum: Element) -> Self {
        let (runs, is_spread) = (wave.lanes() / SIDE, chip.generation >= Generation::Gfx12);
        Self { factors, sum, depth: SIDE, high: false, saturate: false, runs, is_spread }
    }

    /// On gfx11, puts the 16-bit elements of C and D in the high halves of their registers.
    #[must_use]
    pub fn in_high_halves(self, high: bool) -> Self {
        Self { high, ..self }
    }

    #[must_use]
    pub fn saturating(self, saturate: bool) -> Self {
        Self { saturate, ..self }
    }

    /// With so many columns in A, and rows in B.
    #[must_use]
    pub fn with_depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }

    /// The bits of each of D's registers that are written.
    pub fn written(&self) -> u32 {
        match self.sum.bits() {
            16 if !self.is_spread => 0xffff << (16 * u32::from(self.high)),
            _ => u32::MAX,
        }
    }

    /// Element `k` of a row of A or of a column of B. Both count their elements alike, so the hardware's true order
    /// makes no difference to a sum that is rounded once. `None` if it is undefined, or if its copies differ.
    fn factor(&self, read: Reader, matrix: usize, line: u32, k: u32) -> Option<f64> {
        let element = self.factors[matrix];
        let in_run = |run: u32, index: u32| {
            let first = index * element.bits();
            read(matrix, first / 32, (SIDE * run + line) as usize).extract(first % 32, element.bits())
        };
        let raw = if self.is_spread {
            let share = (self.depth / self.runs).max(32 / element.bits());
            in_run(k / share, k % share)
        } else {
            Some(in_run(0, k)).filter(|&first| (1..self.runs).all(|run| in_run(run, k) == first))?
        };
        raw.is_defined().then(|| element.value(raw.bits))
    }

    /// The register, the first bit and the run of lanes that hold a row of C or D.
    fn place_of_row(&self, row: u32) -> (u32, u32, u32) {
        if !self.is_spread {
            return (row / self.runs, self.written().trailing_zeros(), row % self.runs);
        }
        let (index, run) = if self.runs == 2 { (row % 8, row / 8) } else { (row % 4, row / 8 + row / 4 % 2 * 2) };
        let first = index * self.sum.bits();
        (first / 32, first % 32, run)
    }

    /// The registers of D. Each element is rounded once, where the hardware rounds along the way.
    pub fn apply(&self, read: Reader) -> Vec<[Word; 64]> {
        let [rows, columns] = [0, 1].map(|matrix| {
            let line = |line| (0..self.depth).map(|k| self.factor(read, matrix, line, k)).collect::<Option<Vec<_>>>();
            (0..SIDE).map(line).collect::<Vec<_>>()
        });
        let mut result = vec![[Word::UNDEFINED; 64]; self.place_of_row(SIDE - 1).0 as usize + 1];
        for (row, a) in (0..).zip(&rows) {
            let (register, first, run) = self.place_of_row(row);
            for (lane, b) in ((SIDE * run) as usize..).zip(&columns) {
                let (Some(a), Some(b)) = (a, b) else { continue };
                let element = read(2, register, lane).extract(first, self.sum.bits()).convert(|addend| {
                    let sum = a.iter().zip(b).fold(self.sum.value(addend), |sum, (a, b)| sum + a * b);
                    self.sum.encode(sum, self.saturate)
                });
                let word = &mut result[register as usize][lane];
                *word = word.insert(first, self.sum.bits(), element);
            }
        }
        result
    }
}

/// The dot product of two packed pairs, plus `addend`. bf16 knows no denormals, nor does the f32 that goes with it.
pub fn dot_pairs(factors: Element, sum: Element, [a, b, addend]: [u32; 3]) -> u32 {
    let flushed = |element: Element, raw: u32| match element {
        Element::Bf16 => f32::from_bits(raw << 16).flushed().to_bits() >> 16,
        Element::F32 => f32::from_bits(raw).flushed().to_bits(),
        _ => raw,
    };
    let half = |pair: u32, first: u32| factors.value(flushed(factors, pair >> first & 0xffff));
    let total = sum.value(flushed(sum, addend)) + half(a, 0) * half(b, 0) + half(a, 16) * half(b, 16);
    flushed(sum, sum.encode(total, false))
}

/// The sums of the low halves and of the high halves.
pub fn add_pairs(element: Element, a: u32, b: u32) -> u32 {
    let sum = |first: u32| element.value(a >> first & 0xffff) + element.value(b >> first & 0xffff);
    element.encode(sum(0), false) | element.encode(sum(16), false) << 16
}
