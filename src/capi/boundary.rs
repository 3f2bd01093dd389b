//! What every entry point does at the boundary: catch panics, report errors, and check what C hands over.
//!
//! Each `unsafe` function here trusts one thing: a pointer that is not null leads to as many bytes as C says it does.

use super::{amdgcn_error, amdgcn_status};
use crate::{Error, ErrorKind, Result};
use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// Where a caller wants to hear of a failure, if anywhere.
pub type ErrorOut<'a> = Option<&'a mut MaybeUninit<amdgcn_error>>;

thread_local! {
    /// This thread is inside [`catch`].
    static CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `body`, and turns a panic into an internal error without printing it.
#[inline]
pub fn catch<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    if !HOOK.is_completed() && !std::thread::panicking() {
        HOOK.call_once(silence_caught_panics);
    }
    CATCHING.with(|catching| {
        let outer = catching.replace(true);
        let outcome = panic::catch_unwind(AssertUnwindSafe(body));
        catching.set(outer);
        outcome.unwrap_or_else(|payload| Err(panic_error(payload)))
    })
}

/// The hook that was there before still gets every panic but ours.
fn silence_caught_panics() {
    let host = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !CATCHING.get() {
            host(info);
        }
    }));
}

#[cold]
fn panic_error(payload: Box<dyn std::any::Any + Send>) -> Error {
    let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    Error::internal(format!("a bug in libamdgcn: {}", text.unwrap_or("panic")))
}

/// An entry point, known by the type of a closure in it. That spares each one from spelling its name twice.
#[derive(Clone, Copy)]
pub struct Call(&'static str);

impl Call {
    pub fn around<F>(closure: &F) -> Self {
        Self(std::any::type_name_of_val(closure))
    }
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0.split("::").find(|part| part.starts_with("amdgcn_")).unwrap_or(self.0))
    }
}

/// The body of an entry point that has no builder to keep its error.
pub fn attempt<T>(out: ErrorOut, body: impl FnOnce() -> Result<T>) -> std::result::Result<T, amdgcn_status> {
    let call = Call::around(&body);
    catch(body).map_err(|error| report_under(out, call, error))
}

#[cold]
pub fn report_under(out: ErrorOut, call: Call, error: Error) -> amdgcn_status {
    report(out, error.kind(), &format!("{call}: {error}"), (0, 0))
}

/// [`attempt`], for an entry point that returns only its status.
pub fn status(out: ErrorOut, body: impl FnOnce() -> Result<()>) -> amdgcn_status {
    attempt(out, body).err().unwrap_or(amdgcn_status::Ok)
}

#[cold]
pub fn report(out: ErrorOut, kind: ErrorKind, message: &str, (line, column): (u32, u32)) -> amdgcn_status {
    let status = kind.into();
    if let Some(out) = out {
        out.write(amdgcn_error { status, line, column, message: fixed_text(message) });
    }
    status
}

/// A C string in an array, cut between two characters if it is too long.
pub fn fixed_text<const N: usize>(text: &str) -> [c_char; N] {
    let length = (0..N.min(text.len() + 1)).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    std::array::from_fn(|index| if index < length { text.as_bytes()[index] as c_char } else { 0 })
}

/// Text that C can read in place.
pub struct CText(String);

impl CText {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into() + "\0")
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }
}

#[inline]
pub fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Error::invalid(format!("{name} is null")))
}

pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    required(pointer.as_ref(), name)?;
    CStr::from_ptr(pointer).to_str().map_err(|_| Error::invalid(format!("{name} is not UTF-8")))
}

/// An empty array may be null.
pub unsafe fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(pointer, count, name)?;
    Ok(std::slice::from_raw_parts(pointer, count))
}

pub unsafe fn bytes_mut<'a>(pointer: *mut u8, size: usize, name: &str) -> Result<&'a mut [u8]> {
    check_array(pointer, size, name)?;
    Ok(std::slice::from_raw_parts_mut(pointer, size))
}

fn check_array<T>(pointer: *const T, count: usize, name: &str) -> Result<()> {
    required((!pointer.is_null()).then_some(()), name)?;
    if count > i32::MAX as usize / size_of::<T>() {
        return Err(Error::limit(format!("{name} must be smaller than 2 GiB")));
    }
    Ok(())
}

/// Checks an enum, which C may have given any number.
#[inline]
pub unsafe fn choice<E: TryFrom<isize>>(raw: MaybeUninit<E>, name: &str) -> Result<E> {
    const { assert!(size_of::<E>() == size_of::<u32>()) };
    let number: u32 = std::mem::transmute_copy(&raw);
    E::try_from(number as isize).map_err(|_| Error::invalid(format!("{name} is {number}, which is not in its enum")))
}

/// Checks that a set of flags has no bit outside `known`.
#[inline]
pub fn flags(bits: u32, known: u32, name: &str) -> Result<u32> {
    match bits & !known {
        0 => Ok(bits),
        unknown => Err(Error::invalid(format!("{name} has the unknown bits {unknown:#x}"))),
    }
}

/// Reads a struct that comes with its size. Fields of a later version of the header must be zero.
#[inline]
pub unsafe fn input<T: FromC>(pointer: *const T, size: usize, name: &str) -> Result<T> {
    let bytes = array(pointer.cast::<u8>(), size, name)?;
    if bytes[known_size::<T>(size, name)?..].iter().any(|&byte| byte != 0) {
        return Err(Error::unsupported(format!("{name} sets a field that this version of the library lacks")));
    }
    T::read(pointer, name)
}

/// Writes a struct that comes with its size. Fields of a later version of the header become zero.
pub unsafe fn output<T>(pointer: *mut T, size: usize, name: &str, value: T) -> Result<()> {
    let known = known_size::<T>(size, name)?;
    bytes_mut(pointer.cast(), size, name)?[known..].fill(0);
    pointer.write(value);
    Ok(())
}

fn known_size<T>(size: usize, name: &str) -> Result<usize> {
    let known = size_of::<T>();
    if size < known {
        return Err(Error::invalid(format!("{name} takes {known} bytes, but its size is given as {size}")));
    }
    Ok(known)
}

/// A type whose bytes from C become a value only once they are checked.
pub trait FromC: Sized {
    unsafe fn read(from: *const Self, name: &str) -> Result<Self>;
}

impl FromC for bool {
    unsafe fn read(from: *const Self, _: &str) -> Result<Self> {
        Ok(from.cast::<u8>().read() != 0)
    }
}

impl<T: FromC + Copy + Default, const N: usize> FromC for [T; N] {
    unsafe fn read(from: *const Self, name: &str) -> Result<Self> {
        let mut elements = [T::default(); N];
        for (index, element) in elements.iter_mut().enumerate() {
            *element = T::read(from.cast::<T>().add(index), name)?;
        }
        Ok(elements)
    }
}

/// Implements [`FromC`]. A struct lists its fields, and the compiler sees to it that none is left out.
macro_rules! from_c {
    (numbers $($number:ty),*) => { $(from_c!(@ $number, from, _name, Ok(from.read()));)* };
    (enums $($enum:ty),*) => {
        $(from_c!(@ $enum, from, name, {
            $crate::capi::boundary::choice(from.cast::<std::mem::MaybeUninit<Self>>().read(), name)
        });)*
    };
    (struct $struct:ty: $($field:ident)*) => {
        from_c!(@ $struct, from, _name, Ok(Self {
            $($field: $crate::capi::boundary::FromC::read(&raw const (*from).$field, stringify!($field))?),*
        }));
    };
    (@ $type:ty, $from:ident, $name:ident, $read:expr) => {
        impl $crate::capi::boundary::FromC for $type {
            #[inline]
            unsafe fn read($from: *const Self, $name: &str) -> $crate::Result<Self> {
                $read
            }
        }
    };
}

from_c!(numbers u32, u64, f32);

/// Converts between an enum of the ABI, whose numbers are fixed, and one of the library, whose numbers are not.
macro_rules! convert {
    ($from:ident => $to:ident: $($variant:ident $(= $renamed:ident)?),*) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                match value {
                    $($from::$variant => convert!(@ $to, $variant $($renamed)?),)*
                }
            }
        }
    };
    (@ $to:ident, $same:ident) => { $to::$same };
    (@ $to:ident, $variant:ident $renamed:ident) => { $to::$renamed };
}

convert!(ErrorKind => amdgcn_status: Invalid, Unsupported, Limit, Internal);
