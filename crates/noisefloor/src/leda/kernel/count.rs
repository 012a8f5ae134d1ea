//! Bit-sliced counters: plane `b` holds bit `b` of the counter of every position.

use alloc::vec::Vec;
use core::mem::swap;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::rotate::{reach, rotate};
use crate::cpu::Cpu;
use crate::ct;
use crate::gf2x::kernel::{Simd, dispatch};
use crate::gf2x::{Modulus, Ring, Words, shift_in};

/// A polynomial laid out twice, so that a rotation is a plain offset.
pub(in crate::leda) struct Syndrome {
    modulus: Modulus,
    cpu: Cpu,
    twice: Words,
    scratch: Words,
}

pub(in crate::leda) struct Counters {
    modulus: Modulus,
    cpu: Cpu,
    /// Lowest bit first. The counters from `p` up are zero.
    pub(in crate::leda) planes: Vec<Words>,
}

impl Syndrome {
    pub(in crate::leda) fn new(ring: &Ring, polynomial: &[u64]) -> Self {
        let (modulus, cpu) = (ring.modulus, ring.cpu);
        dispatch!(cpu, |simd| {
            let length = reach_in_words(simd, polynomial.len());
            let mut twice = Words::zeroed(length);
            twice[..polynomial.len()].copy_from_slice(polynomial);
            shift_in(&mut twice, polynomial, modulus.p);
            Self { modulus, cpu, twice, scratch: Words::zeroed(length) }
        })
    }

    /// For each `i`, the number of `x` in `exponents` for which bit `(i + x) mod p` is set.
    pub(in crate::leda) fn count(&mut self, exponents: &[u32]) -> Counters {
        let (modulus, cpu) = (self.modulus, self.cpu);
        let mut planes = dispatch!(cpu, |simd| self.add_rotations(simd, exponents));
        planes.iter_mut().for_each(|plane| modulus.truncate(plane));
        Counters { modulus, cpu, planes }
    }

    /// Carry-save addition. An addend of weight `2^b` waits in `pending[b]` for a second one, and
    /// then one full adder joins both to `planes[b]` and passes a carry up. So `pending[b]` is in
    /// use when bit `b` of the number of rotations so far is set.
    #[inline(always)]
    fn add_rotations<S: Simd>(&mut self, s: S, exponents: &[u32]) -> Vec<Words> {
        let words = self.modulus.words();
        let n = words / S::WORDS;
        let levels = || (0..=exponents.len().ilog2()).map(|_| Words::zeroed(words)).collect();
        let (mut planes, mut pending): (Vec<Words>, Vec<Words>) = (levels(), levels());
        let (source, scratch) = (cast_slice(&self.twice), cast_slice_mut(&mut self.scratch));
        for (done, &x) in exponents.iter().enumerate() {
            let first = &mut cast_slice_mut(&mut pending[0])[..n];
            if done % 2 == 0 {
                rotate(
                    s,
                    n,
                    source,
                    x,
                    scratch,
                    #[inline(always)]
                    |i, addend| first[i] = addend,
                );
                continue;
            }
            let ones = &mut cast_slice_mut(&mut planes[0])[..n];
            rotate(
                s,
                n,
                source,
                x,
                scratch,
                #[inline(always)]
                |i, addend| {
                    [ones[i], first[i]] = s.full_add(ones[i], first[i], addend);
                },
            );
            let (carry, waiting) = pending.split_first_mut().expect("one level or more");
            let full = (done / 2).trailing_ones() as usize;
            for (plane, waiting) in planes[1..].iter_mut().zip(&waiting[..full]) {
                add(s, plane, Some(waiting), carry);
            }
            swap(carry, &mut waiting[full]);
        }
        let mut carry = Words::zeroed(words);
        for (b, (plane, waiting)) in planes.iter_mut().zip(&pending).enumerate() {
            add(s, plane, ((exponents.len() >> b) & 1 == 1).then_some(waiting), &mut carry);
        }
        planes
    }
}

#[inline(always)]
fn reach_in_words<S: Simd>(_: S, words: usize) -> usize {
    reach(words / S::WORDS) * S::WORDS
}

/// Adds `addend` and `carry` to `sum`, and leaves the new carry in `carry`.
#[inline(always)]
fn add<S: Simd>(s: S, sum: &mut [u64], addend: Option<&Words>, carry: &mut [u64]) {
    let pairs = cast_slice_mut::<_, S::Vector>(sum).iter_mut().zip(cast_slice_mut(carry));
    match addend {
        Some(addend) => {
            for ((sum, carry), &addend) in pairs.zip(cast_slice(addend)) {
                [*sum, *carry] = s.full_add(*sum, addend, *carry);
            }
        }
        None => {
            for (sum, carry) in pairs {
                [*sum, *carry] = s.full_add(*sum, S::Vector::zeroed(), *carry);
            }
        }
    }
}

impl Counters {
    /// The polynomial of the positions whose counter is at least `threshold`, which is secret.
    ///
    /// Takes `1 <= threshold < 2^planes`.
    pub(in crate::leda) fn at_least(&self, threshold: u32) -> Words {
        debug_assert!(threshold >= 1 && threshold >> self.planes.len() == 0);
        let mut carry = Words::zeroed(self.modulus.words());
        // The carry out of `counter + (2^planes - threshold)`.
        dispatch!(self.cpu, |s| {
            for (b, plane) in self.planes.iter().enumerate() {
                let bit = s.splat(ct::mask(u64::from((threshold.wrapping_neg() >> b) & 1)));
                for (carry, &counter) in
                    cast_slice_mut(&mut carry).iter_mut().zip(cast_slice(plane))
                {
                    *carry = s.full_add(*carry, counter, bit)[1];
                }
            }
        });
        carry
    }
}
