//! Keyword tables with a perfect hash that is found at compile time.

use super::cursor::{Cursor, first_below};
use super::quick::Line;

const SLOTS: usize = 512;

/// Eight bytes, from `start` on, of a keyword and the space after it.
const fn eight_of(word: &[u8], start: usize) -> u64 {
    let (mut eight, mut index) = (0, start);
    while index <= word.len() && index < start + 8 {
        eight |= (if index < word.len() { word[index] } else { b' ' } as u64) << ((index - start) * 8);
        index += 1;
    }
    eight
}

/// The bytes up to the first blank, and with it.
#[inline(always)]
fn through_blank(eight: u64) -> u64 {
    let blank = first_below(eight, b'!');
    eight & (blank ^ blank.wrapping_sub(1))
}

#[derive(Clone, Copy)]
struct Entry<T> {
    head: u64,
    tail: u64,
    /// With the space.
    length: u8,
    value: T,
}

/// Its keywords have at most 15 bytes, and differ in the first eight.
pub(super) struct Keywords<T, const N: usize> {
    multiplier: u64,
    slots: [u8; SLOTS],
    entries: [Entry<T>; N],
}

const fn slot(head: u64, multiplier: u64) -> usize {
    (head.wrapping_mul(multiplier) >> (64 - SLOTS.ilog2())) as usize
}

impl<T: Copy, const N: usize> Keywords<T, N> {
    pub const fn new(words: [(&str, T); N]) -> Self {
        let (mut entries, mut index) = ([Entry { head: 0, tail: 0, length: 0, value: words[0].1 }; N], 0);
        while index < N {
            let (word, value) = (words[index].0.as_bytes(), words[index].1);
            entries[index] =
                Entry { head: eight_of(word, 0), tail: eight_of(word, 8), length: word.len() as u8 + 1, value };
            index += 1;
        }
        let mut multiplier = 1u64;
        loop {
            multiplier = multiplier.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let (mut slots, mut placed) = ([u8::MAX; SLOTS], 0);
            while placed < N && slots[slot(entries[placed].head, multiplier)] == u8::MAX {
                slots[slot(entries[placed].head, multiplier)] = placed as u8;
                placed += 1;
            }
            if placed == N {
                return Self { multiplier, slots, entries };
            }
        }
    }

    #[inline(always)]
    fn entry(&self, head: u64) -> Option<&Entry<T>> {
        self.entries.get(usize::from(self.slots[slot(head, self.multiplier)])).filter(|entry| entry.head == head)
    }

    pub fn named(&self, word: &[u8]) -> Option<T> {
        self.entry(eight_of(word, 0)).filter(|entry| entry.tail == eight_of(word, 8)).map(|entry| entry.value)
    }

    /// Eats a keyword and the one space that follows it.
    #[inline(always)]
    pub fn quick(&self, line: &mut Line<'_>) -> Option<T> {
        let entry = self.entry(through_blank(line.eight(0)))?;
        if entry.tail != 0 && entry.tail != through_blank(line.eight(8)) {
            return None;
        }
        line.bump(entry.length);
        Some(entry.value)
    }

    pub fn eat(&self, cursor: &mut Cursor<'_>) -> Option<T> {
        cursor.quickly(|line| self.quick(line)).or_else(|| cursor.eat_known(|word| self.named(word)))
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
