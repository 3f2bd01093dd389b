//! Registers and constants, as instructions name them.

/// A range of registers or a constant. `code` is the 9-bit source field of gfx10; registers that gfx10
/// lacks, and the trap registers, have the chip's own code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub code: u16,
    /// The registers that it spans, or the width at which a constant is read. 0 for an absent operand.
    pub words: u8,
}

impl Operand {
    pub const NONE: Self = Self { code: 0x1ff + 1, words: 0 };

    pub const VCC: u16 = 106;
    pub const M0: u16 = 124;
    pub const NULL: u16 = 125;
    pub const EXEC: u16 = 126;
    /// The inline constant 0; 1 to 64 and then -1 to -16 follow.
    pub const ZERO: u16 = 128;
    pub const VCCZ: u16 = 251;
    pub const EXECZ: u16 = 252;
    pub const SCC: u16 = 253;
    pub const LDS_DIRECT: u16 = 254;
    /// Stands for [`Inst::literal`](super::Inst::literal).
    pub const LITERAL: u16 = 255;
    pub const FIRST_VGPR: u16 = 256;

    pub const fn new(code: u16, words: u8) -> Self {
        Self { code, words }
    }

    pub const fn sgpr(number: u16, words: u8) -> Self {
        Self::new(number, words)
    }

    pub const fn vgpr(number: u16, words: u8) -> Self {
        Self::new(Self::FIRST_VGPR + number, words)
    }

    pub const fn is_none(self) -> bool {
        self.words == 0
    }

    pub const fn is_vgpr(self) -> bool {
        self.code >= Self::FIRST_VGPR && !self.is_none()
    }

    /// An SGPR, or one of the special registers in their range: VCC, M0, EXEC.
    pub const fn is_scalar_register(self) -> bool {
        self.code < Self::ZERO
    }
}
