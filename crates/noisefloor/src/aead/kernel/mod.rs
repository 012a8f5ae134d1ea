//! ChaCha20 and Poly1305 in 512-bit registers.

#![allow(unsafe_code)]

mod chacha20;
mod poly1305;

use core::arch::x86_64::*;

use super::{Nonce, Stride, Tag};
use crate::cpu::Cpu;

/// Proof that the CPU has AVX-512 F.
#[derive(Clone, Copy)]
pub(super) struct Avx512(());

impl Avx512 {
    pub(super) fn of(cpu: Cpu) -> Option<Self> {
        matches!(cpu, Cpu::Avx512(_)).then_some(Self(()))
    }

    /// Sets `output` to the keystream from number `block` on, XOR `input` or else itself.
    pub(super) fn chacha20(
        self,
        key: &[u8; 32],
        nonce: &Nonce,
        block: u32,
        input: Option<&[Stride]>,
        output: &mut [Stride],
    ) {
        // SAFETY: `self` proves the instructions.
        unsafe { chacha20::xor(key, nonce, block, input, output) }
    }

    /// The tag of `text` and one `last` block.
    pub(super) fn poly1305(self, key: &[u8; 32], text: &[Stride], last: u128) -> Tag {
        // SAFETY: `self` proves the instructions.
        unsafe { poly1305::tag(key, text, last) }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn load(bytes: &[u8; 64]) -> __m512i {
    // SAFETY: the array has the length that is read.
    unsafe { _mm512_loadu_si512(bytes.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn store(value: __m512i, bytes: &mut [u8; 64]) {
    // SAFETY: the array has the length that is written.
    unsafe { _mm512_storeu_si512(bytes.as_mut_ptr().cast(), value) }
}
