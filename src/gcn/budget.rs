//! How many registers a function may use, and where those go that the allocator does not hand out.

use super::abi::Abi;
use super::allocate::{Allocator, Budget};
use super::emit::Layout;
use super::machine::{Function, Kind, Special};
use super::pressure::Pressure;
use super::schedule::{Allowance, Level, VECTOR_SLACK};
use crate::isa::{Flags, Op};
use crate::target::{Chip, VGPRS, WaveSize};

const SCALAR: usize = Kind::Scalar as usize;
const VECTOR: usize = Kind::Vector as usize;
const WHOLE_WAVE: usize = Kind::WholeWave as usize;

/// Enough for the widest instruction.
const FEW_SGPRS: u32 = 36;
const FEW_VGPRS: u32 = 26;
/// A matrix product has four operands of eight words, and the last must fit wherever the others lie.
const FEW_VGPRS_FOR_MATRICES: u32 = 56;
/// The SGPRs that aligning the specials may waste.
const ALIGNMENT_SLACK: u32 = 3;
/// Left free by the scheduler, so that tuples fit without moving other values.
const SCALAR_SLACK: u32 = 8;
/// How many levels of occupancy are weighed, from the highest down.
const OCCUPANCY_STEPS: usize = 6;

#[derive(Clone, Copy, Debug)]
pub struct Registers {
    pub chip: &'static Chip,
    pub wave: WaveSize,
    /// So many waves must fit on a SIMD, or a group cannot start.
    pub least_waves: u32,
    pub is_stressed: bool,
    pub may_spill: [bool; 3],
    /// The VGPRs that are kept for whole-wave values and spilled SGPRs.
    pub set_aside: u32,
    /// The SGPRs that are declared only to have FLAT_SCRATCH.
    pub flat_scratch: u32,
}

impl Registers {
    pub fn new(chip: &'static Chip, wave: WaveSize, least_waves: u32, is_stressed: bool) -> Self {
        Self { chip, wave, least_waves, is_stressed, may_spill: [false; 3], set_aside: 0, flat_scratch: 0 }
    }

    fn temporaries(&self) -> u32 {
        if self.may_spill.contains(&true) { 3 } else { 1 }
    }

    fn budget(&self, function: &Function, pressure: Pressure) -> Budget {
        let specials: u32 = function.specials.iter().map(|&words| u32::from(words)).sum();
        let kept_sgprs =
            specials + self.flat_scratch + self.temporaries() + if specials > 0 { ALIGNMENT_SLACK } else { 0 };
        let kept_vgprs =
            self.set_aside.max(pressure[WHOLE_WAVE]) + function.spare_vgprs + 2 * u32::from(self.may_spill[VECTOR]);
        let sgprs = self.chip.declared_sgprs(pressure[SCALAR] + kept_sgprs);
        let waves = self.chip.occupancy(self.wave, pressure[VECTOR] + kept_vgprs, sgprs).max(self.least_waves);
        let allowed = |waves| {
            [
                self.chip.sgprs_for(waves).saturating_sub(kept_sgprs),
                self.chip.vgprs_for(self.wave, waves).saturating_sub(kept_vgprs),
                VGPRS,
            ]
        };
        let capacity = if self.is_stressed {
            let mut instrs = function.instrs.iter();
            let has_matrices = instrs.any(|instr| instr.op.has(Flags::MATRIX));
            [FEW_SGPRS, if has_matrices { FEW_VGPRS_FOR_MATRICES } else { FEW_VGPRS }, VGPRS]
        } else {
            // A cycle of copies may need one more VGPR.
            let [sgprs, vgprs, whole_wave] = allowed(self.least_waves);
            [sgprs, vgprs.saturating_sub(1), whole_wave]
        };
        Budget {
            wanted: std::array::from_fn(|file| allowed(waves)[file].min(capacity[file])),
            capacity,
            may_spill: self.may_spill,
        }
    }

    /// Without a swap, a cycle of copies takes a VGPR of its own.
    fn cycle_vgprs(&self) -> u32 {
        u32::from(!Op::v_swap_b32.exists_on(self.chip))
    }

    /// The budget for allocation, with room for cycles of copies where the pressure allows.
    pub fn final_budget(&self, function: &Function, pressure: Pressure) -> Budget {
        let mut budget = self.budget(function, pressure);
        budget.wanted[VECTOR] -= self.cycle_vgprs() * u32::from(pressure[VECTOR] < budget.wanted[VECTOR]);
        budget
    }

    pub fn allowance(&self, function: &Function, pressure: Pressure) -> Allowance {
        let wanted = |vgprs| self.budget(function, [pressure[SCALAR], vgprs, pressure[WHOLE_WAVE]]).wanted;
        let [sgprs, least, _] = wanted(pressure[VECTOR]);
        let steps =
            std::iter::successors(Some(least), |&vgprs| Some(wanted(vgprs + 1)[VECTOR]).filter(|&more| more > vgprs));
        let slack = VECTOR_SLACK + self.cycle_vgprs();
        let level =
            |vgprs: u32| Level { vgprs: vgprs.saturating_sub(slack), waves: self.chip.occupancy(self.wave, vgprs, 0) };
        Allowance {
            sgprs: sgprs.saturating_sub(SCALAR_SLACK),
            levels: steps.take(OCCUPANCY_STEPS).map(level).collect(),
        }
    }

    /// The VGPRs that an allocation needs beyond its ordinary ones.
    pub fn needed_aside(&self, allocator: &Allocator) -> u32 {
        allocator.used()[WHOLE_WAVE] + allocator.spills.slots[SCALAR].div_ceil(self.wave.lanes())
    }

    /// Whether an allocation leaves room for all the VGPRs that come on top.
    pub fn fit(&self, function: &Function, allocator: &Allocator) -> bool {
        let temporaries = 1 + u32::from(allocator.spills.slots[VECTOR] > 0);
        let vgprs = allocator.used()[VECTOR] + self.needed_aside(allocator) + function.spare_vgprs + temporaries;
        vgprs <= self.chip.vgprs_for(self.wave, self.least_waves)
    }

    /// Returns the layout, and the VGPRs in all.
    pub fn lay_out(&self, function: &Function, allocator: &Allocator, abi: &Abi, frame: u32) -> (Layout, u32) {
        let used = allocator.used();
        let mut layout = Layout { spill_area: frame.next_multiple_of(4), ..Layout::default() };
        // The scratch descriptor is made while all inputs are still in place.
        let mut next = used[SCALAR].max(if abi.scratch.is_some() { abi.sgprs } else { 0 });
        for (first, words) in layout.specials.iter_mut().zip(function.specials.map(u32::from)) {
            next = next.next_multiple_of(words.clamp(1, 4));
            (*first, next) = (next as u16, next + words);
        }
        let end = used[VECTOR] + self.needed_aside(allocator);
        (layout.whole_wave, layout.spill_lanes) = (used[VECTOR] as u16, (used[VECTOR] + used[WHOLE_WAVE]) as u16);
        layout.temporaries = end as u16;
        (layout, (end + 2 * u32::from(allocator.spills.slots[VECTOR] > 0) + function.spare_vgprs).max(abi.vgprs))
    }

    /// The SGPRs that the code names.
    pub fn named_sgprs(&self, layout: &Layout, abi: &Abi, uses_temporary: bool) -> u32 {
        let temporaries = if uses_temporary || self.may_spill.contains(&true) { self.temporaries() } else { 0 };
        (u32::from(layout.specials[Special::Temporary as usize]) + temporaries).max(abi.sgprs) + self.flat_scratch
    }
}
