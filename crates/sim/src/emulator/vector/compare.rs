//! Vector compares.

use super::kernel::{Kernel, Lane, kernel, whole};
use crate::definedness::Dependence;
use crate::math::{self, Float, f16};

/// A relation's place in this list has a bit for each outcome that it allows: less, equal, greater, unordered.
const RELATIONS: [&str; 16] =
    ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"];

/// `name` lacks its `v_`. The signalling compares differ only in exceptions, which are not emulated.
pub fn find(name: &str) -> Option<Kernel> {
    let (relation, suffix) = name.split_once('_')?.1.split_once('_')?;
    let allowed = match relation {
        "class" => None,
        "ne" => Some(5),
        "t" => Some(7),
        _ => Some(RELATIONS.iter().position(|known| *known == relation)? as u32),
    };
    Some(match suffix {
        "f16" => floats::<f16>(allowed),
        "f32" => floats::<f32>(allowed),
        "f64" => floats::<f64>(allowed),
        "i16" => integers::<i16>(allowed?),
        "u16" => integers::<u16>(allowed?),
        "i32" => integers::<i32>(allowed?),
        "u32" => integers::<u32>(allowed?),
        "i64" => integers::<i64>(allowed?),
        _ => integers::<u64>(allowed?),
    })
}

#[inline]
fn holds<T: PartialOrd>(allowed: u32, a: T, b: T) -> bool {
    let ordered = u32::from(a < b) | u32::from(a == b) << 1 | u32::from(a > b) << 2;
    (ordered | u32::from(ordered == 0) << 3) & allowed != 0
}

fn floats<F: Float + Lane>(allowed: Option<u32>) -> Kernel {
    match allowed {
        Some(allowed) => whole(move |mode, [a, b]: [F; 2]| holds(allowed, mode.input(a), mode.input(b))),
        None => whole(|_, (a, classes): (F, u16)| math::class(a) & u32::from(classes) != 0),
    }
}

fn integers<T: Lane + PartialOrd>(allowed: u32) -> Kernel {
    let dependence = match allowed {
        2 | 5 => Dependence::Equality,
        _ if T::TYPE.is_signed => Dependence::Whole,
        _ => Dependence::Monotonic,
    };
    kernel(dependence, move |_, [a, b]: [T; 2]| holds(allowed, a, b))
}
