//! Cuts the promoted allocas into *cells* at both ends of every access, and makes a variable of each cell.

use super::super::editor::Editor;
use super::bytes;
use super::ssa::Variables;
use super::survey::{Access, Survey, leaves};
use crate::ir::{Op, Type};
use std::ops::Range;

/// Bytes that are only copied are cut at multiples of this, which is the most that a lane loads at once.
const COPIED: u32 = 16;

#[derive(Debug, Default)]
pub struct Cells {
    /// In order. Cell `n` lies between cuts `n` and `n + 1`; those that no access covers stay unused.
    cuts: Vec<u64>,
    /// Where values of each type are accessed.
    typed: Vec<(u64, Type)>,
    /// For each object, the last of those that was added.
    latest: Vec<Option<(u32, Type)>>,
    is_copied: Vec<bool>,
}

/// All objects lie in one range of addresses.
fn address(object: u32, offset: u32) -> u64 {
    u64::from(object) << 32 | u64::from(offset)
}

impl Cells {
    pub fn cut(&mut self, e: &Editor, survey: &Survey, variables: &mut Variables) {
        self.cuts.clear();
        self.typed.clear();
        crate::recycled::refill(&mut self.latest, survey.objects.len(), None);
        crate::recycled::refill(&mut self.is_copied, survey.objects.len(), false);
        for access in &survey.accesses {
            access.offsets().for_each(|offset| self.add_access(e, survey, access, offset));
        }
        self.cuts.sort_unstable();
        self.cuts.dedup();
        // A pointer that is kept as one can be traced further.
        self.typed.sort_by_key(|&(address, ty)| (address, ty.address_space().is_none()));
        variables.clear();
        let mut typed = self.typed.iter().peekable();
        for pair in self.cuts.windows(2) {
            let (size, mut exact) = (u32::try_from(pair[1] - pair[0]).unwrap_or(u32::MAX), None);
            while let Some(&(_, ty)) = typed.next_if(|&&(address, _)| address <= pair[0]) {
                exact = exact.or((ty.bits() / 8 == size).then_some(ty));
            }
            variables.add(exact.unwrap_or(bytes::opaque_type(size)), survey.objects[(pair[0] >> 32) as usize].node);
        }
    }

    fn add_access(&mut self, e: &Editor, survey: &Survey, access: &Access, offset: u32) {
        let (object, end) = (access.object, offset + access.size);
        if let Some(ty) = access.ty {
            if self.latest[object as usize].replace((offset, ty)) != Some((offset, ty)) {
                self.cuts.extend([address(object, offset), address(object, end)]);
                leaves(e.module(), ty).iter().flatten().for_each(|&(ty, within)| self.add(object, offset + within, ty));
            }
            return;
        }
        let between = (offset.next_multiple_of(COPIED)..end).step_by(COPIED as usize);
        self.cuts.extend(between.chain([offset, end]).map(|offset| address(object, offset)));
        // Pointers that are only copied through the object are known from its type alone.
        if !std::mem::replace(&mut self.is_copied[object as usize], true)
            && let Op::Alloca(declared, ..) = e[survey.objects[object as usize].alloca].op
        {
            let members = leaves(e.module(), declared).unwrap_or_default().into_iter();
            members.filter(|(ty, _)| ty.address_space().is_some()).for_each(|(ty, at)| self.add(object, at, ty));
        }
    }

    fn add(&mut self, object: u32, offset: u32, ty: Type) {
        self.typed.push((address(object, offset), ty));
        self.cuts.extend([address(object, offset), address(object, offset + bytes::size(ty))]);
    }

    /// The cells that share a byte with these bytes, which some access covers.
    pub fn overlapping(&self, object: u32, offset: u32, size: u32) -> Range<usize> {
        if size == 0 {
            return 0..0;
        }
        let first = self.cuts.partition_point(|&cut| cut <= address(object, offset)) - 1;
        first..first + self.cuts[first..].iter().take_while(|&&cut| cut < address(object, offset + size)).count()
    }

    pub fn offset(&self, cell: usize) -> u32 {
        self.cuts[cell] as u32
    }
}
