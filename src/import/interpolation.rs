//! The inputs of a pixel shader, each named by its channel, its attribute and the primitive mask.

use crate::Result;
use crate::ir::{Builder, Gpu, Value};

pub fn interpolate(builder: &mut Builder, [i, j]: [Value; 2], [channel, attribute, mask]: [Value; 3]) -> Result<Value> {
    let partial = builder.intrinsic(Gpu::InterpP1, &[i, channel, attribute, mask])?;
    builder.intrinsic(Gpu::InterpP2, &[partial, j, channel, attribute, mask])
}

pub fn flat_input(builder: &mut Builder, [channel, attribute, mask]: [Value; 3]) -> Result<Value> {
    let vertex = builder.i32(Gpu::FIRST_VERTEX);
    builder.intrinsic(Gpu::InterpMov, &[vertex, channel, attribute, mask])
}
