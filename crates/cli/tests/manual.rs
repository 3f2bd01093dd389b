//! The manual's snippets of Rust. `tools/test-docs` holds the pages to this text.

use amdgcn::target::Chip;
use amdgcn::{Compiler, Options, Result};

#[test]
fn a_module_is_read_printed_and_checked() -> Result<()> {
    let (chip, source) = (Chip::named("gfx1030")?, include_bytes!("programs/loop_exits.ll"));

    let mut module = amdgcn::ir::Module::default();
    amdgcn::text::Reader::for_chip(chip).read(source, &mut module)?;
    let text = amdgcn::text::print(&module);

    assert!(text.contains("define amdgpu_cs void @main("), "{text}");
    let (mut compiler, options) = (Compiler::new(chip), Options::default());

    use amdgcn_sim::check::{self, Effort, Settings, Verdict};

    let settings = Settings { seed: 1, effort: Effort::QUICK };
    let report = check::compiled(&mut compiler, &module, &options, settings)?;
    assert_eq!(report.verdict, Verdict::Pass);
    Ok(())
}
