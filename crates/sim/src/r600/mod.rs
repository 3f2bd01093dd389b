//! A strict emulator for R600, R700, Evergreen and Cayman. It is written from what Mesa's r600 driver and LLVM do with
//! these chips, and keeps its own list of their rules, so that it shares no mistake with the compiler.
//!
//! Make a [`Code`] and a [`Config`], and from them a [`Group`]; add its waves and set their registers; run it on some
//! [`Bindings`] and [`Devices`](crate::Devices); read the exports and the registers.

mod alu;
mod arithmetic;
mod code;
mod control;
mod dispatch;
mod fetch;
mod group;
mod lds;
mod object;
mod resource;
mod rules;
mod texture;
mod wave;
mod writes;

pub use code::Code;
pub use group::{Config, Group};
pub use object::{Entry, Object};
pub use resource::{Bindings, Buffer, Stream, Target};
pub use wave::Wave;

pub(crate) use dispatch::{Kernel, runtime_words};
pub(crate) use resource::resource_words;
