//! Which unit computes a value. The scalar unit does if it has the operation and the operands.

use super::select::scalar_float;
use crate::ir::Gpu;
use crate::isa;
use crate::opt::{Body, Format, Home, Node, Op, Storage, Traits};
use crate::target::{Chip, Features};

/// `operands` is the highest home among the node's arguments.
#[inline]
pub fn home(chip: &Chip, body: &Body, node: &Node, operands: Home) -> Home {
    let scalar_if = |has_scalar_form: bool| if has_scalar_form { operands } else { operands.max(Home::Uniform) };
    match node.op {
        _ if node.format == Format::V2B16 => scalar_if(false),
        Op::Part | Op::Tuple | Op::Opaque | Op::Symbol | Op::Aperture | Op::Select | Op::FNeg | Op::FAbs => operands,
        Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr => operands,
        Op::UMin | Op::UMax | Op::SMin | Op::SMax => operands,
        Op::Ctpop | Op::LeadingZeros | Op::TrailingZeros | Op::BitReverse => operands,
        Op::MulHiU | Op::MulHiS | Op::MulWideU | Op::MulWideS => scalar_if(isa::Op::s_mul_hi_u32.exists_on(chip)),
        Op::UBfe | Op::SBfe => scalar_if(node.args[1..].iter().all(|&arg| body.constant(arg).is_some())),
        Op::Pack => scalar_if(isa::Op::s_pack_ll_b32_b16.exists_on(chip)),
        Op::ICmp(predicate) => {
            scalar_if(node.format == Format::B32 || predicate.is_equality() && isa::Op::s_cmp_eq_u64.exists_on(chip))
        }
        Op::Load => {
            let access = &body.accesses[node.imm as usize];
            let bypasses_cache = access.traits.intersects(Traits::GLC | Traits::CACHE_SCOPE);
            match access.storage {
                Storage::Private | Storage::Generic => Home::Divergent,
                _ if operands == Home::Divergent => operands,
                _ if access.may_be_scalar() && (!bypasses_cache || chip.has(Features::SCALAR_GLC)) => Home::Scalar,
                // A ring's descriptor adds the lane's number to the index.
                Storage::Buffer if access.traits.contains(Traits::SWIZZLED) => Home::Divergent,
                _ => Home::Uniform,
            }
        }
        // This is how a uniform division goes on, and the rest of it is integer work.
        Op::FToU if operands != Home::Divergent && isa::Op::s_mul_hi_u32.exists_on(chip) => Home::Scalar,
        Op::Atomic => Home::Divergent,
        Op::Output => node.home,
        _ if operands == Home::Scalar && chip.has(Features::SCALAR_FLOAT) && is_scalar_float(chip, node) => operands,
        Op::Gpu(op) => gpu_home(op, operands),
        _ => scalar_if(false),
    }
}

fn is_scalar_float(chip: &Chip, node: &Node) -> bool {
    scalar_float(chip, node.op, node.format).is_some() || matches!((node.op, node.format), (Op::FCmp(_), Format::F32))
}

fn gpu_home(op: Gpu, operands: Home) -> Home {
    use Gpu::*;
    match op {
        Ballot | ReadFirstLane | ReadLane | SMemTime | SMemRealTime | SGetReg | SSendMsgRtn => Home::Scalar,
        Wqm | StrictWwm | SFfbh => operands,
        InterpMov | InterpP1 | InterpP2 | InterpP1F16 | InterpP2F16 | PsLive | LiveMask | WqmVote => Home::Divergent,
        MbcntLo | MbcntHi | InverseBallot | SetInactive | WriteLane | UpdateDpp | MovDpp8 => Home::Divergent,
        DsSwizzle | DsPermute | DsBPermute | Permlane16 | PermlaneX16 | Permlane64 => Home::Divergent,
        LdsParamLoad | InterpInregP10 | InterpInregP2 | InterpInregP10F16 | InterpInregP2F16 => Home::Divergent,
        WmmaF32F16 | WmmaF32Bf16 | WmmaF16 | WmmaBf16 | WmmaIu8 | WmmaIu4 => Home::Divergent,
        DsOrderedAdd | DsAddGsReg | DsSubGsReg | GlobalOrderedAdd => Home::Divergent,
        _ => operands.max(Home::Uniform),
    }
}
