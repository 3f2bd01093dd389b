//! A branch that is out of range hops from island to island, which takes no register and leaves SCC alone.

use super::{Line, Notes, Stream};
use crate::isa::Op;
use std::collections::BTreeMap;

/// `offsets` has the word at which each line starts.
pub(super) fn add_hops(stream: &mut Stream, offsets: &[u32], range: u32) {
    // Islands stand before the first line of each stretch of half the range, which leaves room for what they add.
    let stretch = |line: usize| offsets[line] / (range / 2);
    let islands: Vec<usize> = (1..stream.lines.len()).filter(|&line| stretch(line) != stretch(line - 1)).collect();
    let island_after = |line: usize| islands.partition_point(|&island| island <= line);
    // The hop on an island that leads towards a target, for each hop or far branch, and each line's and hop's new number.
    let mut hops = BTreeMap::<(usize, usize), (Option<usize>, usize)>::new();
    let mut first_hops = BTreeMap::new();
    for (index, line) in stream.lines.iter().enumerate() {
        let Some(target) = line.target().filter(|&target| offsets[target].abs_diff(offsets[index]) > range * 3 / 4)
        else {
            continue;
        };
        let (here, there) = (island_after(index), island_after(target));
        let route: Vec<usize> = if here < there { (here..there).collect() } else { (there..here).rev().collect() };
        first_hops.extend(route.first().map(|&island| (index, island)));
        for (step, &island) in route.iter().enumerate() {
            if hops.insert((island, target), (route.get(step + 1).copied(), 0)).is_some() {
                break;
            }
        }
    }

    let (mut lines, mut numbers) = (Vec::new(), Vec::new());
    let jump = |target: usize| Line::control(Op::s_branch, target as i32, Notes::TARGET);
    for (index, mut line) in stream.lines.iter().copied().enumerate() {
        let island = islands.binary_search(&index).unwrap_or(usize::MAX - 1);
        let count = hops.range((island, 0)..(island + 1, 0)).count();
        if count > 0 {
            lines.push(jump(lines.len() + count + 1));
            line.notes |= Notes::TARGET;
        }
        for (_, (_, number)) in hops.range_mut((island, 0)..(island + 1, 0)) {
            *number = lines.len();
            lines.push(jump(0));
        }
        numbers.push(lines.len());
        lines.push(line);
    }
    numbers.push(lines.len());
    let towards = |island: Option<usize>, target: usize| {
        island.map_or(numbers[target], |island| hops[&(island, target)].1) as i32
    };
    for (&(_, target), &(next, number)) in &hops {
        lines[number].inst.imm = towards(next, target);
    }
    for (index, line) in stream.lines.iter().enumerate() {
        if let Some(target) = line.target() {
            lines[numbers[index]].inst.imm = towards(first_hops.get(&index).copied(), target);
        }
    }
    stream.lines = lines;
}
