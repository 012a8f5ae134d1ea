//! The hot operations on binary polynomials, and their dispatch.
//!
//! A backend supplies two small sets of instructions, [`Simd`] and [`Clmul`]. The algorithms over
//! them are written once, in safe code. A value of a backend's type proves that the CPU has it.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod batch;
mod karatsuba;
mod leaf;
mod portable;
mod scatter;

use bytemuck::Pod;

use crate::cpu::Cpu;
pub(crate) use scatter::scatter;

/// Vectors of 64-bit words. No method branches or forms an address.
pub(crate) trait Simd: Copy {
    type Vector: Pod;
    /// A shift by a secret distance, prepared for [`Simd::shift`].
    type Distance: Copy;
    const WORDS: usize = size_of::<Self::Vector>() / 8;
    const BITS: usize = 64 * Self::WORDS;

    /// Calls `body`, which must be `#[inline(always)]`, with this backend's instructions enabled.
    fn run<R>(self, body: impl FnOnce() -> R) -> R;

    fn splat(self, word: u64) -> Self::Vector;
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// The vector with only bit `index` set, or zero if `index >= BITS`.
    fn one_hot(self, index: u32) -> Self::Vector;

    /// Takes `bits < BITS`.
    fn distance(self, bits: u32) -> Self::Distance;

    /// The `BITS` bits of `low || high` that start at bit `distance`.
    fn shift(self, low: Self::Vector, high: Self::Vector, by: Self::Distance) -> Self::Vector;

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

/// Carry-less products, in each 128-bit lane of a digit on its own.
trait Clmul: Copy {
    type Digit: Pod;
    /// The unit in which long operands are added: one digit or several.
    type Span: Pod;
    const LANES: usize = size_of::<Self::Digit>() / 16;

    /// Calls `body`, which must be `#[inline(always)]`, with this backend's instructions enabled.
    fn run<R>(self, body: impl FnOnce() -> R) -> R;

    fn add(self, a: Self::Digit, b: Self::Digit) -> Self::Digit;
    fn add_spans(self, a: Self::Span, b: Self::Span) -> Self::Span;

    /// The product of the lanes' high words if `HIGH`, and else of their low words.
    fn mul<const HIGH: bool>(self, a: Self::Digit, b: Self::Digit) -> Self::Digit;

    /// The high word of `low`, then the low word of `high`.
    fn straddle(self, low: Self::Digit, high: Self::Digit) -> Self::Digit;

    /// Transposes `LANES` digits, as a square matrix of lanes.
    fn transpose(self, rows: &mut [Self::Digit]);
}

/// The [`Simd`] of each backend.
pub(crate) enum Vectors {
    Portable(portable::Portable),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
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
        }
    }
}

/// Compiles `$body` once a backend, with `$simd` bound to its [`Simd`], and runs the one for
/// `$cpu`. Plain loops in the body are vectorised for that backend too.
macro_rules! dispatch {
    ($cpu:expr, |$simd:ident| $body:expr) => {
        $crate::gf2x::kernel::dispatch!(@arms $cpu, $simd, $body, Portable,
            #[cfg(target_arch = "x86_64")] Avx2,
            #[cfg(target_arch = "x86_64")] Avx512)
    };
    (@arms $cpu:expr, $simd:ident, $body:expr, $($(#[$cfg:meta])? $backend:ident),+) => {
        match $crate::gf2x::kernel::Vectors::of($cpu) {
            $($(#[$cfg])? $crate::gf2x::kernel::Vectors::$backend($simd) => {
                $crate::gf2x::kernel::Simd::run($simd, #[inline(always)] || $body)
            })+
        }
    };
}
pub(crate) use dispatch;

/// Evaluates `$body` with `$clmul` bound to the widest [`Clmul`] that `$cpu` has.
macro_rules! with_clmul {
    ($cpu:expr, |$clmul:ident| $body:expr) => {
        match Vectors::of($cpu) {
            Vectors::Portable(_) => {
                let $clmul = portable::Integers::<1>;
                $body
            }
            #[cfg(target_arch = "x86_64")]
            Vectors::Avx2(simd) => with_clmul!(@x86 simd, avx2::TwoLanes::new(simd), $clmul, $body),
            #[cfg(target_arch = "x86_64")]
            Vectors::Avx512(simd) => {
                with_clmul!(@x86 simd, avx512::FourLanes::new(simd), $clmul, $body)
            }
        }
    };
    (@x86 $simd:ident, $wide:expr, $clmul:ident, $body:expr) => {
        if let Some($clmul) = $wide {
            $body
        } else {
            let $clmul = avx2::OneLane($simd);
            $body
        }
    };
}

/// The scratch that [`mul`] needs for operands of `words` words.
pub(super) fn scratch_words(cpu: Cpu, words: usize) -> usize {
    with_clmul!(cpu, |clmul| batch::scratch_words(clmul, words))
}

/// `product = a * b` in GF(2)\[x\].
///
/// All four are aligned and padded as [`super::Words`] are. The operands have one length, and
/// the product twice that.
pub(super) fn mul(cpu: Cpu, product: &mut [u64], a: &[u64], b: &[u64], scratch: &mut [u64]) {
    assert!(a.len() == b.len() && product.len() == 2 * a.len());
    with_clmul!(cpu, |clmul| batch::mul(clmul, product, a, b, scratch));
}

/// [`mul`] as a backend with `LANES` lanes does it, for CPUs that have no such backend.
#[cfg(test)]
pub(super) fn mul_in_lanes<const LANES: usize>(a: &[u64], b: &[u64]) -> super::Words {
    let clmul = portable::Integers::<LANES>;
    let mut product = super::Words::zeroed(2 * a.len());
    let mut scratch = super::Words::zeroed(batch::scratch_words(clmul, a.len()));
    scratch.fill(u64::MAX);
    batch::mul(clmul, &mut product, a, b, &mut scratch);
    product
}
