//! Output files: each is written whole or not at all, and `-` is standard output.

use crate::input::is_standard;
use crate::report;
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// `NAME.ll` becomes `NAME` with the suffix. Any other name gets it at its end.
pub fn name_for(input: &Path, suffix: &str) -> OsString {
    let stem = match input.extension() {
        _ if is_standard(input) => Some("stdin".as_ref()),
        Some(extension) if extension == "ll" => input.file_stem(),
        _ => input.file_name(),
    };
    [stem.unwrap_or_default(), suffix.as_ref()].into_iter().collect()
}

/// Refuses an output that is the input, by whatever path or symbolic link.
pub fn spare(input: &Path, output: &Path) -> Result<()> {
    let file = |path: &Path| path.canonicalize().ok().filter(|file| !is_standard(path) && file.is_file());
    match file(output) {
        Some(target) if file(input).as_ref() == Some(&target) => Err(overwrites_input(output)),
        _ => Ok(()),
    }
}

pub fn overwrites_input(output: &Path) -> anyhow::Error {
    report::usage(format!("the output {} would overwrite an input", output.display()))
}

pub fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))
}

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
