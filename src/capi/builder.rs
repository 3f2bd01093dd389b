//! The builder object: its handles, its sticky error, and the frame around every call on it.

use super::boundary::{CText, Call, ErrorOut, array, attempt, catch, report, required, status};
use super::chip::{amdgcn_chip, required_chip};
use super::{amdgcn_error, amdgcn_status};
use crate::ir::{
    Block, Builder, FunctionId, Intrinsic, Module, Nesting, Triple, Type, Value, Variable, Variables, Verifier,
};
use crate::target::{Chip, Features, WaveSize};
use crate::{Error, Result};
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::ffi::c_char;
use std::hash::{BuildHasher, RandomState};
use std::mem::MaybeUninit;

/// The result of an instruction, a constant or an argument. Like every handle, it is valid for the builder that made
/// it until that builder is reset.
pub type amdgcn_value = u64;

/// A basic block.
pub type amdgcn_block = u64;

/// A variable, which the builder turns into SSA values and phis.
pub type amdgcn_variable = u64;

/// A shader, a kernel or a function that they call.
pub type amdgcn_function = u64;

/// No handle: an optional operand that is left out, or what a failed call returns.
pub const AMDGCN_NONE: u64 = 0;

/// Builds one module at a time, and keeps its memory for the next.
///
/// The first error sticks: later calls do nothing and return `AMDGCN_NONE`, until `amdgcn_compile` reports it.
pub struct amdgcn_builder {
    pub(super) chip: &'static Chip,
    pub(super) ir: Builder,
    pub(super) nesting: Nesting,
    pub(super) variables: Variables,
    pub(super) open: Option<OpenFunction>,
    /// Of the module's functions and symbols.
    pub(super) names: FxHashSet<Box<str>>,
    /// The user SGPRs of each function that has a layout. The IR cannot tell those from the system's.
    pub(super) user_sgprs: SecondaryMap<FunctionId, Option<u32>>,
    /// Looking an intrinsic's name up in the table is slow beside building a call, so this outlives a reset.
    pub(super) intrinsics: FxHashMap<Box<str>, Intrinsic>,
    verifier: Verifier,
    /// Every call since the reset. An instruction's origin is an index into these.
    calls: Vec<Call>,
    error: Option<Error>,
    printed: Option<CText>,
    /// The upper half of a handle is this plus its kind. It starts at random, and each reset moves it on.
    tag: u32,
    first_tag: u32,
}

/// The function that is being built.
#[derive(Clone, Copy)]
pub(super) struct OpenFunction {
    pub id: FunctionId,
    pub entry: Block,
    pub wave: WaveSize,
    /// Its result type is settled.
    pub has_returned: bool,
}

/// What each kind of handle is called, by the number that its tag carries.
const KINDS: [&str; 5] = ["a value", "a block", "a variable", "a function", "a type"];
const TAG_STEP: u32 = KINDS.len().next_power_of_two() as u32;

/// What C knows by a handle.
pub(super) trait Handle: EntityRef {
    /// An index into [`KINDS`].
    const KIND: u32;

    fn exists(self, builder: &amdgcn_builder) -> bool;
}

impl Handle for Value {
    const KIND: u32 = 0;

    #[inline]
    fn exists(self, builder: &amdgcn_builder) -> bool {
        builder.module().values.is_valid(self)
    }
}

impl Handle for Block {
    const KIND: u32 = 1;

    fn exists(self, builder: &amdgcn_builder) -> bool {
        builder.module().blocks.is_valid(self) && builder.open.is_some_and(|open| self >= open.entry)
    }
}

impl Handle for Variable {
    const KIND: u32 = 2;

    fn exists(self, builder: &amdgcn_builder) -> bool {
        self.index() < builder.variables.count()
    }
}

impl Handle for FunctionId {
    const KIND: u32 = 3;

    fn exists(self, builder: &amdgcn_builder) -> bool {
        builder.module().functions.is_valid(self)
    }
}

/// The body of a call on a builder. It runs only if nothing has failed yet.
#[inline]
pub(super) fn act<T>(builder: Option<&mut amdgcn_builder>, body: impl Fn(&mut amdgcn_builder) -> Result<T>) {
    perform(builder, Call::around(&body), &move |b: &mut amdgcn_builder| body(b).map(|_| AMDGCN_NONE));
}

/// [`act`], for a call that returns a handle.
#[inline]
pub(super) fn build<H: Handle>(
    builder: Option<&mut amdgcn_builder>,
    body: impl Fn(&mut amdgcn_builder) -> Result<H>,
) -> u64 {
    perform(builder, Call::around(&body), &move |b: &mut amdgcn_builder| body(b).map(|made| b.handle(made)))
}

/// [`act`], for a call that returns a type.
#[inline]
pub(super) fn build_type(
    builder: Option<&mut amdgcn_builder>,
    body: impl Fn(&mut amdgcn_builder) -> Result<Type>,
) -> u64 {
    perform(builder, Call::around(&body), &move |b: &mut amdgcn_builder| body(b).map(|ty| b.type_number(ty)))
}

/// A `dyn Fn` would do, but has three methods for each body where this has one.
trait Body {
    fn run(&self, builder: &mut amdgcn_builder) -> Result<u64>;
}

impl<F: Fn(&mut amdgcn_builder) -> Result<u64>> Body for F {
    fn run(&self, builder: &mut amdgcn_builder) -> Result<u64> {
        self(builder)
    }
}

/// The one frame that serves every call on a builder.
#[inline(never)]
fn perform(builder: Option<&mut amdgcn_builder>, call: Call, body: &dyn Body) -> u64 {
    let Some(builder) = builder.filter(|builder| builder.error.is_none()) else { return AMDGCN_NONE };
    let origin = builder.calls.len() as u32;
    builder.calls.push(call);
    builder.ir.set_origin(origin);
    catch(|| body.run(builder)).unwrap_or_else(|error| {
        builder.error = Some(error.at(origin));
        AMDGCN_NONE
    })
}

impl amdgcn_builder {
    #[inline]
    pub(super) fn module(&self) -> &Module {
        self.ir.module()
    }

    #[inline]
    pub(super) fn handle<H: Handle>(&self, entity: H) -> u64 {
        u64::from(self.tag + H::KIND) << 32 | entity.index() as u64
    }

    #[inline]
    pub(super) fn entity<H: Handle>(&self, handle: u64, name: &str) -> Result<H> {
        // Entities reserve the highest index.
        let entity = H::new((handle as u32).min(u32::MAX - 1) as usize);
        if self.handle(entity) == handle && entity.exists(self) {
            return Ok(entity);
        }
        Err(self.bad_handle(handle, H::KIND, name))
    }

    #[cold]
    fn bad_handle(&self, handle: u64, expected: u32, name: &str) -> Error {
        let tag = (handle >> 32) as u32;
        let fault = match KINDS.get(tag.wrapping_sub(self.tag) as usize) {
            _ if handle == AMDGCN_NONE => "is AMDGCN_NONE".into(),
            Some(_) if tag == self.tag + expected => "is not part of the function that is being built".into(),
            Some(found) => format!("must be {}, but is {found}", KINDS[expected as usize]),
            None if (self.first_tag..self.tag).contains(&tag) => "is from before the builder was reset".into(),
            None => format!("is not {} of this builder", KINDS[expected as usize]),
        };
        Error::invalid(format!("{name} {fault}"))
    }

    #[inline]
    pub(super) fn value(&self, handle: amdgcn_value, name: &str) -> Result<Value> {
        self.entity(handle, name)
    }

    #[inline]
    pub(super) fn optional(&self, handle: amdgcn_value, name: &str) -> Result<Option<Value>> {
        (handle != AMDGCN_NONE).then(|| self.value(handle, name)).transpose()
    }

    /// An operand that some operations need and the others must not have.
    pub(super) fn operand_if(&self, is_taken: bool, handle: amdgcn_value, name: &str) -> Result<Option<Value>> {
        if !is_taken && handle != AMDGCN_NONE {
            return Err(Error::invalid(format!("this operation takes no {name}")));
        }
        is_taken.then(|| self.value(handle, name)).transpose()
    }

    pub(super) unsafe fn values(&self, handles: *const amdgcn_value, count: usize, name: &str) -> Result<Values> {
        self.value_list(array(handles, count, name)?, name)
    }

    pub(super) fn value_list(&self, handles: &[amdgcn_value], name: &str) -> Result<Values> {
        let value =
            |(index, &handle)| self.value(handle, name).or_else(|_| self.value(handle, &format!("{name}[{index}]")));
        handles.iter().enumerate().map(value).collect()
    }

    pub(super) fn open_function(&self) -> Result<OpenFunction> {
        self.open.ok_or_else(|| Error::invalid("no function is being built"))
    }

    pub(super) fn require(&self, is_used: bool, feature: Features, what: &str) -> Result<()> {
        if is_used && !self.chip.has(feature) { Err(self.chip.lacks(what)) } else { Ok(()) }
    }

    /// The error for a feature that the chip lacks, with what to do without it.
    pub(super) fn lacks(&self, feature: &str, way_forward: &str) -> Error {
        self.chip.lacks(format_args!("{feature}: {way_forward}"))
    }

    /// Reserves a name for a function or a symbol.
    pub(super) fn claim_name(&mut self, name: &str) -> Result<()> {
        if name.is_empty() || name.starts_with("llvm.") || !self.names.insert(name.into()) {
            return Err(Error::invalid(format!("the name {name:?} is empty, reserved or in use")));
        }
        Ok(())
    }

    pub(super) fn close_function(&mut self) -> Result<()> {
        let Some(open) = self.open.take() else { return Ok(()) };
        let begun_at = self.module().functions[open.id].origin;
        self.nesting.require_closed().map_err(|error| error.at(begun_at))?;
        self.variables.resolve(&mut self.ir, open.entry)
    }

    /// Finishes the module, and lends it to `consumer`. Any error is reported under the call that caused it.
    pub(super) fn finish<T>(&mut self, out: ErrorOut, consumer: impl FnOnce(&Module) -> Result<T>) -> Option<T> {
        perform(Some(self), Call::around(&consumer), &|builder: &mut Self| {
            builder.close_function()?;
            builder.verifier.verify(builder.ir.module()).map(|()| AMDGCN_NONE)
        });
        let outcome = self.error.clone().map_or_else(|| catch(|| consumer(self.module())), Err);
        outcome.map_err(|error| self.report(out, &error)).ok()
    }

    fn report(&self, out: ErrorOut, error: &Error) -> amdgcn_status {
        let origin = error.origin().map_or(usize::MAX, |origin| origin as usize).min(self.calls.len() - 1);
        let message = format!("{} (call {}): {error}", self.calls[origin], origin + 1);
        report(out, error.kind(), &message, (0, 0))
    }
}

pub(super) type Values = SmallVec<[Value; 20]>;

/// Makes a builder with an empty module.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_builder_create(
    chip: Option<&'static amdgcn_chip>,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> Option<Box<amdgcn_builder>> {
    let builder = attempt(error, || {
        let tag = tag_after(RandomState::new().hash_one(()) as u32 & !(TAG_STEP - 1));
        let (chip, mut ir) = (required_chip(chip)?, Builder::new());
        ir.set_triple(Triple::default_for(chip));
        Ok(Box::new(amdgcn_builder {
            chip,
            ir,
            nesting: Nesting::default(),
            variables: Variables::default(),
            open: None,
            names: FxHashSet::default(),
            user_sgprs: SecondaryMap::new(),
            intrinsics: FxHashMap::default(),
            verifier: Verifier::default(),
            calls: Vec::new(),
            error: None,
            printed: None,
            tag,
            first_tag: tag,
        }))
    });
    builder.ok()
}

/// Never 0, which is the tag of `AMDGCN_NONE` and of the plain types.
fn tag_after(tag: u32) -> u32 {
    tag.wrapping_add(TAG_STEP).max(TAG_STEP)
}

/// Frees a builder.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_builder_destroy(builder: Option<Box<amdgcn_builder>>) {
    drop(builder);
}

/// Starts an empty module. It clears the error, and ends the life of every handle.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_builder_reset(builder: Option<&mut amdgcn_builder>) {
    let Some(builder) = builder else { return };
    builder.ir.reset();
    builder.ir.set_triple(Triple::default_for(builder.chip));
    builder.nesting.clear();
    builder.variables.clear();
    builder.names.clear();
    builder.user_sgprs.clear();
    builder.calls.clear();
    (builder.open, builder.error, builder.printed) = (None, None, None);
    builder.tag = tag_after(builder.tag);
}

/// Reports the error that has stuck, if any. The message counts the calls on the builder since its reset.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_builder_check(
    builder: Option<&amdgcn_builder>,
    error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> amdgcn_status {
    match builder {
        Some(builder) => builder.error.as_ref().map_or(amdgcn_status::Ok, |stuck| builder.report(error, stuck)),
        None => status(error, || required(None, "builder")),
    }
}

/// Ends the function that is being built, and gives the module as LLVM IR, for `llc` or for a bug report.
///
/// The text lasts until the builder is printed again, reset or destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn amdgcn_builder_print(
    builder: Option<&mut amdgcn_builder>,
    mut error: Option<&mut MaybeUninit<amdgcn_error>>,
) -> *const c_char {
    let Ok(builder) = attempt(error.as_deref_mut(), || required(builder, "builder")) else { return std::ptr::null() };
    builder.printed = builder.finish(error, |module| Ok(CText::new(crate::text::print(module))));
    builder.printed.as_ref().map_or(std::ptr::null(), CText::as_ptr)
}
