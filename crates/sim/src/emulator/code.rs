//! Machine code, decoded as it is first reached.

use std::rc::Rc;

use amdgcn::target::{Chip, WaveSize};

use crate::memory::little_endian;

/// Cheap to clone, and the clones share what has been decoded.
#[derive(Clone)]
pub struct Code {
    chip: &'static Chip,
    wave: WaveSize,
    address: u64,
    words: Rc<[u32]>,
}

impl Code {
    /// `bytes` are the code, and may go on with data.
    pub fn new(chip: &'static Chip, wave: WaveSize, address: u64, bytes: &[u8]) -> Self {
        Self { chip, wave, address, words: bytes.chunks_exact(4).map(little_endian).collect() }
    }

    pub fn chip(&self) -> &'static Chip {
        self.chip
    }

    pub fn wave(&self) -> WaveSize {
        self.wave
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    /// The instruction `offset` bytes from the start, in assembly syntax.
    pub fn text(&self, offset: u64) -> String {
        self.words
            .get(offset as usize / 4)
            .map_or_else(|| "the end of the code".into(), |word| format!(".long {word:#010x}"))
    }
}
