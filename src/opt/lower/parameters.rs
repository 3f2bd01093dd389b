//! Interpolation on chips that load a pixel shader's parameters into VGPRs.
//!
//! A loaded parameter is spread over the lanes of each quad, active or not. No copy between blocks would keep it whole,
//! so each block that needs one loads it again.

use super::values::Lanes;
use super::{Lowerer, Slot};
use crate::ir::{Convention, Gpu, Value};
use crate::opt::{Body, Builder, Format, Id, Node, Op};
use crate::{Error, Result};

/// A DPP control that gives all lanes of a quad the value of its second.
const QUAD_BROADCAST: u32 = 0b0101_0101;

impl Body {
    pub fn is_parameter(&self, id: Id) -> bool {
        self[id].op == Op::Gpu(Gpu::LdsParamLoad)
    }

    /// Whether a value is right in all lanes of a quad however it is computed: a parameter, or one of its lanes.
    pub(super) fn is_whole_in_quads(&self, id: Id) -> bool {
        self.is_parameter(id) || self[id].op == Op::Gpu(Gpu::UpdateDpp) && self.is_parameter(self.args(id)[1])
    }
}

impl Builder {
    /// The arguments are the channel, the attribute and the value for M0.
    fn parameter(&mut self, args: [Id; 3]) -> Id {
        self.intern(Node::new(Op::Gpu(Gpu::LdsParamLoad), Format::B32, &args).imm(self.block))
    }

    /// Any value as it is, and a parameter as the current block loads it.
    #[inline]
    pub(super) fn parameter_here(&mut self, id: Id) -> Id {
        if self.is_parameter(id) { self.parameter(self[id].args) } else { id }
    }

    fn interpolation_step(&mut self, op: Gpu, args: &[Id]) -> Id {
        let node = self.node_with(Op::Gpu(op), Format::B32, args);
        self.intern(node)
    }
}

impl Lowerer<'_> {
    /// The intrinsics of these chips, and those of the older ones in their terms.
    pub(super) fn interpolate_in_registers(&mut self, op: Gpu, operands: &[Value]) -> Result<Slot> {
        use Gpu::*;
        if self.source.function.convention != Convention::Ps {
            return Err(Error::unsupported("only a pixel shader can interpolate"));
        }
        let mut args: Lanes = operands.iter().map(|&operand| self.scalar(operand)).collect();
        let b = &mut *self.b;
        args.iter_mut().for_each(|arg| *arg = b.parameter_here(*arg));
        let mut parameter = |first: usize| b.parameter([args[first], args[first + 1], args[args.len() - 1]]);
        Ok(Slot::one(match op {
            LdsParamLoad => parameter(0),
            InterpMov => {
                // The lanes hold P0, P10 and P20, which the intrinsic numbers 2, 0 and 1.
                let (source, lane) = (parameter(1), (self.b[args[0]].imm + 1) % 3);
                let [control, all] = [lane * QUAD_BROADCAST, 15].map(|value| self.b.word_constant(value));
                let node = self.b.node_with(
                    Op::Gpu(UpdateDpp),
                    Format::B32,
                    &[Id::UNDEF, source, control, all, all, Id::FALSE],
                );
                self.b.append(node)
            }
            InterpP1 | InterpP1F16 => {
                let source = parameter(1);
                let (op, count) = if op == InterpP1 { (InterpInregP10, 3) } else { (InterpInregP10F16, 4) };
                self.b.interpolation_step(op, &[source, args[0], source, args[3]][..count])
            }
            InterpP2 | InterpP2F16 => {
                let source = parameter(2);
                let (op, count) = if op == InterpP2 { (InterpInregP2, 3) } else { (InterpInregP2F16, 4) };
                self.b.interpolation_step(op, &[source, args[1], args[0], args[4]][..count])
            }
            _ => self.b.interpolation_step(op, &args),
        }))
    }
}
