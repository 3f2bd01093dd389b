//! Where the code looks for what a driver binds. Those of kernels are the ones that LLVM and Mesa use.

/// How many there are of each, for a stage.
pub const CONSTANT_BUFFERS: u32 = 16;
pub const RESOURCES: u32 = 160;
pub const SAMPLERS: u32 = 18;
pub const STREAM_BUFFERS: u32 = 4;

/// The constant buffers of a kernel's arguments, and of the arguments that a shader has in SGPRs on later chips.
pub const ARGUMENT_BUFFER: u8 = 0;
pub const USER_DATA_BUFFER: u8 = 15;

/// A kernel's resources, all with a stride of 1. Global memory is also RAT 0.
pub const GLOBAL: u8 = 1;
pub const KERNEL_CODE: u8 = 2;
pub const ARGUMENTS: u8 = 3;
/// The program's code, for a shader that reads the constants after it.
pub const SHADER_CODE: u8 = 159;

/// The resource of RAT 0's return buffer, with a stride of 4. It has 64 words for each wave of each shader engine.
pub const RETURNED: u8 = 160;
pub const WAVES_OF_ENGINE: u32 = 256;
