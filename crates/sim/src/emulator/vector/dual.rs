//! VOPD: two operations that both read before either writes.

use super::Vector;
use crate::emulator::step::{Action, Facts};

pub fn prepare(facts: &Facts) -> Option<Action> {
    let [x_facts, y_facts] = facts.dual_halves()?;
    let (x, y) = (Vector::new(&x_facts)?, Vector::new(&y_facts)?);
    let x_result = x_facts.inst.dst[0];
    Some(Box::new(move |machine, _| {
        let mut aside = *machine.wave.row(x_result, 0);
        x.run(machine, &x_facts)?;
        std::mem::swap(&mut aside, machine.wave.row_mut(x_result, 0));
        y.run(machine, &y_facts)?;
        *machine.wave.row_mut(x_result, 0) = aside;
        Ok(())
    }))
}
