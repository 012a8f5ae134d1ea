//! The payload: the plaintext in chunks of 64 KiB, each sealed by itself.

mod aead;
mod batch;
mod chunks;
mod keys;
mod pipeline;
mod salvage;

pub(crate) use chunks::{Opener, Resealer, Sealer};
pub(crate) use keys::Keys;
pub(crate) use pipeline::{Convert, all_cores, run};
pub use salvage::Losses;
pub(crate) use salvage::salvage;

pub(crate) const NONCE_BYTES: usize = 16;
pub(crate) const CHUNK_BYTES: usize = 64 << 10;
const TAG_BYTES: usize = 16;
pub(crate) const SEALED_BYTES: usize = CHUNK_BYTES + TAG_BYTES;

/// The length of the plaintext in `sealed` bytes of chunks, if any plaintext gives that many.
pub(crate) fn plaintext_length(sealed: u64) -> Option<u64> {
    let chunks = sealed.div_ceil(SEALED_BYTES as u64).max(1);
    let length = sealed.checked_sub(chunks * TAG_BYTES as u64)?;
    (length.div_ceil(CHUNK_BYTES as u64).max(1) == chunks).then_some(length)
}
