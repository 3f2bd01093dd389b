//! A strict emulator for gfx6 to gfx12. It is written from the manuals, and keeps its own rules for waits and
//! hazards, so that it shares no mistake with the compiler.
//!
//! Make a [`Code`], a [`Config`] and from them a [`Group`]; add its waves and set their registers; run it on some
//! [`Devices`](crate::Devices); read the exports, the messages and the registers.

mod barrier;
mod code;
mod config;
mod control;

mod group;
mod hazards;
mod hsa;
mod machine;
mod memory;
mod messages;
mod registers;
mod row;
mod scalar;
mod step;
mod vector;
mod waits;
mod wave;

pub use code::Code;
pub use config::Config;
pub use group::{Group, Message, Mix};
pub(crate) use hsa::MOST_ARGUMENT_BYTES;
pub use wave::Wave;
