//! Products of palindromes, the elements with `a(1/x) = a(x)`, from one product of half the length.
//!
//! Let `x^(1/2) = x^((p+1)/2)` and `e_i = x^(i + 1/2) + x^(-i - 1/2)`. A palindrome of even weight is a
//! sum of `e_i` for `i < (p - 1) / 2`, and its coefficients are its upper half. With `y = x + 1/x`,
//! it is also `e_0 A(y)` for a polynomial `A` of that length, and polynomials multiply as usual.
//!
//! The change of basis takes one pass for each power of two `k`, because
//! `e_(k+i) = y^k e_i + e_(k-1-i)`: the upper half of a block, reflected, is added to its lower half.

use bytemuck::cast_slice_mut;

use super::kernel::{self, dispatch};
use super::{Ring, Words};

impl Ring {
    /// `a(1/x)`.
    pub(super) fn conjugate(&self, a: &[u64]) -> Words {
        let mut conjugate = self.zero();
        dispatch!(self.cpu, |_simd| add_reflection(&mut conjugate, a, self.modulus.p));
        // Bit 0 was reflected to bit `p`, and `x^p = 1`.
        conjugate[0] |= a[0] & 1;
        self.modulus.truncate(&mut conjugate);
        conjugate
    }

    /// The product of two palindromes of even weight.
    pub(super) fn mul_palindromes(&mut self, a: &[u64], b: &[u64]) -> Words {
        let (a, b) = (self.in_powers_of_y(a), self.in_powers_of_y(b));
        let mut c = Words::zeroed(2 * a.len());
        kernel::mul(self.cpu, &mut c, &a, &b, &mut self.scratch);
        // The product is `e_0` times `e_0 A B`, which is a sum of `c_i e_i`. That comes to `d + d'`,
        // with `d = (x + 1) (c_0 + c_1 x + ..)` of degree below `p`.
        let (mut product, p) = (self.zero(), self.modulus.p);
        let d = &mut self.wide[..product.len()];
        dispatch!(self.cpu, |_simd| {
            add_reflections_in_words::<false>(&mut c);
            for level in 0..=(c.len() - 1).ilog2() {
                add_reflections(&mut c, 1 << level);
            }
            d[0] = c[0] ^ (c[0] << 1);
            for (d, (c, below)) in d[1..].iter_mut().zip(c[1..].iter().zip(c.iter())) {
                *d = c ^ (c << 1) ^ (below >> 63);
            }
            product.copy_from_slice(d);
            add_reflection(&mut product, d, p);
        });
        product[0] &= !1;
        self.modulus.truncate(&mut product);
        product
    }

    /// The polynomial `A` of a palindrome of even weight.
    fn in_powers_of_y(&self, a: &[u64]) -> Words {
        let start = self.modulus.p.div_ceil(2);
        let mut half = Words::zeroed((self.modulus.p / 2).div_ceil(64));
        dispatch!(self.cpu, |_simd| {
            let upper = &a[start / 64..];
            for (half, word) in half.iter_mut().zip(upper) {
                *half = word >> (start % 64);
            }
            for (half, above) in half.iter_mut().zip(&upper[1..]) {
                *half |= above << 1 << (63 - start % 64);
            }
            for level in (0..=(half.len() - 1).ilog2()).rev() {
                add_reflections(&mut half, 1 << level);
            }
            add_reflections_in_words::<true>(&mut half);
        });
        half
    }
}

/// Adds bit `i` of `a` to bit `p - i` of `sum`, for `i <= p`. Bits of `a` above `p` are zero.
#[inline(always)]
fn add_reflection(sum: &mut [u64], a: &[u64], p: usize) {
    let (last, spare) = (p / 64, 63 - p % 64);
    let (sum, a) = (&mut sum[..=last], &a[..=last]);
    for (sum, (word, below)) in sum.iter_mut().zip(a[1..].iter().zip(&a[..last]).rev()) {
        *sum ^= ((word << spare) | (below >> 1 >> (63 - spare))).reverse_bits();
    }
    sum[last] ^= (a[0] << spare).reverse_bits();
}

/// One pass of the change of basis, on blocks of `2k` words. It is its own inverse.
#[inline(always)]
fn add_reflections(words: &mut [u64], k: usize) {
    #[inline(always)]
    fn short<const K: usize>(words: &mut [u64]) {
        for vector in words.as_chunks_mut::<{ Words::ALIGN }>().0 {
            let old = *vector;
            for (i, word) in vector.iter_mut().enumerate() {
                let lower_half = if i & K == 0 { u64::MAX } else { 0 };
                *word ^= old[i ^ (2 * K - 1)].reverse_bits() & lower_half;
            }
        }
    }
    match k {
        1 => short::<1>(words),
        2 => short::<2>(words),
        4 => short::<4>(words),
        _ => {
            for block in words.chunks_mut(2 * k).filter(|block| block.len() > k) {
                let (low, high) = block.split_at_mut(k);
                let (low, high) = (low.as_chunks_mut::<8>().0, high.as_chunks::<8>().0);
                for (low, high) in low.iter_mut().rev().zip(high) {
                    for i in 0..8 {
                        low[i] ^= high[7 - i].reverse_bits();
                    }
                }
            }
        }
    }
}

/// The six passes on blocks of a word or less, from the longest if `DOWN`.
#[inline(always)]
fn add_reflections_in_words<const DOWN: bool>(words: &mut [u64]) {
    macro_rules! pass {
        ($type:ty) => {
            for block in cast_slice_mut::<_, $type>(words) {
                *block ^= block.reverse_bits() & (<$type>::MAX >> (<$type>::BITS / 2));
            }
        };
    }
    let fours =
        |x: u64| x ^ ((x >> 3) & 0x1111_1111_1111_1111) ^ ((x >> 1) & 0x2222_2222_2222_2222);
    let twos = |x: u64| x ^ ((x >> 1) & 0x5555_5555_5555_5555);
    if DOWN {
        pass!(u64);
        pass!(u32);
        pass!(u16);
        pass!(u8);
        words.iter_mut().for_each(|x| *x = twos(fours(*x)));
    } else {
        words.iter_mut().for_each(|x| *x = fours(twos(*x)));
        pass!(u8);
        pass!(u16);
        pass!(u32);
        pass!(u64);
    }
}
