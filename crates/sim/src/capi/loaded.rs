//! The group of either emulator, as far as the calls treat them alike.

use crate::emulator::{self};
use crate::memory::Bytes;
use crate::r600::{self, Bindings};
use crate::{Devices, Export, Fault, Result, Status, Word};

pub enum Loaded {
    Gcn(Box<emulator::Group>),
    /// With the address of its code.
    Vliw(Box<r600::Group>, u64),
}

macro_rules! either {
    ($loaded:expr, $group:ident => $both:expr) => {
        match $loaded {
            Loaded::Gcn($group) => $both,
            Loaded::Vliw($group, _) => $both,
        }
    };
}

/// A VLIW chip's registers are numbered by channel.
const CHANNELS: u32 = 4;

impl Loaded {
    pub fn wave_count(&self) -> usize {
        either!(self, group => group.waves().len())
    }

    pub fn is_finished(&self) -> bool {
        either!(self, group => group.is_finished())
    }

    pub fn steps(&self) -> u64 {
        either!(self, group => group.steps())
    }

    pub fn exports(&self) -> &[Export] {
        either!(self, group => group.exports())
    }

    pub fn warnings(&self) -> &[Fault] {
        either!(self, group => group.warnings())
    }

    pub fn lds(&mut self) -> &mut Bytes {
        either!(self, group => group.lds_mut())
    }

    pub fn add_wave(&mut self, exec: u64) -> Result<()> {
        match self {
            Self::Gcn(group) => _ = group.add_wave(exec),
            Self::Vliw(group, _) => _ = group.add_wave(exec)?,
        }
        Ok(())
    }

    pub fn advance(&mut self, to_end: bool, bindings: &Bindings, devices: &mut Devices) -> Result<()> {
        match (self, to_end) {
            (Self::Gcn(group), true) => group.run(devices),
            (Self::Gcn(group), false) => group.step(devices),
            (Self::Vliw(group, _), true) => group.run(bindings, devices),
            (Self::Vliw(group, _), false) => group.step(bindings, devices),
        }
    }

    /// A wave's status, its PC and its active lanes.
    pub fn state(&mut self, wave: u32) -> Result<(Status, u64, u64)> {
        match self {
            Self::Gcn(group) => nth(group.waves_mut(), wave).map(|wave| (wave.status(), wave.pc(), wave.exec())),
            Self::Vliw(group, address) => {
                nth(group.waves_mut(), wave).map(|wave| (wave.status(), *address + wave.offset(), wave.active()))
            }
        }
    }

    pub fn vgpr(&mut self, wave: u32, number: u32, lane: u32) -> Result<Word> {
        Ok(match self {
            Self::Gcn(group) => nth(group.waves_mut(), wave)?.vgpr(number, lane),
            Self::Vliw(group, _) => nth(group.waves_mut(), wave)?.gpr(number / CHANNELS, number % CHANNELS, lane),
        })
    }

    pub fn set_vgpr(&mut self, wave: u32, number: u32, values: &[u32]) -> Result<()> {
        let mut lanes = (0..).zip(values.iter().copied());
        match self {
            Self::Gcn(group) => {
                let wave = nth(group.waves_mut(), wave)?;
                lanes.try_for_each(|(lane, value)| wave.set_vgpr(number, lane, value))
            }
            Self::Vliw(group, _) => {
                let wave = nth(group.waves_mut(), wave)?;
                lanes.try_for_each(|(lane, value)| wave.set_gpr(number / CHANNELS, number % CHANNELS, lane, value))
            }
        }
    }
}

pub fn nth<T>(waves: &mut [T], index: u32) -> Result<&mut T> {
    waves.get_mut(index as usize).ok_or_else(|| Fault::invalid(format!("there is no wave {index}")))
}
