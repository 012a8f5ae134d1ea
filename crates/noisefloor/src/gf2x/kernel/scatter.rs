//! Setting bits at secret positions.

use bytemuck::{Zeroable, cast_slice_mut};

use super::{Simd, dispatch};
use crate::cpu::Cpu;
use crate::ct;
use crate::gf2x::Words;

/// The vectors that share one comparison.
const GROUP: usize = 8;

/// A string of `words` words with exactly the given bits set.
pub(crate) fn scatter(cpu: Cpu, positions: &[u32], words: usize) -> Words {
    let mut bits = Words::zeroed(words.next_multiple_of(GROUP * Words::ALIGN));
    dispatch!(cpu, |simd| set_bits(simd, &mut bits, positions));
    Words::copy_of(&bits[..words])
}

/// Every vector is offered every position, two at a time. A position's pattern within a group of
/// vectors is made once, and each group takes it under a mask.
#[inline(always)]
fn set_bits<S: Simd>(s: S, bits: &mut [u64], positions: &[u32]) {
    let (groups, _) = cast_slice_mut::<_, S::Vector>(bits).as_chunks_mut::<GROUP>();
    let group_bits = const { (GROUP * S::BITS) as u32 };
    for pair in positions.chunks(2) {
        let pair = [pair[0], pair[pair.len() - 1]];
        let mut patterns = [[S::Vector::zeroed(); 2]; GROUP];
        for (i, pattern) in patterns.iter_mut().enumerate() {
            for k in 0..2 {
                let within = pair[k] & (group_bits - 1);
                pattern[k] = s.one_hot(within.wrapping_sub((i * S::BITS) as u32));
            }
        }
        for (index, group) in (0..).zip(groups.iter_mut()) {
            let first = s.splat(ct::equal(pair[0] >> group_bits.ilog2(), index));
            let second = s.splat(ct::equal(pair[1] >> group_bits.ilog2(), index));
            for (vector, pattern) in group.iter_mut().zip(&patterns) {
                *vector = s.or(s.or(*vector, s.and(pattern[0], first)), s.and(pattern[1], second));
            }
        }
    }
}
