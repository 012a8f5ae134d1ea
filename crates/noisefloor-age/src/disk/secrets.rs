//! Recognises the files that no output may replace: secret keys and openings, in use or not.

use std::fs;
use std::io::Cursor;
use std::ops::RangeInclusive;
use std::path::Path;

use zeroize::Zeroizing;

use crate::keys::encoding::SECRET_STARTS;
use crate::{EncryptedFile, Identity, SecretText, armor, text};

const LARGEST_PLAIN: u64 = 1 << 20;
/// The bytes of plaintext, from one of age's keys alone to an RSA key of 4,096 bits.
const IDENTITY_BYTES: RangeInclusive<u64> = 74..=4096;
/// More than armor and UTF-16 make of those.
const LARGEST_LOCKED: u64 = 16 << 10;

/// Whether some text has the start of a secret key or of an opening. One with a mistake in it, or
/// of a type that this version cannot use, is no less precious.
pub fn holds_a_secret(bytes: &[u8]) -> bool {
    let (mut text, _) = text::decode(bytes);
    // UTF-16 without its byte-order mark.
    text.retain(|c| c != '\0');
    // A key may be quoted or commented out. A text that only speaks of keys has no word as long.
    let is_mark = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/');
    let has_data = text.split(is_mark).any(|word| word.len() >= 40);
    let has_key = text.split(['\r', '\n']).map(text::trim).any(|line| {
        let bare = line.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
        let is_age = SECRET_STARTS.iter().any(|start| bare.starts_with(start));
        let is_pem = bare.starts_with("BEGIN ") && bare.contains("PRIVATE KEY-----");
        (is_age || is_pem)
            && (has_data || line.starts_with("AGE-") || line.starts_with("-----BEGIN"))
    });
    // Mail may break and quote an opening between any two of its words.
    text.retain(|c| c.is_ascii_graphic() && !matches!(c, '>' | '|'));
    has_key || text.contains("BEGINNOISEFLOOROPENING")
}

/// The same for the file at `path`.
pub fn is_secret_file(path: &Path) -> bool {
    holds_a_secret(&read_if_small(path, LARGEST_PLAIN))
}

/// Whether the file at `path` is an identity under a passphrase, or `None` if it may be.
///
/// That is an ordinary age file, so without the passphrase only its size gives a hint.
pub fn is_locked_identity(path: &Path, passphrase: Option<&SecretText>) -> Option<bool> {
    let bytes = read_if_small(path, LARGEST_LOCKED);
    let bytes = armor::extract(&text::decode(&bytes).0).unwrap_or_else(|| bytes.to_vec());
    let open = || EncryptedFile::open(Cursor::new(&bytes)).ok();
    let sizes = open().filter(EncryptedFile::needs_passphrase).and_then(|file| file.sizes().ok());
    if sizes.is_none_or(|sizes| !IDENTITY_BYTES.contains(&sizes.plaintext)) {
        return Some(false);
    }
    let decryptor = open()?.unlock(&[Identity::passphrase(passphrase?.clone())]).ok()?;
    // Large enough never to move, so it leaves no copy behind.
    let mut plaintext = Zeroizing::new(Vec::with_capacity(bytes.len()));
    decryptor.decrypt(&mut *plaintext).ok()?;
    Some(holds_a_secret(&plaintext))
}

/// Empty unless `path` is a readable regular file of up to `limit` bytes.
fn read_if_small(path: &Path, limit: u64) -> Zeroizing<Vec<u8>> {
    let small = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= limit);
    Zeroizing::new(small.then(|| fs::read(path).ok()).flatten().unwrap_or_default())
}
