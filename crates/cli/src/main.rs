//! The `amdgcn` program.

fn main() {}
