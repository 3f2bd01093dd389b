//! Turns a function on one lane into a loop over all lanes, which the host compiler vectorises.

use crate::definedness::{Dependence, Wide, fillings};
use crate::emulator::registers::Type;
use crate::emulator::row::Row;
use crate::math::{Float, Mode, f16};
use crate::{LANES, Word, low_bits, ones};

/// The low and the high words of an operand.
pub type Rows = [Row; 2];

/// Where a vector operation finds its operands and leaves its results.
pub struct Bench {
    pub mode: Mode,
    /// No lane from here up is active.
    pub count: usize,
    pub sources: [Rows; 4],
    pub result: Rows,
    /// The carry or the condition of each lane, as 0 or 1.
    pub flags: Row,
}

impl Bench {
    pub fn new() -> Box<Self> {
        let row = Row::splat(Word::ZERO);
        Box::new(Self { mode: Mode::EXACT, count: 0, sources: [[row; 2]; 4], result: [row; 2], flags: row })
    }
}

/// A type that one lane of an operand can have.
pub trait Lane: Copy + 'static {
    const TYPE: Type;
    fn from_bits(bits: u64) -> Self;
    /// Zero-extended.
    fn to_bits(self) -> u64;

    #[inline]
    fn get(rows: &Rows, lane: usize) -> Self {
        let high = if Self::TYPE.bits == 64 { rows[1].bits[lane] } else { 0 };
        Self::from_bits(u64::from(rows[0].bits[lane]) | u64::from(high) << 32)
    }

    #[inline]
    fn put(self, rows: &mut Rows, lane: usize) {
        rows[0].bits[lane] = self.to_bits() as u32;
        if Self::TYPE.bits == 64 {
            rows[1].bits[lane] = (self.to_bits() >> 32) as u32;
        }
    }
}

macro_rules! lanes {
    ($($name:ty: $ty:expr, $from:expr, $to:expr;)*) => {$(
        impl Lane for $name {
            const TYPE: Type = $ty;

            #[inline]
            fn from_bits(bits: u64) -> Self {
                $from(bits)
            }

            #[inline]
            fn to_bits(self) -> u64 {
                $to(self)
            }
        }
    )*};
}

lanes! {
    bool: Type::integer(1, false), |bits| bits != 0, u64::from;
    u16: Type::integer(16, false), |bits| bits as u16, u64::from;
    i16: Type::integer(16, true), |bits| bits as i16, |value| u64::from(value as u16);
    u32: Type::integer(32, false), |bits| bits as u32, u64::from;
    i32: Type::integer(32, true), |bits| bits as i32, |value| u64::from(value as u32);
    u64: Type::integer(64, false), u64::from, u64::from;
    i64: Type::integer(64, true), |bits| bits as i64, |value| value as u64;
    f16: Type::float(16), f16::from_raw, Float::raw;
    f32: Type::float(32), f32::from_raw, Float::raw;
    f64: Type::float(64), f64::from_raw, Float::raw;
}

/// All operands of one lane: an array, or a tuple if their types differ.
pub trait Sources {
    fn types() -> [Type; 4];
    fn get(rows: &[Rows; 4], lane: usize) -> Self;
}

impl<T: Lane, const N: usize> Sources for [T; N] {
    fn types() -> [Type; 4] {
        std::array::from_fn(|at| if at < N { T::TYPE } else { Type::ABSENT })
    }

    #[inline]
    #[allow(clippy::needless_range_loop, reason = "iterators are not inlined in every profile")]
    fn get(rows: &[Rows; 4], lane: usize) -> Self {
        let mut values = [T::from_bits(0); N];
        for at in 0..N {
            values[at] = T::get(&rows[at], lane);
        }
        values
    }
}

macro_rules! tuple {
    ($($name:ident $at:literal),*) => {
        impl<$($name: Lane),*> Sources for ($($name,)*) {
            fn types() -> [Type; 4] {
                let mut types = [Type::ABSENT; 4];
                $(types[$at] = $name::TYPE;)*
                types
            }

            #[inline]
            fn get(rows: &[Rows; 4], lane: usize) -> Self {
                ($($name::get(&rows[$at], lane),)*)
            }
        }
    };
}

tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);

/// A value, a flag, or a pair of both.
pub trait Outcome {
    const VALUE: Type;
    const HAS_FLAG: bool;
    fn leave(self, result: &mut Rows, flags: &mut Row, lane: usize);
}

impl<T: Lane> Outcome for T {
    const VALUE: Type = if Self::HAS_FLAG { Type::ABSENT } else { T::TYPE };
    const HAS_FLAG: bool = T::TYPE.bits == 1;

    #[inline]
    fn leave(self, result: &mut Rows, flags: &mut Row, lane: usize) {
        if Self::HAS_FLAG { flags.bits[lane] = self.to_bits() as u32 } else { self.put(result, lane) }
    }
}

impl<T: Lane> Outcome for (T, bool) {
    const VALUE: Type = T::TYPE;
    const HAS_FLAG: bool = true;

    #[inline]
    fn leave(self, result: &mut Rows, flags: &mut Row, lane: usize) {
        self.0.put(result, lane);
        flags.bits[lane] = self.1.into();
    }
}

pub struct Kernel {
    run: Box<dyn Fn(&mut Bench)>,
    dependence: Dependence,
    pub sources: [Type; 4],
    pub result: Type,
    pub has_flag: bool,
}

pub fn kernel<S: Sources, R: Outcome>(dependence: Dependence, function: impl Fn(Mode, S) -> R + 'static) -> Kernel {
    let run = move |bench: &mut Bench| {
        let Bench { mode, count, ref sources, ref mut result, ref mut flags } = *bench;
        for lane in 0..count.min(LANES) {
            function(mode, S::get(sources, lane)).leave(result, flags, lane);
        }
    };
    Kernel { run: Box::new(run), dependence, sources: S::types(), result: R::VALUE, has_flag: R::HAS_FLAG }
}

/// A kernel in which any undefined bit spoils the result.
pub fn whole<S: Sources, R: Outcome>(function: impl Fn(Mode, S) -> R + 'static) -> Kernel {
    kernel(Dependence::Whole, function)
}

/// The rows that a type fills.
#[inline]
pub fn words(ty: Type) -> usize {
    ty.bits.div_ceil(32) as usize
}

impl Kernel {
    /// Leaves the results on the bench, with what is undefined in them.
    pub fn apply(&self, bench: &mut Bench) {
        (self.run)(bench);
        (bench.result[0].tainted, bench.result[1].tainted, bench.flags.tainted) = (0, 0, 0);
        let taint = |at: usize| match self.sources[at].bits {
            0 => 0,
            64 => bench.sources[at][0].tainted | bench.sources[at][1].tainted,
            _ => bench.sources[at][0].tainted,
        };
        let taints = [taint(0), taint(1), taint(2), taint(3)];
        if taints != [0; 4] {
            self.trace_undefined(bench, taints);
        }
    }

    #[cold]
    fn trace_undefined(&self, bench: &mut Bench, taints: [u64; 4]) {
        let lanes = taints.iter().fold(0, |all, lanes| all | lanes);
        let wide =
            |rows: &Rows, ty: Type, lane| Wide::join(rows[0].get(lane), rows[1].get(lane)).masked(low_bits(ty.bits));
        let mut operands = [[Wide::default(); 4]; LANES];
        ones(lanes)
            .for_each(|lane| operands[lane] = [0, 1, 2, 3].map(|at| wide(&bench.sources[at], self.sources[at], lane)));
        let (result, flags) = (bench.result, bench.flags);
        let mut differences = [(0, false); LANES];
        let tainted = (0..4).map(|at| u32::from(taints[at] != 0) << at).sum();
        for filling in fillings(tainted).filter(|_| self.dependence.needs_fillings()) {
            for at in ones(tainted.into()) {
                let filled = |lane: usize| operands[lane][at].filled(filling >> at & 1 != 0);
                ones(taints[at]).for_each(|lane| filled(lane).put(&mut bench.sources[at], lane));
            }
            (self.run)(bench);
            for lane in ones(lanes) {
                differences[lane].0 |=
                    (u64::get(&bench.result, lane) ^ u64::get(&result, lane)) & low_bits(self.result.bits);
                differences[lane].1 |= bench.flags.bits[lane] != flags.bits[lane];
            }
        }
        (bench.result, bench.flags) = (result, flags);
        for lane in ones(lanes) {
            let undefined = self.dependence.of_value(&operands[lane], differences[lane].0) & low_bits(self.result.bits);
            let value = Wide { bits: u64::get(&result, lane), undefined };
            (0..2).for_each(|word| bench.result[word].set(lane, value.word(word)));
            let flag_is_undefined = self.dependence.of_flag(&operands[lane], differences[lane].1);
            bench.flags.set(lane, Word { bits: flags.bits[lane], undefined: flag_is_undefined.into() });
        }
    }
}
