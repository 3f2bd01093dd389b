//! What `amdgcn exec` gives a program. The plugin's own tests are Meson's.

#![cfg(target_os = "linux")]

mod common;

use common::Folder;
use std::collections::HashMap;

fn environment(folder: &Folder, given: &[(&str, &str)]) -> HashMap<String, String> {
    let mut command = folder.command("exec --plugins lib -- /usr/bin/env");
    let output = command.env_clear().env("HOME", folder.0.path()).envs(given.iter().copied()).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().filter_map(|line| line.split_once('=')).map(|(name, value)| (name.into(), value.into())).collect()
}

#[test]
fn adds_to_the_users_settings() {
    let folder = Folder::with(&[("lib/libamdgcn-preload.so", "")]);
    let home = folder.0.path().canonicalize().unwrap();
    let stub = format!("{}/lib/libamdgcn-preload.so", home.display());
    let plain = environment(&folder, &[]);
    assert_eq!([&plain["LD_PRELOAD"], &plain["RADV_DEBUG"], &plain["AMD_DEBUG"]], [&stub, "llvm", "usellvm"]);
    let cache = format!(".cache/amdgcn/mesa-{}", amdgcn::BUILD_ID);
    assert!(plain["MESA_SHADER_CACHE_DIR"].ends_with(&cache) && home.join(cache).is_dir());

    let own = [
        ("LD_PRELOAD", "libm.so.6"),
        ("RADV_DEBUG", "nonggc"),
        ("AMD_DEBUG", "ps"),
        ("MESA_SHADER_CACHE_DIR", "usual"),
    ];
    let extended = environment(&folder, &own);
    let expected = [&format!("libm.so.6:{stub}"), "nonggc,llvm", "ps,usellvm", &plain["MESA_SHADER_CACHE_DIR"]];
    assert_eq!(own.map(|(name, _)| &extended[name]), expected);
}

#[test]
fn names_what_is_missing() {
    let folder = Folder::with(&[("lib/libamdgcn-preload.so", ""), ("a:b/libamdgcn-preload.so", "")]);
    let status = |line| folder.command(line).env("XDG_CACHE_HOME", folder.0.path()).output().unwrap();
    assert_eq!(status("exec --plugins lib -- timeout 0.01 sleep 9").status.code(), Some(124));
    assert!(String::from_utf8_lossy(&status("exec --plugins lib -- absent").stderr).contains("cannot run absent"));
    assert!(folder.expect(1, "exec --plugins nowhere -- true").contains("no libamdgcn-preload.so in nowhere"));
    assert!(folder.expect(1, "exec --plugins a:b -- true").contains("a space or a colon"));
    folder.expect(2, "exec");
}
