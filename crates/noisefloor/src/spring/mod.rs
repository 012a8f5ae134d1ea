//! The SPRING pseudorandom function and stream cipher.

mod params;

pub(crate) use params::{Params, SETS};
