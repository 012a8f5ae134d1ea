//! The vector kernel on AVX2: 16 blocks a register.

use core::arch::x86_64::*;
use core::ops::{Add, Sub};

use super::vector::{Memory, Vector, Weight, Words};
use crate::spring::ring::Unit;

/// See [`super::block`]. One block cannot fill a register's words, so this is the portable code.
#[target_feature(enable = "avx2")]
pub(super) fn block(b: usize, a: &Unit, s: &[Unit], x: u64, out: &mut [u8]) {
    super::portable::block(b, a, s, x, out);
}

/// See [`super::Generator::new`].
#[target_feature(enable = "avx2")]
pub(super) fn tabulate(low: &[Unit]) -> Memory {
    Memory::new::<Ymm>(low)
}

/// See [`super::Generator::xor`].
#[target_feature(enable = "avx2")]
pub(super) fn xor(memory: &mut Memory, b: usize, products: &[Unit; 2], data: &mut [u8]) {
    memory.xor::<Ymm>(b, products, data);
}

/// Private, so that only the functions above can use it.
#[derive(Clone, Copy)]
struct Ymm(__m256i);

/// Runs intrinsics that neither read nor write memory.
macro_rules! run {
    ($intrinsics:expr) => {
        // SAFETY: `Ymm` is reached only through the functions above, whose callers prove AVX2.
        unsafe { $intrinsics }
    };
}

/// Defines methods that are one instruction on two registers.
macro_rules! binary {
    ($($method:ident = $intrinsic:ident,)*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            Self(run!($intrinsic(self.0, other.0)))
        }
    )*};
}

impl Add for Ymm {
    type Output = Self;
    binary! { add = _mm256_add_epi16, }
}

impl Sub for Ymm {
    type Output = Self;
    binary! { sub = _mm256_sub_epi16, }
}

impl Words for Ymm {
    #[inline(always)]
    fn splat(word: u16) -> Self {
        Self(run!(_mm256_set1_epi16(word as i16)))
    }

    #[inline(always)]
    fn times_16(self) -> Self {
        Self(run!(_mm256_slli_epi16::<4>(self.0)))
    }

    #[inline(always)]
    fn fold(self, w: Weight) -> Self {
        self.dot_bytes(Self::splat_pair(w.0))
    }

    #[inline(always)]
    fn phase(self, f: u16) -> Self {
        self.mul_low(Self::splat(255 * f))
    }

    #[inline(always)]
    fn residue(self) -> Self {
        Self(run!(_mm256_mulhi_epu16(self.0, Self::splat(257).0)))
    }
}

impl Vector for Ymm {
    const BYTES: usize = 32;
    type Mask = __m256i;

    binary! {
        and = _mm256_and_si256,
        or = _mm256_or_si256,
        xor = _mm256_xor_si256,
        mul_low = _mm256_mullo_epi16,
        mul_high_signed = _mm256_mulhi_epi16,
        dot_bytes = _mm256_maddubs_epi16,
        dot_words = _mm256_madd_epi16,
        pack = _mm256_packus_epi16,
        average = _mm256_avg_epu8,
        max_unsigned = _mm256_max_epu8,
        min_signed = _mm256_min_epi8,
        max_signed = _mm256_max_epi8,
        look_up = _mm256_shuffle_epi8,
    }

    #[inline(always)]
    fn enabled<T>(stage: impl FnOnce() -> T) -> T {
        #[inline]
        #[target_feature(enable = "avx2")]
        fn call<T>(stage: impl FnOnce() -> T) -> T {
            stage()
        }
        // SAFETY: as for `run!`.
        unsafe { call(stage) }
    }

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        let bytes = &bytes[..Self::BYTES];
        // SAFETY: as for `run!`, and the slice has the length that is read.
        Self(unsafe { _mm256_loadu_si256(bytes.as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        let bytes = &mut bytes[..Self::BYTES];
        // SAFETY: as for `run!`, and the slice has the length that is written.
        unsafe { _mm256_storeu_si256(bytes.as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn store_lanes(self, bytes: &mut [u8], stride: usize) {
        let lanes = run!([_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0)]);
        for (i, lane) in lanes.into_iter().enumerate() {
            let bytes = &mut bytes[i * stride..][..16];
            // SAFETY: the slice has the length that is written.
            unsafe { _mm_storeu_si128(bytes.as_mut_ptr().cast(), lane) }
        }
    }

    #[inline(always)]
    fn prefetch(start: *const u8) {
        for line in 0..Self::BYTES / 16 {
            run!(_mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(64 * line).cast()));
        }
    }

    #[inline(always)]
    fn splat_pair(words: i32) -> Self {
        Self(run!(_mm256_set1_epi32(words)))
    }

    #[inline(always)]
    fn splat_lane(bytes: [u8; 16]) -> Self {
        Self::load([bytes; Self::BYTES / 16].as_flattened())
    }

    #[inline(always)]
    fn shift_right(self, bits: i32) -> Self {
        Self(run!(_mm256_srl_epi16(self.0, _mm_cvtsi32_si128(bits))))
    }

    #[inline(always)]
    fn zeros(self) -> Self::Mask {
        run!(_mm256_cmpeq_epi8(self.0, _mm256_setzero_si256()))
    }

    #[inline(always)]
    fn replace(self, mask: Self::Mask, other: Self) -> Self {
        Self(run!(_mm256_blendv_epi8(self.0, other.0, mask)))
    }

    #[inline(always)]
    fn decrement(self, mask: Self::Mask) -> Self {
        Self(run!(_mm256_add_epi8(self.0, mask)))
    }

    #[inline(always)]
    fn interleave_in_pairs(self, other: Self) -> [Self; 2] {
        let (a, b) = (self.0, other.0);
        let even = run!(_mm256_blend_epi32::<0xaa>(a, _mm256_slli_epi64::<32>(b)));
        let odd = run!(_mm256_blend_epi32::<0xaa>(_mm256_srli_epi64::<32>(a), b));
        [Self(even), Self(odd)]
    }

    #[inline(always)]
    fn deal(self) -> Self {
        Self(run!(_mm256_permutevar8x32_epi32(self.0, _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7))))
    }

    #[inline(always)]
    fn interleave<const SIZE: usize>(self, other: Self) -> [Self; 2] {
        const { assert!(matches!(SIZE, 1 | 2 | 8)) };
        let (a, b) = (self.0, other.0);
        let [low, high] = match SIZE {
            1 => run!([_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)]),
            2 => run!([_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)]),
            _ => run!([_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)]),
        };
        [Self(low), Self(high)]
    }
}
