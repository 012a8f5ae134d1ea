//! Small text files that hold secrets, as editors and shells save them.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Read};

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::{Error, ErrorKind};

const MAX_FILE_BYTES: usize = 16 << 20;

/// A passphrase, or the text of an identity. It is wiped on drop, never printed, and compared in
/// constant time.
#[derive(Clone)]
pub struct SecretText(Zeroizing<String>);

impl SecretText {
    /// Reads a passphrase file: its first line, spaces kept, in UTF-8 or with a byte-order mark.
    ///
    /// # Errors
    ///
    /// If the reader fails or holds over 16 MiB, or the line is empty or in another encoding.
    pub fn read_passphrase(reader: impl Read) -> Result<Self, Error> {
        let bytes = read_limited(reader)?;
        let (text, lossy) = decode(&bytes);
        let line = text.split(['\r', '\n']).next().unwrap_or_default();
        // A guess at the encoding would lock the file with a passphrase that nobody can type.
        let why = if line.contains('\0') || (lossy && line.contains(char::REPLACEMENT_CHARACTER)) {
            "the passphrase is not UTF-8 text; save the file as UTF-8"
        } else if line.is_empty() {
            "the first line is empty; put the passphrase there"
        } else {
            return Ok(line.into());
        };
        Err(Error::new(ErrorKind::Passphrase, why))
    }

    /// The text itself.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<String> for SecretText {
    fn from(text: String) -> Self {
        Self(Zeroizing::new(text))
    }
}

impl From<&str> for SecretText {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl PartialEq for SecretText {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_bytes().ct_eq(other.0.as_bytes()).into()
    }
}

impl Eq for SecretText {}

impl fmt::Debug for SecretText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SecretText(..)")
    }
}

/// Reads to the end. Unlike `read_to_end`, it wipes each buffer that it outgrows.
pub(crate) fn read_limited(mut reader: impl Read) -> Result<Zeroizing<Vec<u8>>, Error> {
    let mut bytes = Zeroizing::new(vec![0; 4096]);
    let mut length = 0;
    while length <= MAX_FILE_BYTES {
        if length == bytes.len() {
            let mut larger = Zeroizing::new(vec![0; (length * 8).min(MAX_FILE_BYTES + 1)]);
            larger[..length].copy_from_slice(&bytes);
            bytes = larger;
        }
        match reader.read(&mut bytes[length..]) {
            Ok(0) => {
                bytes.truncate(length);
                return Ok(bytes);
            }
            Ok(count) => length += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(Error::reading(error)),
        }
    }
    Err(Error::new(ErrorKind::Limit, "a file of keys holds at most 16 MiB; is this the right one?"))
}

/// The text, and whether any bytes had to be replaced.
pub(crate) fn decode(bytes: &[u8]) -> (Zeroizing<String>, bool) {
    let (text, _, lossy) = encoding_rs::UTF_8.decode(bytes);
    (Zeroizing::new(Cow::into_owned(text)), lossy)
}

/// Removes white space from both ends, with the invisible kinds that copying and joining leave.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'))
}

/// The trimmed lines that are neither blank nor comments, numbered from 1.
pub(crate) fn key_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r')).map(trim);
    (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}
