//! The 2013 intrinsics become today's.

use crate::{instructions, llvm, read_for};
use amdgcn::text::print;

const OLD: &str = include_str!("legacy.ll");

#[test]
fn each_old_name_becomes_its_modern_operation() {
    assert_eq!(instructions(&read_for("gfx600", OLD).unwrap()), include_str!("legacy.expected"));
}

/// LLVM's listing names the format that it finds in the instruction.
#[test]
fn a_typed_store_has_the_format_of_its_chip() {
    for (chip, format) in
        [("gfx803", "BUF_DATA_FORMAT_32_32_32,BUF_NUM_FORMAT_UINT"), ("gfx1030", "BUF_FMT_32_32_32_UINT")]
    {
        let listing = llvm::run_text(&format!("llc-22 -mcpu={chip} -o -"), print(&read_for(chip, OLD).unwrap()));
        let store = listing.lines().find(|line| line.contains("tbuffer_store_format_xyz ")).unwrap();
        assert!(store.contains(format) && store.contains(" offen") && store.contains("glc slc"), "{store}");
    }
}
