//! The hot operations on binary polynomials, and their dispatch.
//!
//! A backend supplies small sets of instructions: [`Simd`], [`Lanes`] and [`Clmul`]. The algorithms over
//! them are written once, in safe code. A value of a backend's type proves that the CPU has it.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod batch;
mod karatsuba;
mod leaf;
#[cfg(neon)]
mod neon;
mod portable;
mod reflect;
mod scatter;
#[cfg(target_arch = "x86_64")]
mod scatter_x86;
#[cfg(target_arch = "x86_64")]
mod x86;

use bytemuck::Pod;

use crate::cpu::Cpu;
use crate::kernel::Proof;
#[cfg(neon)]
pub(crate) use neon::Neon;
pub(crate) use portable::Portable;
pub(super) use reflect::{add_reflection, change_basis};
pub(crate) use scatter::{scatter, set_bits};
#[cfg(target_arch = "x86_64")]
pub(crate) use {
    avx2::Avx2,
    avx512::Avx512,
    x86::{Clmul128, Clmul256, Clmul512, Wide},
};

/// Vectors of 64-bit words. No method branches or forms an address.
pub(crate) trait Simd: Proof {
    type Vector: Pod;
    /// A shift by a secret distance, prepared for [`Simd::shift`].
    type Distance: Copy;
    const WORDS: usize = size_of::<Self::Vector>() / 8;
    const BITS: usize = 64 * Self::WORDS;

    fn splat(self, word: u64) -> Self::Vector;
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// All ones in the words where `a = b`, and zero in the others. Both are below 2^32.
    fn equal(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// The vector with only bit `index` set, or zero if `index >= BITS`.
    fn one_hot(self, index: u32) -> Self::Vector;

    /// Takes `bits < BITS`.
    fn distance(self, bits: u32) -> Self::Distance;

    /// The `BITS` bits of `low || high` that start at bit `distance`.
    fn shift(self, low: Self::Vector, high: Self::Vector, by: Self::Distance) -> Self::Vector;

    /// Reverses the bits in each block of `bytes` bytes, a constant power of two up to the vector's.
    fn reverse(self, a: Self::Vector, bytes: usize) -> Self::Vector;

    /// Each bit from `one` where `mask` is set, and from `zero` elsewhere.
    #[inline(always)]
    fn select(self, mask: Self::Vector, zero: Self::Vector, one: Self::Vector) -> Self::Vector {
        self.xor(zero, self.and(mask, self.xor(zero, one)))
    }

    /// Adds three bits in each position. Returns the sum and the carry.
    #[inline(always)]
    fn full_add(self, a: Self::Vector, b: Self::Vector, c: Self::Vector) -> [Self::Vector; 2] {
        let odd = self.xor(a, b);
        [self.xor(odd, c), self.or(self.and(a, b), self.and(odd, c))]
    }
}

/// Vectors of 128-bit lanes, in each of which a product of its own is under way.
pub(crate) trait Lanes: Proof {
    type Digit: Pod;
    /// The multiplier. If it has fewer lanes, it takes these in turns.
    type Clmul: Clmul;
    const COUNT: usize = size_of::<Self::Digit>() / 16;

    fn clmul(self) -> Self::Clmul;
    fn add(self, a: Self::Digit, b: Self::Digit) -> Self::Digit;

    /// The sum of each lane's two words, in its low word. The high word is unspecified.
    fn fold(self, a: Self::Digit) -> Self::Digit;

    /// Transposes `COUNT` digits, as a square matrix of lanes.
    fn transpose(self, rows: &mut [Self::Digit]);
}

/// Carry-less products, in each 128-bit lane of a digit on its own.
pub(crate) trait Clmul: Copy {
    type Digit: Pod;

    fn add(self, a: Self::Digit, b: Self::Digit) -> Self::Digit;
    fn mul_low_words(self, a: Self::Digit, b: Self::Digit) -> Self::Digit;
    fn mul_high_words(self, a: Self::Digit, b: Self::Digit) -> Self::Digit;

    /// The high word of `low`, then the low word of `high`.
    fn straddle(self, low: Self::Digit, high: Self::Digit) -> Self::Digit;
}

/// The [`Simd`] of each backend.
pub(crate) enum Vectors {
    Portable(portable::Portable),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(neon)]
    Neon(neon::Neon),
}

impl Vectors {
    #[inline(always)]
    pub(crate) fn of(cpu: Cpu) -> Self {
        match cpu {
            Cpu::Portable => Self::Portable(portable::Portable),
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2(proof) => Self::Avx2(avx2::Avx2(proof)),
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx512(proof) => Self::Avx512(avx512::Avx512(proof)),
            #[cfg(neon)]
            Cpu::Neon(_) => Self::Neon(neon::Neon),
        }
    }
}

/// Compiles `$body` once a backend, with `$simd` bound to its [`Simd`], and runs the one for
/// `$cpu`. Plain loops in the body are vectorised for that backend too.
macro_rules! dispatch {
    ($cpu:expr, |$simd:ident| $body:expr) => {
        $crate::gf2x::kernel::dispatch!(@arms $cpu, $simd, $body, Portable,
            #[cfg(target_arch = "x86_64")] Avx2,
            #[cfg(target_arch = "x86_64")] Avx512,
            #[cfg(neon)] Neon)
    };
    (@arms $cpu:expr, $simd:ident, $body:expr, $($(#[$cfg:meta])? $backend:ident),+) => {
        match $crate::gf2x::kernel::Vectors::of($cpu) {
            $($(#[$cfg])? $crate::gf2x::kernel::Vectors::$backend($simd) => {
                $crate::kernel::Proof::run($simd, #[inline(always)] || $body)
            })+
        }
    };
}
pub(crate) use dispatch;

/// Evaluates `$body` with `$lanes` bound to the [`Lanes`] that multiply fastest on `$cpu`.
macro_rules! with_lanes {
    ($cpu:expr, |$lanes:ident| $body:expr) => {
        match Vectors::of($cpu) {
            Vectors::Portable($lanes) => $body,
            #[cfg(target_arch = "x86_64")]
            Vectors::Avx2($lanes) => match $lanes.with_vpclmulqdq() {
                Some($lanes) => $body,
                None => $body,
            },
            #[cfg(target_arch = "x86_64")]
            Vectors::Avx512($lanes) => match $lanes.with_vpclmulqdq() {
                Some($lanes) => $body,
                None => $body,
            },
            #[cfg(neon)]
            Vectors::Neon(_) => {
                match ($crate::kernel::pmull::Pmull64::of($cpu), $crate::kernel::pmull::Pmull8) {
                    (Some($lanes), _) => $body,
                    (None, $lanes) => $body,
                }
            }
        }
    };
}
pub(crate) use with_lanes;

/// The scratch that [`mul`] needs for operands of `words` words.
pub(super) fn scratch_words(cpu: Cpu, words: usize) -> usize {
    with_lanes!(cpu, |lanes| batch::scratch_words(lanes, words))
}

/// `product = a * b` in GF(2)\[x\].
///
/// All four are aligned and padded as [`super::Words`] are. The operands have one length, and
/// the product twice that.
pub(super) fn mul(cpu: Cpu, product: &mut [u64], a: &[u64], b: &[u64], scratch: &mut [u64]) {
    assert!(a.len() == b.len() && product.len() == 2 * a.len());
    with_lanes!(cpu, |lanes| batch::mul(lanes, product, a, b, scratch));
}
