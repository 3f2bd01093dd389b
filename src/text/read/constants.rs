//! Constants and constant expressions.

use super::Parser;
use super::cursor::{Cursor, unescape};
use crate::ir::{BinaryOp, CastOp, Type, TypeKind, Value};
use crate::short_float;
use crate::{Error, Result};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

const RECENT_BITS: u32 = 7;

/// Numbers and vectors that were read lately, by a hash of how they start. A program uses the same few all over.
pub(super) struct RecentConstants<'a>([Option<Spelled<'a>>; 1 << RECENT_BITS]);

#[derive(Clone, Copy)]
struct Spelled<'a> {
    /// With the byte after it, which shows that it ends there.
    text: &'a [u8],
    ty: Type,
    value: Value,
}

impl RecentConstants<'_> {
    pub const NONE: Self = Self([None; 1 << RECENT_BITS]);

    /// Vectors all start alike, with the type of their elements.
    fn slot(cursor: Cursor<'_>) -> Option<usize> {
        let start = match cursor.byte(0) {
            b'0'..=b'9' | b'-' => cursor.eight(0),
            b'<' => cursor.eight(7),
            _ => return None,
        };
        Some(FxBuildHasher.hash_one(start) as usize % (1 << RECENT_BITS))
    }
}

impl Parser<'_> {
    /// A constant that must have the type `ty`.
    #[inline(never)]
    pub fn constant(&mut self, ty: Type) -> Result<Value> {
        let start = self.cursor.start();
        let (rest, slot) = (self.cursor.rest(), RecentConstants::slot(self.cursor));
        if let Some(known) = slot.and_then(|slot| self.recent.0[slot])
            && known.ty == ty
            && rest.starts_with(known.text)
        {
            self.cursor.bump(known.text.len() - 1);
            return Ok(known.value);
        }
        let value = self.nested(|parser| parser.any_constant(ty)).map_err(|error| error.at(start))?;
        self.check_claim(value, ty, start)?;
        if let Some(slot) = slot {
            let text = rest.get(..=(self.cursor.offset() - start) as usize);
            self.recent.0[slot] = text.map(|text| Spelled { text, ty, value });
        }
        Ok(value)
    }

    pub fn typed_constant(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    fn any_constant(&mut self, ty: Type) -> Result<Value> {
        match self.cursor.peek() {
            b'0'..=b'9' | b'-' | b'+' if ty.is_float() && !ty.is_vector() => self.float(ty),
            b'0'..=b'9' | b'-' | b'+' => self.integer(ty),
            b'u' | b's' if (self.cursor.byte(1), self.cursor.byte(2)) == (b'0', b'x') => self.integer(ty),
            b'c' if self.cursor.byte(1) == b'"' => {
                self.cursor.bump(1);
                let bytes = unescape(self.cursor.string()?);
                self.builder.byte_string(bytes)
            }
            b'@' => self.global_address(ty),
            b'<' | b'[' | b'{' => self.elements(ty),
            _ => self.worded_constant(ty),
        }
    }

    fn worded_constant(&mut self, ty: Type) -> Result<Value> {
        let start = self.cursor;
        match self.cursor.word() {
            b"true" => Ok(self.builder.bool(true)),
            b"false" => Ok(self.builder.bool(false)),
            b"undef" => self.builder.undef(ty),
            b"poison" => self.builder.poison(ty),
            b"zeroinitializer" => self.builder.zero(ty),
            b"null" if ty.kind() == TypeKind::Pointer && !ty.is_vector() => self.builder.zero(ty),
            b"splat" if ty.is_vector() => {
                let element = self.in_parentheses(Self::typed_constant)?;
                self.builder.constant_splat(ty.lanes(), element)
            }
            b"getelementptr" => self.constant_gep(),
            word => {
                if let Some(op) = CastOp::named(word) {
                    return self.in_parentheses(|parser| {
                        let value = parser.typed_constant()?;
                        parser.cursor.expect_word("to")?;
                        let to = parser.ty()?;
                        // Between typed pointers, this is no cast at all.
                        let is_idle = op == CastOp::Bitcast && parser.builder.type_of(value) == to;
                        if is_idle { Ok(value) } else { parser.builder.constant_cast(op, value, to) }
                    });
                }
                let what = || format!("a value of type {}", self.builder.module().type_name(ty));
                let op = BinaryOp::named(word).ok_or_else(|| start.expected(&what()))?;
                self.constant_binary(op)
            }
        }
    }

    fn constant_binary(&mut self, op: BinaryOp) -> Result<Value> {
        let flags = self.flags();
        let value = self.in_parentheses(|parser| {
            let left = parser.typed_constant()?;
            parser.cursor.comma()?;
            let right = parser.typed_constant()?;
            parser.builder.constant_binary(op, left, right)
        })?;
        self.builder.add_flags(value, flags);
        Ok(value)
    }

    fn constant_gep(&mut self) -> Result<Value> {
        let flags = self.flags();
        if self.cursor.eat_word("inrange") {
            self.cursor.skip_group()?;
        }
        self.cursor.expect(b'(')?;
        let indexed = self.ty()?;
        self.cursor.comma()?;
        let first = self.constants_until(b')')?;
        let value = self.builder.constant_gep(indexed, &self.operands[first..])?;
        self.operands.truncate(first);
        self.builder.add_flags(value, flags);
        Ok(value)
    }

    /// Pushes a list of constants on the stack of operands, and says where it starts.
    fn constants_until(&mut self, close: u8) -> Result<usize> {
        let first = self.operands.len();
        self.list(close, |parser| parser.typed_constant().map(|value| parser.operands.push(value)))?;
        Ok(first)
    }

    fn elements(&mut self, ty: Type) -> Result<Value> {
        let in_angles = self.cursor.eat(b'<');
        let first = if self.cursor.eat(b'{') {
            let first = self.constants_until(b'}')?;
            if in_angles {
                self.cursor.expect(b'>')?;
            }
            first
        } else if in_angles {
            self.constants_until(b'>')?
        } else {
            self.cursor.expect(b'[')?;
            self.constants_until(b']')?
        };
        let value = self.builder.constant_elements(ty, &self.operands[first..]);
        self.operands.truncate(first);
        value
    }

    fn integer(&mut self, ty: Type) -> Result<Value> {
        let start = self.cursor;
        let numeral = self.cursor.numeral();
        let bits = match numeral.split_at_checked(3) {
            Some(("u0x", digits)) => u128::from_str_radix(digits, 16).ok(),
            // As in LLVM, the highest bit that is set is the sign.
            Some(("s0x", digits)) => u128::from_str_radix(digits, 16)
                .ok()
                .map(|bits| bits | bits.checked_ilog2().map_or(0, |sign| u128::MAX << sign)),
            _ => numeral.parse::<i128>().map(|number| number as u128).or_else(|_| numeral.parse()).ok(),
        };
        match bits {
            Some(bits) if ty.kind() == TypeKind::Int && !ty.is_vector() => self.builder.wide_constant(ty, bits),
            _ => Err(start.expected(&format!("a value of type {}", self.builder.module().type_name(ty)))),
        }
    }

    fn float(&mut self, ty: Type) -> Result<Value> {
        let start = self.cursor;
        let numeral = self.cursor.numeral();
        let name = self.builder.module().type_name(ty);
        let malformed = || start.expected(&format!("a value of type {name}"));
        let hex = |digits: &str| u64::from_str_radix(digits, 16).map_err(|_| malformed());
        let bits = match (numeral.as_bytes(), ty) {
            ([b'0', b'x', b'H', ..], Type::HALF) | ([b'0', b'x', b'R', ..], Type::BFLOAT) => hex(&numeral[3..])?,
            // Whatever the type, sixteen digits are those of a double.
            ([b'0', b'x', ..], _) => {
                let wide = f64::from_bits(hex(&numeral[2..])?);
                let (bits, is_exact) = narrow(wide, ty);
                if !is_exact {
                    return Err(Error::invalid(format!("{numeral} is a double that {name} cannot hold exactly")));
                }
                bits
            }
            _ => narrow(numeral.parse().map_err(|_| malformed())?, ty).0,
        };
        self.builder.constant(ty, bits)
    }
}

/// The bits of the nearest value of a float type, and whether it is exact. A NaN keeps its payload and stays signalling.
fn narrow(wide: f64, ty: Type) -> (u64, bool) {
    let (bits, back, fraction_bits) = match ty {
        Type::HALF => (short_float::half(wide).to_bits().into(), short_float::half(wide).to_f64(), 10),
        Type::BFLOAT => (short_float::bfloat(wide).to_bits().into(), short_float::bfloat(wide).to_f64(), 7),
        Type::FLOAT => ((wide as f32).to_bits().into(), (wide as f32).into(), 23),
        _ => return (wide.to_bits(), true),
    };
    if !wide.is_nan() {
        return (bits, back == wide);
    }
    let (sign, dropped) = (ty.bits() - 1, 52 - fraction_bits);
    let exponent_and_payload = wide.to_bits() >> dropped & ((1 << sign) - 1);
    (wide.to_bits() >> 63 << sign | exponent_and_payload, wide.to_bits().trailing_zeros() >= dropped)
}
