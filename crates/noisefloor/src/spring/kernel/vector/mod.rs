//! The body that the vector kernels share.
//!
//! Each word of a register belongs to another block, and a register holds the same value or
//! coefficient of all of them. So the transform needs no shuffles, and blocks are pulled apart
//! only at the end, when a coefficient has shrunk to a byte.
//!
//! Everything here is inlined into a backend's entry points, which enable its instructions.

/// A loop that is sure to be unrolled, so that arrays stay in registers.
macro_rules! unrolled {
    ($i:ident in [$($value:literal)*] $body:block) => {{$({
        let $i: usize = $value;
        $body
    })*}};
}

/// Gives a step its own frame where the optimiser is off. There, every temporary has a stack slot,
/// and one frame for the whole kernel would take over 600 KiB.
macro_rules! stage {
    ($step:expr) => {
        V::enabled(
            #[inline(always)]
            || $step,
        )
    };
}

mod lanes;
mod products;
mod symbols;
#[cfg(test)]
mod tests;
mod transform;

use alloc::boxed::Box;
use core::hint::black_box;

pub(super) use lanes::{Vector, Weight, Words};
use products::Factors;

use super::{BATCH, COLUMNS, GROUP, ROWS};
use crate::ct;
use crate::spring::ring::{N, Unit};

/// Room for one word of each of `N` values of each block in a group.
#[repr(align(64))]
struct Page([u8; 2 * N * GROUP]);

impl Page {
    const ZERO: Self = Self([0; _]);

    #[inline(always)]
    fn registers<V: Vector>(&self, first: usize, count: usize) -> &[u8] {
        &self.0[first * V::BYTES..][..count * V::BYTES]
    }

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
        // A register in the frame aligns it, so that spills do not straddle cache lines.
        black_box(V::splat(0));
        for (factors, product) in self.factors.iter_mut().zip(products) {
            stage!(factors.set::<V>(product));
        }
        // A round makes one block for each byte of a register, from two registers of words.
        let round_bytes = V::BYTES * 14 * b;
        for round in 0..BATCH / V::BYTES {
            for (half, page) in self.pages.iter_mut().enumerate() {
                let block = (2 * round + half) * V::BYTES / 2;
                let factors = &self.factors[block / GROUP];
                stage!(inner_sums::<V>(&self.table, block % GROUP, factors, page));
            }
            let [first, second] = &mut self.pages;
            stage!(finish_words::<V>(second));
            let data = &mut data[round * round_bytes..][..round_bytes];
            stage!(finish_bytes::<V>(first, second, data));
            stage!(symbols::compact_spares::<V>(first));
            symbols::assemble::<V>(first, second);
            let complement = stage!(match b {
                1 => symbols::narrow::<1, V>(second, first),
                2 => symbols::narrow::<2, V>(second, first),
                3 => symbols::narrow::<3, V>(second, first),
                _ => second,
            });
            for (data, key) in
                data.chunks_exact_mut(V::BYTES).zip(complement.0.chunks_exact(V::BYTES))
            {
                V::load(data).xor(V::load(key)).xor(V::splat(0xffff)).store(data);
            }
        }
    }
}

impl Clone for Memory {
    fn clone(&self) -> Self {
        // A derived clone would pass the table through the stack.
        let mut table = Box::new(Page::ZERO);
        table.0.copy_from_slice(&self.table.0);
        Self::with(table)
    }
}

/// Runs the first pass for the blocks of a group from `block` on. Sum `(i, l)` goes to `8 i + l`.
#[inline(always)]
fn inner_sums<V: Vector>(table: &Page, block: usize, factors: &Factors, sums: &mut Page) {
    for l in 0..ROWS {
        let row = products::row::<V>(table, block, l);
        transform::first_pass(
            l,
            #[inline(always)]
            |parity| match parity {
                // Each stage has one caller, so that the optimiser inlines it.
                0 => stage!(products::values::<V>(row, factors, l, 0)),
                _ => stage!(products::values::<V>(row, factors, l, 1)),
            },
            #[inline(always)]
            |i, sum| sums.set(ROWS * i + l, sum),
        );
    }
}

/// Runs the second pass for column `i`, which gives `256 - c` for each row.
#[inline(always)]
fn outer_sums<V: Vector>(sums: &Page, i: usize) -> [V; ROWS] {
    let (bytes, mut column) = (sums.registers::<V>(ROWS * i, ROWS), [V::splat(0); ROWS]);
    unrolled!(l in [0 1 2 3 4 5 6 7] { column[l] = V::load(&bytes[l * V::BYTES..]) });
    transform::second_pass(column)
}

/// Runs the second pass in place. Coefficient `i + 16 k` goes to `8 i + k`.
#[inline(always)]
fn finish_words<V: Vector>(page: &mut Page) {
    for i in 0..COLUMNS {
        let column = outer_sums::<V>(page, i);
        unrolled!(k in [0 4 1 3 2 6 5 7] { page.set(ROWS * i + k, column[k]) });
    }
}

/// Does the same to `first`, packs the results with those in `second` to bytes, and marks them.
///
/// Each lane gets eight blocks of `first` and then eight of `second`. Packing saturates `c = 0` to
/// the byte of `c = 1`, which has the same symbol, and leaves 0 for a rejected coefficient.
/// Meanwhile `data` is fetched, a sixteenth for each column.
#[inline(always)]
fn finish_bytes<V: Vector>(first: &mut Page, second: &Page, data: &[u8]) {
    let mut marker = symbols::Marker::<V>::new();
    for i in 0..COLUMNS {
        let mut column = outer_sums::<V>(first, i);
        unrolled!(k in [0 4 1 3 2 6 5 7] { column[k] = column[k].pack(second.get(ROWS * i + k)) });
        let column = marker.mark(column);
        V::prefetch(data.as_ptr().wrapping_add(i * (data.len() / COLUMNS)));
        unrolled!(k in [0 1 2 3 4 5 6 7] { first.set(ROWS * i + k, column[k]) });
    }
}
