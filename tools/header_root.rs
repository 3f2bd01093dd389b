//! The modules that cbindgen reads. It knows types by their bare names, so it must not see the rest of the crate.

#[path = "../src/capi/mod.rs"]
mod capi;
#[path = "../src/descriptor/mod.rs"]
mod descriptor;
