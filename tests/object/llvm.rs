//! LLVM's tools, and ELF files as llvm-readelf sees them.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Command;
use tempfile::NamedTempFile;

pub fn temporary(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

/// What a command line writes for the input. It may not even warn.
pub fn run(line: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let (input, mut words) = (temporary(input), line.split_whitespace());
    let done = Command::new(words.next().unwrap()).args(words).arg(input.path()).output();
    let done = done.unwrap_or_else(|error| panic!("{line}: {error}; tools/test installs LLVM"));
    assert!(done.status.success() && done.stderr.is_empty(), "{line}: {}", String::from_utf8_lossy(&done.stderr));
    done.stdout
}

pub fn run_text(line: &str, input: impl AsRef<[u8]>) -> String {
    String::from_utf8(run(line, input)).unwrap()
}

pub fn hex(digits: &str) -> u64 {
    u64::from_str_radix(digits.trim_start_matches("0x"), 16).unwrap()
}

#[derive(Debug, Default)]
pub struct Section {
    pub index: usize,
    pub address: u64,
    pub offset: usize,
    pub size: usize,
    pub align: u32,
}

#[derive(Debug, PartialEq)]
pub struct Symbol {
    pub value: u64,
    pub size: u32,
    pub kind: String,
    pub local: bool,
    /// A section's name, or readelf's word for a special index.
    pub section: String,
}

#[derive(Debug, PartialEq)]
pub struct Relocation {
    pub offset: u64,
    pub kind: String,
    pub symbol: String,
    /// `None` in a REL section.
    pub addend: Option<i64>,
}

pub struct Elf {
    pub bytes: Vec<u8>,
    dump: String,
}

impl Elf {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { dump: run_text("llvm-readelf-22 --all --hash-symbols", &bytes), bytes }
    }

    /// The words of each line from the one that starts with `title` up to a blank one.
    pub fn table(&self, title: &str) -> impl Iterator<Item = Vec<&str>> {
        let lines = self.dump.lines().skip_while(move |line| !line.trim_start().starts_with(title)).skip(1);
        lines.take_while(|line| !line.is_empty()).map(|line| line.split_whitespace().collect())
    }

    /// The lines of the file header that say what the file is for.
    pub fn identity(&self) -> Vec<Vec<&str>> {
        let header = self.table("ELF Header").take_while(|row| row[0] != "There");
        header.filter(|row| ["Magic:", "Type:", "Machine:", "Flags:"].contains(&row[0])).collect()
    }

    pub fn sections(&self) -> BTreeMap<&str, Section> {
        let rows = self.table("Section Headers").take_while(|row| row[0] != "Key").skip(2).zip(1..);
        let parse = |(row, index): (Vec<_>, _)| {
            let row: &[&str] = &row[row.iter().position(|word: &&str| word.starts_with('.')).unwrap()..];
            let (offset, size, align) =
                (hex(row[3]) as usize, hex(row[4]) as usize, row[row.len() - 1].parse().unwrap());
            (row[0], Section { index, address: hex(row[2]), offset, size, align })
        };
        rows.map(parse).collect()
    }

    /// An absent section is an empty one.
    pub fn section(&self, name: &str) -> Section {
        self.sections().remove(name).unwrap_or_default()
    }

    pub fn contents(&self, name: &str) -> &[u8] {
        let section = self.section(name);
        &self.bytes[section.offset..][..section.size]
    }

    /// Less the absolute symbols in which llc notes register counts.
    pub fn symbols(&self, table: &str) -> BTreeMap<&str, Symbol> {
        let names: BTreeMap<_, _> = self.sections().into_iter().map(|(name, s)| (s.index.to_string(), name)).collect();
        let title = format!("Symbol table '{table}'");
        let rows = self.table(&title).skip(2).take_while(|row| row[0].ends_with(':')).filter(|row| row[6] != "ABS");
        rows.map(|row| {
            let section = names.get(row[6]).unwrap_or(&row[6]).to_string();
            let (size, local) = (row[2].parse().unwrap(), row[4] == "LOCAL");
            (row[7], Symbol { value: hex(row[1]), size, kind: row[3].into(), local, section })
        })
        .collect()
    }

    /// Those that apply to a section, in order.
    pub fn relocations(&self, section: &str) -> Vec<Relocation> {
        let titles = ["rel", "rela"].map(|form| format!("Relocation section '.{form}{section}'"));
        let rows = titles.iter().flat_map(|title| self.table(title).skip(1));
        let parse = |row: Vec<&str>| {
            let (symbol, addend) = match row[3..] {
                [addend] => ("", Some(hex(addend) as i64)),
                [_, symbol] => (symbol, None),
                [_, symbol, sign, addend] => (symbol, Some(hex(addend) as i64 * if sign == "-" { -1 } else { 1 })),
                _ => panic!("{row:?}"),
            };
            Relocation { offset: hex(row[0]), kind: row[2].into(), symbol: symbol.into(), addend }
        };
        let mut relocations: Vec<_> = rows.map(parse).collect();
        relocations.sort_by_key(|relocation| relocation.offset);
        relocations
    }

    pub fn metadata(&self) -> &str {
        self.dump.split_once("AMDGPU Metadata:").unwrap().1.split_once("\n...").unwrap().0
    }
}
