//! Turns any reducible graph into a tree of ifs and loops, which is all that the hardware can run.
//!
//! The tree is that of the dominators. The two sides of a branch lie in an `if`, and the blocks where lanes meet
//! again follow it. A lane jumps by falling out of the constructs around it, or by a break. Where some lanes are to
//! pass such a block by, it lies in an `if` of its own, on a *flag* that the jumps to it set. A break out of several
//! loops sets a flag for each but the last. No code is copied, and structured input needs no flag.

use crate::cfg::Nest;
use crate::opt::{Body, Exit};
use crate::recycled::refill;

/// One step of the program, in the order of its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// If it ends in a branch, an `if` starts there.
    Block(u32),
    /// Starts an `if` on a block's flag.
    IfFlag(u32),
    Else,
    EndIf,
    Loop,
    /// With the loop's header.
    EndLoop(u32),
    Break,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    /// Its nearest dominator outside the loops that it is outside of. Its flag is cleared there.
    pub anchor: u32,
    pub has_flag: bool,
    /// The first of the blocks whose flags it clears, and the next one in that list.
    pub first_flag: Option<u32>,
    pub next_flag: Option<u32>,
    /// It lies in an `if` or a loop.
    pub is_nested: bool,
    /// The position after the last block that it is the anchor of, however indirectly.
    end: u32,
    /// For a header, the furthest position in the next outer loop that a break leads to.
    reach: u32,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub shapes: Vec<Shape>,
    steps: Vec<Step>,
    /// What ends each open construct, and before which position.
    open: Vec<(u32, Shape)>,
    /// Jumps whose lanes may not have arrived yet, as positions.
    under_way: Vec<(u32, u32)>,
}

impl Plan {
    pub fn step(&self, block: u32) -> &Step {
        &self.steps[block as usize]
    }

    /// The blocks whose flags this one clears.
    pub fn flags_of(&self, anchor: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.step(anchor).first_flag, |&block| self.step(block).next_flag)
    }

    /// The headers of the loops that a jump leaves, from the innermost.
    pub fn loops_left(nest: &Nest, block: u32, target: u32) -> impl Iterator<Item = u32> {
        let around = std::iter::successors(Some(nest.loop_of(block)), |&index| Some(nest.loops[index as usize].parent));
        around.take_while(move |&index| !nest.contains(index, target)).map(|index| nest.loops[index as usize].header)
    }

    /// Whether a block does nothing but leave its loop.
    pub fn breaks(body: &Body, block: u32) -> bool {
        matches!(body.block(block).exit, Exit::Jump(target) if !body.nest.contains(body.nest.loop_of(block), target))
    }

    pub fn make(&mut self, body: &Body) {
        refill(&mut self.steps, body.blocks.len(), Step::default());
        self.shapes.clear();
        self.under_way.clear();
        self.find_anchors(body);
        for (position, &block) in (0..).zip(&body.nest.order) {
            self.close_before(body, position);
            self.enter(body, block);
            self.steps[block as usize].is_nested = !self.open.is_empty();
            self.shapes.push(Shape::Block(block));
            self.leave(body, block);
        }
        self.close_before(body, u32::MAX);
    }

    fn find_anchors(&mut self, body: &Body) {
        let nest = &body.nest;
        for &block in nest.order[1..].iter().rev() {
            let mut anchor = body.graph.idom(block);
            while !nest.contains(nest.loop_of(anchor), block) {
                anchor = body.graph.idom(nest.loops[nest.loop_of(anchor) as usize].header);
            }
            let end = self.step(block).end.max(nest.position(block) + 1);
            (self.steps[block as usize].anchor, self.steps[block as usize].end) = (anchor, end);
            self.steps[anchor as usize].end = self.step(anchor).end.max(end);
        }
    }

    fn add_flag(&mut self, block: u32) {
        let anchor = self.step(block).anchor;
        if !std::mem::replace(&mut self.steps[block as usize].has_flag, true) {
            self.steps[block as usize].next_flag = self.steps[anchor as usize].first_flag.replace(block);
        }
    }

    fn close_before(&mut self, body: &Body, position: u32) {
        while let Some((_, shape)) = self.open.pop_if(|&mut (end, _)| end <= position) {
            self.shapes.push(shape);
            let Shape::EndLoop(header) = shape else { continue };
            self.under_way.push((body.nest.position(header), self.step(header).reach));
            if self.step(header).has_flag {
                self.shapes.extend([Shape::IfFlag(header), Shape::Break, Shape::EndIf]);
            }
        }
    }

    fn enter(&mut self, body: &Body, block: u32) {
        let (nest, Step { anchor, end, .. }) = (&body.nest, *self.step(block));
        while self.under_way.pop_if(|&mut (_, target)| target <= nest.position(block)).is_some() {}
        let is_side = body.block(anchor).exit.targets().count() == 2 && body.graph.predecessors(block) == [anchor];
        if block == 0 || is_side {
            return;
        }
        if nest.loops[nest.loop_of(block) as usize].header == block {
            self.shapes.push(Shape::Loop);
            self.open.push((end, Shape::EndLoop(block)));
        } else if self.under_way.last().is_some_and(|&(source, _)| source >= nest.position(anchor)) {
            self.add_flag(block);
            self.shapes.push(Shape::IfFlag(block));
            self.open.push((end, Shape::EndIf));
        }
    }

    fn leave(&mut self, body: &Body, block: u32) {
        let position = |block| body.nest.position(block);
        match body.block(block).exit {
            Exit::Branch(_, yes, no) => {
                let (first, second) = if position(yes) < position(no) { (yes, no) } else { (no, yes) };
                // After a break, only the lanes of the other side are left.
                if Self::breaks(body, first) {
                    self.open.push((position(second), Shape::EndIf));
                } else {
                    self.open.extend([(self.step(second).end, Shape::EndIf), (position(second), Shape::Else)]);
                }
            }
            Exit::Jump(target) if Self::breaks(body, block) => {
                let mut left = Self::loops_left(&body.nest, block, target).peekable();
                while let Some(header) = left.next() {
                    match left.peek() {
                        Some(_) => self.add_flag(header),
                        None => self.steps[header as usize].reach = self.step(header).reach.max(position(target)),
                    }
                }
                self.shapes.push(Shape::Break);
            }
            Exit::Jump(target) => self.under_way.push((position(block), position(target))),
            Exit::Return => {}
        }
    }
}
