//! What C cannot provoke. The rest of the ABI is tested from C, in `c-tests/`.

use super::boundary::{fixed_text, status};
use super::{amdgcn_error, amdgcn_status};
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::panic;
use std::process::Command;

fn amdgcn_faulty(error: &mut MaybeUninit<amdgcn_error>) -> amdgcn_status {
    status(Some(error), || panic!("inside the library"))
}

/// The hook is the process's, so this runs itself again in a process of its own.
#[test]
fn a_panic_is_a_silent_error_and_the_host_keeps_its_hook() {
    const CHILD: &str = "AMDGCN_TEST_CHILD";
    if std::env::var_os(CHILD).is_some() {
        panic::set_hook(Box::new(|info| eprintln!("hook: {}", info.payload().downcast_ref::<&str>().unwrap_or(&""))));
        let mut error = MaybeUninit::uninit();
        assert_eq!(amdgcn_faulty(&mut error), amdgcn_status::Internal);
        let message = unsafe { CStr::from_ptr(error.assume_init_ref().message.as_ptr()) };
        assert_eq!(message, c"amdgcn_faulty: a bug in libamdgcn: inside the library");
        assert!(panic::catch_unwind(|| panic!("in the host")).is_err());
        return;
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.args(["a_panic_is_a_silent_error", "--nocapture"]).env(CHILD, "1").output().unwrap();
    assert!(output.status.success());
    assert_eq!(String::from_utf8_lossy(&output.stderr), "hook: in the host\n");
}

#[test]
fn a_long_message_is_cut_between_characters() {
    assert_eq!(fixed_text::<4>("abc").map(|byte| byte as u8), *b"abc\0");
    assert_eq!(fixed_text::<4>("ab\u{e9}").map(|byte| byte as u8), *b"ab\0\0");
}

/// Each row has LLVM's names under the prefix in its table's heading, and then the names that C has for them.
#[test]
fn the_manual_names_only_intrinsics_and_functions_that_exist() {
    let header = include_str!("../../include/amdgcn.h");
    let quoted = |cell: &'static str| cell.split('`').skip(1).step_by(2);
    let (mut prefix, mut checked) = ("", 0);
    for row in include_str!("../../docs/intrinsics.md").lines().filter_map(|line| line.strip_prefix("| ")) {
        let (llvm, c) = row.split_once(" | ").unwrap();
        if c.starts_with("C |") || c.starts_with("Field") {
            prefix = quoted(llvm).next().unwrap_or_default();
            continue;
        }
        // The others are patterns, or are read only from text.
        let is_plain = |name: &&str| {
            matches!(prefix, "llvm." | "llvm.amdgcn.") && !name.contains(['*', '{']) && !name.starts_with('.')
        };
        for name in quoted(llvm).filter(is_plain) {
            assert!(crate::ir::Intrinsic::named(&format!("{prefix}{name}")).is_some(), "{prefix}{name}");
            checked += 1;
        }
        for name in quoted(c).filter(|&name| name != "OP_") {
            let spellings = [format!("amdgcn_build_{name}("), format!("AMDGCN_{name} "), format!(" {name}")];
            assert!(spellings.iter().any(|spelling| header.contains(spelling)), "{name}");
        }
    }
    assert!(checked > 150, "{checked}");
}
