//! The inverse transform, as 16-point and 8-point transforms with a twist between them.
//!
//! Number the roots backwards, so that only positive powers of 41 occur, and split the index of a
//! root as `l + 8 r` and that of a coefficient as `i + 16 k`. As `41^16 = 2`,
//!
//! ```text
//! c[i + 16 k] = sum over l of 2^(k (2l + 1)) * 41^(i (2l + 1)) * sum over r of 2^(i r) * v[l + 8 r]
//! ```
//!
//! [`Words::fold`] and [`Words::reduce`] need positive input, so multiples of 257 are added along
//! the way. They leave little room: the test `no_word_of_the_transform_leaves_its_range` checks them.

use super::lanes::{Weight, Words};
use crate::spring::kernel::{COLUMNS, ROWS};
use crate::spring::ring::{centred, power};

/// `41^(i (2l + 1))` at `[l][i]`, times the factor that [`first_pass`] leaves out of sums 7 and 15.
static TWISTS: [[Weight; COLUMNS]; ROWS] = {
    let (mut twists, mut at) = ([[Weight::new(0); COLUMNS]; ROWS], 0);
    while at < ROWS * COLUMNS {
        let (l, i) = (at / COLUMNS, at % COLUMNS);
        let owed = match i {
            7 => 128,
            15 => -128,
            _ => 1,
        };
        twists[l][i] = Weight::new(centred(owed * power(41, (i * (2 * l + 1)) as i32) as i32));
        at += 1;
    }
    twists
};

#[inline(always)]
fn times<const W: i16, V: Words>(x: V) -> V {
    x.fold(const { Weight::new(W) })
}

/// Adds `257 n`, which changes the range and not the residue.
#[inline(always)]
fn lift<V: Words>(x: V, n: u16) -> V {
    x + V::splat(257 * n)
}

#[inline(always)]
fn butterfly<V: Words>(a: V, b: V) -> (V, V) {
    (a + b, a - b)
}

/// The 4-point transform with root 16. It multiplies sizes by at most 34.
#[inline(always)]
fn four_point<V: Words>(a: V, b: V, c: V, d: V) -> [V; 4] {
    let ((sum_ac, diff_ac), (sum_bd, diff_bd)) = (butterfly(a, c), butterfly(b, d));
    let (x0, x2) = butterfly(sum_ac, sum_bd);
    let (x1, x3) = butterfly(diff_ac, diff_bd.times_16());
    [x0, x1, x2, x3]
}

/// The 8-point transform with root 4, from those of its even and odd inputs. `odd` is positive.
#[inline(always)]
fn eight_point<V: Words>(even: [V; 4], odd: [V; 4]) -> [V; 8] {
    let (x0, x4) = butterfly(even[0], odd[0]);
    let (x1, x5) = butterfly(even[1], times::<4, V>(odd[1]));
    let (x2, x6) = butterfly(even[2], times::<16, V>(odd[2]));
    let (x3, x7) = butterfly(even[3], times::<64, V>(odd[3]));
    [x0, x1, x2, x3, x4, x5, x6, x7]
}

/// The inner sums for one `l` and every `i`, twisted.
///
/// Takes `v[l + 8 r] - 1` at `r`, in `-129..=128`. Returns values in `-255..=255`.
#[inline(always)]
pub(super) fn first_pass<V: Words>(l: usize, v: [V; COLUMNS]) -> [V; COLUMNS] {
    // An amount added to a transform's first input reaches all its outputs.
    let even = eight_point(
        four_point(lift(v[0], 92), v[4], v[8], v[12]),
        four_point(lift(v[2], 18), v[6], v[10], v[14]),
    );
    let odd = eight_point(
        four_point(lift(v[1], 83), v[5], v[9], v[13]),
        four_point(lift(v[3], 18), v[7], v[11], v[15]),
    );
    let mut x = v;
    (x[0], x[8]) = butterfly(even[0], odd[0]);
    (x[1], x[9]) = butterfly(even[1], times::<2, V>(odd[1]));
    (x[2], x[10]) = butterfly(even[2], times::<4, V>(odd[2]));
    (x[3], x[11]) = butterfly(even[3], times::<8, V>(odd[3]));
    (x[4], x[12]) = butterfly(even[4], times::<16, V>(odd[4]));
    (x[5], x[13]) = butterfly(even[5], times::<32, V>(odd[5]));
    (x[6], x[14]) = butterfly(even[6], times::<64, V>(odd[6]));
    // 128 is no weight, but `e +- 128 o = +-128 (o -+ 2 e)`, and the twist supplies the factor.
    (x[15], x[7]) = butterfly(odd[7], times::<2, V>(even[7]));

    // The 1 that each input lacks cancels in every sum but the first, which has no twist.
    for_16!(i => {
        let twisted = if i == 0 { x[i] + V::splat(16) } else { lift(x[i].fold(TWISTS[l][i]), 128) };
        x[i] = times::<1, V>(twisted);
    });
    x
}

/// The outer sums for one `i` and every `k`.
///
/// Takes the results of [`first_pass`] for each `l`. Returns each sum less 1, in `0..=256`.
#[inline(always)]
pub(super) fn second_pass<V: Words>(y: [V; ROWS]) -> [V; ROWS] {
    let (s0, d0) = butterfly(lift(y[0], 42), y[4]);
    let (s1, d1) = butterfly(lift(y[1], 34), y[5]);
    let (s2, d2) = butterfly(y[2], y[6]);
    let (s3, d3) = butterfly(y[3], y[7]);

    // Even `k`. Each sum owes a power of 2, which `reduce` supplies where the range allows.
    let ((u0, t0), (u1, t1)) = (butterfly(s0, s2), butterfly(s1, s3));
    let (x0, x4) = butterfly(u0, u1);
    let (x2, x6) = (t0 + times::<16, V>(t1), t1 + times::<16, V>(t0));

    // Odd `k`.
    let ((p, m), (q, n)) = (butterfly(d0, d2.times_16()), butterfly(d1, d3.times_16()));
    let (x1, x5) = butterfly(p, times::<4, V>(q));
    let (x7, x3) = butterfly(lift(times::<4, V>(m), 78), n);
    let (x5, x7) = (lift(times::<16, V>(x5), 34), lift(times::<16, V>(x7), 34));

    [
        x0.reduce(1),
        x1.reduce(2),
        x2.reduce(4),
        x3.reduce(2),
        x4.reduce(16),
        x5.reduce(2),
        x6.reduce(4),
        x7.reduce(2),
    ]
}
