//! `amdgcn targets`.

use amdgcn::target::{Chip, Family, Features, Generation};
use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;

/// List the chips that --mcpu takes, and products that have them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  amdgcn targets | grep 'RX 6800'")]
pub struct Args {}

const HEADINGS: [&str; 5] = ["CHIP", "FAMILY", "WAVES", "OTHER NAMES", "PRODUCTS"];

pub fn run(_: &Args) -> crate::Outcome {
    let rows: Vec<_> = [HEADINGS.map(String::from)].into_iter().chain(Chip::all().map(row)).collect();
    let widths: [_; HEADINGS.len()] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let mut table = String::new();
    for row in &rows {
        let cells: Vec<_> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        writeln!(table, "{}", cells.join("  ").trim_end())?;
    }
    crate::output::write(Path::new("-"), table.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn row(chip: &Chip) -> [String; HEADINGS.len()] {
    let widest = chip.vliw.map_or(64, |vliw| vliw.lanes);
    let waves = if chip.has(Features::WAVE32) { format!("32, {widest}") } else { widest.to_string() };
    let products = PRODUCTS.iter().find(|(name, _)| *name == chip.name).map_or("", |(_, products)| products);
    [chip.name.into(), family(chip).into(), waves, chip.aliases.join(" "), products.into()]
}

fn family(chip: &Chip) -> &'static str {
    match (chip.vliw.map(|vliw| vliw.family), chip.generation) {
        (Some(Family::R600), _) => "R600",
        (Some(Family::R700), _) => "R700",
        (Some(Family::Evergreen), _) => "Evergreen",
        (Some(Family::Cayman), _) => "Cayman",
        (None, Generation::Gfx6) => "GCN 1",
        (None, Generation::Gfx7) => "GCN 2",
        (None, Generation::Gfx8) => "GCN 3, 4",
        (None, Generation::Gfx9) => "GCN 5",
        (None, Generation::Gfx10) => "RDNA 1",
        (None, Generation::Gfx10_3) => "RDNA 2",
        (None, Generation::Gfx11) => "RDNA 3",
        (None, Generation::Gfx11_5) => "RDNA 3.5",
        (None, Generation::Gfx12) => "RDNA 4",
    }
}

/// A few of each chip's, all called Radeon unless they say otherwise. They are here since no driver needs them.
const PRODUCTS: &[(&str, &str)] = &[
    ("r600", "HD 2900"),
    ("r630", "HD 2600, HD 3650"),
    ("rs880", "HD 3200, HD 4200"),
    ("rv610", "HD 2400, HD 3450"),
    ("rv670", "HD 3850, HD 3870"),
    ("rv710", "HD 4350, HD 4550"),
    ("rv730", "HD 4650, HD 4670"),
    ("rv770", "HD 4770, HD 4850, HD 4870"),
    ("cedar", "HD 5450, HD 6310"),
    ("cypress", "HD 5850, HD 5870, HD 5970"),
    ("juniper", "HD 5750, HD 5770"),
    ("redwood", "HD 5570, HD 5670"),
    ("sumo", "HD 6410D, HD 6550D"),
    ("barts", "HD 6850, HD 6870"),
    ("caicos", "HD 6450"),
    ("cayman", "HD 6950, HD 6970, HD 7660D"),
    ("turks", "HD 6570, HD 6670"),
    ("gfx600", "HD 7950, HD 7970, R9 280X"),
    ("gfx601", "HD 7770, HD 7870, R9 270X"),
    ("gfx602", "R7 240, R7 250, R5 M330"),
    ("gfx700", "A10-7850K"),
    ("gfx701", "FirePro W8100, FirePro W9100"),
    ("gfx702", "R9 290, R9 290X, R9 390"),
    ("gfx703", "A4-5000, E1-2100"),
    ("gfx704", "HD 7790, R7 260X"),
    ("gfx801", "A10-8700P, FX-8800P"),
    ("gfx802", "R9 285, R9 380"),
    ("gfx803", "R9 Fury, RX 460, RX 480, RX 580"),
    ("gfx805", "FirePro S7150, FirePro W7100"),
    ("gfx810", "A6-9220, A9-9420"),
    ("gfx900", "RX Vega 56, RX Vega 64"),
    ("gfx902", "Ryzen 3 2200G, Ryzen 5 2400G"),
    ("gfx904", "Pro Vega 16, Pro Vega 20"),
    ("gfx906", "Radeon VII, Instinct MI50"),
    ("gfx909", "Athlon 3000G, Ryzen 3 3200U"),
    ("gfx90c", "Ryzen 7 4700G, Ryzen 5 5600G"),
    ("gfx1010", "RX 5600 XT, RX 5700 XT"),
    ("gfx1011", "Pro 5600M, Pro V520"),
    ("gfx1012", "RX 5500 XT"),
    ("gfx1013", "BC-250"),
    ("gfx1030", "RX 6800, RX 6900 XT"),
    ("gfx1031", "RX 6700 XT"),
    ("gfx1032", "RX 6600, RX 6650 XT"),
    ("gfx1033", "Steam Deck"),
    ("gfx1034", "RX 6400, RX 6500 XT"),
    ("gfx1035", "660M, 680M"),
    ("gfx1036", "610M, Ryzen 7 7700X"),
    ("gfx1100", "RX 7900 XT, RX 7900 XTX"),
    ("gfx1101", "RX 7700 XT, RX 7800 XT"),
    ("gfx1102", "RX 7600"),
    ("gfx1103", "760M, 780M"),
    ("gfx1150", "880M, 890M"),
    ("gfx1151", "8050S, 8060S"),
    ("gfx1152", "840M, 860M"),
    ("gfx1200", "RX 9060 XT"),
    ("gfx1201", "RX 9070, RX 9070 XT"),
];

#[cfg(test)]
#[test]
fn products_belong_to_known_chips() {
    PRODUCTS.iter().for_each(|(name, _)| assert_eq!(Chip::named(name).unwrap().name, *name));
}
