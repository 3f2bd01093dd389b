//! The reader, the Builder's checks, the verifier and the printer.

mod errors;
mod intrinsics;
mod legacy;
#[path = "../object/llvm.rs"]
#[expect(dead_code, reason = "only LLVM's tools are needed here, not ELF files")]
mod llvm;
mod robustness;

use amdgcn::ir::{Builder, Convention, Module, Op, Triple, Type};
use amdgcn::target::Chip;
use amdgcn::text::{Reader, print};

const TOUR: &str = include_str!("tour.ll");

/// The quick paths stay clear of the end of the text, so a short module needs this to reach them.
fn padded(text: &str) -> String {
    format!("{text}\n;{:300}", "")
}

fn read_for(chip: &str, text: impl AsRef<[u8]>) -> amdgcn::Result<Module> {
    let mut module = Module::default();
    Reader::for_chip(Chip::named(chip).unwrap()).read(text.as_ref(), &mut module).map(|()| module)
}

fn read(text: impl AsRef<[u8]>) -> amdgcn::Result<Module> {
    read_for("gfx900", text)
}

fn reprint(text: impl AsRef<[u8]>) -> String {
    print(&read(text).unwrap())
}

/// The instructions of a module as we print them, a line each.
fn instructions(module: &Module) -> String {
    print(module).lines().filter_map(|line| line.strip_prefix("  ")).flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn llvm_sees_the_same_instructions_after_a_round_trip() {
    let as_llvm_sees = |text: &str| {
        let text = llvm::run_text("opt-22 -S -passes=strip -o -", text);
        let lines = text
            .lines()
            .filter(|line| line.starts_with("  %") || line.starts_with("  store") || line.starts_with("  fence"));
        lines.map(|line| line.split(", !").next().unwrap().replace(" fastcc", "")).collect::<Vec<_>>()
    };
    // What the reader is documented to drop, and the types that the printer names otherwise.
    let original = TOUR.replace("samesign ", "").replace("tail call noundef range(i32 0, 64)", "call");
    let (original, ours) = (as_llvm_sees(&original), as_llvm_sees(&reprint(TOUR)));
    assert_eq!(original.len(), ours.len());
    let has_named_type = |line: &str| {
        line.contains("alloca %")
            || line.contains(" %0 ")
            || line.contains("nuw %")
            || line.contains("value %")
            || line.contains("byval")
    };
    let compared = original.iter().zip(&ours).filter(|(line, _)| !has_named_type(line));
    assert!(compared.inspect(|(original, ours)| assert_eq!(original, ours)).count() > 25);
}

#[test]
fn metadata_attributes_and_constants_survive_printing() {
    let printed = reprint(TOUR);
    for expected in [
        r#"c"a\22\5C\00\FF""#,
        "[i16 1, i16 -2, i16 -3]",
        "float 0x7FF4000000000000",
        "{ i128 -2, i65 -18446744073709551616, bfloat 0xR3F80, half 0xH3E00, double 0x01A56E1FC2F8F359 }",
        r#"@"tour \E2\9C\93"(ptr addrspace(1) noalias align 16 %0, ptr addrspace(4) byref(%struct."#,
        r#""target-features"="+wavefrontsize64,-wavefrontsize32,+cumode" "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math-f32"="preserve-sign,preserve-sign" !reqd_work_group_size !0"#,
        "!0 = !{i32 64, i32 1, i32 1}\n!1 = !{i32 0, i32 64}\n!2 = !{float 2.5}\n!3 = !{}\n!4 = !{i32 -4, i32 10}\n!5 = !{i32 1}",
    ] {
        assert!(printed.contains(expected), "{expected} is not in\n{printed}");
    }
    assert_eq!(
        instructions(&read(&printed).unwrap()).lines().count(),
        instructions(&read(TOUR).unwrap()).lines().count()
    );
}

#[test]
fn constants_that_start_alike_stay_apart() {
    let constants = [
        "i32 -10000000",
        "i32 -100000001",
        "i64 -100000001",
        "float 1.000000e+01",
        "double 1.000000e+01",
        "double 1.000000e+010",
        "<2 x i32> <i32 10000000, i32 1>",
        "<2 x i32> <i32 10000000, i32 2>",
    ];
    let stores = |constants: &[&str]| {
        let body: String = constants.iter().map(|constant| format!("  store {constant}, ptr %p\n")).collect();
        let module = read(format!("define amdgpu_cs void @main(ptr %p) {{\n{body}  ret void\n}}")).unwrap();
        instructions(&module).replace("ret void\n", "")
    };
    let twice: Vec<_> = constants.iter().flat_map(|&constant| [constant; 2]).collect();
    assert_eq!(stores(&twice), twice.iter().map(|&constant| stores(&[constant])).collect::<String>());
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let clean = reprint(TOUR);
    let in_body = |change: fn(&str) -> String| -> String {
        TOUR.lines()
            .map(|line| if line.starts_with("  ") && !line.contains('"') { change(line) } else { line.into() } + "\n")
            .collect()
    };
    for variant in [
        TOUR.replace('\n', "\r\n"),
        TOUR.replace('\n', "\r"),
        format!("\u{feff}{TOUR}"),
        TOUR.trim_end().to_owned(),
        in_body(|line| line.replace(' ', "\t ")),
        in_body(|line| line.replace(", ", ",").replace(" = ", "=")),
        in_body(|line| line.replace(", ", " ; комментарий\n  , /* more */ ")),
    ] {
        assert_eq!(reprint(variant), clean);
    }
    assert_eq!(reprint([b"; \xff\xfe Latin-1\n", TOUR.as_bytes()].concat()), clean);
}

#[test]
fn hand_written_ir_needs_no_declarations() {
    let module = read(padded(
        "define amdgpu_kernel void @k(float addrspace(1)* %out, %node* %list, void (i32)* %unused) {
           %p = alloca %pair
           %q = getelementptr %pair, %pair* %p, i32 0, i32 1
           %x = load float, float* %q
           call float @llvm.fabs(float %x) nounwind readnone
           call void @llvm.lifetime.start.p0i8(i64 8, i8* null)
           call void @llvm.dbg.value(metadata float %x, metadata !7, metadata !DIExpression())
             #dbg_value(float %x, !7, !DIExpression(), !9)
           %same = call float @llvm.expect(float %1, float 0.1)
           %7 = insertvalue { i32, %pair } poison, float %same, 1, 1
           store float %same, float addrspace(1)* %out ret void
         }
         %pair = type { i32, float }
         %node = type { %node* }",
    ));
    let module = module.unwrap();
    assert_eq!(module.triple, Triple::Hsa);
    let expected = "\
%3 = alloca { i32, float }, i32 1, align 4, addrspace(5)
%4 = addrspacecast ptr addrspace(5) %3 to ptr
%5 = getelementptr { i32, float }, ptr %4, i32 0, i32 1
%6 = load float, ptr %5, align 4
%7 = call float @llvm.fabs.f32(float %6)
%8 = extractvalue %struct.1 poison, 1
%9 = insertvalue { i32, float } %8, float %7, 1
%10 = insertvalue %struct.1 poison, { i32, float } %9, 1
store float %7, ptr addrspace(1) %0, align 4
ret void
";
    assert_eq!(instructions(&module), expected);
}

#[test]
fn instructions_carry_their_offsets() {
    let text = padded("define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1\n  %x = mul i32 %2, %2\n  ret i32 %x\n}");
    let module = read(&text).unwrap();
    let entry = module.functions.values().next().unwrap().blocks[0];
    let origins: Vec<_> = module.instructions(entry).map(|value| module[value].origin as usize).collect();
    assert_eq!(origins, ["%2 =", "%x =", "ret"].map(|start| text.find(start).unwrap()));
}

#[test]
fn a_reader_gives_the_same_module_whatever_it_read_before() {
    let (mut reader, mut module) = (Reader::new(), Module::default());
    reader.read(TOUR.as_bytes(), &mut module).unwrap();
    let first = format!("{:?}", module.values);
    reader.read(&TOUR.as_bytes()[..TOUR.len() / 2], &mut module).unwrap_err();
    assert!(module.functions.is_empty());
    reader.read(TOUR.as_bytes(), &mut module).unwrap();
    assert_eq!(format!("{:?}", module.values), first);
}

#[test]
fn a_phi_behind_an_alloca_in_the_entry_block_is_refused() -> amdgcn::Result<()> {
    let mut b = Builder::new();
    let function = b.declare_function("f", Convention::Cs, Type::VOID, &[])?;
    b.begin_function(function)?;
    b.phi(Type::I32)?;
    b.entry_alloca(Type::I32)?;
    b.ret(None)?;
    assert!(amdgcn::ir::verify(b.module()).is_err_and(|error| error.to_string().contains("entry block")));
    Ok(())
}

#[test]
fn phis_can_be_added_to_a_finished_block_and_filled_in_turn() -> amdgcn::Result<()> {
    let mut b = Builder::new();
    let function = b.declare_function("f", Convention::Cs, Type::VOID, &[Type::I32])?;
    let selector = b.module().functions[function].params[0].value;
    b.begin_function(function)?;
    let (join, arms) = (b.create_block(), [(); 9].map(|()| b.create_block()));
    let cases: Vec<_> = (1..9).map(|number| (arms[number], b.i32(number as u32))).collect();
    b.switch(selector, arms[0], &cases)?;
    b.position_at_end(join)?;
    b.ret(None)?;
    let phis = [b.phi(Type::I32)?, b.phi(Type::I32)?];
    for (number, arm) in (0..).zip(arms) {
        b.position_at_end(arm)?;
        b.jump(join)?;
        for (phi, value) in phis.into_iter().zip([number, 100 + number]) {
            let value = b.i32(value);
            b.add_incoming(phi, arm, value)?;
        }
    }
    let mut module = b.finish()?;
    let copy = module.duplicate(phis[0]);
    module.map_operands(copy, |_| selector);
    for (phi, first) in phis.into_iter().zip([0, 100]) {
        let Op::Phi(edges) = module[phi].op else { panic!("not a phi") };
        let incoming = module.edges(edges).iter().map(|&(from, value)| (from, module.constant_bits(value).unwrap()));
        assert!(incoming.eq(arms.into_iter().zip(first..)));
    }
    Ok(())
}

#[test]
fn a_value_of_another_function_is_refused() -> amdgcn::Result<()> {
    let mut b = Builder::new();
    let [f, g] =
        ["f", "g"].map(|name| b.declare_function(name, Convention::Callable, Type::I32, &[Type::I32]).unwrap());
    let param = b.module().functions[f].params[0].value;
    for function in [f, g] {
        b.begin_function(function)?;
        b.ret(Some(param))?;
    }
    assert!(b.ret(Some(param)).unwrap_err().message().contains("terminator"));
    assert!(b.finish().unwrap_err().message().contains("in the same function"));
    Ok(())
}
