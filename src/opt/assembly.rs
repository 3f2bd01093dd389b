//! What the scalar IR knows about a block of inline assembly.

use super::Id;

/// Where an operand is to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In any registers of the file, or in those from this number on.
    Vector(Option<u16>),
    Scalar(Option<u16>),
    /// From this half of VCC on.
    Vcc(u16),
    /// Only for an input.
    M0,
    /// An input, in the registers of this output.
    Tied(usize),
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    /// The outputs count first, and then the inputs that are in registers, less M0 and the tied ones.
    Operand(usize),
}

/// The text, with all but registers filled in.
#[derive(Clone, Debug, Default)]
pub struct Template {
    pub pieces: Vec<Piece>,
    pub outputs: usize,
    pub origin: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Assembly {
    pub template: Template,
    /// Each with whether it is written before all inputs are read.
    pub outputs: Vec<(Id, Location, bool)>,
    /// One for each argument of the node.
    pub inputs: Vec<Location>,
    /// Single registers.
    pub clobbers: Vec<Location>,
    pub has_effects: bool,
    pub writes_memory: bool,
}
