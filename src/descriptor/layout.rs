//! Hands out a shader's input SGPRs: those that the driver sets, and those that the hardware adds.

use crate::ir::Convention;
use crate::target::{Chip, Features};
use crate::{Error, Result};
use derive_more::TryFrom;

/// What an input in SGPRs holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, TryFrom)]
#[try_from(repr)]
#[repr(C)]
pub enum SgprKind {
    /// An i32.
    Int = 0,
    /// An f32.
    Float = 1,
    /// A 64-bit pointer to constant memory.
    Pointer = 2,
    /// The lower half of a pointer to constant memory.
    Pointer32 = 3,
    /// Four i32.
    Buffer = 4,
    /// Eight i32.
    Image = 5,
    /// Four i32.
    Sampler = 6,
    /// An i32 that the hardware supplies. It is not counted among the user SGPRs.
    System = 7,
}

impl SgprKind {
    pub fn sgprs(self) -> u32 {
        match self {
            Self::Int | Self::Float | Self::Pointer32 | Self::System => 1,
            Self::Pointer => 2,
            Self::Buffer | Self::Sampler => 4,
            Self::Image => 8,
        }
    }
}

#[derive(Clone, Debug)]
pub struct SgprInput {
    pub name: String,
    pub kind: SgprKind,
    pub first: u32,
}

/// The SGPRs that come before the user's in a merged stage.
const MERGED_SYSTEM_SGPRS: u32 = 8;

/// More than the hardware adds for any stage.
const TRAILING_SYSTEM_SGPRS: u32 = 16;

/// The input SGPRs of one shader.
///
/// Pointers and descriptors are aligned as instructions need them, so that no copy is made; later inputs fill the gaps.
#[derive(Clone, Debug)]
pub struct SgprLayout {
    first_user: u32,
    user_limit: u32,
    /// A bit for each user SGPR in use.
    taken: u64,
    system_count: u32,
    /// In the order of their registers.
    inputs: Vec<SgprInput>,
}

impl SgprLayout {
    pub fn new(chip: &Chip, stage: Convention) -> Self {
        let merging = chip.has(Features::MERGED_SHADERS);
        let is_merged = merging && matches!(stage, Convention::Hs | Convention::Gs);
        let is_graphics = !matches!(stage, Convention::Cs | Convention::Kernel);
        Self {
            first_user: if is_merged { MERGED_SYSTEM_SGPRS } else { 0 },
            user_limit: if merging && is_graphics { 32 } else { 16 },
            taken: 0,
            system_count: 0,
            inputs: Vec::new(),
        }
    }

    /// Adds an input, and returns its first register.
    pub fn add(&mut self, name: &str, kind: SgprKind) -> Result<u32> {
        if self.find(name).is_some() {
            return Err(Error::invalid(format!("there is an input called {name:?} already")));
        }
        let first = if kind == SgprKind::System { self.take_system(name)? } else { self.take_user(name, kind)? };
        let position = self.inputs.partition_point(|input| input.first < first);
        self.inputs.insert(position, SgprInput { name: name.to_owned(), kind, first });
        Ok(first)
    }

    fn take_user(&mut self, name: &str, kind: SgprKind) -> Result<u32> {
        if self.first_user == 0 && self.system_count != 0 {
            return Err(Error::invalid(format!("{name:?} must be added before the system inputs, which follow it")));
        }
        let size = kind.sgprs();
        let run = (1 << size) - 1;
        let mut starts = (0..=self.user_limit - size).step_by(size.min(4) as usize);
        let start = starts.find(|start| self.taken & run << start == 0).ok_or_else(|| {
            let (limit, used) = (self.user_limit, self.taken.count_ones());
            Error::limit(format!("{name:?} needs {size} more, but {limit} user SGPRs fit and {used} are in use"))
        })?;
        self.taken |= run << start;
        Ok(self.first_user + start)
    }

    fn take_system(&mut self, name: &str) -> Result<u32> {
        let (first, limit) =
            if self.first_user == 0 { (self.user_count(), TRAILING_SYSTEM_SGPRS) } else { (0, self.first_user) };
        if self.system_count == limit {
            return Err(Error::limit(format!("{name:?} is one too many: {limit} system SGPRs fit")));
        }
        self.system_count += 1;
        Ok(first + self.system_count - 1)
    }

    pub fn find(&self, name: &str) -> Option<&SgprInput> {
        self.inputs.iter().find(|input| input.name == name)
    }

    /// In the order of their registers.
    pub fn inputs(&self) -> &[SgprInput] {
        &self.inputs
    }

    /// The register that the first word of user data lands in.
    pub fn first_user(&self) -> u32 {
        self.first_user
    }

    /// The count for `USER_SGPR` in RSRC2, gaps included.
    pub fn user_count(&self) -> u32 {
        u64::BITS - self.taken.leading_zeros()
    }
}
