//! Reading a string from a secret offset, as a barrel shifter does.
//!
//! Each pass reads the whole string and settles one or two bits of the offset, from the highest.
//! The masks are vectors of data, since a masked load could skip memory.

use crate::ct;
use crate::gf2x::kernel::Simd;

/// The vectors that `source` and `scratch` must have, for an output of `n` vectors.
pub(super) fn reach(n: usize) -> usize {
    n.next_multiple_of(4) + range(n)
}

/// The offsets, in vectors, that the passes cover.
fn range(n: usize) -> usize {
    n.next_power_of_two().max(8)
}

/// Gives `emit` the `n` vectors of `source` that start at bit `offset`, which lies in the first `n`.
#[inline(always)]
pub(super) fn rotate<S: Simd>(
    s: S,
    n: usize,
    source: &[S::Vector],
    offset: u32,
    scratch: &mut [S::Vector],
    mut emit: impl FnMut(usize, S::Vector),
) {
    let steps = offset >> S::BITS.ilog2();
    let mut level = range(n).ilog2();
    // An odd level goes first and alone. After it, `stride` bounds the offset that is left.
    if level % 2 == 1 {
        level -= 1;
        let (stride, mask) = (1 << level, mask(s, steps, level));
        let pairs = source.iter().zip(&source[stride..]);
        for (out, (&near, &far)) in scratch[..n + stride].iter_mut().zip(pairs) {
            *out = s.select(mask, near, far);
        }
    } else {
        level -= 2;
        let masks = [mask(s, steps, level), mask(s, steps, level + 1)];
        one_of_four(s, n, 1 << level, masks, Some(source), scratch);
    }
    while level > 2 {
        level -= 2;
        let masks = [mask(s, steps, level), mask(s, steps, level + 1)];
        one_of_four(s, n, 1 << level, masks, None, scratch);
    }

    let (one, two) = (mask(s, steps, 0), mask(s, steps, 1));
    let distance = s.distance(offset & (S::BITS as u32 - 1));
    let scratch = &scratch[..n + 4];
    let mut near = s.select(two, scratch[1], scratch[3]);
    let mut low = s.select(one, s.select(two, scratch[0], scratch[2]), near);
    for i in 0..n {
        let far = s.select(two, scratch[i + 2], scratch[i + 4]);
        let high = s.select(one, near, far);
        emit(i, s.shift(low, high, distance));
        (near, low) = (far, high);
    }
}

#[inline(always)]
fn mask<S: Simd>(s: S, steps: u32, level: u32) -> S::Vector {
    s.splat(ct::mask(u64::from((steps >> level) & 1)))
}

/// Moves `source`, or else `out` itself, down by 0 to 3 strides.
///
/// Walking in steps of `stride` lets each choice under the high mask serve two outputs.
#[inline(always)]
fn one_of_four<S: Simd>(
    s: S,
    n: usize,
    stride: usize,
    [low, high]: [S::Vector; 2],
    source: Option<&[S::Vector]>,
    out: &mut [S::Vector],
) {
    for start in (0..stride).step_by(4) {
        let mut near = [out[0]; 4];
        for (k, near) in near.iter_mut().enumerate() {
            let input = source.unwrap_or(out);
            *near = s.select(high, input[start + k], input[start + k + 2 * stride]);
        }
        let mut i = start;
        while i < n + stride {
            let input = &source.unwrap_or(out)[i + stride..][..2 * stride + 4];
            let mut chosen = near;
            for k in 0..4 {
                let far = s.select(high, input[k], input[2 * stride + k]);
                chosen[k] = s.select(low, near[k], far);
                near[k] = far;
            }
            out[i..i + 4].copy_from_slice(&chosen);
            i += stride;
        }
    }
}
