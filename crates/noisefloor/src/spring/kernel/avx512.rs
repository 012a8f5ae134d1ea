//! The vector kernel on AVX-512 F and BW: 32 blocks a register.

use core::arch::x86_64::*;
use core::ops::{Add, Sub};

use super::vector::{Memory, Vector, Weight, Words};
use crate::spring::ring::Unit;

/// See [`super::Generator::new`].
#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn tabulate(low: &[Unit]) -> Memory {
    Memory::new::<Zmm>(low)
}

/// See [`super::Generator::xor`].
#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn xor(memory: &mut Memory, b: usize, products: &[Unit; 2], data: &mut [u8]) {
    memory.xor::<Zmm>(b, products, data);
}

/// Private, so that only the functions above can use it.
#[derive(Clone, Copy)]
struct Zmm(__m512i);

/// Runs intrinsics that neither read nor write memory.
macro_rules! run {
    ($intrinsics:expr) => {
        // SAFETY: `Zmm` is reached only through the functions above, whose callers prove AVX-512.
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

impl Add for Zmm {
    type Output = Self;
    binary! { add = _mm512_add_epi16, }
}

impl Sub for Zmm {
    type Output = Self;
    binary! { sub = _mm512_sub_epi16, }
}

impl Words for Zmm {
    #[inline(always)]
    fn splat(word: u16) -> Self {
        Self(run!(_mm512_set1_epi16(word as i16)))
    }

    #[inline(always)]
    fn times_16(self) -> Self {
        Self(run!(_mm512_slli_epi16::<4>(self.0)))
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
        Self(run!(_mm512_mulhi_epu16(self.0, Self::splat(257).0)))
    }
}

impl Vector for Zmm {
    const BYTES: usize = 64;
    type Mask = __mmask64;

    binary! {
        and = _mm512_and_si512,
        or = _mm512_or_si512,
        xor = _mm512_xor_si512,
        mul_low = _mm512_mullo_epi16,
        mul_high_signed = _mm512_mulhi_epi16,
        dot_bytes = _mm512_maddubs_epi16,
        dot_words = _mm512_madd_epi16,
        pack = _mm512_packus_epi16,
        average = _mm512_avg_epu8,
        max_unsigned = _mm512_max_epu8,
        min_signed = _mm512_min_epi8,
        max_signed = _mm512_max_epi8,
        look_up = _mm512_shuffle_epi8,
    }

    #[inline(always)]
    fn enabled<T>(stage: impl FnOnce() -> T) -> T {
        #[inline]
        #[target_feature(enable = "avx512f,avx512bw")]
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
        Self(unsafe { _mm512_loadu_si512(bytes.as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        let bytes = &mut bytes[..Self::BYTES];
        // SAFETY: as for `run!`, and the slice has the length that is written.
        unsafe { _mm512_storeu_si512(bytes.as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn store_lanes(self, bytes: &mut [u8], stride: usize) {
        let lanes = run!([
            _mm512_castsi512_si128(self.0),
            _mm512_extracti32x4_epi32::<1>(self.0),
            _mm512_extracti32x4_epi32::<2>(self.0),
            _mm512_extracti32x4_epi32::<3>(self.0)
        ]);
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
        Self(run!(_mm512_set1_epi32(words)))
    }

    #[inline(always)]
    fn splat_lane(bytes: [u8; 16]) -> Self {
        Self::load([bytes; Self::BYTES / 16].as_flattened())
    }

    #[inline(always)]
    fn shift_right(self, bits: i32) -> Self {
        Self(run!(_mm512_srl_epi16(self.0, _mm_cvtsi32_si128(bits))))
    }

    #[inline(always)]
    fn zeros(self) -> Self::Mask {
        run!(_mm512_testn_epi8_mask(self.0, self.0))
    }

    #[inline(always)]
    fn replace(self, mask: Self::Mask, other: Self) -> Self {
        Self(run!(_mm512_mask_mov_epi8(self.0, mask, other.0)))
    }

    #[inline(always)]
    fn decrement(self, mask: Self::Mask) -> Self {
        // The compiler turns a plain subtraction into two instructions, but not a saturating one.
        Self(run!(_mm512_mask_subs_epi8(self.0, mask, self.0, _mm512_set1_epi8(1))))
    }

    #[inline(always)]
    fn interleave_in_pairs(self, other: Self) -> [Self; 2] {
        let (a, b) = (self.0, other.0);
        let even = run!(_mm512_mask_blend_epi32(0xaaaa, a, _mm512_slli_epi64::<32>(b)));
        let odd = run!(_mm512_mask_blend_epi32(0xaaaa, _mm512_srli_epi64::<32>(a), b));
        [Self(even), Self(odd)]
    }

    #[inline(always)]
    fn deal(self) -> Self {
        let order = run!(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
        Self(run!(_mm512_permutexvar_epi32(order, self.0)))
    }

    #[inline(always)]
    fn interleave<const SIZE: usize>(self, other: Self) -> [Self; 2] {
        const { assert!(matches!(SIZE, 1 | 2 | 8)) };
        let (a, b) = (self.0, other.0);
        let [low, high] = match SIZE {
            1 => run!([_mm512_unpacklo_epi8(a, b), _mm512_unpackhi_epi8(a, b)]),
            2 => run!([_mm512_unpacklo_epi16(a, b), _mm512_unpackhi_epi16(a, b)]),
            _ => run!([_mm512_unpacklo_epi64(a, b), _mm512_unpackhi_epi64(a, b)]),
        };
        [Self(low), Self(high)]
    }
}
