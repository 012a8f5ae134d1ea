//! The reference kernel: one block at a time, in loops that compilers vectorise.
//!
//! Nothing here can overflow unnoticed, as debug builds check the plain `+` and `-`. Constants
//! pass through `black_box` where a compiler could otherwise see a choice of two, and branch.

use alloc::boxed::Box;
use alloc::vec;
use core::hint::black_box;

use super::{COLUMNS, GROUP};
use crate::ct;
use crate::spring::params::MAX_BLOCK;
use crate::spring::ring::{N, Unit, power};

/// A polynomial's values at the roots, or its coefficients, modulo 257.
type Residues = [i16; N];

/// The largest size of a result of [`mul`]. Seven layers of sums multiply it by 128.
pub(super) const MUL_BOUND: i16 = 193;
const _: () = assert!(MUL_BOUND.checked_mul(N as i16).is_some());

/// The coefficients that are not spares.
const KEPT: usize = N - COLUMNS;

/// `a * b mod 257`, by Montgomery's method with `2^16 = 1` and `1/257 = -255 (mod 2^16)`.
///
/// Takes `|a * b| <= 2^22`, such as any `a` with `|b| <= 128`. Returns at most `MUL_BOUND` in size.
#[inline(always)]
pub(super) fn mul(a: i16, b: i16) -> i16 {
    let high = |a: i16, b: i16| ((i32::from(a) * i32::from(b)) >> 16) as i16;
    high(a, b) - high(a.wrapping_mul(b.wrapping_mul(-255)), 257)
}

/// The unit's values `3^L`, as the product of one factor for each bit of `L`.
#[inline(always)]
fn exponentiate(unit: &Unit, values: &mut Residues) {
    const SQUARES: [i16; 8] = {
        let (mut squares, mut bit) = ([0; 8], 0);
        while bit < 8 {
            squares[bit] = power(3, 1 << bit);
            bit += 1;
        }
        squares
    };
    let one = black_box(1);
    for (value, &log) in values.iter_mut().zip(unit) {
        let factor = |bit: usize| 1 + (i16::from(log) >> bit & one) * (SQUARES[bit] - 1);
        // These products need no reduction: 3 * 9 * 81 and 121 * 8 * 16 fit in 16 bits.
        let (low, high) = (factor(0) * factor(1) * factor(2), factor(3) * factor(4) * factor(6));
        *value = mul(mul(low, factor(5) * factor(7)), mul(high, 1));
    }
}

/// One layer of the inverse transform, in Stockham's order, which needs no bit reversal.
///
/// `from` interleaves `S` transforms of length `N / S`. Each splits into one for its even
/// coefficients, from sums, and one for its odd coefficients, from twisted differences.
#[inline(always)]
fn layer<const S: usize>(from: &Residues, to: &mut Residues) {
    let twists = const {
        let (mut twists, mut j) = ([0; N / 2], 0);
        while j < N / 2 {
            twists[j] = power(41, -((S * (2 * (j / S) + 1)) as i32));
            j += 1;
        }
        twists
    };
    let (mut sums, mut differences) = ([0; N / 2], [0; N / 2]);
    for j in 0..N / 2 {
        sums[j] = from[j] + from[j + N / 2];
        differences[j] = mul(from[j] - from[j + N / 2], twists[j]);
    }
    let halves = sums.as_chunks::<S>().0.iter().zip(differences.as_chunks::<S>().0);
    for (pair, (sum, difference)) in to.as_chunks_mut().0.chunks_exact_mut(2).zip(halves) {
        (pair[0], pair[1]) = (*sum, *difference);
    }
}

/// The working memory for one block.
struct Scratch {
    product: Unit,
    values: Residues,
    coefficients: Residues,
    /// The top four bits of each coefficient, or 0 if it is rejected.
    symbols: [u8; N],
    /// 1 where the coefficient is rejected, and otherwise 0.
    rejected: [u8; N],
    /// For a hole, the number of the spare that fills it, counted from 1. Otherwise 0.
    turns: [u8; N],
    block: [u8; MAX_BLOCK],
}

impl Scratch {
    fn new() -> Self {
        Self {
            product: [0; _],
            values: [0; _],
            coefficients: [0; _],
            symbols: [0; _],
            rejected: [0; _],
            turns: [0; _],
            block: [0; _],
        }
    }

    /// Turns `values`, at most `MUL_BOUND` in size, into `coefficients` in `0..=256`.
    #[inline(always)]
    fn interpolate(&mut self) {
        let (x, y) = (&mut self.values, &mut self.coefficients);
        layer::<1>(x, y);
        layer::<2>(y, x);
        layer::<4>(x, y);
        layer::<8>(y, x);
        layer::<16>(x, y);
        layer::<32>(y, x);
        layer::<64>(x, y);
        let modulus = black_box(257);
        for c in y {
            // 1/128 = -2.
            let centred = mul(*c, -2);
            *c = centred + (centred >> 15 & modulus);
        }
    }

    /// Replaces each rejected symbol by the next spare, trying every spare in every place.
    #[inline(always)]
    fn fill_holes(&mut self) {
        let mut holes = [0; COLUMNS];
        for row in self.rejected[..KEPT].as_chunks::<COLUMNS>().0 {
            holes.iter_mut().zip(row).for_each(|(count, hole)| *count += hole);
        }
        let mut total = 0;
        for count in &mut holes {
            (*count, total) = (total, total + *count);
        }
        let rows = self.turns[..KEPT].as_chunks_mut::<COLUMNS>().0.iter_mut();
        for (turns, rejected) in rows.zip(self.rejected.as_chunks::<COLUMNS>().0) {
            for column in 0..COLUMNS {
                holes[column] += rejected[column];
                turns[column] = holes[column] & rejected[column].wrapping_neg();
            }
        }
        let (mut symbols, mut turn) = (self.symbols, 1);
        for (&spare, &rejected) in self.symbols[KEPT..].iter().zip(&self.rejected[KEPT..]) {
            // A rejected spare is 0, so it changes nothing, and it leaves its turn to the next.
            for (symbol, &wanted) in symbols.iter_mut().zip(&self.turns) {
                *symbol |= spare & u8::from(wanted == turn).wrapping_neg();
            }
            turn += 1 - rejected;
        }
        self.symbols = symbols;
    }

    /// The block of the polynomial in `values`.
    #[inline(always)]
    fn finish(&mut self, b: usize) -> &[u8] {
        self.interpolate();
        for (i, c) in self.coefficients.iter().enumerate() {
            (self.symbols[i], self.rejected[i]) = (*c as u8 >> 4, (c >> 8) as u8);
        }
        self.fill_holes();
        match b {
            1 => self.pack::<1>(),
            2 => self.pack::<2>(),
            3 => self.pack::<3>(),
            _ => self.pack::<4>(),
        }
        &self.block[..14 * b]
    }

    /// Lays the top `B` bits of the kept symbols end to end: eight make `B` bytes.
    #[inline(always)]
    fn pack<const B: usize>(&mut self) {
        let mut twos = [0; N / 2];
        for (two, pair) in twos.iter_mut().zip(self.symbols.as_chunks().0) {
            let pair = u16::from_le_bytes(*pair);
            *two = ((pair & 15) >> (4 - B) | pair >> (12 - B) << B) as u8;
        }
        let fours = twos[..KEPT / 2].as_chunks::<4>().0;
        for (bytes, four) in self.block.as_chunks_mut::<B>().0.iter_mut().zip(fours) {
            let eight = four.iter().rfold(0, |bits, &two| bits << (2 * B) | u32::from(two));
            bytes.copy_from_slice(&eight.to_le_bytes()[..B]);
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        ct::wipe(&mut self.product);
        ct::wipe(&mut self.values);
        ct::wipe(&mut self.coefficients);
        ct::wipe(&mut self.symbols);
        ct::wipe(&mut self.rejected);
        ct::wipe(&mut self.turns);
        ct::wipe(&mut self.block);
    }
}

/// See [`super::block`].
#[inline(always)]
pub(super) fn block(b: usize, a: &Unit, s: &[Unit], x: u64, out: &mut [u8]) {
    let (mut product, one) = (*a, black_box(1));
    for (i, s) in s.iter().enumerate() {
        let mask = ((x >> i) as u8 & one).wrapping_neg();
        product.iter_mut().zip(s).for_each(|(p, s)| *p = p.wrapping_add(s & mask));
    }
    let mut scratch = Scratch::new();
    scratch.product = product;
    exponentiate(&scratch.product, &mut scratch.values);
    out.copy_from_slice(scratch.finish(b));
}

/// The values of the products for one group.
#[derive(Clone)]
pub(super) struct Table(Box<[Residues]>);

impl Table {
    /// See [`super::Generator::new`].
    pub(super) fn new(low: &[Unit]) -> Self {
        let mut table = Self(vec![[1; N]; GROUP].into_boxed_slice());
        for (i, s) in low.iter().enumerate() {
            let (without, with) = table.0.split_at_mut(1 << i);
            let (s_values, with) = with.split_at_mut(1);
            exponentiate(s, &mut s_values[0]);
            for (product, other) in with.iter_mut().zip(&without[1..]) {
                multiply(product, other, &s_values[0]);
            }
        }
        table
    }

    /// See [`super::Generator::xor`].
    pub(super) fn xor(&self, b: usize, products: &[Unit; 2], data: &mut [u8]) {
        let (mut high, mut scratch) = ([0; N], Scratch::new());
        for (group, product) in products.iter().enumerate() {
            exponentiate(product, &mut high);
            for (n, low) in self.0.iter().enumerate() {
                let block = &mut data[(GROUP * group + n) * 14 * b..];
                multiply(&mut scratch.values, &high, low);
                block.iter_mut().zip(scratch.finish(b)).for_each(|(byte, key)| *byte ^= key);
            }
        }
        ct::wipe(&mut high);
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        ct::wipe(self.0.as_flattened_mut());
    }
}

fn multiply(product: &mut Residues, a: &Residues, b: &Residues) {
    for j in 0..N {
        product[j] = mul(a[j], b[j]);
    }
}
