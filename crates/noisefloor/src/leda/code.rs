//! The secret code: drawing it, and decoding with it.

use alloc::vec::Vec;

use super::Params;
use super::expand::Expand;
use super::kernel::Syndrome;
use super::overlap::second_threshold;
use super::sample::{Positions, sparse};
use crate::ct;
use crate::gf2x::{Ring, Words};

/// One sparse polynomial `l_j` of the parity-check matrix, in both its forms.
#[derive(Clone)]
pub(super) struct Block {
    pub(super) exponents: Positions,
    pub(super) polynomial: Words,
}

#[derive(Clone)]
pub(super) struct Code {
    pub(super) blocks: Vec<Block>,
    /// `b1` and `b2`. The second depends on the blocks, so it is secret.
    pub(super) thresholds: [u32; 2],
}

impl Code {
    /// Draws one candidate, and keeps it if it passes the overlap test.
    pub(super) fn draw(params: &Params, ring: &Ring, stream: &mut Expand) -> Option<Self> {
        let p = params.modulus.p;
        let block = |_| {
            let mut exponents = sparse(stream, p, params.v, p);
            // The block is the draw at `1/x`.
            exponents.iter_mut().for_each(|x| *x = ct::select(ct::equal(*x, 0), 0, p as u32 - *x));
            Block { polynomial: ring.with_exponents(&exponents), exponents }
        };
        let blocks: Vec<Block> = (0..params.n0).map(block).collect();
        let b2 = second_threshold(params, ring, &blocks)?;
        Some(Self { blocks, thresholds: [params.b1, b2] })
    }

    /// `l_(n0-1)`, by which the public key is divided.
    pub(super) fn last(&self) -> &Words {
        &self.blocks[self.blocks.len() - 1].polynomial
    }

    /// The error that two rounds of bit flipping find for a syndrome. It may be a wrong one.
    pub(super) fn decode(&self, ring: &mut Ring, mut syndrome: Words) -> Vec<Words> {
        let mut error = self.flips(ring, &syndrome, self.thresholds[0]);
        self.add_syndrome(ring, &mut syndrome, &error);
        let flips = self.flips(ring, &syndrome, self.thresholds[1]);
        error.iter_mut().zip(flips).for_each(|(error, flips)| error.add(&flips));
        error
    }

    /// The positions that fail at least `threshold` of their checks.
    pub(super) fn flips(&self, ring: &Ring, syndrome: &[u64], threshold: u32) -> Vec<Words> {
        let mut syndrome = Syndrome::new(ring, syndrome);
        self.blocks
            .iter()
            .map(|l| syndrome.count(&l.exponents, ring.modulus.p).at_least(threshold))
            .collect()
    }

    /// `syndrome += sum of l_j e_j`.
    pub(super) fn add_syndrome(&self, ring: &mut Ring, syndrome: &mut [u64], error: &[Words]) {
        for (l, e) in self.blocks.iter().zip(error) {
            ring.add_product(syndrome, &l.polynomial, e);
        }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        ct::wipe(&mut self.thresholds);
    }
}
