//! Setting bits at secret positions, four positions to a byte shuffle.
//!
//! The string is a grid of bytes, 256 to a row. Of four positions, one nibble says which lie in a
//! column, and another which lie in a row. Together they pick the byte at that place from a table
//! of 16, which is in a register.

use core::arch::x86_64::*;

use bytemuck::{Zeroable, bytes_of, cast_slice_mut, must_cast};

use super::Avx2;
use super::scatter::set_bits;
use super::x86::BYTES;
use crate::ct;
use crate::kernel::run;

/// The vectors in a row.
const ROW: usize = 8;

/// The fours of positions that share one pass over the string.
const BATCH: usize = 12;

/// Sets bits in a whole number of rows.
pub(super) fn by_shuffles(simd: Avx2, bits: &mut [u64], positions: &[u32]) {
    // A row's number is one byte. Only the estimator's own codes are longer.
    if size_of_val(bits) > 256 * size_of::<[__m256i; ROW]>() {
        return run!(simd, set_bits(simd, bits, positions));
    }
    // SAFETY: the first argument proves AVX2.
    unsafe { set_rows(cast_slice_mut(bits).as_chunks_mut().0, positions) }
}

#[target_feature(enable = "avx2")]
fn set_rows(rows: &mut [[__m256i; ROW]], positions: &[u32]) {
    // For each four: the nibbles of the columns, those of 32 rows, and the table.
    let mut fours = [[__m256i::zeroed(); ROW + 2]; BATCH];
    let nibbles = _mm256_broadcastsi128_si256(BYTES);
    for batch in positions.chunks(4 * BATCH) {
        let fours = &mut fours[..batch.len().div_ceil(4)];
        // A short four repeats the last position, which sets the same bit again.
        let four = |i: usize| [0, 1, 2, 3].map(|k| batch[(4 * i + k).min(batch.len() - 1)]);
        for (i, [columns @ .., _, table]) in fours.iter_mut().enumerate() {
            let four = four(i);
            for (j, column) in (0..).zip(columns) {
                *column = matches(four.map(|position| (position >> 3) as u8), 32 * j);
            }
            *table = subsets(four.map(|position| 1 << (position % 8)));
        }
        for (band, rows) in (0..).zip(rows.chunks_mut(32)) {
            for (i, [.., in_row, _]) in fours.iter_mut().enumerate() {
                *in_row = matches(four(i).map(|position| (position >> 11) as u8), 32 * band);
            }
            for (r, row) in rows.iter_mut().enumerate() {
                let mut sums = *row;
                for [columns @ .., in_row, table] in &*fours {
                    let here = _mm256_set1_epi8(bytes_of(in_row)[r] as i8);
                    let table = _mm256_shuffle_epi8(*table, _mm256_and_si256(nibbles, here));
                    for (sum, &column) in sums.iter_mut().zip(columns) {
                        *sum = _mm256_or_si256(*sum, _mm256_shuffle_epi8(table, column));
                    }
                }
                *row = sums;
            }
        }
    }
    ct::wipe(cast_slice_mut::<_, u64>(fours.as_flattened_mut()));
}

/// Bit `k` of byte `i` says whether `values[k]` is `first + i`.
#[target_feature(enable = "avx2")]
#[inline]
fn matches(values: [u8; 4], first: u8) -> __m256i {
    let places = must_cast(core::array::from_fn::<_, 32, _>(|i| i as u8));
    let places = _mm256_add_epi8(places, _mm256_set1_epi8(first as i8));
    let mut nibbles = _mm256_setzero_si256();
    for value in values.into_iter().rev() {
        let minus_one = _mm256_cmpeq_epi8(places, _mm256_set1_epi8(value as i8));
        nibbles = _mm256_sub_epi8(_mm256_add_epi8(nibbles, nibbles), minus_one);
    }
    nibbles
}

/// Byte `i` of each half is the union of the `bytes[k]` for which bit `k` of `i` is set.
#[target_feature(enable = "avx2")]
#[inline]
fn subsets(bytes: [u8; 4]) -> __m256i {
    let mut table = _mm256_setzero_si256();
    for (k, byte) in bytes.into_iter().enumerate() {
        let has =
            must_cast(core::array::from_fn::<_, 32, _>(|i| (i as u8 >> k & 1).wrapping_neg()));
        table = _mm256_or_si256(table, _mm256_and_si256(has, _mm256_set1_epi8(byte as i8)));
    }
    table
}
