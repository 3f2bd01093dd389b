//! The table of `--stats`: a row for each module that was written.

use crate::input;
use amdgcn::object::{Entry, Program};
use anyhow::Result;
use std::path::Path;
use std::time::Duration;

pub struct Stats {
    pub parse: Duration,
    /// From the module to the bytes of the output.
    pub compile: Duration,
    /// Absent if the module was only printed.
    pub figures: Option<Figures>,
}

pub type Figures = [u32; COLUMNS.len()];

/// A heading, an entry point's figure, and how those of several entry points combine.
type Column = (&'static str, fn(&Entry) -> u32, fn(u32, u32) -> u32);

const COLUMNS: [Column; 9] = [
    ("instructions", |entry| entry.usage.instructions, u32::saturating_add),
    ("bytes", |entry| entry.size, u32::saturating_add),
    ("vgprs", |entry| entry.usage.vgprs, u32::max),
    ("sgprs", |entry| entry.usage.sgprs, u32::max),
    ("scratch", |entry| entry.usage.scratch, u32::max),
    ("waves", |entry| entry.usage.waves, u32::min),
    ("lds", |entry| entry.usage.lds, u32::max),
    ("spilled_vgprs", |entry| entry.usage.spilled_vgprs, u32::saturating_add),
    ("spilled_sgprs", |entry| entry.usage.spilled_sgprs, u32::saturating_add),
];

pub fn figures(program: &Program) -> Figures {
    COLUMNS.map(|(_, figure, combine)| program.entries.iter().map(figure).reduce(combine).unwrap_or(0))
}

pub fn table(rows: &[(&Path, Stats)]) -> Result<Vec<u8>> {
    let mut table = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
    table.write_record(["file", "parse_us", "compile_us"].into_iter().chain(COLUMNS.map(|(heading, ..)| heading)))?;
    for (path, stats) in rows {
        let name = input::name(path);
        // The same path, in a form that no spreadsheet takes for a formula.
        let file = if name.starts_with(['=', '+', '-', '@']) { format!("./{name}") } else { name.into_owned() };
        let times = [stats.parse, stats.compile].map(|time| format!("{:.1}", time.as_secs_f64() * 1e6));
        let figures = stats.figures.map(|figures| figures.map(|figure| figure.to_string())).unwrap_or_default();
        table.write_record([file].into_iter().chain(times).chain(figures))?;
    }
    Ok(table.into_inner()?)
}
