//! SHA-3 of two messages at once, in the two halves of AVX-512's 128-bit registers.
//!
//! The state stays in registers from the first block to the last, and the second message is free.

use core::arch::x86_64::*;

use crate::cpu::Cpu;
use crate::{Secret, ct};

/// The constants of FIPS 202's step iota, from its shift register `x^8 + x^6 + x^5 + x^4 + 1`.
static ROUND_CONSTANTS: [[u64; 2]; 24] = {
    let (mut constants, mut register, mut t) = ([[0; 2]; 24], 1u8, 0);
    while t < 7 * 24 {
        let constant = constants[t / 7][0] | (((register & 1) as u64) << ((1 << (t % 7)) - 1));
        constants[t / 7] = [constant; 2];
        register = (register << 1) ^ ((register >> 7) * 0x71);
        t += 1;
    }
    constants
};

/// The rotation of lane `(x, y)` in the step rho.
const fn rho(x: usize, y: usize) -> i32 {
    let (mut at, mut t) = ((1, 0), 0);
    while t < 24 && (at.0 != x || at.1 != y) {
        (at, t) = ((at.1, (2 * at.0 + 3 * at.1) % 5), t + 1);
    }
    if t == 24 { 0 } else { (t + 1) * (t + 2) / 2 % 64 }
}

/// The digests of both messages, if the CPU has AVX-512. SHA-3 with this `RATE`, in bytes, has
/// digests of `100 - RATE / 2` bytes.
pub(in crate::leda) fn sha3_pair<const RATE: usize>(
    cpu: Cpu,
    messages: [&[u8]; 2],
) -> Option<[Secret; 2]> {
    // SAFETY: the variant proves that the CPU has these features.
    matches!(cpu, Cpu::Avx512(_)).then(|| unsafe { sponge::<RATE>(messages) })
}

#[target_feature(enable = "avx512f,avx512vl")]
fn sponge<const RATE: usize>(messages: [&[u8]; 2]) -> [Secret; 2] {
    let mut last = [[0; RATE]; 2];
    let [first, second] = [0, 1].map(|i| {
        let (blocks, rest) = messages[i].as_chunks::<RATE>();
        last[i][..rest.len()].copy_from_slice(rest);
        last[i][rest.len()] = 0x06;
        last[i][RATE - 1] |= 0x80;
        blocks
    });
    let mut state = [_mm_setzero_si128(); 25];
    let mut ends = [[_mm_setzero_si128(); 8]; 2];
    for n in 0..=first.len().max(second.len()) {
        // A message that has ended repeats its last block, to no effect on its saved digest.
        let a = first.get(n).unwrap_or(&last[0]).as_chunks().0;
        let b = second.get(n).unwrap_or(&last[1]).as_chunks().0;
        for i in 0..RATE / 8 {
            let words = _mm_set_epi64x(i64::from_le_bytes(b[i]), i64::from_le_bytes(a[i]));
            state[i] = _mm_xor_si128(state[i], words);
        }
        for constant in &ROUND_CONSTANTS {
            state = round(state, bytemuck::cast(*constant));
        }
        if n == first.len() {
            ends[0].copy_from_slice(&state[..8]);
        }
        if n == second.len() {
            ends[1].copy_from_slice(&state[..8]);
        }
    }
    ct::wipe(last.as_flattened_mut());
    let ends: &mut [[[u8; 8]; 2]] = bytemuck::cast_slice_mut(ends.as_flattened_mut());
    let digests = [0, 1].map(|i| {
        let mut digest = Secret::zeroed(100 - RATE / 2);
        for (word, lane) in digest.as_mut_bytes().as_chunks_mut().0.iter_mut().zip(&ends[8 * i..]) {
            *word = lane[i];
        }
        digest
    });
    ct::wipe(ends);
    digests
}

/// One round. Lane `(x, y)` is `a[x + 5 y]`.
#[inline(always)]
fn round(a: [__m128i; 25], constant: __m128i) -> [__m128i; 25] {
    const XOR: i32 = 0xf0 ^ 0xcc ^ 0xaa;
    const CHI: i32 = 0xf0 ^ (!0xcc & 0xaa);
    macro_rules! five {
        ($i:ident => $value:expr) => {
            [
                {
                    const $i: usize = 0;
                    $value
                },
                {
                    const $i: usize = 1;
                    $value
                },
                {
                    const $i: usize = 2;
                    $value
                },
                {
                    const $i: usize = 3;
                    $value
                },
                {
                    const $i: usize = 4;
                    $value
                },
            ]
        };
    }
    // SAFETY: only `sponge` calls this, and it has the features.
    unsafe {
        let parity = five!(X => {
            let three = _mm_ternarylogic_epi64::<XOR>(a[X], a[X + 5], a[X + 10]);
            _mm_ternarylogic_epi64::<XOR>(three, a[X + 15], a[X + 20])
        });
        let rotated = five!(X => _mm_rol_epi64::<1>(parity[X]));
        let mut rows = five!(Y => {
            // Pi brings lane `(x + 3y, x)` to `(x, y)`.
            let b = five!(X => {
                const FROM: usize = (X + 3 * Y) % 5;
                let (left, right) = (parity[(FROM + 4) % 5], rotated[(FROM + 1) % 5]);
                _mm_rol_epi64::<{ rho(FROM, X) }>(_mm_ternarylogic_epi64::<XOR>(a[FROM + 5 * X], left, right))
            });
            five!(X => _mm_ternarylogic_epi64::<CHI>(b[X], b[(X + 1) % 5], b[(X + 2) % 5]))
        });
        rows[0][0] = _mm_xor_si128(rows[0][0], constant);
        bytemuck::must_cast(rows)
    }
}
