//! Keys as Bech32 text of any length.

use age_core::primitives::{bech32_decode, bech32_encode_to_fmt};
use bech32::Hrp;
use x25519_dalek::x25519;
use zeroize::Zeroizing;

use crate::Error;

/// How an identity in Bech32 starts.
pub(crate) const SECRET_STARTS: [&str; 2] = ["AGE-SECRET-KEY-", "AGE-PLUGIN-"];

/// Encodes in lower case, in one allocation, so that a secret leaves no copy behind.
pub(crate) fn encode(prefix: &str, bytes: &[u8]) -> String {
    let mut text = String::with_capacity(prefix.len() + 2 * bytes.len() + 8);
    bech32_encode_to_fmt(&mut text, Hrp::parse_unchecked(prefix), bytes)
        .expect("a string takes any text");
    text
}

pub(crate) fn decode(prefix: &str, text: &str) -> Option<Zeroizing<Vec<u8>>> {
    let check_prefix = |found: Hrp| (found.as_str() == prefix).then_some(()).ok_or(());
    let bytes = bech32_decode(text, drop, check_prefix, |_, bytes| {
        let mut collected = Zeroizing::new(Vec::with_capacity(text.len()));
        collected.extend(bytes);
        Ok(collected)
    });
    bytes.ok()
}

pub(crate) fn damaged(what: &str) -> Error {
    Error::key(format_args!(
        "the {what} is mistyped or incomplete; copy all of it again, on a line of its own"
    ))
}

/// Whether every X25519 secret shared with this public key would be zero.
pub(crate) fn is_low_order(point: &[u8; 32]) -> bool {
    // Clamping makes any scalar a multiple of the cofactor.
    x25519([1; 32], *point) == [0; 32]
}
