//! Binary polynomials in constant time.
//!
//! A polynomial is a run of 64-bit words, lowest first: `x^i` is bit `i % 64` of word `i / 64`.
//! Lengths and moduli are public. Coefficients are secret, so even sparse operands are
//! treated as dense.

mod frobenius;
mod invert;
pub(crate) mod kernel;
mod palindrome;
mod ring;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use ring::{Modulus, Ring, shift_in, truncate};
pub(crate) use words::Words;
