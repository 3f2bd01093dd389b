//! Runs the program as a user would.

// Each test file uses a part of this.
#![allow(dead_code)]

use std::fs;
use std::process::{Command, Output};
use tempfile::TempDir;

pub const SHADER: &str = "define amdgpu_vs float @main(float %x) {\n  %y = fadd float %x, 1.0\n  ret float %y\n}\n";

/// A folder in which the program runs.
pub struct Folder(pub TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_amdgcn"));
        command.current_dir(&self.0).args(line.split(' ')).env("NO_COLOR", "1");
        command
    }

    /// Runs a command line that must end with `status`, and gives its messages.
    #[track_caller]
    pub fn expect(&self, status: i32, line: &str) -> String {
        let Output { status: found, stderr, .. } = self.command(line).output().unwrap();
        let messages = String::from_utf8(stderr).unwrap();
        assert_eq!(found.code(), Some(status), "{line}: {messages}");
        messages
    }

    /// Runs a command line that must succeed, and gives what it prints.
    #[track_caller]
    pub fn print(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Runs `amdgcn check`, and gives the number of files that pass and the rest of the report.
    pub fn check(&self, names: &[&str], chip: &str, flags: &str) -> (usize, String) {
        let output = self.command(&format!("check {} --mcpu {chip}{flags}", names.join(" "))).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        let (passed, others): (Vec<_>, Vec<_>) = report.lines().partition(|line| line.starts_with("pass "));
        (passed.len(), others.join("\n"))
    }

    /// Runs another program, which must succeed.
    #[track_caller]
    pub fn tool(&self, line: &str) {
        let mut words = line.split(' ');
        let status = Command::new(words.next().unwrap()).current_dir(&self.0).args(words).status();
        assert!(status.expect("LLVM 22's tools are installed").success(), "{line}");
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

/// A chip of each generation.
pub const CHIPS: [&str; 8] = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1200"];

/// Asks that each module, given by name and text, passes `amdgcn check` on the chips that it suits, under each of `flags`.
pub fn check_everywhere(programs: &[(String, String)], flags: &[&str]) {
    let folder = Folder::with(&programs.iter().map(|(name, text)| (&name[..], &text[..])).collect::<Vec<_>>());
    for chip in CHIPS {
        let suits =
            |text: &str| text.lines().find(|line| line.starts_with("; chips:")).is_none_or(|line| line.contains(chip));
        let names: Vec<_> = programs.iter().filter(|(_, text)| suits(text)).map(|(name, _)| &name[..]).collect();
        for flags in flags {
            let (passed, others) = folder.check(&names, chip, flags);
            assert_eq!(passed, names.len(), "{chip}{flags}:\n{others}");
        }
    }
}
