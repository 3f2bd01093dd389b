//! Instructions, each as an opcode with its flags, operands, and metadata.

use super::values::signed;
use super::{Printer, Quoted};
use crate::import::attributes::{FLAG_WORDS, METADATA_FLAGS};
use crate::ir::{
    Access, Aggregate, BinaryOp, Block, CastOp, Flags, Inst, Intrinsic, Module, Op, Ordering, R600_NAMES, Scope,
    Triple, Type, TypeKind, Value,
};
use cranelift_entity::EntityRef;
use std::fmt::{self, Write};

/// The flags that LLVM lets an instruction spell.
fn allowed_flags(inst: &Inst) -> Flags {
    use BinaryOp::*;
    match inst.op {
        Op::Binary(Add | Sub | Mul | Shl, ..) | Op::Cast(CastOp::Trunc, _) if !inst.flags.contains(Flags::CONSTANT) => {
            Flags::NUW | Flags::NSW
        }
        Op::Binary(UDiv | SDiv | LShr | AShr, ..) => Flags::EXACT,
        Op::Binary(Or, ..) => Flags::DISJOINT,
        Op::Cast(CastOp::ZExt | CastOp::UiToFp, _) => Flags::NNEG,
        Op::Cast(CastOp::FpTrunc | CastOp::FpExt, _) | Op::FCmp(..) => Flags::FAST,
        Op::Gep(..) => Flags::INBOUNDS | Flags::NUW | Flags::NSW,
        Op::Binary(..) | Op::FNeg(_) | Op::Select(..) | Op::Phi(_) | Op::Intrinsic(..) | Op::Call(..)
            if inst.ty.is_float() =>
        {
            Flags::FAST
        }
        _ => Flags::empty(),
    }
}

fn opcode_name(op: Op) -> &'static str {
    match op {
        Op::Binary(op, ..) => op.name(),
        Op::Cast(op, _) => op.name(),
        Op::FNeg(_) => "fneg",
        Op::ICmp(..) => "icmp",
        Op::FCmp(..) => "fcmp",
        Op::Select(..) => "select",
        Op::Freeze(_) => "freeze",
        Op::ExtractElement(..) => "extractelement",
        Op::InsertElement(..) => "insertelement",
        Op::ShuffleVector(..) => "shufflevector",
        Op::ExtractValue(..) => "extractvalue",
        Op::InsertValue(..) => "insertvalue",
        Op::Gep(..) => "getelementptr",
        Op::Alloca(..) => "alloca",
        Op::Load(access, _) if access.ordering != Ordering::NotAtomic => "load atomic",
        Op::Load(..) => "load",
        Op::Store(access, ..) if access.ordering != Ordering::NotAtomic => "store atomic",
        Op::Store(..) => "store",
        Op::AtomicRmw(..) => "atomicrmw",
        Op::CmpXchg(..) => "cmpxchg",
        Op::Fence(..) => "fence",
        Op::Phi(_) => "phi",
        Op::Jump(_) | Op::Branch(..) => "br",
        Op::Switch(_) => "switch",
        Op::Return(_) => "ret",
        Op::Unreachable => "unreachable",
        _ => "call",
    }
}

/// A type as it appears in the name of an intrinsic.
fn mangled(module: &Module, ty: Type) -> String {
    if let Some(Aggregate::Struct { fields, .. }) = module.aggregate(ty) {
        return format!("sl_{}s", fields.iter().map(|&field| mangled(module, field)).collect::<String>());
    }
    let element = match (ty.kind(), ty.address_space()) {
        (_, Some(space)) => format!("p{space}"),
        (TypeKind::Int, _) => format!("i{}", ty.element_bits()),
        (TypeKind::BFloat, _) => "bf16".to_owned(),
        _ => format!("f{}", ty.element_bits()),
    };
    if ty.is_vector() { format!("v{}{element}", ty.lanes()) } else { element }
}

impl Printer<'_> {
    pub fn instruction(&mut self, value: Value) -> fmt::Result {
        self.out.push_str("  ");
        if self.module[value].ty != Type::VOID {
            self.value(value)?;
            self.out.push_str(" = ");
        }
        self.opcode(value)?;
        self.operands(value)?;
        self.out.truncate(self.out.trim_end().len());
        self.metadata(value)?;
        writeln!(self.out)
    }

    /// With its flags, and a space after.
    pub fn opcode(&mut self, value: Value) -> fmt::Result {
        let inst = &self.module[value];
        write!(self.out, "{} ", opcode_name(inst.op))?;
        let mut flags = inst.flags & allowed_flags(inst);
        let other_spelling = if matches!(inst.op, Op::Gep(..)) { "nsw" } else { "nusw" };
        for (word, flag) in FLAG_WORDS {
            if flags.contains(flag) && word != other_spelling {
                flags -= flag;
                write!(self.out, "{word} ")?;
            }
        }
        let is_access = matches!(inst.op, Op::Load(..) | Op::Store(..) | Op::AtomicRmw(..) | Op::CmpXchg(..));
        self.out.write_str(if is_access && inst.flags.contains(Flags::VOLATILE) { "volatile " } else { "" })
    }

    pub fn operands(&mut self, value: Value) -> fmt::Result {
        let module = self.module;
        let Inst { op, ty, flags, .. } = module[value];
        match op {
            Op::Binary(_, left, right) => self.pair("", left, right),
            Op::ICmp(predicate, left, right) => self.pair(predicate.name(), left, right),
            Op::FCmp(predicate, left, right) => self.pair(predicate.name(), left, right),
            Op::FNeg(a) | Op::Freeze(a) => self.typed(a),
            Op::Cast(_, a) => self.typed(a).and_then(|()| write!(self.out, " to {}", self.name(ty))),
            Op::ExtractElement(a, b) => self.typed_list(&[a, b]),
            Op::Select(a, b, c) | Op::InsertElement(a, b, c) | Op::ShuffleVector(a, b, c) => {
                self.typed_list(&[a, b, c])
            }
            Op::ExtractValue(a, index) => self.typed(a).and_then(|()| write!(self.out, ", {index}")),
            Op::InsertValue(a, b, index) => self.typed_list(&[a, b]).and_then(|()| write!(self.out, ", {index}")),
            Op::Gep(indexed, list) => {
                write!(self.out, "{}, ", self.name(indexed))?;
                self.typed_list(module.operands(list))
            }
            Op::Alloca(element, count, align_log2) => {
                write!(self.out, "{}, ", self.name(element))?;
                self.typed(count)?;
                write!(self.out, ", align {}, addrspace(5)", 1u64 << align_log2)
            }
            Op::Load(access, pointer) => {
                write!(self.out, "{}, ", self.name(ty))?;
                self.access(value, &[pointer], access)
            }
            Op::Store(access, pointer, data) => self.access(value, &[data, pointer], access),
            Op::AtomicRmw(op, access, pointer, data) => {
                write!(self.out, "{} ", op.name())?;
                self.access(value, &[pointer, data], access)
            }
            Op::CmpXchg(access, pointer, expected, new) => self.access(value, &[pointer, expected, new], access),
            Op::Fence(ordering, scope) => self.synchronisation(ordering, scope, flags),
            Op::Intrinsic(intrinsic, list) => {
                let name = self.declare(value, intrinsic, module.operands(list));
                self.call(ty, &name, module.operands(list))
            }
            Op::Call(callee, list) => self.call(ty, &self.function_names[callee].clone(), module.operands(list)),
            Op::Asm(index, list) => {
                let asm = &module.asms[index as usize];
                let (text, constraints) = (Quoted(asm.text.as_bytes()), Quoted(asm.constraints.as_bytes()));
                let effects = if asm.side_effects { " sideeffect" } else { "" };
                self.call(ty, &format!("asm{effects} {text}, {constraints}"), module.operands(list))
            }
            _ => self.control_operands(op, ty),
        }
    }

    fn control_operands(&mut self, op: Op, ty: Type) -> fmt::Result {
        let module = self.module;
        match op {
            Op::Phi(edges) => {
                write!(self.out, "{} ", self.name(ty))?;
                self.list(module.edges(edges), |printer, &(from, value)| {
                    printer.out.push_str("[ ");
                    printer.value(value)?;
                    write!(printer.out, ", %b{} ]", printer.block_numbers[from.index()])
                })
            }
            Op::Jump(target) => self.label("", target),
            Op::Branch(condition, if_true, if_false) => {
                self.typed(condition)?;
                self.label(", ", if_true)?;
                self.label(", ", if_false)
            }
            Op::Switch(edges) => {
                for (position, &(target, value)) in module.edges(edges).iter().enumerate() {
                    self.typed(value)?;
                    self.label(", ", target)?;
                    self.out.push_str(if position == 0 { " [\n    " } else { "\n    " });
                }
                self.out.truncate(self.out.len() - 2);
                self.out.write_str("]")
            }
            Op::Return(result) => match result.expand() {
                Some(result) => self.typed(result),
                None => self.out.write_str("void"),
            },
            _ => Ok(()),
        }
    }

    fn label(&mut self, before: &str, block: Block) -> fmt::Result {
        write!(self.out, "{before}label %b{}", self.block_numbers[block.index()])
    }

    fn pair(&mut self, predicate: &str, left: Value, right: Value) -> fmt::Result {
        if !predicate.is_empty() {
            write!(self.out, "{predicate} ")?;
        }
        self.typed(left)?;
        self.out.push_str(", ");
        self.value(right)
    }

    fn access(&mut self, value: Value, operands: &[Value], access: Access) -> fmt::Result {
        self.typed_list(operands)?;
        if access.ordering != Ordering::NotAtomic {
            self.out.push(' ');
            self.synchronisation(access.ordering, access.scope, self.module[value].flags)?;
        }
        if matches!(self.module[value].op, Op::CmpXchg(..)) {
            let on_failure = match access.ordering {
                Ordering::Release => Ordering::Monotonic,
                Ordering::AcqRel => Ordering::Acquire,
                other => other,
            };
            write!(self.out, " {}", on_failure.name())?;
        }
        write!(self.out, ", align {}", 1u64 << access.align_log2)
    }

    fn synchronisation(&mut self, ordering: Ordering, scope: Scope, flags: Flags) -> fmt::Result {
        match (scope, flags.contains(Flags::ONE_ADDRESS_SPACE)) {
            (Scope::System, false) => {}
            (Scope::System, true) => self.out.push_str("syncscope(\"one-as\") "),
            (_, one) => write!(self.out, "syncscope(\"{}{}\") ", scope.name(), if one { "-one-as" } else { "" })?,
        }
        self.out.write_str(ordering.name())
    }

    /// Gives the intrinsic's full name.
    fn declare(&mut self, call: Value, intrinsic: Intrinsic, operands: &[Value]) -> String {
        let module = self.module;
        let suffixes: String = module.overloads(call).map(|ty| format!(".{}", mangled(module, ty))).collect();
        let name = match R600_NAMES.iter().find(|&&(op, _)| module.triple == Triple::R600 && intrinsic == op.into()) {
            Some((_, name)) => format!("@llvm.r600.{name}{suffixes}"),
            None => format!("@{intrinsic}{suffixes}"),
        };
        if !self.declarations.contains_key(&name) {
            let params: Vec<_> = operands.iter().map(|&operand| self.name(module[operand].ty).to_string()).collect();
            let declaration = format!("declare {} {name}({})\n", self.name(module[call].ty), params.join(", "));
            self.declarations.insert(name.clone(), declaration);
        }
        name
    }

    fn call(&mut self, result: Type, callee: &str, operands: &[Value]) -> fmt::Result {
        write!(self.out, "{} {callee}(", self.name(result))?;
        self.typed_list(operands)?;
        self.out.write_str(")")
    }

    fn metadata(&mut self, value: Value) -> fmt::Result {
        let Inst { ty, flags, .. } = self.module[value];
        for (kind, flag) in METADATA_FLAGS.into_iter().filter(|&(_, flag)| flags.contains(flag)) {
            self.attach(kind, if flag == Flags::NONTEMPORAL { "i32 1" } else { "" }.to_owned())?;
        }
        if flags.contains(Flags::ULP_1) && ty.is_float() {
            self.attach("fpmath", if flags.contains(Flags::ULP_2_5) { "float 2.5" } else { "float 1.0" }.to_owned())?;
        }
        if let Some(&(low, high)) = self.module.ranges.get(&value) {
            let name = self.name(ty);
            self.attach("range", format!("{name} {}, {name} {}", signed(low.into(), ty), signed(high.into(), ty)))?;
        }
        Ok(())
    }

    fn attach(&mut self, kind: &str, contents: String) -> fmt::Result {
        let node = self.node(contents);
        write!(self.out, ", !{kind} !{node}")
    }
}
