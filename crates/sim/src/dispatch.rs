//! A grid of groups and its arguments, for the kernels of either emulator.

use crate::math::Rounding;
use crate::{Fault, Result, Strictness};

pub const MOST_WORK_ITEMS: u32 = 1024;
/// A compiler may widen a load up to its alignment, which is at most that of a cache line.
pub const LINE: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// Global memory. After a run it holds what the kernel left there.
    Buffer(Vec<u8>),
    Value(Vec<u8>),
    /// Bytes of LDS.
    Lds(u32),
}

#[derive(Clone, Debug)]
pub struct Dispatch {
    /// From 1 to 3.
    pub dimensions: u32,
    /// In work-items. The last group along an axis may be partial.
    pub grid: [u32; 3],
    pub group: [u32; 3],
    pub offset: [u64; 3],
    pub strictness: Strictness,
    /// For all groups together.
    pub step_limit: u64,
    /// See [`Mode::approximation`](crate::math::Mode::approximation).
    pub approximation: Rounding,
}

/// What a run of a whole grid leaves, beside its memory.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub steps: u64,
    /// Once for each instruction.
    pub warnings: Vec<Fault>,
}

impl Summary {
    /// Takes in a group, whose count of steps went on from this one.
    pub(crate) fn add(&mut self, steps: u64, warnings: &[Fault]) {
        self.steps = steps;
        let offset = |fault: &Fault| fault.place().map(|place| place.offset);
        for warning in warnings {
            if !self.warnings.iter().any(|known| offset(known) == offset(warning)) {
                self.warnings.push(warning.clone());
            }
        }
    }
}

impl Dispatch {
    /// Where an object must be loaded.
    pub const CODE: u64 = 0x10_0000_0000;

    pub(crate) fn groups(&self) -> impl Iterator<Item = [u32; 3]> + use<> {
        let [x, y, z] = [0, 1, 2].map(|axis| self.grid[axis].div_ceil(self.group[axis]));
        (0..z).flat_map(move |z| (0..y).flat_map(move |y| (0..x).map(move |x| [x, y, z])))
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.grid.contains(&0) || self.group.contains(&0) {
            return Err(Fault::invalid("a grid and a group have at least one work-item along each axis"));
        }
        match self.group.iter().try_fold(1u32, |items, &extent| items.checked_mul(extent)) {
            Some(..=MOST_WORK_ITEMS) => Ok(()),
            _ => Err(Fault::invalid(format!("a group has at most {MOST_WORK_ITEMS} work-items"))),
        }
    }
}
