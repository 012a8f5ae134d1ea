//! A payload's keys: age's ChaCha20-Poly1305, and a cascade's keystream under it.

use std::sync::Arc;

use age_core::format::FileKey;
use noisefloor::stream::traits::{StreamCipher, StreamCipherSeek};
use noisefloor::stream::{Cipher, Stream};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};

use super::{NONCE_BYTES, TAG_BYTES};
use crate::header::derive_key;
use crate::{Error, ErrorKind};

/// Each thread has its own clone, because a keystream has a position.
#[derive(Clone)]
pub(crate) struct Keys {
    aead: Arc<Aead>,
    cascade: Option<Stream>,
}

impl Keys {
    pub(crate) fn new(
        file_key: &FileKey,
        nonce: &[u8; NONCE_BYTES],
        cipher: Option<Cipher>,
    ) -> Self {
        let cascade = cipher.map(|cipher| {
            let info = format!("noisefloor/v1/cascade/{}", cipher.set());
            Stream::new(cipher, &*derive_key(file_key, nonce, &info), &[0; 24])
                .expect("every seekable stream takes a 32-byte key and a 24-byte nonce")
        });
        Self { aead: Arc::new(Aead(aead_key(&derive_key(file_key, nonce, "payload")))), cascade }
    }

    /// Adds or removes the inner layer, if there is one, on the plaintext from `offset`.
    pub(super) fn cascade(&mut self, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        let Some(stream) = &mut self.cascade else { return Ok(()) };
        let applied = stream.try_seek(offset).and_then(|()| stream.try_apply_keystream(bytes));
        applied.map_err(|_| Error::new(ErrorKind::Limit, "the file outgrew its cipher's keystream"))
    }

    pub(super) fn seal(&self, index: u64, last: bool, chunk: &mut [u8]) -> [u8; TAG_BYTES] {
        let tag = self.aead.0.seal_in_place_separate_tag(nonce(index, last), Aad::empty(), chunk);
        let tag = tag.expect("a chunk is far below ChaCha20's limit");
        tag.as_ref().try_into().expect("Poly1305's tag has 16 bytes")
    }

    /// Opens the sealed chunk `bytes[from..]` into the start of `bytes`.
    ///
    /// On failure that start is zeroed. The sealed chunk survives if it does not overlap it.
    pub(super) fn open(&self, index: u64, last: bool, bytes: &mut [u8], from: usize) -> bool {
        self.aead.0.open_within(nonce(index, last), Aad::empty(), bytes, from..).is_ok()
    }
}

/// An 11-byte big-endian counter, and a byte that marks the last chunk.
fn nonce(index: u64, last: bool) -> Nonce {
    let mut nonce = [0; 12];
    nonce[3..11].copy_from_slice(&index.to_be_bytes());
    nonce[11] = last.into();
    Nonce::assume_unique_for_key(nonce)
}

struct Aead(LessSafeKey);

fn aead_key(key: &[u8; 32]) -> LessSafeKey {
    LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, key).expect("the key has 32 bytes"))
}

impl Drop for Aead {
    fn drop(&mut self) {
        // ring holds the key inline and does not wipe it.
        self.0 = aead_key(&[0; 32]);
        zeroize::optimization_barrier(&self.0);
    }
}
