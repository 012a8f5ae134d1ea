//! Turns one long product into independent ones, to fill the lanes of a wide multiplier.
//!
//! Three levels of Karatsuba cut each operand into 8 pieces and give 27 products. Product
//! `9i + 3j + k` takes the low half, the sum or the high half at each level, as its index there is
//! 0, 1 or 2. They are transposed so that each lane holds one, and multiplied `LANES` at a time.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::{Clmul, karatsuba};

/// The 27 products, rounded up to whole batches of two or four.
const SLOTS: usize = 28;

pub(super) fn scratch_words<C: Clmul>(_: C, words: usize) -> usize {
    let span = size_of::<C::Span>() / 8;
    if C::LANES == 1 {
        return span * karatsuba::scratch_spans(words / span);
    }
    let piece = (words / span).div_ceil(8);
    span * (4 * SLOTS * piece + karatsuba::scratch_spans(piece * C::LANES))
}

/// `product = a * b`. With several lanes, a span must be one digit.
pub(super) fn mul<C: Clmul>(c: C, product: &mut [u64], a: &[u64], b: &[u64], scratch: &mut [u64]) {
    if C::LANES == 1 {
        let (product, scratch) = (cast_slice_mut(product), cast_slice_mut(scratch));
        return karatsuba::mul(c, product, cast_slice(a), cast_slice(b), scratch);
    }
    let (a, b): (&[C::Digit], &[C::Digit]) = (cast_slice(a), cast_slice(b));
    let piece = a.len().div_ceil(8);
    let (a_batches, rest) = cast_slice_mut(scratch).split_at_mut(SLOTS * piece);
    let (b_batches, rest) = rest.split_at_mut(SLOTS * piece);
    let (products, rest) = rest.split_at_mut(2 * SLOTS * piece);
    evaluate(c, a_batches, a);
    evaluate(c, b_batches, b);
    let length = piece * C::LANES;
    let operands = a_batches.chunks_exact(length).zip(b_batches.chunks_exact(length));
    for (product, (a, b)) in products.chunks_exact_mut(2 * length).zip(operands) {
        let (product, rest) = (cast_slice_mut(product), cast_slice_mut(rest));
        karatsuba::mul(c, product, cast_slice(a), cast_slice(b), rest);
    }
    interpolate(c, cast_slice_mut(product), products);
}

/// The 27 pairs (index of a sum, distance to its two halves), level by level from the innermost.
const SUMS: [(usize, usize); 27] = {
    let mut sums = [(0, 0); 27];
    let mut n = 0;
    while n < 27 {
        let (distance, rest) = (3usize.pow(n as u32 / 9), n % 9);
        sums[n] = (rest / distance * 3 * distance + distance + rest % distance, distance);
        n += 1;
    }
    sums
};

/// Where product `slot` belongs in the result, in pieces.
const fn offset(slot: usize) -> usize {
    4 * (slot / 9) + 2 * (slot / 3 % 3) + slot % 3
}

#[inline(always)]
fn evaluate<C: Clmul>(c: C, batches: &mut [C::Digit], operand: &[C::Digit]) {
    let piece = batches.len() / SLOTS;
    c.run(
        #[inline(always)]
        move || {
            for column in 0..piece {
                let mut slots = [C::Digit::zeroed(); SLOTS];
                for (i, slot) in [0, 2, 6, 8, 18, 20, 24, 26].into_iter().enumerate() {
                    if let Some(&digit) = operand.get(i * piece + column) {
                        slots[slot] = digit;
                    }
                }
                for &(sum, distance) in &SUMS {
                    slots[sum] = c.add(slots[sum - distance], slots[sum + distance]);
                }
                for batch in 0..SLOTS / C::LANES {
                    let rows = &mut slots[batch * C::LANES..][..C::LANES];
                    c.transpose(rows);
                    batches[(batch * piece + column) * C::LANES..][..C::LANES]
                        .copy_from_slice(rows);
                }
            }
        },
    );
}

#[inline(always)]
fn interpolate<C: Clmul>(c: C, result: &mut [C::Digit], products: &[C::Digit]) {
    let piece = products.len() / (2 * SLOTS);
    c.run(
        #[inline(always)]
        move || {
            result.fill(C::Digit::zeroed());
            for column in 0..2 * piece {
                let mut slots = [C::Digit::zeroed(); SLOTS];
                for batch in 0..SLOTS / C::LANES {
                    let rows = &mut slots[batch * C::LANES..][..C::LANES];
                    let start = (batch * 2 * piece + column) * C::LANES;
                    rows.copy_from_slice(&products[start..][..C::LANES]);
                    c.transpose(rows);
                }
                for &(sum, distance) in &SUMS {
                    let halves = c.add(slots[sum - distance], slots[sum + distance]);
                    slots[sum] = c.add(slots[sum], halves);
                }
                let mut pieces = [C::Digit::zeroed(); 15];
                for (slot, &digit) in slots[..27].iter().enumerate() {
                    pieces[offset(slot)] = c.add(pieces[offset(slot)], digit);
                }
                for (i, &digit) in pieces.iter().enumerate() {
                    if let Some(sum) = result.get_mut(i * piece + column) {
                        *sum = c.add(*sum, digit);
                    }
                }
            }
        },
    );
}
