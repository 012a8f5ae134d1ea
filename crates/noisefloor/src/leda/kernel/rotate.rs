//! Reading a string from a secret offset, as a barrel shifter does.
//!
//! Each pass reads the whole string and settles some bits of the offset, from the highest. The
//! masks are vectors of data, since a masked load could skip memory.

use bytemuck::Zeroable;

use crate::ct;
use crate::gf2x::kernel::{Simd, unroll};

/// Vectors are moved four at a time.
pub(super) type Row<S> = [<S as Simd>::Vector; 4];

/// The rows that `source` and `scratch` must have, for offsets within the first `range`.
pub(super) fn reach<S: Simd>(_: S, range: usize) -> usize {
    covered::<S>(range).map_or(range + range.next_power_of_two().max(8), |rows| 2 * rows)
}

/// The rows, `range` or a few more, among which [`by_columns`] picks. It needs the 32 registers and
/// the one-step selection of AVX-512.
#[inline(always)]
fn covered<S: Simd>(range: usize) -> Option<usize> {
    const SIZES: [usize; 12] = [4, 5, 8, 10, 12, 14, 16, 20, 24, 32, 44, 48];
    SIZES.into_iter().find(|&rows| S::BITS == 512 && range <= rows)
}

/// Leaves in `scratch` the `n + 1` rows of `source` from the row that holds bit `offset`, which
/// is one of the first `range`. Takes `n <= range`.
#[inline(always)]
pub(super) fn skip_rows<S: Simd>(
    s: S,
    [n, range]: [usize; 2],
    source: &[Row<S>],
    offset: u32,
    scratch: &mut [Row<S>],
) {
    let steps = offset >> (4 * S::BITS).ilog2();
    if let Some(rows) = covered::<S>(range) {
        let (source, out) = (source.as_flattened(), scratch.as_flattened_mut());
        match rows {
            4 => return by_columns::<S, 4, 4>(s, source, steps, out),
            5 => return by_columns::<S, 5, 4>(s, source, steps, out),
            8 => return by_columns::<S, 8, 4>(s, source, steps, out),
            10 => return by_columns::<S, 10, 4>(s, source, steps, out),
            12 => return by_columns::<S, 12, 4>(s, source, steps, out),
            14 => return by_columns::<S, 14, 4>(s, source, steps, out),
            16 => return by_columns::<S, 16, 4>(s, source, steps, out),
            20 => by_columns::<S, 5, 16>(s, source, steps / 4, out),
            24 => by_columns::<S, 6, 16>(s, source, steps / 4, out),
            32 => by_columns::<S, 8, 16>(s, source, steps / 4, out),
            44 => by_columns::<S, 11, 16>(s, source, steps / 4, out),
            _ => by_columns::<S, 12, 16>(s, source, steps / 4, out),
        }
        return within_four(s, n, steps, scratch);
    }
    let mut level = (reach(s, range) - range).ilog2();
    // After a pass, `2^level` bounds the offset that is left, and so the rows that matter.
    if level % 2 == 1 {
        level -= 1;
        let (stride, mask) = (1 << level, mask(s, steps, level));
        let pairs = source.iter().zip(&source[stride..]);
        for (out, (near, far)) in scratch[..n + stride].iter_mut().zip(pairs) {
            *out = select(s, mask, near, far);
        }
    } else {
        level -= 2;
        assert!(source.len() >= n + (4 << level) && scratch.len() >= n + (4 << level));
        // SAFETY: both have the rows that the pass needs, as just checked.
        unsafe { one_of_four(s, n, level, steps, source.as_ptr(), scratch.as_mut_ptr()) };
    }
    while level > 0 {
        level -= 2;
        let rows = scratch[..n + (4 << level)].as_mut_ptr();
        // SAFETY: the slice has the rows that the pass needs.
        unsafe { one_of_four(s, n, level, steps, rows, rows) };
    }
}

/// Copies `PLACES + 1` lines of `WIDTH` vectors, from line `steps < PLACES` on.
///
/// A column fits in the registers, so all its passes together load and store it once.
#[inline(always)]
fn by_columns<S: Simd, const PLACES: usize, const WIDTH: usize>(
    s: S,
    source: &[S::Vector],
    steps: u32,
    out: &mut [S::Vector],
) {
    let source = &source.as_chunks::<WIDTH>().0[..2 * PLACES];
    let out = &mut out.as_chunks_mut::<WIDTH>().0[..=PLACES];
    let top = const { (PLACES - 1).ilog2() };
    let mut masks = [S::Vector::zeroed(); 4];
    for level in 0..=top {
        masks[level as usize] = mask(s, steps, level);
    }
    for k in 0..WIDTH {
        let mut column = [S::Vector::zeroed(); 24];
        for i in 0..PLACES + (1 << top) {
            // No offset reaches a line that is missing.
            column[i] = match source.get(i + (1 << top)) {
                Some(far) => s.select(masks[top as usize], source[i][k], far[k]),
                None => source[i][k],
            };
        }
        unroll!(LEVEL in [2 1 0] {
            if LEVEL < top as usize {
                for i in 0..PLACES + (1 << LEVEL) {
                    column[i] = s.select(masks[LEVEL], column[i], column[i + (1 << LEVEL)]);
                }
            }
        });
        for i in 0..=PLACES {
            out[i][k] = column[i];
        }
    }
}

/// Moves `n + 1` rows down by the two low bits of `steps`, four at a time.
#[inline(always)]
fn within_four<S: Simd>(s: S, n: usize, steps: u32, rows: &mut [Row<S>]) {
    let (one, two) = (mask(s, steps, 0), mask(s, steps, 1));
    let mut near = select(s, two, &rows[0], &rows[2]);
    for start in 0..=n / 4 {
        let rows = &mut rows[4 * start..][..7];
        for i in 0..4 {
            let far = select(s, two, &rows[i + 1], &rows[i + 3]);
            rows[i] = select(s, one, &near, &far);
            near = far;
        }
    }
}

/// Moves the rows down by bits `level` and `level + 1` of `steps`.
///
/// Walking in strides of `2^level` lets each choice under the high bit serve two outputs. The
/// walks are short, and checking their indices would take as long as the work.
///
/// # Safety
///
/// `from` and `to`, which may be equal, each point to `n + 4 * 2^level` rows.
#[inline(always)]
unsafe fn one_of_four<S: Simd>(
    s: S,
    n: usize,
    level: u32,
    steps: u32,
    from: *const Row<S>,
    to: *mut Row<S>,
) {
    let (stride, low, high) = (1 << level, mask(s, steps, level), mask(s, steps, level + 1));
    for mut i in 0..stride {
        // SAFETY: `i < n + stride` at every access, and none is over three strides past `i`.
        unsafe {
            let mut near = select(s, high, &*from.add(i), &*from.add(i + 2 * stride));
            while i < n + stride {
                let far = select(s, high, &*from.add(i + stride), &*from.add(i + 3 * stride));
                *to.add(i) = select(s, low, &near, &far);
                near = far;
                i += stride;
            }
        }
    }
}

/// The last pass, which settles an offset within a row and yields one row at a time.
pub(super) struct WithinRow<S: Simd> {
    masks: [S::Vector; 2],
    distance: S::Distance,
    /// The last choices under each mask, which the next vector needs too.
    near: S::Vector,
    low: S::Vector,
}

impl<S: Simd> WithinRow<S> {
    #[inline(always)]
    pub(super) fn new(s: S, offset: u32, first: &Row<S>) -> Self {
        let steps = offset >> S::BITS.ilog2();
        let (one, two) = (mask(s, steps, 0), mask(s, steps, 1));
        let near = s.select(two, first[1], first[3]);
        let low = s.select(one, s.select(two, first[0], first[2]), near);
        Self { masks: [one, two], distance: s.distance(offset & (S::BITS as u32 - 1)), near, low }
    }

    /// The output row that starts in `row`. Rows must come in order.
    #[inline(always)]
    pub(super) fn shift(&mut self, s: S, row: &Row<S>, next: &Row<S>) -> Row<S> {
        let ([one, two], ahead) = (self.masks, [row[2], row[3], next[0], next[1]]);
        let mut out = *row;
        for k in 0..4 {
            let far = s.select(two, ahead[k], next[k]);
            let high = s.select(one, self.near, far);
            out[k] = s.shift(self.low, high, self.distance);
            (self.near, self.low) = (far, high);
        }
        out
    }
}

#[inline(always)]
fn mask<S: Simd>(s: S, steps: u32, level: u32) -> S::Vector {
    s.splat(ct::mask(u64::from((steps >> level) & 1)))
}

#[inline(always)]
fn select<S: Simd>(s: S, mask: S::Vector, zero: &Row<S>, one: &Row<S>) -> Row<S> {
    let mut out = *zero;
    for k in 0..4 {
        out[k] = s.select(mask, zero[k], one[k]);
    }
    out
}
