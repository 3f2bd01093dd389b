//! The counters of streamout.

use super::column::Column;
use super::scalar::Scalar;
use super::wave::Run;
use crate::streamout::Counter;
use crate::{bits, ones};
use amdgcn::ir::Value;

impl Run<'_> {
    /// `ds.ordered.add`. Its first few active lanes each add to a counter.
    pub fn ordered_add(&mut self, value: Value, operands: &[Value]) {
        let index = self.immediate(operands[5]);
        let Some(m0) = self.first_lane(&self.first(operands[0])).known32() else {
            return self.lose(value, self.wave.active);
        };
        let counters = (0..bits(index, 24, 4).max(1)).map(|at| Counter::ordered(m0, bits(index, 0, 6) + at));
        self.count(value, operands[1], 1, counters);
    }

    /// `ds.add.gs.reg.rtn` with a `sign` of 1, and `ds.sub.gs.reg.rtn` with -1.
    pub fn add_to_register(&mut self, value: Value, sign: i64, operands: &[Value]) {
        self.count(value, operands[0], sign, [Counter::geometry(self.immediate(operands[1]))]);
    }

    fn count(&mut self, value: Value, amount: Value, sign: i64, counters: impl IntoIterator<Item = Counter>) {
        self.note_ran(value);
        let (amounts, mut old) = (self.first(amount), [Scalar::Poison; 64]);
        for (lane, counter) in ones(self.wave.active).zip(counters) {
            let amount = amounts.at(lane).known32().filter(|_| self.wave.ending.lost == 0);
            let before = self.trace.counters.add(counter, amount.map(|amount| sign * i64::from(amount)));
            old[lane] = before.map_or(Scalar::Poison, |before| Scalar::partial(before, !counter.mask()));
        }
        let width = self.width(value);
        self.set_first(value, Column::from_fn(self.wave.active, |lane| old[lane].field(0, width)));
    }
}
