//! Cryptography built from noise, in constant time.
//!
//! **This library is unaudited, and its schemes are research schemes.** Use them on top of
//! standard ones, as the `noisefloor-age` crate does, and not in their place.
//!
//! [`Set`] lists every parameter set by name, with what is known about its security.

#![no_std]
// The shared helpers serve the schemes, so a build that leaves one out does not use them all.
#![cfg_attr(not(all(feature = "leda", feature = "spring")), allow(dead_code))]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod cpu;
mod ct;
mod derive;
mod error;
#[cfg(feature = "leda")]
mod gf2x;
mod secret;
mod set;
#[cfg(test)]
mod testing;

#[cfg(feature = "leda")]
pub mod kem;
#[cfg(feature = "leda")]
pub mod leda;
#[cfg(feature = "spring")]
pub mod spring;
#[cfg(feature = "spring")]
pub mod stream;

pub use cpu::Backend;
pub use error::Error;
pub use secret::Secret;
pub use set::Set;

/// Shared with the other noisefloor crates. Not part of the stable interface.
#[doc(hidden)]
pub mod internal {
    pub use crate::derive::xof;
}

/// Runs the manual's example as a test.
#[cfg(all(doctest, feature = "leda", feature = "getrandom"))]
#[doc = include_str!("../../../docs/leda.md")]
struct Manual;
