//! Keyword tables with a perfect hash that is found at compile time.

use super::cursor::{Cursor, bytes_from, first_bytes};

const SLOTS: usize = 512;

/// A keyword of up to 16 bytes, in two words.
pub(super) type Key = [u64; 2];

const fn key_of(word: &[u8]) -> Key {
    let (mut key, mut index) = ([0; 2], 0);
    while index < word.len() {
        key[index / 8] |= (word[index] as u64) << (index % 8 * 8);
        index += 1;
    }
    key
}

/// Its keywords must differ in their first eight bytes.
pub(super) struct Keywords<T, const N: usize> {
    multiplier: u64,
    slots: [u8; SLOTS],
    entries: [(Key, T); N],
}

const fn slot(key: Key, multiplier: u64) -> usize {
    (key[0].wrapping_mul(multiplier) >> (64 - SLOTS.ilog2())) as usize
}

impl<T: Copy, const N: usize> Keywords<T, N> {
    pub const fn new(words: [(&str, T); N]) -> Self {
        let (mut entries, mut index) = ([([0; 2], words[0].1); N], 0);
        while index < N {
            entries[index] = (key_of(words[index].0.as_bytes()), words[index].1);
            index += 1;
        }
        let mut multiplier = 1u64;
        loop {
            multiplier = multiplier.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let (mut slots, mut placed) = ([u8::MAX; SLOTS], 0);
            while placed < N && slots[slot(entries[placed].0, multiplier)] == u8::MAX {
                slots[slot(entries[placed].0, multiplier)] = placed as u8;
                placed += 1;
            }
            if placed == N {
                return Self { multiplier, slots, entries };
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<T> {
        let (known, value) = self.entries.get(usize::from(self.slots[slot(key, self.multiplier)]))?;
        (known[0] == key[0] && known[1] == key[1]).then_some(*value)
    }

    pub fn named(&self, word: &[u8]) -> Option<T> {
        if word.len() > 16 { None } else { self.get(key_of(word)) }
    }

    /// Eats a keyword that stands right at the cursor, and the one space that follows it.
    #[inline(always)]
    pub fn quick(&self, cursor: &mut Cursor<'_>) -> Option<T> {
        let first = cursor.eight(0);
        let (key, length) = match bytes_from(first, b'0') {
            8 => {
                let second = cursor.eight(8);
                let length = bytes_from(second, b'0') % 8;
                ([first, first_bytes(second, length)], 8 + length)
            }
            length => ([first_bytes(first, length), 0], length),
        };
        let value = self.get(key).filter(|_| cursor.byte(length) == b' ')?;
        cursor.bump(length + 1);
        Some(value)
    }

    #[inline(always)]
    pub fn eat(&self, cursor: &mut Cursor<'_>) -> Option<T> {
        self.quick(cursor).or_else(|| self.eat_spaced(cursor))
    }

    #[inline(never)]
    fn eat_spaced(&self, cursor: &mut Cursor<'_>) -> Option<T> {
        cursor.eat_known(|word| self.named(word))
    }
}

/// Copies the words of an enum of the IR into a list of keywords, from `$next` on.
macro_rules! add_spelled {
    ($words:ident, $next:ident, $set:ty, $wrap:expr) => {
        let mut index = 0;
        while index < <$set>::ALL.len() {
            $words[$next] = (<$set>::ALL[index].name(), $wrap(<$set>::ALL[index]));
            ($next, index) = ($next + 1, index + 1);
        }
    };
}

pub(super) use add_spelled;
