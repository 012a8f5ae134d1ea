//! age's armor: strict Base64 in lines of 64 columns, between two marks.
//!
//! Both directions convert many lines in one call, which lets Base64 run on vector instructions.

mod reader;
mod writer;

pub(crate) use reader::Reader;
pub(crate) use writer::Writer;

use base64::Engine;
use base64::engine::general_purpose::PAD;

const BEGIN: &str = "-----BEGIN AGE ENCRYPTED FILE-----";
pub(crate) const END: &str = "-----END AGE ENCRYPTED FILE-----";
const COLUMNS: usize = 64;
const LINE_BYTES: usize = COLUMNS / 4 * 3;
/// Lines converted in one call: few enough to stay in the first-level cache.
const LINES_AT_ONCE: usize = 128;

/// The file in the first armor of some text, whatever an editor or mail has added around its lines.
pub(crate) fn extract(text: &str) -> Option<Vec<u8>> {
    let (_, rest) = text.split_once(BEGIN)?;
    let (body, _) = rest.split_once(END)?;
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    engine().decode(Vec::from_iter(body.bytes().filter(is_digit))).ok()
}

fn engine() -> impl Engine {
    #[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
    return base64::engine::Simd::standard(PAD);
    #[cfg(not(any(
        target_arch = "x86_64",
        all(target_arch = "aarch64", target_feature = "neon")
    )))]
    return base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, PAD);
}
