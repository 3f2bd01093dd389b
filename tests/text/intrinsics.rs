//! The table against LLVM's: every name, with its overloads, must be one that LLVM knows and whose types it accepts.

use crate::{llvm, read};
use amdgcn::ir::*;
use amdgcn::text::print;

fn all() -> Vec<Intrinsic> {
    use {BufferKind as B, ImageKind as I};
    let mut all: Vec<Intrinsic> = Math::ALL.iter().map(|&op| op.into()).collect();
    // LLVM has this one only under the r600 triple's name.
    all.extend(Gpu::ALL.iter().filter(|&&op| op != Gpu::ImplicitArguments).map(|&op| Intrinsic::from(op)));
    let atomics = || AtomicOp::ALL.iter().copied();
    let buffers = [B::Load, B::LoadFormat, B::TypedLoad, B::Store, B::StoreFormat, B::TypedStore];
    for kind in buffers.into_iter().chain(atomics().map(B::Atomic)) {
        all.extend([false, true].map(|indexed| Intrinsic::from(BufferOp { kind, indexed })));
    }
    let images = [I::Sample, I::Gather4, I::GetLod, I::GetResInfo, I::Load, I::MsaaLoad, I::Store];
    for kind in images.into_iter().chain(atomics().filter(|&op| op != AtomicOp::FAdd).map(I::Atomic)) {
        for variant in (0..=ImageVariant::all().bits()).map(ImageVariant::from_bits_truncate) {
            let ops = Dim::ALL.iter().map(|&dim| ImageOp { kind, dim, variant });
            all.extend(ops.filter(|op| op.exists()).map(Intrinsic::from));
        }
    }
    all
}

/// A type that fits the slot.
fn example(slot: Slot, intrinsic: Intrinsic, module: &Module) -> Type {
    let Slot::Any(_, class) = slot else { return slot.resolve(&[Type::I32; 6]).unwrap() };
    let is_float = class != Class::Atomic || intrinsic.to_string().contains("atomic.f");
    let first = if is_float && intrinsic != Gpu::MovDpp.into() { Type::FLOAT } else { Type::I32 };
    let vectors = [(Type::I32, 8), (Type::I32, 4), (Type::HALF, 2), (Type::FLOAT, 3)].map(|(ty, n)| ty.with_lanes(n));
    let candidates = [first, Type::I32, Type::pointer(space::LDS)].into_iter().chain(vectors);
    candidates.into_iter().find(|&ty| class.admits(ty, module)).unwrap()
}

#[test]
fn llvm_knows_every_intrinsic() -> amdgcn::Result<()> {
    let mut b = Builder::new();
    let function = b.declare_function("f", Convention::Ps, Type::VOID, &[Type::I32])?;
    b.module_mut().functions[function].params[0].in_sgprs = true;
    b.begin_function(function)?;
    for intrinsic in all() {
        let signature = intrinsic.signature();
        let types = |slots: &[Slot]| slots.iter().map(|&slot| example(slot, intrinsic, b.module())).collect::<Vec<_>>();
        let (results, params) = (types(signature.results()), types(signature.params()));
        let mut operands = params.into_iter().map(|ty| b.zero(ty)).collect::<amdgcn::Result<Vec<_>>>()?;
        if intrinsic == Gpu::InitExecFromInput.into() {
            operands[0] = b.module().functions[function].params[0].value;
        }
        let result = match results[..] {
            [] => Type::VOID,
            [only] => only,
            _ => b.module_mut().struct_type(&results)?,
        };
        b.typed_intrinsic(intrinsic, result, &operands)?;
    }
    b.ret(None)?;
    let printed = print(&b.finish()?);
    // LLVM gives attributes to the declarations that it recognises, and to no others.
    let echoed = llvm::run_text("opt-22 -S -o -", &printed);
    let declarations: Vec<_> =
        echoed.lines().filter(|line| line.starts_with("declare") && line.contains("@llvm.")).collect();
    assert!(declarations.len() > 600);
    assert_eq!(declarations.into_iter().filter(|line| !line.contains(") #")).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(calls(&read(&echoed)?), calls(&read(&printed)?));
    Ok(())
}

fn calls(module: &Module) -> Vec<Intrinsic> {
    let intrinsic = |inst: &Inst| if let Op::Intrinsic(intrinsic, _) = inst.op { Some(intrinsic) } else { None };
    module.values.values().filter_map(intrinsic).collect()
}

#[test]
fn every_name_leads_back_to_its_intrinsic() {
    for intrinsic in all().into_iter().filter(|&intrinsic| intrinsic != Gpu::Ldexp.into()) {
        assert_eq!(Intrinsic::named(&intrinsic.to_string()), Some(intrinsic));
        assert_eq!(Intrinsic::named(&format!("{intrinsic}.v4f32.p5i8")), Some(intrinsic));
        assert_eq!(Intrinsic::named(&format!("{intrinsic}.float")), Some(intrinsic));
        assert_eq!(Intrinsic::named(&format!("{intrinsic}.other")), None);
    }
}

#[test]
fn other_spellings_mean_the_same() {
    for (other, ours) in [
        ("llvm.amdgcn.wwm.i32", "llvm.amdgcn.strict.wwm"),
        ("llvm.amdgcn.ldexp.f32", "llvm.ldexp"),
        ("llvm.amdgcn.raw.ptr.buffer.atomic.add.i32", "llvm.amdgcn.raw.buffer.atomic.add"),
        ("llvm.amdgcn.struct.ptr.tbuffer.load.v2f32", "llvm.amdgcn.struct.tbuffer.load"),
    ] {
        assert_eq!(Intrinsic::named(other).unwrap().to_string(), ours);
    }
}
