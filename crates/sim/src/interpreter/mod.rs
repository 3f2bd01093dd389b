//! Runs IR as it was written, for a whole group of waves, each in lockstep.
//!
//! The semantics are those of LLVM's LangRef and AMDGPUUsage. Wherever they leave the compiler a choice, a value is an
//! interval or has unknown bits, so that every right compilation agrees with what comes out. A lane whose path or
//! stores depend on such a choice is *lost*: it stops, and nothing is claimed about what it would have done.

mod access;
mod attributes;
mod column;
mod compute;
mod float;
mod hardware;
mod images;
mod integer;
mod lanes;
mod layout;
mod math;
mod matrix;
mod memory;
mod needs;
mod order;
mod plan;
mod real;
mod resources;
mod scalar;
mod streamout;
#[cfg(test)]
mod tests;
mod wave;

pub use attributes::attribute_address;
pub use column::Column;
pub use images::{coarse, narrowed, texel_address, widened};
pub use layout::{ARGUMENTS, shared_places, shares_lds};

pub use memory::{Address, Memory, Races, SEVERAL, Space};
pub use plan::{Plan, Site, Slot};
pub use real::Format;
pub use scalar::Scalar;

use crate::image::Request;
use crate::streamout::Counters;
use amdgcn::ir::Value;
use cranelift_entity::EntitySet;
use wave::{Run, Wave};

/// Bounds a run's memory: with more words and exports than this, it counts as endless.
pub const MOST_RECORDS: usize = 1 << 20;

/// What a program finds outside itself.
pub trait Inputs {
    /// The first contents of a word in a space that is filled before the launch.
    fn word(&mut self, address: Address, site: Site) -> u32;

    /// Another site reads a word that `first` read before.
    fn read_again(&mut self, address: Address, first: Site, site: Site);

    /// The result of an image operation that is no plain load, store or atomic.
    fn sample(&self, request: &Request) -> [u32; 4];
}

/// How a group starts.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub waves: Vec<WaveLaunch>,
    pub group_size: [u32; 3],
    pub group_id: [u32; 3],
    pub pointers: Pointers,
}

#[derive(Clone, Debug)]
pub struct WaveLaunch {
    /// A pixel shader also runs the other lanes of these lanes' quads, as helpers.
    pub lanes: u64,
    /// The parts of all parameters, in order.
    pub arguments: Vec<Column>,
}

/// What the intrinsics of the same names return.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pointers {
    pub implicit_buffer: u64,
    pub kernarg_segment: u64,
    pub implicit_arguments: u64,
    pub dispatch: u64,
}

/// Why a run was given up.
#[derive(Clone, Debug)]
pub struct Stop {
    pub at: Value,
    pub kind: StopKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StopKind {
    /// With these inputs the program has no meaning.
    Undefined(&'static str),
    StepLimit,
    Unsupported(&'static str),
}

/// One lane's export. A thread is 64 times its wave, plus its lane.
#[derive(Clone, Copy, Debug)]
pub struct Export {
    pub instruction: Value,
    pub thread: u16,
    pub target: u32,
    /// The registers that are enabled. Under `compressed` there are at most two.
    pub words: [Option<Scalar>; 4],
    pub compressed: bool,
    pub done: bool,
    pub valid_mask: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Message {
    pub instruction: Value,
    pub wave: u32,
    pub code: u32,
    pub payload: Scalar,
}

/// What became of a wave's lanes.
#[derive(Clone, Debug, Default)]
pub struct Ending {
    pub lost: u64,
    /// Pixels that were killed or demoted.
    pub discarded: u64,
    /// The lanes that returned, and the parts of their result.
    pub returned: (u64, Vec<Column>),
}

/// All that a run did.
#[derive(Default)]
pub struct Trace {
    pub memory: Memory,
    pub exports: Vec<Export>,
    pub messages: Vec<Message>,
    pub counters: Counters,
    pub endings: Vec<Ending>,
    /// The terminators, stores and exports that some lane ran, helpers aside.
    pub ran: EntitySet<Value>,
    /// The branches whose condition could have differed between lanes, and those at which it did.
    pub varied: EntitySet<Value>,
    pub split: EntitySet<Value>,
    /// The first instruction at which a lane was lost or loaded from an unknown address.
    pub first_doubt: Option<Value>,
    /// Instructions that waves ran.
    pub steps: u64,
    pub stop: Option<Stop>,
}

impl Plan<'_> {
    /// Waves run in order, each up to its next barrier. If the trace has more races than `races`, run again with those.
    pub fn run(&self, launch: &Launch, inputs: &mut dyn Inputs, races: Races, step_limit: u64) -> Trace {
        let mut trace = Trace { memory: Memory::new(races), ..Trace::default() };
        let mut waves: Vec<Wave> = (0..launch.waves.len()).map(|index| Wave::new(self, launch, index)).collect();
        let mut lds_is_unknown = false;
        while trace.stop.is_none() && waves.iter().any(|wave| !wave.has_ended()) {
            trace.stop = waves.iter_mut().find_map(|wave| {
                let (trace, inputs, lds_is_unknown) = (&mut trace, &mut *inputs, &mut lds_is_unknown);
                Run { plan: self, launch, inputs, trace, lds_is_unknown, step_limit, wave }.up_to_barrier().err()
            });
        }
        trace.endings = waves.into_iter().map(|wave| wave.ending).collect();
        trace
    }
}
