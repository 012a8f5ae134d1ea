//! The noisefloor identity: its encoding, its keys, and unwrapping a file key.

use std::sync::OnceLock;

use age::DecryptError;
use age_core::format::{FILE_KEY_BYTES, FileKey, Stanza};
use noisefloor::kem;
use subtle::ConstantTimeEq;
use x_wing::{
    CIPHERTEXT_SIZE, DECAPSULATION_KEY_SIZE, DecapsulationKeyRejectNonContrib, Decapsulator,
    KeyInit, TryDecapsulate,
};
use zeroize::Zeroizing;

use super::{PublicKey, SEED_BYTES, Suite, TAG, TAG_BYTES, Wrapping, share};
use crate::keys::encoding;
use crate::{Error, SecretText};

pub(crate) const IDENTITY_PREFIX: &str = "AGE-PLUGIN-NOISEFLOOR-";

pub(crate) struct SecretKey {
    suite: Suite,
    seed: Zeroizing<[u8; SEED_BYTES]>,
    /// Made on first use, so that an identity of another suite costs nothing.
    expanded: OnceLock<Box<Expanded>>,
}

struct Expanded {
    x_wing: DecapsulationKeyRejectNonContrib,
    others: Vec<kem::SecretKey>,
    public: PublicKey,
}

impl SecretKey {
    pub(crate) fn new(suite: Suite, seed: &[u8; SEED_BYTES]) -> Self {
        Self { suite, seed: Zeroizing::new(*seed), expanded: OnceLock::new() }
    }

    pub(crate) fn encode(&self) -> SecretText {
        let bytes = Zeroizing::new([&self.suite.encode(), &self.seed[..]].concat());
        let mut text = encoding::encode(IDENTITY_PREFIX, &bytes);
        text.make_ascii_uppercase();
        text.into()
    }

    pub(crate) fn decode(text: &str) -> Result<Self, Error> {
        let damaged = || encoding::damaged("identity");
        let bytes = encoding::decode(IDENTITY_PREFIX, text).ok_or_else(damaged)?;
        let (suite, seed) = Suite::decode(&bytes)?;
        Ok(Self::new(suite, seed.try_into().map_err(|_| damaged())?))
    }

    pub(crate) fn public(&self) -> &PublicKey {
        &self.expanded().public
    }

    fn expanded(&self) -> &Expanded {
        self.expanded.get_or_init(|| {
            let seed =
                |index, length| share("identity/kem", &self.seed, index, &self.suite, length);
            let first = seed(0, DECAPSULATION_KEY_SIZE);
            let x_wing = DecapsulationKeyRejectNonContrib::new_from_slice(&first)
                .expect("the seed has X-Wing's length");
            let others = self.suite.kems().map(|(index, kem)| {
                kem::SecretKey::from_seed(kem, &seed(index, kem.seed_len()))
                    .expect("the seed has the KEM's length")
            });
            let others: Vec<_> = others.collect();
            let public = PublicKey::new(
                self.suite.clone(),
                x_wing.encapsulation_key().clone(),
                others.iter().map(|key| key.public_key().clone()).collect(),
            );
            Box::new(Expanded { x_wing, others, public })
        })
    }

    /// The wrapping that a stanza's ciphertexts give, or `None` if a KEM refuses one outright.
    /// A ciphertext that is merely wrong gives a wrong secret, in the same time.
    fn decapsulate(&self, ciphertexts: &[u8]) -> Option<Wrapping> {
        let keys = self.expanded();
        let mut rest = ciphertexts;
        let first = rest.split_off(..CIPHERTEXT_SIZE)?.try_into().ok()?;
        let x_wing = Zeroizing::new(keys.x_wing.try_decapsulate(first).ok()?.0);
        let others =
            self.suite.kems().zip(&keys.others).map(|((_, kem), key)| {
                key.decapsulate(rest.split_off(..kem.ciphertext_len())?).ok()
            });
        let others = others.collect::<Option<Vec<_>>>()?;
        rest.is_empty().then(|| Wrapping::new(&keys.public.digest, &*x_wing, &others, ciphertexts))
    }
}

impl age::Identity for SecretKey {
    fn unwrap_stanza(&self, stanza: &Stanza) -> Option<Result<FileKey, DecryptError>> {
        if stanza.tag != TAG || !self.suite.names().eq(&stanza.args) {
            return None;
        }
        let parts = stanza.body.split_last_chunk::<{ FILE_KEY_BYTES + TAG_BYTES }>();
        let opened =
            parts.and_then(|(ciphertexts, end)| Some((self.decapsulate(ciphertexts)?, end)));
        let Some((wrapping, end)) = opened else {
            return Some(Err(DecryptError::InvalidHeader));
        };
        let (masked, tag) = end.split_at(FILE_KEY_BYTES);
        // Only this one verdict is public, and it does not tell which KEM disagreed.
        let ours = bool::from(wrapping.tag(masked).ct_eq(tag));
        ours.then(|| Ok(FileKey::init_with_mut(|file_key| wrapping.mask(masked, file_key))))
    }
}
