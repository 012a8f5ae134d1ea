//! The backend for every CPU: one word at a time, with integer multiplication.

use core::array::from_fn;

use super::{Clmul, Simd};
use crate::ct;

#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Simd for Portable {
    type Vector = u64;
    type Distance = u32;

    #[inline(always)]
    fn run<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    fn splat(self, word: u64) -> u64 {
        word
    }

    #[inline(always)]
    fn and(self, a: u64, b: u64) -> u64 {
        a & b
    }

    #[inline(always)]
    fn or(self, a: u64, b: u64) -> u64 {
        a | b
    }

    #[inline(always)]
    fn xor(self, a: u64, b: u64) -> u64 {
        a ^ b
    }

    #[inline(always)]
    fn one_hot(self, index: u32) -> u64 {
        (1 << (index % 64)) & ct::below(index, 64)
    }

    #[inline(always)]
    fn distance(self, bits: u32) -> u32 {
        bits
    }

    #[inline(always)]
    fn shift(self, low: u64, high: u64, by: u32) -> u64 {
        (low >> (by % 64)) | (high << 1 << (63 - by % 64))
    }
}

/// Carry-less products from integer ones. Only tests use more than one lane.
#[derive(Clone, Copy)]
pub(super) struct Integers<const LANES: usize>;

impl<const LANES: usize> Clmul for Integers<LANES> {
    type Digit = [[u64; 2]; LANES];
    type Span = Self::Digit;

    #[inline(never)]
    fn run<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    fn add(self, a: Self::Digit, b: Self::Digit) -> Self::Digit {
        from_fn(|lane| [a[lane][0] ^ b[lane][0], a[lane][1] ^ b[lane][1]])
    }

    #[inline(always)]
    fn add_spans(self, a: Self::Span, b: Self::Span) -> Self::Span {
        self.add(a, b)
    }

    #[inline(always)]
    fn mul<const HIGH: bool>(self, a: Self::Digit, b: Self::Digit) -> Self::Digit {
        from_fn(|lane| mul_words(a[lane][usize::from(HIGH)], b[lane][usize::from(HIGH)]))
    }

    #[inline(always)]
    fn straddle(self, low: Self::Digit, high: Self::Digit) -> Self::Digit {
        from_fn(|lane| [low[lane][1], high[lane][0]])
    }

    fn transpose(self, rows: &mut [Self::Digit]) {
        let columns: [Self::Digit; LANES] = from_fn(|i| from_fn(|j| rows[j][i]));
        rows.copy_from_slice(&columns);
    }
}

/// The carry-less product of two words.
///
/// Keeping every fourth bit of each factor leaves four bits for each column of an integer
/// product, and the lowest of them is that column's parity. A column holds at most 15, so the
/// four lowest bits of `a` are multiplied on their own.
#[inline(never)]
fn mul_words(a: u64, b: u64) -> [u64; 2] {
    const EVERY_FOURTH: u128 = u128::MAX / 15;
    let part = |word: u64, i: usize| u128::from(word & ((EVERY_FOURTH as u64) << (i % 4)));
    let mut product = 0;
    for k in 0..4 {
        let columns = (0..4).fold(0, |sum, i| sum ^ (part(a & !15, i) * part(b, 4 + k - i)));
        product ^= (columns & (EVERY_FOURTH << k)) ^ (u128::from(a & 15) * part(b, k));
    }
    [product as u64, (product >> 64) as u64]
}
