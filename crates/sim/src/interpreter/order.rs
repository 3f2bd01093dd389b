//! The order in which a wave visits blocks, so that its lanes meet again as early as they can.
//!
//! It is Bourdoncle's weak topological order: the strongly connected components in topological order, each led by a
//! header and then ordered in the same way without it. That needs no loop to be reducible.

use amdgcn::ir::{Block, Module};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Block(Block),
    /// The end of the loop with this header, where lanes that took a back edge wait for the others.
    Repeat(Block),
}

type Graph = FxHashMap<Block, Vec<Block>>;

/// The places of the blocks that can be reached from `entry`.
pub fn places(module: &Module, entry: Block) -> Vec<Place> {
    let (mut forward, mut backward, mut pending) = (Graph::default(), Graph::default(), vec![entry]);
    while let Some(block) = pending.pop() {
        forward.entry(block).or_insert_with(|| {
            module.successors(block).for_each(|next| backward.entry(next).or_default().push(block));
            pending.extend(module.successors(block));
            module.successors(block).collect()
        });
    }
    enum Task {
        Component(Vec<Block>),
        Close(Block),
    }
    let split = |roots: &[Block], members: FxHashSet<Block>| {
        let mut finished = postorder(&forward, roots, &mut members.clone());
        let mut unseen = members;
        let mut components = Vec::new();
        while let Some(header) = finished.pop() {
            components.push(postorder(&backward, &[header], &mut unseen));
        }
        components.into_iter().rev().filter(|component| !component.is_empty()).map(Task::Component)
    };
    let mut tasks: Vec<_> = split(&[entry], forward.keys().copied().collect()).collect();
    let mut places = Vec::new();
    while let Some(task) = tasks.pop() {
        match task {
            Task::Close(header) => places.push(Place::Repeat(header)),
            Task::Component(mut body) => {
                let Some(header) = body.pop() else { continue };
                places.push(Place::Block(header));
                if !body.is_empty() || forward[&header].contains(&header) {
                    tasks.push(Task::Close(header));
                    tasks.extend(split(&forward[&header], body.into_iter().collect()));
                }
            }
        }
    }
    places
}

/// Walks from the roots through the blocks in `unseen`, and takes them out of it.
fn postorder(graph: &Graph, roots: &[Block], unseen: &mut FxHashSet<Block>) -> Vec<Block> {
    let mut finished = Vec::new();
    let mut path = vec![(None, roots.iter())];
    while let Some((block, rest)) = path.last_mut() {
        if let Some(&next) = rest.next_back() {
            if unseen.remove(&next) {
                path.push((Some(next), graph.get(&next).map_or(&[][..], Vec::as_slice).iter()));
            }
        } else {
            finished.extend(*block);
            path.pop();
        }
    }
    finished
}
