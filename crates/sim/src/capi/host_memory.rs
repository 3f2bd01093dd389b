//! Memory that the caller owns, mapped at GPU addresses.

use std::collections::BTreeMap;

use crate::memory::{Bytes, Memory, Origin, Regions, little_endian};
use crate::{Result, Word};

/// Each access goes to a region of ours, which checks it and knows what is defined, and then to the caller's bytes if
/// the region stands for some. The caller may so read and write them between calls.
#[derive(Default)]
pub struct HostMemory {
    pub regions: Regions,
    hosts: BTreeMap<u64, (*mut u8, usize)>,
}

impl HostMemory {
    /// `host` must stay valid for `size` bytes as long as `self` is accessed.
    pub unsafe fn map(&mut self, address: u64, host: *mut u8, size: usize) -> Result<()> {
        self.regions.map(address, Bytes::from(vec![0; size]))?;
        self.hosts.insert(address, (host, size));
        Ok(())
    }

    /// The caller's bytes for an access that [`Self::regions`] has allowed.
    fn host_bytes(&mut self, address: u64, size: u32) -> Option<&mut [u8]> {
        let (start, &(host, length)) = self.hosts.range(..=address).next_back()?;
        let offset = usize::try_from(address - start).ok().filter(|&offset| offset < length)?;
        Some(unsafe { std::slice::from_raw_parts_mut(host.add(offset), size as usize) })
    }
}

impl Memory for HostMemory {
    fn load(&mut self, address: u64, size: u32, origin: Origin) -> Result<Word> {
        let own = self.regions.load(address, size, origin)?;
        let current = self.host_bytes(address, size).map(|bytes| little_endian(bytes));
        // Bytes that differ from ours were written by the caller.
        Ok(current.filter(|&bits| bits != own.bits).map_or(own, Word::new))
    }

    fn store(&mut self, address: u64, size: u32, value: Word, origin: Origin) -> Result<()> {
        self.regions.store(address, size, value, origin)?;
        if let Some(bytes) = self.host_bytes(address, size) {
            bytes.copy_from_slice(&value.bits.to_le_bytes()[..size as usize]);
        }
        Ok(())
    }
}
