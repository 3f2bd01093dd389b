//! Machine code, decoded as it is first reached.

use std::cell::OnceCell;
use std::rc::Rc;

use amdgcn::isa;
use amdgcn::target::{Chip, WaveSize};

use super::step::Step;
use crate::loader::Object;
use crate::memory::little_endian;
use crate::{Fault, Result, Rule};

/// Cheap to clone, and the clones share what has been decoded.
#[derive(Clone)]
pub struct Code {
    chip: &'static Chip,
    wave: WaveSize,
    address: u64,
    words: Rc<[u32]>,
    /// For each word, the instruction that starts there.
    steps: Rc<[OnceCell<Box<Step>>]>,
}

impl Code {
    /// `bytes` are the code, and may go on with data.
    pub fn new(chip: &'static Chip, wave: WaveSize, address: u64, bytes: &[u8]) -> Self {
        let words: Rc<[u32]> = bytes.chunks_exact(4).map(little_endian).collect();
        Self { chip, wave, address, steps: words.iter().map(|_| OnceCell::new()).collect(), words }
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
        let Some(index) = self.index(offset) else { return "no instruction".into() };
        let mut text = String::new();
        match isa::decode(self.chip, self.wave, &self.words[index..]) {
            Ok((inst, _)) => isa::print(self.chip, self.wave, &inst, &mut text),
            Err(_) => text = format!(".long {:#010x}", self.words[index]),
        }
        text.trim().into()
    }

    fn index(&self, offset: u64) -> Option<usize> {
        usize::try_from(offset / 4).ok().filter(|&index| index < self.words.len() && offset.is_multiple_of(4))
    }

    #[inline]
    pub(super) fn step(&self, offset: u64) -> Result<&Step> {
        let index = self.index(offset).ok_or_else(|| Fault::new(Rule::StrayAddress, "the wave has left its code"))?;
        if let Some(step) = self.steps[index].get() {
            return Ok(step);
        }
        let step = Box::new(Step::decode(self.chip, self.wave, &self.words[index..])?);
        Ok(self.steps[index].get_or_init(|| step))
    }
}

impl Object {
    pub fn code(&self, wave: WaveSize) -> Code {
        Code::new(self.chip, wave, self.address, &self.image)
    }
}
