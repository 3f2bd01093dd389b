//! Operations on LDS. Lanes go in order, and what they read waits on a queue.

use amdgcn::ir::AtomicOp;
use amdgcn::r600::isa::LdsOp::{self, *};

use super::alu::Issued;
use super::group::Machine;
use super::wave::UNDEFINED_ROW;
use crate::math::atomic;
use crate::memory::Bytes;
use crate::{Fault, Result, Rule, Word, ones};

/// How many of the queues get a word.
pub fn results(op: LdsOp) -> usize {
    usize::from(op.returns()) + usize::from(matches!(op, READ2_RET | READ_REL_RET | XCHG2_RET | XCHG_REL_RET))
}

/// The new value of a word. `expected` matters only to `CmpSwap`.
pub fn updated(op: AtomicOp, old: Word, data: Word, expected: Word) -> Word {
    let new = Word::new(atomic(op, 32, old.bits.into(), data.bits.into(), expected.bits.into()) as u32);
    let is_known = |words: &[Word]| words.iter().all(|word| word.is_defined());
    match op {
        AtomicOp::Swap => data,
        AtomicOp::CmpSwap => if old.bits == expected.bits { data } else { old }.spoiled_if(!is_known(&[old, expected])),
        // A defined bit that decides the result hides an undefined one, so that bytes can share a word.
        AtomicOp::And => masked_or(old, Word { bits: !data.bits, ..data }, Word::ZERO),
        AtomicOp::Or => masked_or(old, Word::ZERO, data),
        AtomicOp::Xor => Word { undefined: old.undefined | data.undefined, ..new },
        _ => new.spoiled_if(!is_known(&[old, data])),
    }
}

/// `old & !mask | value`.
pub fn masked_or(old: Word, mask: Word, value: Word) -> Word {
    let (least, most) = (|word: Word| word.bits & !word.undefined, |word: Word| word.bits | word.undefined);
    let undefined = (least(old) & !most(mask) | least(value)) ^ (most(old) & !least(mask) | most(value));
    Word { bits: old.bits & !mask.bits | value.bits, undefined }
}

fn atomic_of(op: LdsOp) -> Option<AtomicOp> {
    Some(match op {
        ADD | ADD_RET => AtomicOp::Add,
        SUB | SUB_RET => AtomicOp::Sub,
        INC | INC_RET => AtomicOp::Inc,
        DEC | DEC_RET => AtomicOp::Dec,
        MIN_INT | MIN_INT_RET => AtomicOp::SMin,
        MAX_INT | MAX_INT_RET => AtomicOp::SMax,
        MIN_UINT | MIN_UINT_RET => AtomicOp::UMin,
        MAX_UINT | MAX_UINT_RET => AtomicOp::UMax,
        AND | AND_RET => AtomicOp::And,
        OR | OR_RET => AtomicOp::Or,
        XOR | XOR_RET => AtomicOp::Xor,
        _ => return None,
    })
}

struct Lds<'a>(&'a mut Bytes);

impl Lds<'_> {
    /// Replaces `size` bytes, and returns what they were.
    fn exchange(&mut self, address: Word, size: u32, new: impl FnOnce(Word) -> Word) -> Result<Word> {
        let (address, declared) = (address.defined("an address in LDS")?, self.0.data().len());
        let old = self.0.load(address.into(), size).filter(|_| address.is_multiple_of(size)).ok_or_else(|| {
            let detail = format!("the {size} bytes at {address:#x} are not aligned, or not in the {declared} of LDS");
            Fault::new(Rule::StrayAddress, detail)
        })?;
        self.0.store(address.into(), size, new(old));
        Ok(old)
    }

    fn read(&mut self, address: Word, size: u32) -> Result<Word> {
        self.exchange(address, size, |old| old)
    }

    /// What goes on the two queues.
    fn run(&mut self, op: LdsOp, offset: u8, [address, b, c]: [Word; 3]) -> Result<[Word; 2]> {
        let further = address.convert(|address| address.wrapping_add(4 * u32::from(offset)));
        let first = match op {
            READ2_RET => return Ok([self.read(address, 4)?, self.read(b, 4)?]),
            READ_REL_RET => return Ok([self.read(address, 4)?, self.read(further, 4)?]),
            WRITE_REL | XCHG_REL_RET => {
                return Ok([self.exchange(address, 4, |_| b)?, self.exchange(further, 4, |_| c)?]);
            }
            READ_RET => self.read(address, 4)?,
            UBYTE_READ_RET => self.read(address, 1)?,
            USHORT_READ_RET => self.read(address, 2)?,
            BYTE_READ_RET => self.read(address, 1)?.extract_signed(0, 8),
            SHORT_READ_RET => self.read(address, 2)?.extract_signed(0, 16),
            WRITE | XCHG_RET => self.exchange(address, 4, |_| b)?,
            BYTE_WRITE => self.exchange(address, 1, |_| b)?,
            SHORT_WRITE => self.exchange(address, 2, |_| b)?,
            MSKOR | MSKOR_RET => self.exchange(address, 4, |old| masked_or(old, b, c))?,
            RSUB | RSUB_RET => self.exchange(address, 4, |old| updated(AtomicOp::Sub, b, old, c))?,
            CMP_STORE | CMP_XCHG_RET => self.exchange(address, 4, |old| updated(AtomicOp::CmpSwap, old, c, b))?,
            _ => {
                let atomic = atomic_of(op).ok_or_else(|| Fault::unsupported(format!("LDS_{}", op.name())))?;
                self.exchange(address, 4, |old| updated(atomic, old, b, c))?
            }
        };
        Ok([first, Word::UNDEFINED])
    }
}

impl Machine<'_, '_> {
    pub fn access_lds(&mut self, one: &Issued) -> Result<()> {
        let (op, mut rows) = (one.alu.lds, [UNDEFINED_ROW; 2]);
        for lane in ones(one.lanes) {
            [rows[0][lane], rows[1][lane]] = Lds(&mut self.shared.lds).run(op, one.alu.lds_offset, one.at(lane))?;
        }
        self.wave.queues.iter_mut().zip(rows).take(results(op)).for_each(|(queue, row)| queue.push_back(row));
        Ok(())
    }
}
