//! The decoder's hot operation: counting, for every position, the checks that it fails.
//!
//! It is written once over the vectors of [`crate::gf2x::kernel`].

#![allow(unsafe_code)]

mod count;
mod rotate;
#[cfg(test)]
mod tests;

pub(super) use count::{Counters, Syndrome};
