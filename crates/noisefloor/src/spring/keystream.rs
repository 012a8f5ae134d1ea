//! The blocks for the counter 0, 1, 2, ..., read from any byte.
//!
//! The low bits of the counter pick a product that the kernel has tabulated. The high bits number
//! the *group*, whose product this file keeps.

use alloc::boxed::Box;
use core::ops::Range;

use super::kernel::{self, BATCH, GROUP, Generator, LOW_BITS};
use super::params::MAX_BLOCK;
use super::ring::{self, FULL_KEY, N, Unit};
use super::{Params, expand};
use crate::cpu::Cpu;
use crate::ct;
use crate::derive::Xof;

pub(crate) struct Keystream {
    cpu: Cpu,
    params: &'static Params,
    generator: Generator,
    state: Box<State>,
}

struct State {
    /// `a, s_0, s_1, ...`. The first `known` are set.
    units: [Unit; FULL_KEY / N],
    known: usize,
    /// Yields the other units, if the key was a seed. Most streams never need most of them.
    seed: Option<Xof>,
    /// `products[1]` is `a` times the `s_i` that `group` picks. Both are the kernel's input.
    products: [Unit; 2],
    group: u64,
    /// The last batch or block that did not go straight to the caller, and its offsets.
    buffer: [u8; BATCH * MAX_BLOCK],
    buffered: Range<u64>,
    /// Where the last read ended.
    next: Option<u64>,
}

impl Keystream {
    /// Bytes in a keystream.
    pub(crate) const LENGTH: u128 = 1 << 60;

    /// The cipher's keystream, in which the nonce replaces `a`.
    pub(crate) fn with_nonce(cpu: Cpu, params: &'static Params, key: &[u8], nonce: &[u8]) -> Self {
        let mut state = State::new();
        state.seed = Some(expand::seed(params, key));
        state.squeeze(1 + LOW_BITS);
        Xof::new(&[params.about.name, "/nonce"], &[key, nonce]).read(&mut state.units[0]);
        Self::start(cpu, params, state)
    }

    /// The generator's output under `a || s_0 || ...`. Missing units count as 1.
    pub(super) fn with_units(cpu: Cpu, params: &'static Params, key: &[u8]) -> Self {
        let mut state = State::new();
        state.units.as_flattened_mut()[..key.len()].copy_from_slice(key);
        state.known = state.units.len();
        Self::start(cpu, params, state)
    }

    fn start(cpu: Cpu, params: &'static Params, mut state: Box<State>) -> Self {
        state.products[1] = state.units[0];
        Self { cpu, params, generator: Generator::new(cpu, &state.units[1..=LOW_BITS]), state }
    }

    /// XORs the keystream from byte `offset` into `data`.
    pub(crate) fn xor(&mut self, mut offset: u64, mut data: &mut [u8]) {
        let Self { cpu, params, generator, state } = self;
        let (b, block_bytes) = (params.b, params.block());
        let batch_bytes = BATCH * block_bytes;
        // A short read is worth a whole batch only if it carries on from the last.
        let by_blocks = data.len() <= 2 * block_bytes && state.next != Some(offset);
        while !data.is_empty() {
            let done = if state.buffered.contains(&offset) {
                state.xor_buffered(offset, data)
            } else if by_blocks {
                let n = block_of(offset, b);
                state.move_to(n >> LOW_BITS);
                let (low, block) = (&state.units[1..=LOW_BITS], &mut state.buffer[..block_bytes]);
                kernel::block(*cpu, b, &state.products[1], low, n, block);
                state.buffered = n * block_bytes as u64..(n + 1) * block_bytes as u64;
                0
            } else {
                let group = block_of(offset, b) >> LOW_BITS;
                let start = group * (GROUP * block_bytes) as u64;
                state.prepare_batch(group);
                if offset == start && data.len() >= batch_bytes {
                    generator.xor(b, &state.products, &mut data[..batch_bytes]);
                    batch_bytes
                } else {
                    let batch = &mut state.buffer[..batch_bytes];
                    batch.fill(0);
                    generator.xor(b, &state.products, batch);
                    state.buffered = start..start + batch_bytes as u64;
                    0
                }
            };
            offset += done as u64;
            data = &mut data[done..];
        }
        state.next = Some(offset);
    }
}

impl Clone for Keystream {
    /// Copies only the known units, and not through the stack. The clone refills its own buffer.
    fn clone(&self) -> Self {
        let (mut state, known) = (State::new(), self.state.known);
        state.units[..known].copy_from_slice(&self.state.units[..known]);
        state.seed.clone_from(&self.state.seed);
        state.products.copy_from_slice(&self.state.products);
        (state.known, state.group) = (known, self.state.group);
        Self { cpu: self.cpu, params: self.params, generator: self.generator.clone(), state }
    }
}

/// The block that holds byte `offset`. Constant divisors need no division instruction.
fn block_of(offset: u64, b: usize) -> u64 {
    if b == 3 { offset / 42 } else { (offset / 14) >> b.trailing_zeros() }
}

impl State {
    fn new() -> Box<Self> {
        Box::new(Self {
            units: [[0; N]; _],
            known: 0,
            seed: None,
            products: [[0; N]; _],
            group: 0,
            buffer: [0; _],
            buffered: 0..0,
            next: None,
        })
    }

    /// XORs what the buffer has from `offset` on into `data`. Returns the number of bytes.
    fn xor_buffered(&self, offset: u64, data: &mut [u8]) -> usize {
        let Range { start, end } = self.buffered;
        let stream = &self.buffer[(offset - start) as usize..(end - start) as usize];
        data.iter_mut().zip(stream).for_each(|(byte, key)| *byte ^= key);
        stream.len().min(data.len())
    }

    /// Makes the first `count` units known.
    fn squeeze(&mut self, count: usize) {
        if let Some(seed) = self.seed.as_mut().filter(|_| count > self.known) {
            seed.read(self.units[self.known..count].as_flattened_mut());
            self.known = count;
        }
    }

    /// Sets `products` to those of `group` and the next.
    fn prepare_batch(&mut self, group: u64) {
        self.move_to(group);
        self.products[0] = self.products[1];
        self.move_to(group + 1);
    }

    /// Costs one unit for each bit that changes: two on average for the next group.
    fn move_to(&mut self, group: u64) {
        let mut changed = self.group ^ group;
        while changed != 0 {
            let bit = changed.trailing_zeros() as usize;
            let index = 1 + LOW_BITS + bit;
            self.squeeze(index + 1);
            if group >> bit & 1 == 1 {
                ring::multiply(&mut self.products[1], &self.units[index]);
            } else {
                ring::divide(&mut self.products[1], &self.units[index]);
            }
            changed &= changed - 1;
        }
        self.group = group;
    }
}

impl Drop for State {
    fn drop(&mut self) {
        ct::wipe(self.units[..self.known].as_flattened_mut());
        ct::wipe(self.products.as_flattened_mut());
        ct::wipe(&mut self.buffer);
    }
}
