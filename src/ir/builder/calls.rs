//! Calls of intrinsics, functions and inline assembly.

use super::Builder;
use crate::ir::{
    Aggregate, Class, Contents, FunctionId, InlineAsm, Intrinsic, Math, Module, Op, Overloads, Signature, Slot, Type,
    Value,
};
use crate::{Error, Result};
use std::fmt::Display;

impl Builder {
    /// Calls an intrinsic whose operands decide its result type.
    pub fn intrinsic(&mut self, intrinsic: impl Into<Intrinsic>, operands: &[Value]) -> Result<Value> {
        let intrinsic = intrinsic.into();
        let signature = intrinsic.signature();
        let overloads = self.check_operands(intrinsic, &signature, operands)?;
        let resolve = |slot: Slot| {
            slot.resolve(&overloads).ok_or_else(|| Error::invalid(format!("{intrinsic} needs a result type")))
        };
        let result = match *signature.results() {
            [] => Type::VOID,
            [only] => resolve(only)?,
            [first, second, ..] => self.module.struct_type(&[resolve(first)?, resolve(second)?])?,
        };
        self.append_intrinsic(intrinsic, result, operands, &overloads)
    }

    /// Calls an intrinsic for a result of the given type.
    pub fn typed_intrinsic(&mut self, intrinsic: impl Into<Intrinsic>, ty: Type, operands: &[Value]) -> Result<Value> {
        let intrinsic = intrinsic.into();
        let signature = intrinsic.signature();
        let mut overloads = self.check_operands(intrinsic, &signature, operands)?;
        if !bind_results(&signature, ty, &mut overloads, &self.module) {
            return Err(Error::invalid(format!("{intrinsic} cannot give {} here", self.module.type_name(ty))));
        }
        self.append_intrinsic(intrinsic, ty, operands, &overloads)
    }

    /// The operands and the result have been checked against the signature, which gave these overloads.
    fn append_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        operands: &[Value],
        overloads: &Overloads,
    ) -> Result<Value> {
        if ty != Type::VOID {
            self.check_sized(ty)?;
        }
        let &[first, second, ..] = overloads;
        if matches!(intrinsic, Intrinsic::Math(_)) && second != Type::VOID && first.lanes() != second.lanes() {
            return Err(Error::invalid(format!("the vectors of {intrinsic} must have one length")));
        }
        if let Intrinsic::Math(Math::Memcpy | Math::Memmove | Math::Memset) = intrinsic {
            operands.iter().for_each(|&operand| self.note_access(operand));
        }
        let list = self.module.push_operands(operands);
        self.append(Op::Intrinsic(intrinsic, list), ty)
    }

    fn check_operands(&self, intrinsic: Intrinsic, signature: &Signature, operands: &[Value]) -> Result<Overloads> {
        if matches!(intrinsic, Intrinsic::Image(op) if !op.exists()) {
            return Err(Error::invalid(format!("there is no such image operation as {intrinsic}")));
        }
        check_count(intrinsic, signature.params().len(), operands.len())?;
        let mut overloads = [Type::VOID; 6];
        for (position, (&slot, &operand)) in signature.params().iter().zip(operands).enumerate() {
            let inst = &self.module[operand];
            let fits = match slot {
                Slot::Is(ty) => inst.ty == ty,
                Slot::Immediate(ty) => inst.ty == ty && matches!(inst.op, Op::Bits(..)),
                Slot::Field(bits) => inst.ty == Type::I32 && matches!(inst.op, Op::Bits(low, _) if low >> bits == 0),
                Slot::Below(end) => inst.ty == Type::I32 && matches!(inst.op, Op::Bits(low, _) if low < end.into()),
                _ => slot.bind(inst.ty, &mut overloads, &self.module),
            };
            if !fits {
                return Err(self.bad_operand(intrinsic, position, slot, inst.ty, &overloads));
            }
        }
        Ok(overloads)
    }

    #[cold]
    fn bad_operand(&self, intrinsic: Intrinsic, position: usize, slot: Slot, ty: Type, bound: &Overloads) -> Error {
        let role = format!("operand {} of {intrinsic}", position + 1);
        match (slot, slot.resolve(bound)) {
            (_, Some(expected)) if expected != ty => self.mismatch(role, ty, self.module.type_name(expected)),
            (Slot::Any(_, class), _) => self.mismatch(role, ty, Class::description(class)),
            (Slot::Field(bits), _) => Error::invalid(format!("{role} must be a constant below {}", 1u32 << bits)),
            (Slot::Below(end), _) => Error::invalid(format!("{role} must be a constant below {end}")),
            _ => Error::invalid(format!("{role} must be a constant")),
        }
    }

    pub fn call(&mut self, callee: FunctionId, operands: &[Value]) -> Result<Value> {
        let function = &self.module.functions[callee];
        check_count(format_args!("function {:?}", function.name), function.params.len(), operands.len())?;
        for (position, (param, &operand)) in (1..).zip(function.params.iter().zip(operands)) {
            let (expected, found) = (self.type_of(param.value), self.type_of(operand));
            if found != expected {
                let role = format!("operand {position} of function {:?}", function.name);
                return Err(self.mismatch(role, found, self.module.type_name(expected)));
            }
        }
        let result = function.result;
        let list = self.module.push_operands(operands);
        self.module.contents |= Contents::CALLS;
        self.append(Op::Call(callee, list), result)
    }

    /// Several outputs come back as a struct.
    pub fn inline_asm(&mut self, asm: InlineAsm, result: Type, operands: &[Value]) -> Result<Value> {
        let count = |is_kind: fn(&&str) -> bool| asm.constraints.split(',').filter(is_kind).count();
        if count(|constraint| constraint.trim_start_matches(['=', '&']).starts_with('*')) > 0 {
            return Err(Error::unsupported("memory operands of inline assembly are not supported"));
        }
        let inputs = count(|constraint| !constraint.is_empty() && !constraint.starts_with(['=', '~']));
        check_count("the inline assembly", inputs, operands.len())?;
        let results = match self.module.aggregate(result) {
            Some(Aggregate::Struct { fields, .. }) if fields.len() > 1 => fields.as_slice(),
            _ if result == Type::VOID => &[],
            _ => &[result],
        };
        if results.len() != count(|constraint| constraint.starts_with('=')) {
            return Err(Error::invalid("the inline assembly's result must have a member for each output"));
        }
        for ty in results.iter().copied().chain(operands.iter().map(|&operand| self.type_of(operand))) {
            if !Class::Data.admits(ty, &self.module) {
                return Err(self.mismatch("an operand of inline assembly", ty, Class::Data.description()));
            }
            self.check_sized(ty)?;
        }
        let list = self.module.push_operands(operands);
        self.module.asms.push(asm);
        self.append(Op::Asm(self.module.asms.len() as u32 - 1, list), result)
    }
}

#[inline(always)]
fn bind_results(signature: &Signature, ty: Type, overloads: &mut Overloads, module: &Module) -> bool {
    match signature.results() {
        [] => ty == Type::VOID,
        [only] => only.bind(ty, overloads, module),
        slots => matches!(module.aggregate(ty), Some(Aggregate::Struct { fields, packed: false })
            if fields.len() == slots.len()
                && slots.iter().zip(fields).all(|(slot, &field)| slot.bind(field, overloads, module))),
    }
}

impl Module {
    /// The types that an intrinsic call's overloads stand for. Empty for any other value.
    pub fn overloads(&self, call: Value) -> impl Iterator<Item = Type> {
        let mut overloads = [Type::VOID; 6];
        if let Op::Intrinsic(intrinsic, list) = self[call].op {
            let signature = intrinsic.signature();
            for (slot, &operand) in signature.params().iter().zip(self.operands(list)) {
                slot.bind(self[operand].ty, &mut overloads, self);
            }
            bind_results(&signature, self[call].ty, &mut overloads, self);
        }
        overloads.into_iter().filter(|&ty| ty != Type::VOID)
    }
}

#[inline(always)]
fn check_count(callee: impl Display, expected: usize, found: usize) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    Err(Error::invalid(format!("{callee} takes {expected} operands, but is given {found}")))
}
