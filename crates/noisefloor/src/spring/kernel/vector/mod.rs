//! The body that the vector kernels share.
//!
//! Each word of a register belongs to another block, and a register holds the same value or
//! coefficient of all of them. So the transform needs no shuffles, and blocks are pulled apart
//! only at the end, when a coefficient has shrunk to a byte.
//!
//! Everything here is inlined into a backend's entry points, which enable its instructions.
//! Closures are avoided, as they might be compiled without them.

/// A loop over `0..16` that is sure to be unrolled, so that arrays stay in registers.
macro_rules! for_16 {
    ($i:ident => $body:block) => {
        for_16!($i => $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($i:ident => $body:block, $($value:literal)*) => {{$({
        let $i: usize = $value;
        $body
    })*}};
}

mod lanes;
mod products;
mod symbols;
#[cfg(test)]
mod tests;
mod transform;

use alloc::boxed::Box;

pub(super) use lanes::{Vector, Weight, Words};
use products::Factors;

use super::{COLUMNS, GROUP, ROWS};
use crate::ct;
use crate::spring::ring::{N, Unit};

/// Room for one word of each of `N` values of each block in a group.
#[derive(Clone)]
#[repr(align(64))]
struct Page([u8; 2 * N * GROUP]);

impl Page {
    const ZERO: Self = Self([0; _]);

    #[inline(always)]
    fn get<V: Vector>(&self, index: usize) -> V {
        V::load(&self.0[index * V::BYTES..])
    }

    #[inline(always)]
    fn set<V: Vector>(&mut self, index: usize, value: V) {
        value.store(&mut self.0[index * V::BYTES..]);
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        ct::wipe(&mut self.0);
    }
}

/// A generator's table and working memory. Stages reuse the pages, to stay in a 32 KiB cache.
pub(super) struct Memory {
    table: Box<Page>,
    factors: Box<[Factors; 2]>,
    pages: [Box<Page>; 2],
}

impl Memory {
    fn with(table: Box<Page>) -> Self {
        let pages = [Box::new(Page::ZERO), Box::new(Page::ZERO)];
        Self { table, factors: Box::new([Factors::ZERO; 2]), pages }
    }

    /// See [`super::Generator::new`].
    #[inline(always)]
    pub(super) fn new<V: Vector>(low: &[Unit]) -> Self {
        let mut table = Box::new(Page::ZERO);
        products::tabulate::<V>(low, &mut table);
        Self::with(table)
    }

    /// See [`super::Generator::xor`].
    #[inline(always)]
    pub(super) fn xor<V: Vector>(&mut self, b: usize, products: &[Unit; 2], data: &mut [u8]) {
        for (factors, product) in self.factors.iter_mut().zip(products) {
            factors.set::<V>(product);
        }
        // A round makes one block for each byte of a register, from two registers of words.
        for (round, data) in data.chunks_exact_mut(V::BYTES * 14 * b).enumerate() {
            for (half, page) in self.pages.iter_mut().enumerate() {
                let first_block = (2 * round + half) * V::BYTES / 2;
                let factors = &self.factors[first_block / GROUP];
                inner_sums::<V>(&self.table, first_block % GROUP, factors, page);
            }
            let [first, second] = &mut self.pages;
            let mut marker = symbols::Marker::<V>::new();
            for i in 0..COLUMNS {
                let column = marker.mark(coefficients(first, second, i));
                for (k, &marked) in column.iter().enumerate() {
                    first.set(ROWS * i + k, marked);
                }
            }
            symbols::compact_spares::<V>(first);
            symbols::assemble::<V>(first, second);
            let stream = match b {
                1 => symbols::narrow::<1, V>(second, first),
                2 => symbols::narrow::<2, V>(second, first),
                3 => symbols::narrow::<3, V>(second, first),
                _ => second,
            };
            for (data, key) in data.chunks_exact_mut(V::BYTES).zip(stream.0.chunks_exact(V::BYTES))
            {
                V::load(data).xor(V::load(key)).store(data);
            }
        }
    }
}

impl Clone for Memory {
    fn clone(&self) -> Self {
        Self::with(self.table.clone())
    }
}

/// Runs the first pass for the blocks of a group from `block` on. Sum `(i, l)` goes to `8 i + l`.
#[inline(always)]
fn inner_sums<V: Vector>(table: &Page, block: usize, factors: &Factors, sums: &mut Page) {
    for l in 0..ROWS {
        let twisted = transform::first_pass(l, products::values::<V>(table, block, factors, l));
        for_16!(i => { sums.set(ROWS * i + l, twisted[i]) });
    }
}

/// Column `i` of the blocks of both pages, as bytes `256 - c`, where 0 is a rejected coefficient.
///
/// `c = 0` saturates to the byte of `c = 1`, which has the same symbol. Each lane holds eight
/// blocks of the first page and then eight of the second.
#[inline(always)]
fn coefficients<V: Vector>(first: &Page, second: &Page, i: usize) -> [V; ROWS] {
    let mut halves = [[V::splat(0); ROWS]; 2];
    for l in 0..ROWS {
        (halves[0][l], halves[1][l]) = (first.get(ROWS * i + l), second.get(ROWS * i + l));
    }
    let (mut column, other) =
        (transform::second_pass(halves[0]), transform::second_pass(halves[1]));
    for (words, other) in column.iter_mut().zip(other) {
        *words = words.pack(other);
    }
    column
}
