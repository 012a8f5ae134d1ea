//! From coefficients to blocks: filling holes, pulling the blocks apart, and packing.
//!
//! Here a coefficient is a *marked* byte, which is one of two things:
//!
//! - `1ssssxxx`: a symbol, as the complement `ssss` of the coefficient's top four bits;
//! - `0000iiii`: a hole, to be filled from place `i` of the block's spares, counting down from 15.
//!
//! So one byte shuffle finds the spare for every hole, and gives 0 for every symbol.

use super::{Page, Vector};
use crate::spring::kernel::{COLUMNS, ROWS};
use crate::spring::params::MAX_BLOCK;

/// The row of the spares.
const SPARES: usize = ROWS - 1;

#[inline(always)]
fn bytes<V: Vector>(byte: u8) -> V {
    V::splat(u16::from_le_bytes([byte; 2]))
}

/// Marks `256 - c` as a symbol: `128 + (255 - c) / 2`.
#[inline(always)]
fn as_symbol<V: Vector>(coefficient: V) -> V {
    coefficient.average(bytes(254))
}

/// Visits the columns in order, keeping the place of the last spare that each block has used.
pub(super) struct Marker<V>(V);

impl<V: Vector> Marker<V> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self(bytes(COLUMNS as u8))
    }

    /// Marks the next column, but for its spare.
    #[inline(always)]
    pub(super) fn mark(&mut self, mut column: [V; ROWS]) -> [V; ROWS] {
        for coefficient in &mut column[..SPARES] {
            self.0 = self.0.decrement(coefficient.zeros());
            // As signed bytes, a hole is now 127 and a symbol is negative. A place below 0 lowers
            // only bytes from -7 to -1, and leaves them the same symbol.
            *coefficient = as_symbol(*coefficient).min_signed(self.0);
        }
        // Places run on into `-8..=-1`, which read as the symbol 0: what a 17th hole must get.
        self.0 = self.0.max_signed(bytes(0xff));
        column
    }
}

/// Marks the spares and closes the gaps among them, last gap first. The symbol 0 fills the end.
#[inline(always)]
pub(super) fn compact_spares<V: Vector>(page: &mut Page) {
    let mut spares = [bytes::<V>(0xff); COLUMNS + 1];
    unrolled!(i in [15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0] {
        stage!(prepend(page.get(ROWS * i + SPARES), &mut spares[i..]));
    });
    unrolled!(i in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] { page.set(ROWS * i + SPARES, spares[i]) });
}

/// Puts `spare` in the empty first place of `queue`, or moves the others up if it is rejected.
#[inline(always)]
fn prepend<V: Vector>(spare: V, queue: &mut [V]) {
    queue[0] = as_symbol(spare);
    for j in 1..queue.len() {
        queue[j - 1] = queue[j - 1].replace(spare.zeros(), queue[j]);
    }
}

/// The registers of the page for the 16 coefficients `first + step * n`.
const fn run(first: isize, step: isize) -> [usize; 16] {
    let (mut run, mut n) = ([0; 16], 0);
    while n < 16 {
        let coefficient = (first + step * n as isize) as usize;
        run[n] = ROWS * (coefficient % COLUMNS) + coefficient / COLUMNS;
        n += 1;
    }
    run
}

/// Half of a 16 x 16 transposition in each lane: result `t` has byte `8 HALF + t` of each register.
#[inline(always)]
fn gather<const HALF: usize, V: Vector>(page: &Page, registers: [usize; 16]) -> [V; 8] {
    let mut x = [V::splat(0); 8];
    unrolled!(n in [0 1 2 3 4 5 6 7] {
        x[n] = page.get::<V>(registers[2 * n]).interleave::<1>(page.get(registers[2 * n + 1]))[HALF];
    });
    unrolled!(n in [0 2 4 6] { [x[n], x[n + 1]] = x[n].interleave::<2>(x[n + 1]) });
    unrolled!(n in [0 1 4 5] { [x[n], x[n + 2]] = x[n].interleave_in_pairs(x[n + 2]) });
    unrolled!(n in [0 2 1 3] { [x[n], x[n + 4]] = x[n].interleave::<8>(x[n + 4]) });
    [x[0], x[2], x[4], x[6], x[1], x[3], x[5], x[7]]
}

/// Replaces holes by their spares, which are larger.
#[inline(always)]
fn fill<V: Vector>(marked: V, spares: V) -> V {
    marked.max_unsigned(spares.look_up(marked))
}

/// Joins two marked symbols into a byte of output, still complemented.
#[inline(always)]
fn join<V: Vector>(low: V, high: V) -> V {
    let (low, high) = (low.shift_right(3), high + high);
    high.xor(high.xor(low).and(bytes(0x0f)))
}

/// Writes the complement of a round's blocks end to end, with four bits a symbol.
#[inline(always)]
pub(super) fn assemble<V: Vector>(marked: &Page, out: &mut Page) {
    stage!(assemble_half::<0, V>(marked, &mut out.0));
    stage!(assemble_half::<1, V>(marked, &mut out.0[MAX_BLOCK * V::BYTES / 2..]));
}

/// Lane `n` of register `t` is block `8 n + t` of the half.
#[inline(always)]
fn assemble_half<const HALF: usize, V: Vector>(marked: &Page, out: &mut [u8]) {
    const STRIDE: usize = 8 * MAX_BLOCK;
    let spares = stage!(gather::<HALF, V>(marked, const { run(127, -1) }));

    // Row 6 has no partner. Its 8 bytes end a lane, whose start the next step overwrites.
    let evens_then_odds = const {
        let (row, mut order, mut n) = (run(96, 1), [0; 16], 0);
        while n < 16 {
            order[n / 2 + n % 2 * 8] = row[n];
            n += 1;
        }
        order
    };
    for (t, row) in stage!(gather::<HALF, V>(marked, evens_then_odds)).into_iter().enumerate() {
        let row = fill(row, spares[t]);
        join(row.interleave::<8>(row)[0], row).store_lanes(&mut out[MAX_BLOCK * t + 40..], STRIDE);
    }

    for rows in 0..3 {
        let (mut evens, mut odds) = const { (run(0, 2), run(1, 2)) };
        for n in 0..16 {
            evens[n] += 2 * rows;
            odds[n] += 2 * rows;
        }
        let (evens, odds) =
            (stage!(gather::<HALF, V>(marked, evens)), stage!(gather::<HALF, V>(marked, odds)));
        for t in 0..8 {
            let joined = join(fill(evens[t], spares[t]), fill(odds[t], spares[t]));
            joined.store_lanes(&mut out[MAX_BLOCK * t + 16 * rows..], STRIDE);
        }
    }
}

/// Keeps the top `B` bits of each symbol that [`assemble`] wrote.
#[inline(always)]
pub(super) fn narrow<'a, const B: usize, V: Vector>(
    wide: &Page,
    out: &'a mut Page,
) -> &'a mut Page {
    let first_b_of_each_four = const {
        let (mut indices, mut n) = ([0x80; 16], 0);
        while n < 4 * B {
            indices[n] = (n / B * 4 + n % B) as u8;
            n += 1;
        }
        indices
    };
    let (field, dropped) = ((1 << B) - 1, 4 - B as i32);
    for n in 0..MAX_BLOCK {
        let symbols: V = wide.get(n);
        let low = symbols.shift_right(dropped).and(bytes(field));
        let twos = low.or(symbols.shift_right(2 * dropped).and(bytes(field << B)));
        let fours = twos.dot_bytes(V::splat(1 | 1 << (8 + 2 * B)));
        let eights = fours.dot_words(V::splat_pair(1 | 1 << (16 + 4 * B)));
        let packed = eights.look_up(V::splat_lane(first_b_of_each_four));
        packed.store_lanes(&mut out.0[n * V::BYTES / 4 * B..], 4 * B);
    }
    out
}
