//! Bit-sliced counters: plane `b` holds bit `b` of the counter of every position.

use core::slice::{ChunksExact, ChunksExactMut};

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::rotate::{Row, WithinRow, reach, skip_rows};
use crate::cpu::Cpu;
use crate::ct;
use crate::gf2x::kernel::{Simd, dispatch};
use crate::gf2x::{Modulus, Ring, Words, shift_in, truncate};

/// A polynomial laid out twice, so that a rotation is a plain offset.
pub(in crate::leda) struct Syndrome {
    modulus: Modulus,
    cpu: Cpu,
    /// The words in a row of this backend.
    row: usize,
    twice: Words,
    scratch: Words,
}

pub(in crate::leda) struct Counters {
    modulus: Modulus,
    cpu: Cpu,
    /// The words of a plane, which is whole rows.
    width: usize,
    bits: Words,
}

impl Syndrome {
    pub(in crate::leda) fn new(ring: &Ring, polynomial: &[u64]) -> Self {
        let (modulus, cpu) = (ring.modulus, ring.cpu);
        dispatch!(cpu, |simd| {
            let row = 4 * size_of_val(&simd.splat(0)) / 8;
            let rows = polynomial.len().div_ceil(row);
            let mut twice = Words::zeroed(reach(rows) * row);
            twice[..polynomial.len()].copy_from_slice(polynomial);
            shift_in(&mut twice, polynomial, modulus.p);
            let scratch = Words::zeroed(twice.len());
            Self { modulus, cpu, row, twice, scratch }
        })
    }

    /// For each `i < positions`, the number of `x` in `exponents` for which bit `(i + x) mod p` is set.
    pub(in crate::leda) fn count(&mut self, exponents: &[u32], positions: usize) -> Counters {
        let (modulus, cpu) = (self.modulus, self.cpu);
        let width = (positions / 64 + 1).next_multiple_of(self.row.max(Words::ALIGN));
        let planes = exponents.len().ilog2() as usize + 1;
        let mut counters = Counters { modulus, cpu, width, bits: Words::zeroed(planes * width) };
        let mut pending = Words::zeroed(planes * width);
        dispatch!(cpu, |simd| self.add_rotations(
            simd,
            exponents,
            &mut counters.bits,
            &mut pending
        ));
        counters.planes_mut().for_each(|plane| truncate(plane, positions));
        counters
    }

    /// Carry-save addition. An addend of weight `2^b` waits in plane `b` of `pending` for a second
    /// one, and then one full adder joins both to plane `b` of `sums` and passes a carry up. So
    /// that plane of `pending` is in use when bit `b` of the number of rotations so far is set.
    #[inline(always)]
    fn add_rotations<S: Simd>(
        &mut self,
        s: S,
        exponents: &[u32],
        sums: &mut [u64],
        pending: &mut [u64],
    ) {
        let range = self.modulus.words().div_ceil(self.row);
        let n = sums.len() / self.row / (exponents.len().ilog2() as usize + 1);
        let source: &[Row<S>] = cast_slice(&self.twice);
        let scratch: &mut [Row<S>] = cast_slice_mut(&mut self.scratch);
        let (sums, pending): (&mut [Row<S>], &mut [Row<S>]) =
            (cast_slice_mut(sums), cast_slice_mut(pending));
        for (done, &x) in exponents.iter().enumerate() {
            skip_rows(s, [n, range], source, x, scratch);
            let (rows, next) = (&scratch[..n], &scratch[1..][..n]);
            let mut within = WithinRow::new(s, x, &rows[0]);
            let full = done.trailing_ones() as usize;
            let (waiting, free) = pending.split_at_mut(full * n);
            let free = &mut free[..n];
            if full == 0 {
                for i in 0..n {
                    free[i] = within.shift(s, &rows[i], &next[i]);
                }
            } else {
                let (ones, first) = (&mut sums[..n], &waiting[..n]);
                for i in 0..n {
                    free[i] = add(s, &mut ones[i], &first[i], within.shift(s, &rows[i], &next[i]));
                }
                for b in 1..full {
                    let (sums, waiting) = (&mut sums[b * n..][..n], &waiting[b * n..][..n]);
                    for i in 0..n {
                        free[i] = add(s, &mut sums[i], &waiting[i], free[i]);
                    }
                }
            }
        }
        let zero = Row::<S>::zeroed();
        for i in 0..n {
            let mut carry = zero;
            for b in 0..sums.len() / n {
                let waiting =
                    if (exponents.len() >> b) & 1 == 1 { &pending[b * n + i] } else { &zero };
                carry = add(s, &mut sums[b * n + i], waiting, carry);
            }
        }
    }
}

/// Adds two rows of bits to `sum`, and returns the carries.
#[inline(always)]
fn add<S: Simd>(s: S, sum: &mut Row<S>, first: &Row<S>, mut second: Row<S>) -> Row<S> {
    for k in 0..4 {
        [sum[k], second[k]] = s.full_add(sum[k], first[k], second[k]);
    }
    second
}

impl Counters {
    /// Lowest bit first. The counters of the padding are zero.
    #[inline(always)]
    pub(in crate::leda) fn planes(&self) -> ChunksExact<'_, u64> {
        self.bits.chunks_exact(self.width)
    }

    pub(in crate::leda) fn planes_mut(&mut self) -> ChunksExactMut<'_, u64> {
        self.bits.chunks_exact_mut(self.width)
    }

    /// The polynomial of the positions whose counter is at least `threshold`, which is secret.
    ///
    /// Takes `1 <= threshold < 2^planes`.
    pub(in crate::leda) fn at_least(&self, threshold: u32) -> Words {
        debug_assert!(threshold >= 1 && threshold >> self.planes().len() == 0);
        let mut carry = Words::zeroed(self.modulus.words());
        // The carry out of `counter + (2^planes - threshold)`.
        dispatch!(self.cpu, |s| {
            for (b, plane) in self.planes().enumerate() {
                let bit = s.splat(ct::mask(u64::from((threshold.wrapping_neg() >> b) & 1)));
                for (carry, &counter) in
                    cast_slice_mut(&mut carry).iter_mut().zip(cast_slice(plane))
                {
                    *carry = s.full_add(*carry, counter, bit)[1];
                }
            }
        });
        carry
    }
}
