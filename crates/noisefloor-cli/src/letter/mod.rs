//! Commitments and openings as text that survives mail.
//!
//! A *letter* is a run of words, so it does not matter how a mail program breaks, indents or quotes
//! its lines. It has no run of hyphens and no `=`, which such programs rewrite.

mod reader;
mod words;
mod writer;

use std::fmt;

pub(crate) use reader::Reader;
use sha2::{Digest, Sha256};
pub(crate) use writer::Writer;

const VERSION: &str = "1";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Commitment,
    Opening,
}

impl Kind {
    /// The words that follow `BEGIN` and `END`.
    fn mark(self) -> [&'static str; 2] {
        match self {
            Self::Commitment => ["NOISEFLOOR", "COMMITMENT"],
            Self::Opening => ["NOISEFLOOR", "OPENING"],
        }
    }

    /// The fields between the version and the data.
    fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Commitment => &["set", "form", "key-seed"],
            Self::Opening => &["commitment"],
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.mark()[1].to_lowercase())
    }
}

/// Tells damage from a wrong file. It proves nothing against someone who means harm.
struct Check(Sha256);

impl Check {
    fn new(kind: Kind, values: &[impl AsRef<str>]) -> Self {
        let values = values.iter().map(AsRef::as_ref);
        let lines = [kind.mark()[1], VERSION].into_iter().chain(values);
        Self(lines.fold(Sha256::new(), |hash, line| hash.chain_update(line).chain_update("\n")))
    }

    fn finish(&self) -> String {
        hex::encode(&self.0.clone().finalize()[..8])
    }
}
