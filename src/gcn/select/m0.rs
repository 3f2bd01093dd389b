//! Most pixel shaders need M0 only for interpolation, and always with the same value. Those set it once.

use super::Selector;
use super::values::Words;
use crate::gcn::machine::{Arg, Traits};
use crate::ir::Gpu;
use crate::isa::{self, Operand};
use crate::opt::{Body, Home, Id, Op, Storage};

/// The input that M0 can hold throughout a pixel shader.
pub(super) fn lasting_value(body: &Body) -> Option<Id> {
    use Gpu::*;
    let mut value = None;
    for &id in body.nest.order.iter().flat_map(|&block| &body.block(block).nodes) {
        match body[id].op {
            Op::Gpu(InterpMov | InterpP1 | InterpP2 | InterpP1F16 | InterpP2F16 | LdsParamLoad) => {
                let m0 = *body.args(id).last()?;
                if *value.get_or_insert(m0) != m0 {
                    return None;
                }
            }
            Op::Gpu(SSendMsg | WriteLane | DsOrderedAdd) | Op::Assembly => return None,
            _ => {}
        }
    }
    let uses_lds = body.accesses.iter().any(|access| matches!(access.storage, Storage::Lds | Storage::Gds));
    value.filter(|&id| !uses_lds && body[id].op == Op::Input && body[id].home == Home::Scalar)
}

impl Selector<'_> {
    pub(super) fn set_lasting_m0(&mut self) {
        if let Some(id) = self.lasting_m0 {
            let value = [self.sgpr(id)];
            self.emit(isa::Op::s_mov_b32, &[&[Arg::fixed(Operand::M0)]], &[&value]).add(Traits::BOUNDARY);
        }
    }

    /// The last operand of an interpolation, and the trait that goes with it.
    pub(super) fn primitive_mask(&mut self, id: Id) -> (Words, Traits) {
        match self.lasting_m0 {
            Some(_) => (Words::new(), Traits::empty()),
            None => (Words::from_slice(&[self.scalar(id)]), Traits::READS_M0),
        }
    }
}
