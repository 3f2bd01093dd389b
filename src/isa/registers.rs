//! The registers that each chip has, under their names.

use std::fmt;

use super::Operand;
use crate::target::Generation::{self, Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx10_3, Gfx12};
use crate::target::{Chip, Features, VGPRS};

/// Numbered registers: `v7`, `s[4:5]`, `ttmp2`.
#[derive(Clone, Copy)]
pub struct File {
    pub prefix: &'static str,
    pub first: u16,
    pub count: u16,
}

pub fn files(chip: &Chip) -> [File; 3] {
    let traps = if chip.generation >= Gfx9 { 16 } else { 12 };
    [
        File { prefix: "v", first: Operand::FIRST_VGPR, count: VGPRS as u16 },
        File { prefix: "s", first: 0, count: chip.limits.sgprs as u16 },
        File { prefix: "ttmp", first: Operand::M0 - traps, count: traps },
    ]
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Width {
    Single,
    /// Its halves are `_lo` and `_hi`.
    Pair,
    /// A value that is read at any width, like a constant.
    Any,
}

/// The name, code and width of each special register, and the first and last generation that has it.
const SPECIAL: [(&str, u16, Width, Generation, Generation); 18] = [
    ("vcc", Operand::VCC, Width::Pair, Gfx6, Gfx12),
    ("exec", Operand::EXEC, Width::Pair, Gfx6, Gfx12),
    ("m0", Operand::M0, Width::Single, Gfx6, Gfx12),
    ("null", Operand::NULL, Width::Any, Gfx10, Gfx12),
    ("flat_scratch", 104, Width::Pair, Gfx7, Gfx7),
    ("flat_scratch", 102, Width::Pair, Gfx8, Gfx9),
    ("xnack_mask", 104, Width::Pair, Gfx8, Gfx9),
    ("tba", 108, Width::Pair, Gfx6, Gfx8),
    ("tma", 110, Width::Pair, Gfx6, Gfx8),
    ("src_shared_base", 235, Width::Any, Gfx9, Gfx12),
    ("src_shared_limit", 236, Width::Any, Gfx9, Gfx12),
    ("src_private_base", 237, Width::Any, Gfx9, Gfx12),
    ("src_private_limit", 238, Width::Any, Gfx9, Gfx12),
    ("src_pops_exiting_wave_id", 239, Width::Any, Gfx9, Gfx10_3),
    ("src_vccz", Operand::VCCZ, Width::Any, Gfx6, Gfx10_3),
    ("src_execz", Operand::EXECZ, Width::Any, Gfx6, Gfx10_3),
    ("src_scc", Operand::SCC, Width::Any, Gfx6, Gfx12),
    ("src_lds_direct", Operand::LDS_DIRECT, Width::Single, Gfx6, Gfx10_3),
];

fn specials(chip: &Chip) -> impl Iterator<Item = (&'static str, u16, Width)> {
    let has_xnack = chip.generation != Gfx8 || chip.has(Features::XNACK);
    SPECIAL
        .iter()
        .filter(move |(name, _, _, first, last)| {
            (*first..=*last).contains(&chip.generation) && (has_xnack || *name != "xnack_mask")
        })
        .map(|&(name, code, width, ..)| (name, code, width))
}

pub enum Name {
    Numbered { prefix: &'static str, first: u16, words: u8 },
    Special { name: &'static str, suffix: &'static str },
}

/// The name of a range of registers, if the chip has it and it is aligned as it must be.
#[inline(never)]
pub fn name(chip: &Chip, operand: Operand) -> Option<Name> {
    let Operand { code, words } = operand;
    if let Some(file) = files(chip).iter().find(|file| (file.first..file.first + file.count).contains(&code)) {
        let first = code - file.first;
        let aligned = operand.is_vgpr() || first % u16::from(words).next_power_of_two().min(4) == 0;
        return (aligned && first + u16::from(words) <= file.count).then_some(Name::Numbered {
            prefix: file.prefix,
            first,
            words,
        });
    }
    specials(chip).find_map(|(name, first, width)| {
        let suffix = match (width, code.checked_sub(first)?, words) {
            (Width::Pair, 0, 1) => "_lo",
            (Width::Pair, 1, 1) => "_hi",
            (Width::Pair, 0, 2) | (Width::Single, 0, 1) | (Width::Any, 0, 1 | 2) => "",
            _ => return None,
        };
        Some(Name::Special { name, suffix })
    })
}

/// The same as text.
pub fn register_name(chip: &Chip, operand: Operand) -> Option<String> {
    name(chip, operand).map(|name| name.to_string())
}

/// FLAT_SCRATCH, on the chips where it is among the SGPRs.
pub fn flat_scratch(chip: &Chip) -> Option<Operand> {
    special(chip, "flat_scratch")
}

/// The special register that goes by `text`; the prefix `src_` may be left out.
#[inline(never)]
pub fn special(chip: &Chip, text: &str) -> Option<Operand> {
    specials(chip).find_map(|(name, code, width)| {
        let suffix = text.strip_prefix(name).or_else(|| text.strip_prefix(name.strip_prefix("src_")?))?;
        match (width, suffix) {
            (Width::Pair, "") => Some(Operand::new(code, 2)),
            (Width::Pair, "_hi") => Some(Operand::new(code + 1, 1)),
            (Width::Pair, "_lo") | (_, "") => Some(Operand::new(code, 1)),
            _ => None,
        }
    })
}

/// Whether an operand takes the width that the instruction reads, as constants do.
pub fn has_any_width(operand: Operand) -> bool {
    operand.code == Operand::NULL
        || (Operand::ZERO..Operand::FIRST_VGPR).contains(&operand.code) && operand.code != Operand::LDS_DIRECT
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Numbered { prefix, first, words: 1 } => write!(formatter, "{prefix}{first}"),
            Self::Numbered { prefix, first, words } => {
                write!(formatter, "{prefix}[{first}:{}]", first + u16::from(words) - 1)
            }
            Self::Special { name, suffix } => write!(formatter, "{name}{suffix}"),
        }
    }
}
