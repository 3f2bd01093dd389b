//! Gathers the C entry points of `amdgcn-sim`. It is a crate of its own because Cargo skips link-time optimisation
//! for a static library that is a Rust library too.

use amdgcn_sim as _;
