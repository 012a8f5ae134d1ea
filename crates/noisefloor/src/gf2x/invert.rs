//! Inversion by the method of Itoh and Tsujii, in a subfield of half the size.
//!
//! `1/a = a' / (a a')`, where `a'` is `a(1/x)`. The norm `a a'` is a palindrome, and the palindromes
//! of even weight form a field of `2^h` elements, `h = (p - 1) / 2`, whose products cost less than
//! half as much. There `1/a = (a^(2^(h-1) - 1))^2`.
//!
//! Write `a_n` for `a^(2^n - 1)`. Then `a_(m+n) = (a_m)^(2^n) a_n`, so each step of an addition chain
//! for `h - 1` costs one product. The chain follows Euclid's algorithm on `h - 1` and a pivot, which
//! takes fewer steps than following the bits of `h - 1`.

use super::{Ring, Words};

/// The pivot whose chain to `n` is shortest.
pub(super) const fn best_pivot(n: usize) -> usize {
    let (mut best, mut pivot) = (1, 2);
    while pivot < 512 && pivot < n {
        if chain_length(n, pivot) < chain_length(n, best) {
            best = pivot;
        }
        pivot += 1;
    }
    best
}

/// The number of products in `Ring::chain`.
const fn chain_length(n: usize, k: usize) -> u32 {
    const fn binary(n: usize) -> u32 {
        n.ilog2() + n.count_ones() - 1
    }
    match n % k {
        0 => binary(k) + binary(n / k),
        rest => chain_length(k, rest) + binary(n / k) + 1,
    }
}

impl Ring {
    /// The inverse of an element of odd weight below `p`.
    pub(crate) fn invert(&mut self, a: &Words) -> Words {
        let conjugate = self.conjugate(a);
        let mut norm = self.mul(a, &conjugate);
        // The complement has even weight, and is the same modulo `(x^p + 1) / (x + 1)`.
        self.modulus.complement(&mut norm);
        let (power, _) = self.chain(&norm, self.modulus.p / 2 - 1, self.modulus.pivot);
        let mut inverse = self.frobenius(&power, 1);
        self.modulus.complement(&mut inverse);
        self.mul(&inverse, &conjugate)
    }

    /// Returns `a_n` and `a_k`, for `n >= k`.
    fn chain(&mut self, a: &Words, n: usize, k: usize) -> (Words, Words) {
        let rest = n % k;
        if rest == 0 {
            let a_k = self.repeat(a, 1, k);
            return (self.repeat(&a_k, k, n / k), a_k);
        }
        let (a_k, a_rest) = self.chain(a, k, rest);
        let multiple = self.repeat(&a_k, k, n / k);
        (self.join(&multiple, &a_rest, rest), a_k)
    }

    /// Returns `a_(k times)` from `a_k`, along the bits of `times`.
    fn repeat(&mut self, a_k: &Words, k: usize, times: usize) -> Words {
        let mut power = a_k.clone();
        for bit in (0..times.ilog2()).rev() {
            power = self.join(&power, &power, k * (times >> (bit + 1)));
            if (times >> bit) & 1 == 1 {
                power = self.join(&power, a_k, k);
            }
        }
        power
    }

    /// Returns `a_(m+n)` from `a_m` and `a_n`.
    fn join(&mut self, a_m: &Words, a_n: &Words, n: usize) -> Words {
        let raised = self.frobenius(a_m, n);
        self.mul_palindromes(&raised, a_n)
    }
}
