//! Sums of four products of bytes, which one instruction computes once the bytes share two words.

use crate::ir::Gpu;
use crate::opt::{Builder, Field, Format, Id, Node, Op};
use crate::target::Features;
use smallvec::SmallVec;

impl Builder {
    /// The sum of `a` and `b` as a dot product, if it is one.
    #[inline]
    pub(super) fn fold_dot_product(&mut self, a: Id, b: Id) -> Option<Id> {
        let is_product = |id: Id| self[id].op == Op::Mul && self[self[id].args[0]].may_be_field();
        match self[b].op {
            Op::Gpu(Gpu::SDot4 | Gpu::UDot4 | Gpu::SuDot4) => self.start_from(b, a),
            _ if !self.chip.has(Features::DOT_PRODUCTS) => None,
            _ if is_product(b) => self.dot_product(a, b),
            _ => is_product(a).then(|| self.dot_product(b, a))?,
        }
    }

    /// A dot product that starts from 0 and does not saturate may as well start from what is added to it.
    #[inline(never)]
    fn start_from(&mut self, product: Id, start: Id) -> Option<Id> {
        let (op, mut args) = (self[product].op, SmallVec::<[Id; 6]>::from_slice(self.args(product)));
        let [.., sum @ Id::ZERO, Id::FALSE] = &mut args[..] else { return None };
        *sum = start;
        let node = self.body.node_with(op, Format::B32, &args);
        Some(self.intern(node))
    }

    #[inline(never)]
    fn dot_product(&mut self, a: Id, b: Id) -> Option<Id> {
        let (mut pairs, mut rest) = (SmallVec::<[[Field; 2]; 4]>::from_slice(&[self.byte_factors(b)?]), a);
        let is_signed = pairs[0][0].signed;
        let factors = |id| self.byte_factors(id).filter(|[first, _]| first.signed == is_signed);
        while pairs.len() < 4 {
            let [x, y, _] = self.matching(rest, Op::Add, Format::B32).unwrap_or([Id::ZERO, rest, Id::UNDEF]);
            let (pair, other) = factors(y).map(|pair| (pair, x)).or_else(|| Some((factors(x)?, y)))?;
            pairs.push(pair);
            rest = other;
        }
        // In one order, the same four bytes make the same word for every sum that they are in.
        for (x, y) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            if (pairs[x][0].source, pairs[x][0].offset) > (pairs[y][0].source, pairs[y][0].offset) {
                pairs.swap(x, y);
            }
        }
        let [x, y] = [0, 1].map(|side| self.gather_bytes([0, 1, 2, 3].map(|index| pairs[index][side])));
        let (op, args): (_, &[Id]) = match is_signed {
            true if !self.chip.has(Features::SIGNED_DOTS) => {
                (Gpu::SuDot4, &[Id::TRUE, x, Id::TRUE, y, rest, Id::FALSE])
            }
            true => (Gpu::SDot4, &[x, y, rest, Id::FALSE]),
            false => (Gpu::UDot4, &[x, y, rest, Id::FALSE]),
        };
        let node = self.body.node_with(Op::Gpu(op), Format::B32, args);
        Some(self.intern(node))
    }

    /// Both are signed, or neither is.
    fn byte_factors(&self, product: Id) -> Option<[Field; 2]> {
        let [a, b, _] = self.matching(product, Op::Mul, Format::B32)?;
        let byte = |id| self.field(id).filter(|field| field.width == 8 && field.offset.is_multiple_of(8));
        Some([byte(a)?, byte(b)?]).filter(|[a, b]| a.signed == b.signed)
    }

    fn gather_bytes(&mut self, [a, b, c, d]: [Field; 4]) -> Id {
        let place = |byte: Field| byte.offset / 8;
        if [b, c, d].iter().all(|byte| byte.source == a.source) {
            return self.pick_bytes(a.source, a.source, [a, b, c, d].map(place));
        }
        let [low, high] =
            [(a, b), (c, d)].map(|(x, y)| self.pick_bytes(x.source, y.source, [place(x), 4 + place(y), 0, 0]));
        self.pick_bytes(low, high, [0, 1, 4, 5])
    }

    /// `places` counts the bytes of `low`, and then those of `high`.
    fn pick_bytes(&mut self, low: Id, high: Id, places: [u32; 4]) -> Id {
        if places == [0, 1, 2, 3] {
            return low;
        }
        let selector = self.word_constant(u32::from_le_bytes(places.map(|place| place as u8)));
        self.intern(Node::new(Op::Gpu(Gpu::Perm), Format::B32, &[high, low, selector]))
    }
}
