//! Reading a file, or standard input where its name is `-`.

use anyhow::{Context, Result, ensure};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Bounds the memory that an endless stream can take, and keeps every offset within an error's 32 bits.
const MOST_BYTES: u64 = 1 << 30;

/// Whether the path stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call the input.
pub fn name(path: &Path) -> Cow<'_, str> {
    if is_standard(path) { "<stdin>".into() } else { path.to_string_lossy() }
}

/// Escapes the characters that would break a line, or that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    read_into(path, &mut bytes).map(|()| bytes)
}

/// Replaces the contents of `bytes`, and keeps its memory.
pub fn read_into(path: &Path, bytes: &mut Vec<u8>) -> Result<()> {
    bytes.clear();
    let mut fill = |source: &mut dyn Read| source.take(MOST_BYTES + 1).read_to_end(bytes);
    let size =
        if is_standard(path) { fill(&mut io::stdin()) } else { File::open(path).and_then(|mut file| fill(&mut file)) }
            .with_context(|| format!("cannot read {}", name(path)))?;
    ensure!(size as u64 <= MOST_BYTES, "{} is over the limit of 1 GiB for an input", name(path));
    Ok(())
}
