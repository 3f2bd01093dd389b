//! Sets of registers, with a bit for each GPR in each channel.

use super::isa::CHANNELS;
use super::machine::Register;
use crate::Error;
use crate::target::Vliw;
use std::ops::{BitOr, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers([u128; CHANNELS]);

#[cold]
pub fn out_of_registers() -> Error {
    Error::limit(format!("the function's values and private memory do not fit in the chip's {} GPRs", Vliw::GPRS))
}

impl Registers {
    pub const ALL: Self = Self([(1 << Vliw::GPRS) - 1; CHANNELS]);

    /// All channels of the GPRs whose bits are set.
    pub fn of_rows(rows: u128) -> Self {
        Self([rows; CHANNELS])
    }

    pub fn contains(&self, register: Register) -> bool {
        self.0[usize::from(register.channel)] >> register.row & 1 != 0
    }

    pub fn insert(&mut self, register: Register) {
        self.0[usize::from(register.channel)] |= 1 << register.row;
    }

    pub fn remove(&mut self, register: Register) {
        self.0[usize::from(register.channel)] &= !(1 << register.row);
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|rows| rows.count_ones()).sum()
    }

    /// The first GPR that is in the set with all of these channels.
    pub fn first_row(&self, channels: impl IntoIterator<Item = u8>) -> Option<u8> {
        let rows = channels.into_iter().fold(u128::MAX, |rows, channel| rows & self.0[usize::from(channel)]);
        (rows != 0).then(|| rows.trailing_zeros() as u8)
    }

    /// The register in the first GPR, among the channels whose bits are set.
    pub fn first(&self, channels: u8) -> Option<Register> {
        let in_channel = |channel| Some(Register { row: self.first_row([channel])?, channel });
        (0..CHANNELS as u8).filter(|channel| channels >> channel & 1 != 0).filter_map(in_channel).min_by_key(|r| r.row)
    }
}

impl BitOr for Registers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|channel| self.0[channel] | other.0[channel]))
    }
}

impl Sub for Registers {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|channel| self.0[channel] & !other.0[channel]))
    }
}
