//! What a security category fixes: the length of seeds, and the hash `H`.

use sha3::{Digest, Sha3_256, Sha3_384, Sha3_512};

use crate::{Secret, ct};

#[derive(Clone, Copy)]
pub(super) enum Category {
    One,
    Three,
    Five,
}

impl Category {
    pub(super) const fn seed_len(self) -> usize {
        match self {
            Self::One => 24,
            Self::Three => 32,
            Self::Five => 40,
        }
    }

    pub(super) const fn hash_len(self) -> usize {
        match self {
            Self::One => 32,
            Self::Three => 48,
            Self::Five => 64,
        }
    }

    /// `H` of the joined parts.
    pub(super) fn hash(self, parts: &[&[u8]]) -> Secret {
        match self {
            Self::One => hash_with::<Sha3_256>(parts),
            Self::Three => hash_with::<Sha3_384>(parts),
            Self::Five => hash_with::<Sha3_512>(parts),
        }
    }
}

fn hash_with<H: Digest>(parts: &[&[u8]]) -> Secret {
    let mut hasher = H::new();
    parts.iter().for_each(|part| hasher.update(part));
    let mut digest = hasher.finalize();
    let secret = Secret::concat(&[&digest]);
    ct::wipe(&mut digest);
    secret
}
