//! Writing a file whole or not at all, or standard output where its name is `-`.

use crate::input::is_standard;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if is_standard(path) {
        let mut out = io::stdout().lock();
        return out.write_all(bytes).and_then(|()| out.flush()).context("cannot write to standard output");
    }
    match create(path, bytes) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => replace(path, bytes),
        done => done,
    }
    .with_context(|| format!("cannot write {}", path.display()))
}

fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    File::create_new(path)?.write_all(bytes).inspect_err(|_| discard(path))
}

/// The old contents stay until the new ones are complete.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A rename would put a file in place of a device, a pipe or a dangling link.
    if !path.is_file() {
        return fs::write(path, bytes);
    }
    let target = path.canonicalize()?;
    let mut draft = target.clone().into_os_string();
    draft.push(format!(".{}.tmp", std::process::id()));
    let draft = Path::new(&draft);
    create(draft, bytes)?;
    fs::rename(draft, target).inspect_err(|_| discard(draft))
}

/// The error that led here is the one worth reporting.
fn discard(path: &Path) {
    let _ = fs::remove_file(path);
}
