//! The hot operations, and their dispatch.

mod portable;

use alloc::boxed::Box;

use super::ring::Unit;
use crate::cpu::Cpu;

/// The bits of the counter whose products are tabulated.
pub(super) const LOW_BITS: usize = 5;
/// Blocks whose counters differ only in those bits.
pub(super) const GROUP: usize = 1 << LOW_BITS;
/// Blocks that a generator makes at once: two groups.
pub(super) const BATCH: usize = 2 * GROUP;

/// Writes `block(x)` under `a, s_0, s_1, ...`, with `b` bits a symbol. `x` may be secret.
pub(super) fn block(_cpu: Cpu, b: usize, units: &[Unit], x: u64, out: &mut [u8]) {
    portable::block(b, units, x, out);
}

/// Makes runs of consecutive blocks, from a table of the products for one group.
#[derive(Clone)]
pub(super) struct Generator(Box<portable::Table>);

impl Generator {
    /// Tabulates the subset products of the `LOW_BITS` units in `low`.
    pub(super) fn new(_cpu: Cpu, low: &[Unit]) -> Self {
        Self(portable::Table::new(low))
    }

    /// XORs a batch into `data`: each of `products` times each entry of the table.
    pub(super) fn xor(&mut self, b: usize, products: &[Unit; 2], data: &mut [u8]) {
        self.0.xor(b, products, data);
    }
}
