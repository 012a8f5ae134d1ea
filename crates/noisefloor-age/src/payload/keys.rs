//! A payload's keys: age's ChaCha20-Poly1305, and a cascade's keystream under it.

use std::sync::Arc;

use age_core::format::FileKey;
use noisefloor::stream::traits::{StreamCipher, StreamCipherSeek};
use noisefloor::stream::{Cipher, Stream};

use super::aead::Aead;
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
        Self { aead: Arc::new(Aead::new(&derive_key(file_key, nonce, "payload"))), cascade }
    }

    /// Adds or removes the inner layer, if there is one, on the plaintext from `offset`.
    pub(super) fn cascade(&mut self, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        let Some(stream) = &mut self.cascade else { return Ok(()) };
        let applied = stream.try_seek(offset).and_then(|()| stream.try_apply_keystream(bytes));
        applied.map_err(|_| Error::new(ErrorKind::Limit, "the file outgrew its cipher's keystream"))
    }

    pub(super) fn seal(&self, index: u64, last: bool, chunk: &mut [u8]) -> [u8; TAG_BYTES] {
        self.aead.seal(nonce(index, last), chunk)
    }

    /// See [`Aead::open`].
    pub(super) fn open(&self, index: u64, last: bool, bytes: &mut [u8], from: usize) -> bool {
        self.aead.open(nonce(index, last), bytes, from)
    }
}

/// An 11-byte big-endian counter, and a byte that marks the last chunk.
fn nonce(index: u64, last: bool) -> [u8; 12] {
    let mut nonce = [0; 12];
    nonce[3..11].copy_from_slice(&index.to_be_bytes());
    nonce[11] = last.into();
    nonce
}
