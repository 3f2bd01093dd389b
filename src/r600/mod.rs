//! The VLIW chips: R600, R700, Evergreen and Cayman.

pub mod isa;
