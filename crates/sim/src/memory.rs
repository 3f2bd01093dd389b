//! The GPU's address space.

use std::collections::BTreeMap;

use crate::{Fault, Result, Rule, Word};

/// Who makes an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The instruction, in bytes from the start of the code. The interpreter has numbers of its own.
    pub instruction: u64,
    pub wave: u32,
    pub lane: u32,
}

/// Every global, buffer, scratch and scalar access comes through here, in pieces of 1, 2 or 4 bytes that need not
/// be aligned. Words are little-endian; the bits past `size` are zero in a load and ignored in a store.
pub trait Memory {
    fn load(&mut self, address: u64, size: u32, origin: Origin) -> Result<Word>;

    fn store(&mut self, address: u64, size: u32, value: Word, origin: Origin) -> Result<()>;
}

/// The fault for an access that no memory answers.
pub fn stray(address: u64, size: u32) -> Fault {
    Fault::new(Rule::StrayAddress, format!("no memory holds the {size} bytes at {address:#x}"))
}

/// An atomic operation on one or two dwords, as many as each operand has. Returns the old value. The new one is
/// undefined if an operand is, or if the old one is and `uses_old` is set.
pub fn read_modify_write(
    memory: &mut dyn Memory,
    address: u64,
    operands: [&[Word]; 2],
    uses_old: bool,
    origin: Origin,
    update: impl FnOnce(u64, [u64; 2]) -> u64,
) -> Result<[Word; 2]> {
    let words = operands[0].len();
    if !address.is_multiple_of(4 * words as u64) {
        return Err(Fault::new(
            Rule::StrayAddress,
            format!("an atomic's address {address:#x} is not aligned to its size"),
        ));
    }
    let mut old = [Word::ZERO; 2];
    for (word, at) in old[..words].iter_mut().zip([0, 4]) {
        *word = memory.load(address + at, 4, origin)?;
    }
    let number = |words: &[Word]| words.iter().rev().fold(0, |number, word| number << 32 | u64::from(word.bits));
    let spoiled = operands.into_iter().flatten().chain(old.iter().filter(|_| uses_old)).any(|word| !word.is_defined());
    let new = update(number(&old), operands.map(number));
    for at in (0..4 * words as u64).step_by(4) {
        memory.store(address + at, 4, Word::new((new >> (8 * at)) as u32).spoiled_if(spoiled), origin)?;
    }
    Ok(old)
}

/// Bytes, with the bits of each that were never written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bytes {
    data: Vec<u8>,
    undefined: Vec<u8>,
}

impl Bytes {
    pub fn undefined(size: usize) -> Self {
        Self { data: vec![0; size], undefined: vec![u8::MAX; size] }
    }

    pub fn data(&self) -> &[u8] {
        &self.data
    }

    /// For each byte, a one in each bit that was never written.
    pub fn undefined_bits(&self) -> &[u8] {
        &self.undefined
    }

    /// `None` past the end.
    pub fn load(&self, offset: u64, size: u32) -> Option<Word> {
        let range = span(offset, size)?;
        Some(Word {
            bits: little_endian(self.data.get(range.clone())?),
            undefined: little_endian(&self.undefined[range]),
        })
    }

    /// `None` past the end.
    pub fn store(&mut self, offset: u64, size: u32, value: Word) -> Option<()> {
        let range = span(offset, size)?;
        self.data.get_mut(range.clone())?.copy_from_slice(&value.bits.to_le_bytes()[..range.len()]);
        self.undefined[range.clone()].copy_from_slice(&value.undefined.to_le_bytes()[..range.len()]);
        Some(())
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(data: Vec<u8>) -> Self {
        Self { undefined: vec![0; data.len()], data }
    }
}

fn span(offset: u64, size: u32) -> Option<std::ops::Range<usize>> {
    let start = usize::try_from(offset).ok()?;
    Some(start..start.checked_add(size as usize)?)
}

pub(crate) fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
}

pub(crate) fn dwords(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// Memory made of separate regions. An access that leaves its region is stray.
#[derive(Clone, Debug, Default)]
pub struct Regions {
    regions: BTreeMap<u64, Bytes>,
    /// For the start of a region, the address up to which a load may overrun it.
    read_limits: BTreeMap<u64, u64>,
}

impl Regions {
    /// Fails if the region overlaps another.
    pub fn map(&mut self, address: u64, bytes: impl Into<Bytes>) -> Result<()> {
        let bytes = bytes.into();
        let last = address.checked_add(bytes.data.len().max(1) as u64 - 1);
        let below = |last| self.regions.range(..=last).next_back();
        let is_free = |(&start, other): (&u64, &Bytes)| start < address && address - start >= other.data.len() as u64;
        if last.is_none_or(|last| !below(last).is_none_or(is_free)) {
            return Err(Fault::invalid(format!("the region at {address:#x} overlaps another, or the end of memory")));
        }
        self.regions.insert(address, bytes);
        Ok(())
    }

    /// Lets loads run on past the region at `address`, to the next multiple of `alignment`. They find undefined bytes.
    pub fn allow_reads_past(&mut self, address: u64, alignment: usize) {
        let size = self.region(address).map_or(0, |bytes| bytes.data.len().next_multiple_of(alignment));
        self.read_limits.insert(address, address.saturating_add(size as u64));
    }

    fn load_past_end(&self, start: u64, bytes: &Bytes, address: u64, size: u32) -> Option<Word> {
        self.read_limits.get(&start).filter(|&&limit| address.saturating_add(size.into()) <= limit)?;
        let byte = |at: u32| bytes.load(address - start + u64::from(at), 1).unwrap_or(Word::UNDEFINED);
        Some((0..size).fold(Word::ZERO, |word, at| word.insert(8 * at, 8, byte(at))))
    }

    /// Takes away the region that starts at `address`.
    pub fn unmap(&mut self, address: u64) -> Option<Bytes> {
        self.read_limits.remove(&address);
        self.regions.remove(&address)
    }

    /// The region that starts at `address`.
    pub fn region(&self, address: u64) -> Option<&Bytes> {
        self.regions.get(&address)
    }
}

impl Memory for Regions {
    fn load(&mut self, address: u64, size: u32, _: Origin) -> Result<Word> {
        let region = self.regions.range(..=address).next_back();
        let load = |(&start, bytes): (&u64, &Bytes)| {
            bytes.load(address - start, size).or_else(|| self.load_past_end(start, bytes, address, size))
        };
        region.and_then(load).ok_or_else(|| stray(address, size))
    }

    fn store(&mut self, address: u64, size: u32, value: Word, _: Origin) -> Result<()> {
        let region = self.regions.range_mut(..=address).next_back();
        region.and_then(|(start, bytes)| bytes.store(address - start, size, value)).ok_or_else(|| stray(address, size))
    }
}

#[cfg(test)]
#[test]
fn regions_do_not_overlap_even_at_the_end_of_memory() {
    let mut memory = Regions::default();
    memory.map(u64::MAX - 15, vec![0; 16]).unwrap();
    assert!(memory.map(u64::MAX - 7, vec![0; 4]).is_err() && memory.map(u64::MAX - 19, vec![0; 4]).is_ok());
}
