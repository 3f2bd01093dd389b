//! A vector whose elements keep their own buffers when it is cleared.

use std::ops::{Deref, DerefMut};

pub trait Reset: Default {
    /// Becomes like `default()`, keeping its memory.
    fn reset(&mut self);
}

#[derive(Debug, Default)]
pub struct Recycled<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Reset> Recycled<T> {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends a default element and returns its index.
    pub fn add(&mut self) -> u32 {
        match self.items.get_mut(self.len) {
            Some(item) => item.reset(),
            None => self.items.push(T::default()),
        }
        self.len += 1;
        self.len as u32 - 1
    }
}

impl<T> Deref for Recycled<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T> DerefMut for Recycled<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}

/// Empties a buffer and hands it on, for use in [`Reset::reset`].
pub fn emptied<T>(buffer: &mut Vec<T>) -> Vec<T> {
    buffer.clear();
    std::mem::take(buffer)
}

/// Makes a side table of `len` equal entries in an old buffer.
pub fn refill<T: Clone>(table: &mut Vec<T>, len: usize, value: T) {
    table.clear();
    table.resize(len, value);
}

/// Makes a table that is written before it is read long enough, and leaves its old entries as they are.
pub fn make_room<T: Clone>(table: &mut Vec<T>, len: usize, filler: T) {
    table.resize(len.max(table.len()), filler);
}

/// Whether the passes keep their buffers for the next function. Those of a huge one go as soon as each pass is done.
#[derive(Clone, Copy, Debug, Default)]
pub struct Thrift {
    is_huge: bool,
}

impl Thrift {
    const HUGE: usize = 100_000;

    pub fn for_size(instructions: usize) -> Self {
        Self { is_huge: instructions > Self::HUGE }
    }

    pub fn is_huge(self) -> bool {
        self.is_huge
    }

    pub fn release<T: Default>(self, buffers: &mut T) {
        if self.is_huge {
            *buffers = T::default();
        }
    }
}
