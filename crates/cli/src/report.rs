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
        Some(origin) => Located { cause, file, line: Line::at(source, origin) }.into(),
        None => anyhow!("{file}: {cause}"),
    }
}

/// The line of a text that holds a certain byte.
#[derive(Debug)]
pub struct Line {
    pub number: usize,
    pub text: String,
    /// Of that byte in `text`.
    offset: usize,
}

impl Line {
    pub fn at(source: &[u8], origin: u32) -> Self {
        let (before, after) = source.split_at(source.len().min(origin as usize));
        let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
        let ends_line = |&byte: &u8| byte == b'\n' || byte == b'\r';
        let pairs = before.windows(2).filter(|pair| pair == b"\r\n").count();
        let head = String::from_utf8_lossy(before.rsplit(ends_line).next().unwrap_or_default());
        let tail = String::from_utf8_lossy(after.split(ends_line).next().unwrap_or_default());
        Self { number: before.split(ends_line).count() - pairs, text: format!("{head}{tail}"), offset: head.len() }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{file}:{}: {cause}", line.number)]
struct Located {
    cause: String,
    file: String,
    line: Line,
}

impl Located {
    fn group(&self) -> Group<'_> {
        let Line { number, ref text, offset } = self.line;
        let mark = AnnotationKind::Primary.span(offset..offset);
        let snippet = Snippet::source(text).path(&self.file).line_start(number).annotation(mark);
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
