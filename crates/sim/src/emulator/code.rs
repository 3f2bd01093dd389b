//! Machine code, decoded as it is first reached.

use std::rc::Rc;

use amdgcn::target::{Chip, WaveSize};

use crate::memory::little_endian;
use crate::{Fault, Result};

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

    pub(crate) fn check_address(address: u64) -> Result<()> {
        if address.is_multiple_of(256) && address >> 48 == 0 {
            return Ok(());
        }
        Err(Fault::invalid(format!("code needs a 48-bit address aligned to 256 bytes, not {address:#x}")))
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
