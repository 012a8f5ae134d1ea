//! Karatsuba's recursion for operands of any length, in each lane on its own.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::{Clmul, leaf};

/// The scratch that [`mul`] needs, in spans, for operands of `n` spans.
pub(super) fn scratch_spans(n: usize) -> usize {
    if n == 1 { 0 } else { 2 * n.div_ceil(2) + scratch_spans(n.div_ceil(2)) }
}

/// `product = a * b`, where `a` and `b` have one length and `product` twice that.
#[inline(always)]
pub(super) fn mul<C: Clmul>(
    c: C,
    product: &mut [C::Span],
    a: &[C::Span],
    b: &[C::Span],
    scratch: &mut [C::Span],
) {
    if size_of_val(a) <= leaf::DIGITS * size_of::<C::Digit>() {
        leaf::mul(c, cast_slice_mut(product), cast_slice(a), cast_slice(b));
    } else {
        halve(c, product, a, b, scratch);
    }
}

fn halve<C: Clmul>(
    c: C,
    product: &mut [C::Span],
    a: &[C::Span],
    b: &[C::Span],
    scratch: &mut [C::Span],
) {
    c.run(
        #[inline(always)]
        move || {
            // The low half takes the odd span, so nothing is padded.
            let h = a.len().div_ceil(2);
            let (low, high) = product.split_at_mut(2 * h);
            let (middle, scratch) = scratch.split_at_mut(2 * h);
            // The sums borrow the place of the low product.
            let (a_sum, b_sum) = low.split_at_mut(h);
            add_halves(c, a_sum, a);
            add_halves(c, b_sum, b);
            mul(c, middle, a_sum, b_sum, scratch);
            mul(c, low, &a[..h], &b[..h], scratch);
            mul(c, high, &a[h..], &b[h..], scratch);
            add_middle(c, low, middle, high);
        },
    );
}

#[inline(always)]
fn add_halves<C: Clmul>(c: C, sum: &mut [C::Span], operand: &[C::Span]) {
    let (low, high) = operand.split_at(sum.len());
    sum[sum.len() - 1] = low[low.len() - 1];
    for ((sum, &low), &high) in sum.iter_mut().zip(low).zip(high) {
        *sum = c.add_spans(low, high);
    }
}

/// Adds `low + middle + high` across the middle of `low || high`.
#[inline(always)]
fn add_middle<C: Clmul>(c: C, low: &mut [C::Span], middle: &[C::Span], high: &mut [C::Span]) {
    let h = low.len() / 2;
    let (l0, l1) = low.split_at_mut(h);
    let (h0, h1) = high.split_at_mut(h);
    let (l1, m0, m1) = (&mut l1[..h], &middle[..h], &middle[h..2 * h]);
    for i in 0..h {
        let shared = c.add_spans(l1[i], h0[i]);
        let top = if i < h1.len() { h1[i] } else { C::Span::zeroed() };
        l1[i] = c.add_spans(c.add_spans(shared, l0[i]), m0[i]);
        h0[i] = c.add_spans(c.add_spans(shared, top), m1[i]);
    }
}
