//! Why a program was stopped.

use std::fmt;

/// The kind of rule that a program broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// A register or an LDS word was touched while a memory operation still owned it.
    MissingWait,
    /// An order of instructions, or a form of one, that goes wrong on this chip.
    Hazard,
    /// A register past the declared count.
    RegisterCount,
    /// An address outside all memory, or one that lacks its alignment.
    StrayAddress,
    /// Words that are no instruction of this chip.
    IllegalInstruction,
    /// The shader ended without its done export.
    MissingExport,
    /// An address, a branch or a descriptor depends on something never written.
    Undefined,
    /// The stack of masks outgrew its declared size, or its pushes and pops do not match.
    Stack,
    StepLimit,
    /// The program ran `s_trap` or `s_sethalt`.
    Trap,
    /// Something valid that is not emulated.
    Unsupported,
    /// The object file, the launch or a descriptor is malformed.
    Invalid,
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::MissingWait => "missing wait",
            Self::Hazard => "hazard",
            Self::RegisterCount => "register past the declared count",
            Self::StrayAddress => "stray address",
            Self::IllegalInstruction => "illegal instruction",
            Self::MissingExport => "missing export",
            Self::Undefined => "undefined value",
            Self::Stack => "stack",
            Self::StepLimit => "step limit",
            Self::Trap => "trap",
            Self::Unsupported => "not emulated",
            Self::Invalid => "invalid input",
        })
    }
}

/// The instruction at which a fault arose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub wave: u32,
    /// In bytes from the start of the code.
    pub offset: u64,
    /// In assembly syntax.
    pub instruction: String,
}

/// Boxed, so that a `Result` fits in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    rule: Rule,
    detail: String,
    place: Option<Place>,
    depends_on_data: bool,
}

pub type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    #[cold]
    pub fn new(rule: Rule, detail: impl Into<String>) -> Self {
        let depends_on_data = matches!(rule, Rule::StrayAddress | Rule::Undefined | Rule::StepLimit | Rule::Trap);
        Self(Box::new(Details { rule, detail: detail.into(), place: None, depends_on_data }))
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(Rule::Invalid, detail)
    }

    pub fn unsupported(detail: impl Into<String>) -> Self {
        Self::new(Rule::Unsupported, detail)
    }

    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    /// For a hazard that the same code would not run into with another descriptor.
    pub(crate) fn of_descriptor(mut self) -> Self {
        self.0.depends_on_data = true;
        self
    }

    /// Whether right code can cause it, given wrong inputs.
    pub(crate) fn depends_on_data(&self) -> bool {
        self.0.depends_on_data
    }

    pub fn rule(&self) -> Rule {
        self.0.rule
    }

    pub fn detail(&self) -> &str {
        &self.0.detail
    }

    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.rule(), self.detail())?;
        match self.place() {
            Some(Place { wave, offset, instruction }) => write!(out, " (wave {wave} at {offset:#x}: {instruction})"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Fault {}
