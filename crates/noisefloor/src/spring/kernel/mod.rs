//! The hot operations, and their dispatch.
//!
//! `portable` is the reference. The vector kernels share the body in `vector`, and `avx2` and
//! `avx512` only give it their instructions.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod vector;

use super::ring::Unit;
use crate::cpu::Cpu;

/// The bits of the counter whose products are tabulated.
pub(super) const LOW_BITS: usize = 5;
/// Blocks whose counters differ only in those bits.
pub(super) const GROUP: usize = 1 << LOW_BITS;
/// Blocks that a generator makes at once: two groups.
pub(super) const BATCH: usize = 2 * GROUP;

/// Coefficients form 8 rows of 16 columns. The last row holds the spares.
#[cfg(target_arch = "x86_64")]
const ROWS: usize = 8;
const COLUMNS: usize = 16;

/// Writes `block(x)` under `a` and the `s_i`, with `b` bits a symbol. `x` may be secret.
pub(super) fn block(cpu: Cpu, b: usize, a: &Unit, s: &[Unit], x: u64, out: &mut [u8]) {
    match cpu {
        Cpu::Portable => portable::block(b, a, s, x, out),
        // SAFETY: either variant proves AVX2.
        #[cfg(target_arch = "x86_64")]
        Cpu::Avx2(_) | Cpu::Avx512(_) => unsafe { avx2::block(b, a, s, x, out) },
    }
}

/// Makes runs of consecutive blocks, from a table of the products for one group.
#[derive(Clone)]
pub(super) struct Generator(Kernel);

/// A variant is made only from the [`Cpu`] of its name, so it carries the same proof.
#[derive(Clone)]
enum Kernel {
    Portable(portable::Table),
    #[cfg(target_arch = "x86_64")]
    Avx2(vector::Memory),
    #[cfg(target_arch = "x86_64")]
    Avx512(vector::Memory),
}

impl Generator {
    /// Tabulates the subset products of the `LOW_BITS` units in `low`.
    pub(super) fn new(cpu: Cpu, low: &[Unit]) -> Self {
        Self(match cpu {
            Cpu::Portable => Kernel::Portable(portable::Table::new(low)),
            // SAFETY: the variant proves AVX2.
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2(_) => Kernel::Avx2(unsafe { avx2::tabulate(low) }),
            // SAFETY: the variant proves AVX-512 F and BW.
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx512(_) => Kernel::Avx512(unsafe { avx512::tabulate(low) }),
        })
    }

    /// XORs a batch into `data`: each of `products` times each entry of the table.
    pub(super) fn xor(&mut self, b: usize, products: &[Unit; 2], data: &mut [u8]) {
        debug_assert_eq!(data.len(), BATCH * 14 * b);
        match &mut self.0 {
            Kernel::Portable(table) => table.xor(b, products, data),
            // SAFETY: the variant proves AVX2.
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2(memory) => unsafe { avx2::xor(memory, b, products, data) },
            // SAFETY: the variant proves AVX-512 F and BW.
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512(memory) => unsafe { avx512::xor(memory, b, products, data) },
        }
    }
}
