//! The instructions that the shared body needs from a backend.

use core::ops::{Add, Sub};

/// The arithmetic of the transform, on 16-bit words that wrap.
///
/// It stands apart from [`Vector`] so that a test can run the transform on intervals.
pub(in super::super) trait Words:
    Copy + Add<Output = Self> + Sub<Output = Self>
{
    fn splat(word: u16) -> Self;

    fn times_16(self) -> Self;

    /// `w * x mod 257` as `w * (low byte - high byte)`, so at most `255 |w|` in size.
    ///
    /// Takes `x` in `0..=65535`. [`Weight::new`] limits `|w|` to 127.
    fn fold(self, w: Weight) -> Self;

    /// `255 f x`, which is about `f x / 257` as a 16-bit fraction. Takes `f x` in `1..=65536`.
    fn phase(self, f: u16) -> Self;

    /// From the phase of `f x`, exactly `(f x - 1) mod 257`, in `0..=256`.
    fn residue(self) -> Self;
}

/// A factor for [`Words::fold`]: the bytes `w, -w, w, -w`, since four bytes broadcast without a shuffle.
#[derive(Clone, Copy)]
pub(in super::super) struct Weight(pub(in super::super) i32);

impl Weight {
    #[inline(always)]
    pub(super) const fn new(w: i16) -> Self {
        assert!(w.abs() <= 127);
        Self(i32::from_le_bytes([w as u8, -w as u8, w as u8, -w as u8]))
    }
}

/// A register, made of 16-byte *lanes* that shuffles do not cross.
pub(in super::super) trait Vector: Words {
    const BYTES: usize;
    /// A choice of bytes.
    type Mask: Copy;

    /// Calls `stage` from a function that enables the backend's instructions. See `stage!`.
    fn enabled<T>(stage: impl FnOnce() -> T) -> T;

    /// Reads the first `BYTES` of `bytes`.
    fn load(bytes: &[u8]) -> Self;
    /// Writes the first `BYTES` of `bytes`.
    fn store(self, bytes: &mut [u8]);
    /// Writes lane `i` at `bytes[i * stride..]`, from the first lane to the last.
    fn store_lanes(self, bytes: &mut [u8], stride: usize);
    /// Asks the cache for `4 * BYTES` bytes. Any address is harmless.
    fn prefetch(start: *const u8);
    fn splat_pair(words: i32) -> Self;
    fn splat_lane(bytes: [u8; 16]) -> Self;

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;

    // On words.
    fn shift_right(self, bits: i32) -> Self;
    fn mul_low(self, other: Self) -> Self;
    fn mul_high_signed(self, other: Self) -> Self;
    /// Each pair of unsigned bytes times the signed pair in `weights`, summed to a word.
    fn dot_bytes(self, weights: Self) -> Self;
    /// Each pair of words times the pair in `weights`, summed to 32 bits.
    fn dot_words(self, weights: Self) -> Self;
    /// In each lane, the words of `self` and then those of `other`, saturated to unsigned bytes.
    fn pack(self, other: Self) -> Self;

    // On bytes.
    /// `(self + other + 1) / 2`, unsigned.
    fn average(self, other: Self) -> Self;
    fn max_unsigned(self, other: Self) -> Self;
    fn min_signed(self, other: Self) -> Self;
    fn max_signed(self, other: Self) -> Self;
    fn zeros(self) -> Self::Mask;
    /// `other` where `mask` is set, and `self` elsewhere.
    fn replace(self, mask: Self::Mask, other: Self) -> Self;
    /// Subtracts 1 where `mask` is set. Takes bytes above -128.
    fn decrement(self, mask: Self::Mask) -> Self;
    /// In each lane, byte `i % 16` of `self` for each index `i` below 128, and 0 for the others.
    fn look_up(self, indices: Self) -> Self;

    /// In each lane, alternates `SIZE`-byte items of the two: the low halves, then the high.
    fn interleave<const SIZE: usize>(self, other: Self) -> [Self; 2];
    /// Alternates 4-byte items of the two: the even ones, then the odd. It needs no shuffle unit.
    fn interleave_in_pairs(self, other: Self) -> [Self; 2];
    /// Deals 4-byte items to the lanes in turn, which two interleavings of a lane undo.
    fn deal(self) -> Self;
}
