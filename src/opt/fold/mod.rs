//! Constructors that fold and canonicalise. Each looks only at its arguments' nodes, so it takes constant time.
//!
//! In canonical form a constant is the second argument, a subtracted constant is added, a float is subtracted by
//! adding its negation, and a bit field is one node.

mod compare;
mod dot;
mod float;
mod integer;
mod wide;
