//! Compiles a kernel for each arithmetic operation, runs it on the emulator for a chip of each generation, and compares
//! the results with Rust's own arithmetic.

mod conversions;
mod floats;
mod integers;
mod kernel;
mod values;
