//! A function's body, and the instructions that neither touch memory nor call.

use super::{Walk, number_in, operands};
use crate::llvm::{self, sys::*};
use amdgcn::import;
use amdgcn::ir::{BinaryOp, Block, CastOp, Flags, FloatPredicate, FunctionId, IntPredicate, Type, Value};
use amdgcn::{Error, Result};

/// New in LLVM 22, so the bindings may lack it.
const PTR_TO_ADDR: LLVMOpcode = 69;

pub enum Operation {
    Binary(BinaryOp),
    Cast(CastOp),
}

#[rustfmt::skip]
pub fn operation(opcode: LLVMOpcode) -> Option<Operation> {
    use {BinaryOp::*, CastOp::*, Operation::*};
    Some(match opcode {
        LLVMAdd => Binary(Add), LLVMSub => Binary(Sub), LLVMMul => Binary(Mul), LLVMUDiv => Binary(UDiv),
        LLVMSDiv => Binary(SDiv), LLVMURem => Binary(URem), LLVMSRem => Binary(SRem), LLVMShl => Binary(Shl),
        LLVMLShr => Binary(LShr), LLVMAShr => Binary(AShr), LLVMAnd => Binary(And), LLVMOr => Binary(Or),
        LLVMXor => Binary(Xor), LLVMFAdd => Binary(FAdd), LLVMFSub => Binary(FSub), LLVMFMul => Binary(FMul),
        LLVMFDiv => Binary(FDiv), LLVMFRem => Binary(FRem),
        LLVMTrunc => Cast(Trunc), LLVMZExt => Cast(ZExt), LLVMSExt => Cast(SExt), LLVMFPTrunc => Cast(FpTrunc),
        LLVMFPExt => Cast(FpExt), LLVMFPToUI => Cast(FpToUi), LLVMFPToSI => Cast(FpToSi), LLVMUIToFP => Cast(UiToFp),
        LLVMSIToFP => Cast(SiToFp), LLVMPtrToInt | PTR_TO_ADDR => Cast(PtrToInt), LLVMIntToPtr => Cast(IntToPtr),
        LLVMBitCast => Cast(Bitcast), LLVMAddrSpaceCast => Cast(AddrSpaceCast),
        _ => return None,
    })
}

#[rustfmt::skip]
pub fn flags_of(source: llvm::Value) -> Flags {
    let p = source.promises();
    let meanings = [
        (p.reassoc, Flags::REASSOC), (p.nnan, Flags::NNAN), (p.ninf, Flags::NINF), (p.nsz, Flags::NSZ),
        (p.arcp, Flags::ARCP), (p.contract, Flags::CONTRACT), (p.afn, Flags::AFN), (p.inbounds, Flags::INBOUNDS),
        (p.nuw, Flags::NUW), (p.nsw, Flags::NSW), (p.exact, Flags::EXACT), (p.disjoint, Flags::DISJOINT),
        (p.nneg, Flags::NNEG),
    ];
    meanings.into_iter().filter_map(|(holds, flag)| holds.then_some(flag)).collect()
}

impl<'m> Walk<'_, 'm> {
    pub fn body(&mut self, source: llvm::Value<'m>, function: FunctionId) -> Result<()> {
        let entry = self.builder.begin_function(function)?;
        self.tables.blocks.extend(source.first_block().zip(Some(entry)));
        for block in source.blocks() {
            let own = self.block(block);
            self.builder.position_at_end(own)?;
            block.instructions().try_for_each(|instruction| self.statement(instruction))?;
        }
        let (stand_ins, locals) = (&self.tables.stand_ins, &self.tables.locals);
        if stand_ins.iter().any(|(_, later)| !locals.contains_key(later)) {
            return Err(Error::invalid("an operand is an instruction of no function"));
        }
        if !stand_ins.is_empty() {
            let find = |used| stand_ins.binary_search_by_key(&used, |&(stand_in, _)| stand_in);
            let resolve = |used| find(used).map_or(used, |index| locals[&stand_ins[index].1]);
            import::replace_stand_ins(self.builder, function, false, resolve);
        }
        self.tables.stand_ins.clear();
        Ok(())
    }

    fn block(&mut self, source: llvm::Block<'m>) -> Block {
        *self.tables.blocks.entry(source).or_insert_with(|| self.builder.create_block())
    }

    fn statement(&mut self, source: llvm::Value<'m>) -> Result<()> {
        self.next_origin();
        let built = match source.opcode() {
            LLVMCall => self.call(source)?,
            opcode => Some(self.instruction(source, opcode)?),
        };
        let Some(value) = built else { return Ok(()) };
        if self.builder.type_of(value) != Type::VOID {
            self.tables.locals.insert(source, value);
        }
        if import::is_new(self.builder, value) {
            self.builder.add_flags(value, flags_of(source));
            if source.has_metadata() {
                self.metadata(source, value);
            }
        }
        Ok(())
    }

    fn metadata(&mut self, source: llvm::Value<'m>, value: Value) {
        let present = self.kinds.flags.iter().filter(|&&(kind, _)| source.metadata(kind).is_some());
        self.builder.add_flags(value, present.map(|&(_, flag)| flag).collect());
        // Several ranges are a promise that is safe to ignore.
        let range = source.metadata(self.kinds.range).filter(|node| node.operand_count() == 2);
        if let Some((low, high)) = range.and_then(|node| number_in(node, 0).zip(number_in(node, 1))) {
            self.builder.set_range(value, low, high);
        }
        if let Some(ulps) = source.metadata(self.kinds.fpmath).and_then(|node| number_in(node, 0)) {
            self.builder.add_flags(value, import::accuracy(f32::from_bits(ulps as u32)));
        }
    }

    pub fn first_operands<const N: usize>(&mut self, user: llvm::Value<'m>) -> Result<[Value; N]> {
        let mut values = [self.value(user.operand(0))?; N];
        for (value, index) in values.iter_mut().zip(0..).skip(1) {
            *value = self.value(user.operand(index))?;
        }
        Ok(values)
    }

    /// Builds an instruction from its first operands.
    fn apply<const N: usize>(
        &mut self,
        source: llvm::Value<'m>,
        build: impl FnOnce(&mut amdgcn::ir::Builder, [Value; N]) -> Result<Value>,
    ) -> Result<Value> {
        let operands = self.first_operands(source)?;
        build(self.builder, operands)
    }

    fn instruction(&mut self, source: llvm::Value<'m>, opcode: LLVMOpcode) -> Result<Value> {
        match operation(opcode) {
            Some(Operation::Binary(op)) => return self.apply(source, |b, [left, right]| b.binary(op, left, right)),
            Some(Operation::Cast(op)) => {
                let to = self.ty(source.ty())?;
                return self.apply(source, |b, [value]| b.cast(op, value, to));
            }
            None => {}
        }
        match opcode {
            LLVMFNeg => self.apply(source, |b, [value]| b.fneg(value)),
            LLVMFreeze => self.apply(source, |b, [value]| b.freeze(value)),
            LLVMICmp => {
                let predicate = IntPredicate::ALL[(source.int_predicate() - LLVMIntEQ) as usize];
                self.apply(source, |b, [left, right]| b.icmp(predicate, left, right))
            }
            LLVMFCmp => {
                let predicate = FloatPredicate::ALL[source.float_predicate() as usize];
                self.apply(source, |b, [left, right]| b.fcmp(predicate, left, right))
            }
            LLVMSelect => self.apply(source, |b, [condition, yes, no]| b.select(condition, yes, no)),
            LLVMExtractElement => self.apply(source, |b, [vector, index]| b.extract_element(vector, index)),
            LLVMInsertElement => self.apply(source, |b, [vector, new, index]| b.insert_element(vector, new, index)),
            LLVMShuffleVector => self.shuffle_vector(source),
            LLVMExtractValue => self.apply(source, |b, [whole]| {
                source.path().iter().try_fold(whole, |outer, &index| b.extract_value(outer, index))
            }),
            LLVMInsertValue => self.apply(source, |b, [whole, new]| import::insert_value(b, whole, new, source.path())),
            LLVMGetElementPtr => {
                let indexed = self.ty(source.indexed_type())?;
                self.with_values(operands(source), |b, operands| b.gep(indexed, operands))
            }
            LLVMAlloca => self.alloca(source),
            LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg => self.access(source, opcode),
            LLVMFence => self.fence(source),
            LLVMPHI => self.phi(source),
            LLVMBr => self.branch(source),
            LLVMSwitch => self.switch(source),
            LLVMRet if source.operand_count() == 0 => self.builder.ret(None),
            LLVMRet => self.apply(source, |b, [value]| b.ret(Some(value))),
            LLVMUnreachable => self.builder.unreachable(),
            _ => Err(import::cpu_instruction()),
        }
    }

    fn shuffle_vector(&mut self, source: llvm::Value<'m>) -> Result<Value> {
        let ([first, second], lanes) = (self.first_operands(source)?, self.ty(source.ty())?.lanes());
        let lane = |index| match u32::try_from(source.mask_lane(index)) {
            Ok(lane) => Ok(self.builder.i32(lane)),
            Err(_) => self.builder.undef(Type::I32),
        };
        let mask = (0..source.mask_length()).map(lane).collect::<Result<Vec<_>>>()?;
        let mask = self.builder.constant_elements(Type::I32.with_lanes(lanes), &mask)?;
        self.builder.shuffle_vector(first, second, mask)
    }

    fn phi(&mut self, source: llvm::Value<'m>) -> Result<Value> {
        let ty = self.ty(source.ty())?;
        let phi = self.builder.phi(ty)?;
        for (incoming, index) in operands(source).zip(0..) {
            let (value, from) = (self.value(incoming)?, self.block(source.incoming_block(index)));
            self.builder.add_incoming(phi, from, value)?;
        }
        Ok(phi)
    }

    fn branch(&mut self, source: llvm::Value<'m>) -> Result<Value> {
        let first = self.block(source.successor(0));
        if source.successor_count() == 1 {
            return self.builder.jump(first);
        }
        let second = self.block(source.successor(1));
        self.apply(source, |b, [condition]| b.branch(condition, first, second))
    }

    fn switch(&mut self, source: llvm::Value<'m>) -> Result<Value> {
        let ([selector], default) = (self.first_operands(source)?, self.block(source.successor(0)));
        let case = |index| Ok((self.block(source.successor(index)), self.value(source.case_value(index - 1))?));
        let cases = (1..source.successor_count()).map(case).collect::<Result<Vec<_>>>()?;
        self.builder.switch(selector, default, &cases)
    }
}
