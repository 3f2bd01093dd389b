//! The last line of `check` and of `fuzz`.

use amdgcn_sim::check::{Figures, Verdict};
use std::fmt;

#[derive(Default)]
pub struct Tally {
    passed: u64,
    inconclusive: u64,
    pub failed: u64,
    pub figures: Figures,
}

impl Tally {
    pub fn add(&mut self, verdict: &Verdict, figures: Figures) {
        *match verdict {
            Verdict::Pass => &mut self.passed,
            Verdict::Inconclusive(_) => &mut self.inconclusive,
            Verdict::Fail(_) => &mut self.failed,
        } += 1;
        self.figures += figures;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { passed, inconclusive, failed, figures } = self;
        write!(out, "total: {passed} passed, {inconclusive} inconclusive, {failed} failed; {figures}")
    }
}
