//! Finds which values may differ between lanes, and where lanes wait for one another.
//!
//! A wave runs the blocks in order. At a divergent branch it takes the first target and leaves the other lanes
//! waiting; a jump past a block that lanes wait for makes the jumping lanes wait too. This is partial linearisation
//! (Moll and Hack, PLDI 2018). A phi is divergent exactly where lanes may have waited, so the analysis and the code
//! that the back end makes cannot disagree.

use super::{Body, Exit, Home, Id, Node, Op, escape};
use crate::cfg::Nest;
use crate::recycled::refill;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// After this many rounds over a loop, its phis are taken to be divergent, which bounds the time.
const MOST_ROUNDS: u32 = 8;

#[derive(Debug, Default)]
pub struct Uniformity {
    /// The positions of the blocks that lanes may be waiting for.
    awaited: BinaryHeap<Reverse<u32>>,
    /// For each loop, the last position that a block inside it leads to.
    reaches: Vec<u32>,
    changed: bool,
    any_divergent_loop: bool,
}

impl Uniformity {
    /// `home` gives a node's home from the highest of its arguments'. Inputs have theirs already.
    pub fn analyse(&mut self, body: &mut Body, home: impl Fn(&Body, &Node, Home) -> Home) {
        self.awaited.clear();
        self.any_divergent_loop = false;
        self.find_reaches(body);
        let mut position = 0;
        while let Some(&block) = body.nest.order.get(position as usize) {
            let index = body.nest.loop_of(block);
            let end = if index == Nest::ROOT { position + 1 } else { body.nest.loops[index as usize].end };
            for round in 1.. {
                self.changed = false;
                (position..end).for_each(|position| self.visit(body, position, round > MOST_ROUNDS, &home));
                if !self.changed {
                    break;
                }
            }
            position = end;
        }
        if self.any_divergent_loop {
            escape::route_escaping_values(body);
        }
    }

    #[inline(never)]
    fn visit(&mut self, body: &mut Body, position: u32, gives_up: bool, home: &impl Fn(&Body, &Node, Home) -> Home) {
        let block = body.nest.order[position as usize];
        while self.next_awaited() == Some(position) {
            self.awaited.pop();
        }
        if body.block(block).lanes.divergent_loop {
            self.await_exits(body, body.nest.loop_of(block));
        }
        let next = self.next_awaited().map(|next| body.nest.order[next as usize]);
        body.block_mut(block).lanes.next_awaited = next;
        if gives_up || body.block(block).lanes.awaited {
            (0..body.block(block).phis.len())
                .for_each(|index| body.raise(body.block(block).phis[index], Home::Divergent));
        }
        for index in 0..body.block(block).nodes.len() {
            let id = body.block(block).nodes[index];
            let node = &body[id];
            if node.home == Home::Divergent {
                continue;
            }
            // Absent arguments are scalar, and a loop of fixed length is quicker.
            let mut highest =
                if node.arg_count <= 3 { node.args.map(|arg| body[arg].home).into_iter().max() } else { None };
            if highest.is_none() || self.any_divergent_loop && highest != Some(Home::Divergent) {
                highest = body.args_of(node).iter().map(|&arg| self.seen_from(body, arg, block)).max();
            }
            body.raise(id, home(body, node, highest.unwrap_or_default()));
        }
        match body.block(block).exit {
            Exit::Branch(condition, yes, no) if self.seen_from(body, condition, block) == Home::Divergent => {
                self.await_block(body, if body.nest.position(yes) > body.nest.position(no) { yes } else { no });
            }
            Exit::Jump(target) => self.jump(body, block, target),
            _ => {}
        }
    }

    fn next_awaited(&self) -> Option<u32> {
        self.awaited.peek().map(|&Reverse(position)| position)
    }

    fn await_block(&mut self, body: &mut Body, block: u32) {
        body.block_mut(block).lanes.awaited = true;
        if self.next_awaited() != Some(body.nest.position(block)) {
            self.awaited.push(Reverse(body.nest.position(block)));
        }
    }

    fn await_exits(&mut self, body: &mut Body, index: u32) {
        let range = body.nest.loops[index as usize];
        let mut position = range.start;
        while position < range.end {
            let block = body.nest.order[position as usize];
            let inner = body.nest.loop_of(block);
            if inner != index && self.reaches[inner as usize] < range.end {
                position = body.nest.loops[inner as usize].end;
                continue;
            }
            if let Exit::Jump(target) = body.block(block).exit
                && body.nest.position(target) >= range.end
            {
                self.await_block(body, target);
            }
            position += 1;
        }
    }

    fn find_reaches(&mut self, body: &Body) {
        let nest = &body.nest;
        refill(&mut self.reaches, nest.loops.len(), 0);
        for &block in nest.order.iter().filter(|_| nest.has_loops()) {
            let reach = &mut self.reaches[nest.loop_of(block) as usize];
            *reach = body.block(block).exit.targets().map(|target| nest.position(target)).fold(*reach, u32::max);
        }
        for (index, inner) in nest.loops.iter().enumerate().skip(1) {
            self.reaches[inner.parent as usize] = self.reaches[inner.parent as usize].max(self.reaches[index]);
        }
    }

    fn jump(&mut self, body: &mut Body, block: u32, target: u32) {
        let is_back_edge = body.nest.position(target) <= body.nest.position(block);
        for index in 0..body.block(block).args.len() {
            let (phi, home) =
                (body.block(target).phis[index], self.seen_from(body, body.block(block).args[index], block));
            self.changed |= is_back_edge && home > body[phi].home;
            body.raise(phi, home);
        }
        let Some(next) = self.next_awaited().filter(|&next| next < body.nest.position(target)) else { return };
        self.await_block(body, target);
        // The loops that these lanes leave while others stay in them.
        let mut index = body.nest.loop_of(block);
        while !body.nest.contains(index, target) {
            let left = body.nest.loops[index as usize];
            if next < left.end && !std::mem::replace(&mut body.block_mut(left.header).lanes.divergent_loop, true) {
                (self.changed, self.any_divergent_loop) = (true, true);
            }
            index = left.parent;
        }
    }

    #[inline]
    fn seen_from(&self, body: &Body, id: Id, block: u32) -> Home {
        let home = body[id].home;
        if self.any_divergent_loop && home != Home::Divergent && body.escapes(id, block) {
            Home::Divergent
        } else {
            home
        }
    }
}

impl Body {
    /// Moves a value to a home at least this high.
    #[inline]
    pub fn raise(&mut self, id: Id, home: Home) {
        let node = &mut self.nodes[id];
        if home > node.home {
            node.home = home;
            if node.has_parts() && node.op != Op::Part {
                (0..node.words.into()).for_each(|index| self.nodes[id.part(index)].home = home);
            }
        }
    }
}
