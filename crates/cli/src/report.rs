//! How failures reach the user: a message on standard error, and an exit status.

use crate::input;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anyhow::{Result, anyhow};
use std::io::{self, ErrorKind, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::ExitCode;

/// Wrong usage that clap cannot see. It ends the program with status 2.
pub fn usage(message: impl std::fmt::Display) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).into()
}

/// An error in the text `source`, which was read from `path`. It is shown with its line and column.
pub fn in_source(error: &amdgcn::Error, path: &Path, source: &[u8]) -> anyhow::Error {
    let file = input::name(path).into_owned();
    let cause = match error.kind() {
        amdgcn::ErrorKind::Internal => format!("a bug in amdgcn: {error}"),
        _ => error.to_string(),
    };
    match error.origin() {
        Some(origin) => Located::new(cause, file, source, origin as usize).into(),
        None => anyhow!("{file}: {cause}"),
    }
}

/// The number and the text of the line that holds a byte of `source`.
pub fn line_at(source: &[u8], origin: u32) -> (usize, String) {
    let Located { line_number, line, .. } = Located::new(String::new(), String::new(), source, origin as usize);
    (line_number, line)
}

#[derive(Debug, thiserror::Error)]
#[error("{file}:{line_number}: {cause}")]
struct Located {
    cause: String,
    file: String,
    line_number: usize,
    line: String,
    /// In bytes of `line`.
    offset: usize,
}

impl Located {
    fn new(cause: String, file: String, source: &[u8], origin: usize) -> Self {
        let (before, after) = source.split_at(origin.min(source.len()));
        let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
        let is_newline = |&byte: &u8| byte == b'\n';
        let head = String::from_utf8_lossy(before.rsplit(is_newline).next().unwrap_or_default());
        let tail = String::from_utf8_lossy(after.split(is_newline).next().unwrap_or_default());
        let line = format!("{head}{}", tail.trim_end_matches('\r'));
        Self { cause, file, line_number: before.split(is_newline).count(), line, offset: head.len() }
    }

    fn group(&self) -> Group<'_> {
        let mark = AnnotationKind::Primary.span(self.offset..self.offset);
        let snippet = Snippet::source(&self.line).path(&self.file).line_start(self.line_number).annotation(mark);
        Level::ERROR.primary_title(&self.cause).element(snippet)
    }
}

/// Shows an error, and gives the exit status that goes with it.
pub fn failure(error: &anyhow::Error) -> ExitCode {
    if let Some(error) = error.downcast_ref::<clap::Error>() {
        // `--help` and `--version` come this way too.
        return match (error.print(), error.use_stderr()) {
            (_, true) => ExitCode::from(2),
            (Ok(()), false) => ExitCode::SUCCESS,
            (Err(_), false) => ExitCode::FAILURE,
        };
    }
    // Whoever closed the pipe has seen enough.
    if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
        show(match error.downcast_ref::<Located>() {
            Some(located) => located.group(),
            None => Group::with_title(Level::ERROR.primary_title(format!("{error:#}"))),
        });
    }
    ExitCode::FAILURE
}

pub fn warning(message: &str) {
    show(Group::with_title(Level::WARNING.primary_title(message)));
}

fn show(group: Group) {
    // There is nowhere to report that standard error is closed.
    let _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[group]));
}

/// Turns a panic into an error, so that a bug of ours costs one input and gives status 1.
pub fn catch_bugs<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("stopped by a bug in amdgcn")))
}
