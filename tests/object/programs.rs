//! What a program says of its entry points, and what it refuses to hold.

use amdgcn::object::Program;
use amdgcn::target::Chip;
use amdgcn::{Compiler, ErrorKind, Options, Result, ir, text};

const HSA: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";

fn compile(chip: &str, source: &str) -> Result<Program> {
    let (chip, mut module) = (Chip::named(chip)?, ir::Module::default());
    text::Reader::for_chip(chip).read(source.as_bytes(), &mut module)?;
    Compiler::new(chip).compile(&module, &Options { listing: true, ..Options::default() })
}

#[test]
fn each_entry_point_is_listed_in_its_own_wave_size() {
    let shader = |lanes: u32| {
        format!(
            r#"define amdgpu_vs float @wave{lanes}(float %x, float %y) "target-features"="+wavefrontsize{lanes}" {{
                 %less = fcmp olt float %x, 1.0
                 %chosen = select i1 %less, float %x, float %y
                 ret float %chosen
               }}
            "#
        )
    };
    for order in [[32, 64], [64, 32]] {
        let listing = compile("gfx1030", &order.map(shader).concat()).unwrap().listing.unwrap();
        let masks =
            listing.lines().filter(|line| line.contains("v_cndmask")).filter_map(|line| line.rsplit(' ').next());
        assert!(masks.eq(order.map(|lanes| if lanes == 32 { "vcc_lo" } else { "vcc" })), "{listing}");
    }
}

#[test]
fn names_that_a_symbol_table_would_confuse_are_refused() {
    let kernel = |name: &str| format!("define amdgpu_kernel void @\"{name}\"() {{ ret void }}\n");
    let refusal = |source: String| compile("gfx900", &source).unwrap_err().to_string();
    assert!(refusal(kernel("a\\00b")).contains("has a NUL"));
    assert!(refusal(format!("{HSA}{}{}", kernel("a"), kernel("a.kd"))).contains("\"a.kd\" belongs to a kernel's"));
    assert!(compile("gfx900", &format!("{HSA}{}{}", kernel("a"), kernel("b.kd"))).is_ok());
}

#[test]
fn a_group_size_that_no_launch_can_have_says_nothing() {
    for (range, most) in [("1,64", 64), ("0,0", 1024), ("65,64", 1024), ("1,4000000000", 1024)] {
        let source =
            format!(r#"{HSA}define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="{range}" {{ ret void }}"#);
        let program = compile("gfx900", &source).unwrap();
        assert_eq!(program.entries[0].kernel.as_ref().unwrap().max_group_size, most, "{range}");
    }
}

#[test]
fn the_user_data_of_a_vliw_shader_must_fit_in_a_constant_buffer() {
    let shader = |more: &str| {
        format!("define amdgpu_vs void @main({}{more}) {{ ret void }}", ["<128 x i32> inreg"; 128].join(", "))
    };
    assert_eq!(compile("cayman", &shader("")).unwrap().entries[0].usage.user_sgprs, 16384);
    assert_eq!(compile("cayman", &shader(", i32 inreg")).unwrap_err().kind(), ErrorKind::Limit);
}
