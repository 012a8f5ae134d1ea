//! Says what a line holds when it is not the key that was wanted, without quoting it.

use super::encoding::{SECRET_STARTS, damaged};
use super::parser::{ARMOR_MARK, PEM_MARK, is_encrypted};
use crate::Error;

const COLOR_CODES: &str = "the line holds a terminal's color codes; save the key as plain text";
const NUL_BYTES: &str = "this is binary, or UTF-16 without a byte-order mark; save it as UTF-8";
const PREFIXED: &str = "there is text or quoting before the key; leave only the key on its line";

pub(super) fn not_a_recipient(line: &str) -> Error {
    Error::key(if is_encrypted(line) {
        "this is an encrypted file, not a recipient"
    } else if starts_as_secret(line) || holds_secret(line) {
        "this is a secret identity, not a recipient; give its public key"
    } else if line.starts_with("ssh-") {
        return damaged("SSH key");
    } else if starts_in_any_case(line, "age1") {
        "a recipient is written in lower case"
    } else {
        let prefixed = holds_public(line).then_some(PREFIXED);
        let other = "not a recipient, which starts with age1, ssh-ed25519 or ssh-rsa";
        mangled(line).or(prefixed).unwrap_or(other)
    })
}

pub(super) fn not_an_identity(line: &str) -> Error {
    Error::key(if line.starts_with("age1") || line.starts_with("ssh-") || holds_public(line) {
        "this is a public recipient, not an identity; give the secret key that belongs to it"
    } else if starts_as_secret(line) {
        "an identity is written in upper case"
    } else {
        let prefixed = (holds_secret(line) || line.contains(ARMOR_MARK)).then_some(PREFIXED);
        let other = "not an identity, which starts with AGE-PLUGIN- or AGE-SECRET-KEY-";
        mangled(line).or(prefixed).unwrap_or(other)
    })
}

/// What an editor or a terminal has done to a key, if that shows.
fn mangled(line: &str) -> Option<&'static str> {
    let signs = [('\0', NUL_BYTES), ('\x1b', COLOR_CODES)];
    signs.into_iter().find_map(|(sign, cause)| line.contains(sign).then_some(cause))
}

fn starts_in_any_case(line: &str, prefix: &str) -> bool {
    line.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

fn starts_as_secret(line: &str) -> bool {
    SECRET_STARTS.iter().any(|start| starts_in_any_case(line, start))
}

fn holds_secret(line: &str) -> bool {
    SECRET_STARTS.iter().any(|start| has_long_word(line, start))
        || (line.contains(PEM_MARK) && line.contains("PRIVATE"))
}

fn holds_public(line: &str) -> bool {
    has_long_word(line, "age1")
        || ["ssh-ed25519 AAAA", "ssh-rsa AAAA"].iter().any(|s| line.contains(s))
}

fn has_long_word(line: &str, start: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words.any(|word| word.starts_with(start) && word.len() >= 40)
}
