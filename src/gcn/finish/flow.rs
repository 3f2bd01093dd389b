//! Carries a state forwards along every path of the stream, going round each loop until it settles.

use super::Line;
use crate::isa::Format;
use crate::recycled::{Recycled, Reset, refill};

pub(super) trait State: Reset {
    /// Takes in what another path brings. Returns whether that changed anything.
    fn merge(&mut self, other: &Self) -> bool;
}

#[derive(Debug, Default)]
pub(super) struct Flow<S> {
    pub current: S,
    at_targets: Recycled<S>,
    /// For each line that a branch has gone to, its place in `at_targets`.
    places: Vec<u32>,
}

impl<S: State> Flow<S> {
    /// `step` may see a line again, with a state that knows more.
    #[inline]
    pub fn run(&mut self, lines: &mut [Line], mut step: impl FnMut(&mut S, &mut [Line], usize, Format)) {
        self.current.reset();
        self.at_targets.clear();
        refill(&mut self.places, lines.len() + 1, u32::MAX);
        let mut index = 0;
        while index < lines.len() {
            if lines[index].is_target() {
                let place = self.place_of(index);
                self.current.merge(&self.at_targets[place]);
                self.at_targets[place].merge(&self.current);
            }
            let format = lines[index].format;
            step(&mut self.current, lines, index, format);
            if format != Format::Sopp {
                index += 1;
                continue;
            }
            let (line, mut next) = (&lines[index], index + 1);
            if let Some(target) = line.target() {
                let place = self.place_of(target);
                if self.at_targets[place].merge(&self.current) && target <= index {
                    next = target;
                }
            }
            if next <= index || line.is_final() {
                self.current.reset();
            }
            index = next;
        }
    }

    fn place_of(&mut self, line: usize) -> usize {
        if self.places[line] == u32::MAX {
            self.places[line] = self.at_targets.add();
        }
        self.places[line] as usize
    }
}
