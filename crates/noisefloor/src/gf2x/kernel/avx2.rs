//! AVX2 vectors, and carry-less products in one lane (PCLMULQDQ) or two (VPCLMULQDQ).

use core::arch::x86_64::*;

use super::{Clmul, Simd};
use crate::cpu::Extensions;

/// Defines trait methods whose bodies are intrinsics that touch only registers.
macro_rules! intrinsics {
    ($(fn $name:ident$(<const $flag:ident: bool>)?($this:ident $(, $arg:ident: $type:ty)*)
        -> $output:ty $body:block)+) => {$(
        #[inline(always)]
        fn $name$(<const $flag: bool>)?($this $(, $arg: $type)*) -> $output {
            // SAFETY: `self` proves that the CPU has these instructions, and they read no memory.
            unsafe { $body }
        }
    )+};
}

/// Defines `run` for a type that proves `$features`.
macro_rules! run_with {
    ($features:literal) => {
        #[inline(always)]
        fn run<R>(self, body: impl FnOnce() -> R) -> R {
            #[target_feature(enable = $features)]
            #[inline(never)]
            fn enabled<R>(body: impl FnOnce() -> R) -> R {
                body()
            }
            // SAFETY: `self` proves that the CPU has these features.
            unsafe { enabled(body) }
        }
    };
}
pub(super) use {intrinsics, run_with};

/// Made only from [`crate::cpu::Cpu::Avx2`].
#[derive(Clone, Copy)]
pub(crate) struct Avx2(pub(super) Extensions);

#[derive(Clone, Copy)]
pub(crate) struct Distance {
    /// For the words at the distance and for those one above: which come from the high vector,
    /// and the permutation that puts them in order.
    windows: [(__m256i, __m256i); 2],
    right: __m256i,
    left: __m256i,
}

impl Simd for Avx2 {
    type Vector = __m256i;
    type Distance = Distance;

    run_with!("avx2,bmi1,bmi2,pclmulqdq,popcnt");

    intrinsics! {
        fn splat(self, word: u64) -> __m256i { _mm256_set1_epi64x(word as i64) }
        fn and(self, a: __m256i, b: __m256i) -> __m256i { _mm256_and_si256(a, b) }
        fn or(self, a: __m256i, b: __m256i) -> __m256i { _mm256_or_si256(a, b) }
        fn xor(self, a: __m256i, b: __m256i) -> __m256i { _mm256_xor_si256(a, b) }

        fn one_hot(self, index: u32) -> __m256i {
            // A negative count is a huge one, and shifts the bit out.
            let starts = _mm256_setr_epi64x(0, 64, 128, 192);
            _mm256_sllv_epi64(self.splat(1), _mm256_sub_epi64(self.splat(index.into()), starts))
        }

        fn distance(self, bits: u32) -> Distance {
            let halves = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
            let at = _mm256_set1_epi32(2 * (bits / 64) as i32);
            let above = _mm256_add_epi32(at, _mm256_set1_epi32(2));
            let right = self.splat(u64::from(bits % 64));
            Distance {
                windows: [
                    (_mm256_cmpgt_epi32(at, halves), _mm256_add_epi32(at, halves)),
                    (_mm256_cmpgt_epi32(above, halves), _mm256_add_epi32(above, halves)),
                ],
                right,
                left: _mm256_sub_epi64(self.splat(64), right),
            }
        }

        fn shift(self, low: __m256i, high: __m256i, by: Distance) -> __m256i {
            let [at, above] = by.windows;
            let at = _mm256_permutevar8x32_epi32(self.select(at.0, low, high), at.1);
            let above = _mm256_permutevar8x32_epi32(self.select(above.0, low, high), above.1);
            self.or(_mm256_srlv_epi64(at, by.right), _mm256_sllv_epi64(above, by.left))
        }
    }
}

/// PCLMULQDQ, compiled for `S`, which is [`Avx2`] or the AVX-512 backend.
#[derive(Clone, Copy)]
pub(super) struct OneLane<S>(pub(super) S);

/// A backend that includes AVX2 and PCLMULQDQ.
pub(super) trait HasAvx2: Simd {}

impl HasAvx2 for Avx2 {}

impl<S: HasAvx2> Clmul for OneLane<S> {
    type Digit = __m128i;
    type Span = __m256i;

    #[inline(always)]
    fn run<R>(self, body: impl FnOnce() -> R) -> R {
        self.0.run(body)
    }

    intrinsics! {
        fn add(self, a: __m128i, b: __m128i) -> __m128i { _mm_xor_si128(a, b) }
        fn add_spans(self, a: __m256i, b: __m256i) -> __m256i { _mm256_xor_si256(a, b) }
        fn straddle(self, low: __m128i, high: __m128i) -> __m128i { _mm_alignr_epi8::<8>(high, low) }

        fn mul<const HIGH: bool>(self, a: __m128i, b: __m128i) -> __m128i {
            if HIGH { _mm_clmulepi64_si128::<0x11>(a, b) } else { _mm_clmulepi64_si128::<0>(a, b) }
        }
    }

    fn transpose(self, _rows: &mut [__m128i]) {}
}

/// VPCLMULQDQ on 256 bits.
#[derive(Clone, Copy)]
pub(super) struct TwoLanes(());

impl TwoLanes {
    pub(super) fn new(simd: Avx2) -> Option<Self> {
        simd.0.vpclmulqdq().then_some(Self(()))
    }
}

impl Clmul for TwoLanes {
    type Digit = __m256i;
    type Span = __m256i;

    run_with!("avx2,vpclmulqdq");

    intrinsics! {
        fn add(self, a: __m256i, b: __m256i) -> __m256i { _mm256_xor_si256(a, b) }
        fn add_spans(self, a: __m256i, b: __m256i) -> __m256i { _mm256_xor_si256(a, b) }

        fn straddle(self, low: __m256i, high: __m256i) -> __m256i {
            _mm256_alignr_epi8::<8>(high, low)
        }

        fn mul<const HIGH: bool>(self, a: __m256i, b: __m256i) -> __m256i {
            if HIGH {
                _mm256_clmulepi64_epi128::<0x11>(a, b)
            } else {
                _mm256_clmulepi64_epi128::<0>(a, b)
            }
        }

        fn transpose(self, rows: &mut [__m256i]) -> () {
            let (a, b) = (rows[0], rows[1]);
            rows[0] = _mm256_permute2x128_si256::<0x20>(a, b);
            rows[1] = _mm256_permute2x128_si256::<0x31>(a, b);
        }
    }
}
