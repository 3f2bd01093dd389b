//! The counters by which NGG shaders keep their stream output in order.

use super::Selector;
use super::stage::NONE;
use super::values::Words;
use crate::Error;
use crate::gcn::machine::{Kind, Traits};
use crate::ir::{Convention, Gpu};
use crate::isa::{Field, Modifiers, Op::*};
use crate::opt::Id;
use crate::target::Features;

impl Selector<'_> {
    pub(super) fn ordered_count(&mut self, id: Id, op: Gpu) {
        let (args, gds) = (self.body.args(id), Modifiers::NONE.with(Field::GDS, 1));
        if op == Gpu::GlobalOrderedAdd {
            let result = if self.is_wanted(id) { self.result(id) } else { Words::new() };
            return self.ordered_global_add(result, args[0], args[1]);
        }
        let (mut result, traits) = (self.result(id), Traits::FENCE | self.exact());
        if let &[m0, value, _, _, _, index, releases, is_done] = args {
            let Some(offset) = self.ordered_count_offset([index, releases, is_done].map(|arg| self.body[arg].imm))
            else {
                return self
                    .fail(Error::invalid("ds.ordered.add has a bad index or count, or is done without releasing"));
            };
            let (value, m0) = ([self.vgpr(value)], [self.scalar(m0)]);
            self.emit(ds_ordered_count, &[&result], &[NONE, NONE, &value, NONE, &m0])
                .add(traits | Traits::READS_M0)
                .set(gds, offset as i32);
            return;
        }
        // The instruction has room for a 64-bit counter, whichever it names.
        result.extend(self.temporary(Kind::Vector, 2 - result.len() as u32));
        let (op, value) =
            (if op == Gpu::DsAddGsReg { ds_add_gs_reg_rtn } else { ds_sub_gs_reg_rtn }, [self.vgpr(args[0])]);
        let offset = self.body[args[1]].imm as i32;
        self.emit(op, &[&result], &[NONE, NONE, NONE, &value]).add(traits).set(gds, offset);
    }

    /// The intrinsic's index has the counter in its low bits, and from gfx10 on the number of lanes from bit 24.
    fn ordered_count_offset(&self, [index, releases, is_done]: [u32; 3]) -> Option<u32> {
        let (counter, lanes) = (index & 0xff_ffff, index >> 24);
        let allowed_lanes = if self.chip.has(Features::WGP) { 1..=4 } else { 0..=0 };
        let stage = match self.source.convention {
            _ if !self.chip.has(Features::TAGGED_ORDERED_COUNT) => 0,
            Convention::Ps => 1,
            Convention::Vs => 2,
            Convention::Gs => 3,
            _ => 0,
        };
        let control = releases | is_done << 1 | stage << 2 | lanes.saturating_sub(1) << 6;
        (counter < 64 && allowed_lanes.contains(&lanes) && is_done <= releases).then_some(counter << 2 | control << 8)
    }
}
