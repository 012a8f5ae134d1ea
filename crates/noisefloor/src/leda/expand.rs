//! NIST's seed expander: AES-256 in counter mode, read as one stream of bytes.

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use aes::{Aes256Enc, Block};
use zeroize::Zeroizing;

use crate::ct;

/// The blocks encrypted at a time, enough to fill the AES pipeline.
const BATCH: usize = 16;

pub(super) struct Expand {
    cipher: Aes256Enc,
    /// The first 12 bytes of every counter block.
    prefix: [u8; 12],
    counter: u32,
    buffer: [[u8; 16]; BATCH],
    used: usize,
}

impl Expand {
    /// Takes a seed of at most 40 bytes.
    pub(super) fn new(seed: &[u8]) -> Self {
        let mut padded = Zeroizing::new([0; 40]);
        padded[..seed.len()].copy_from_slice(seed);
        let (key, diversifier) = padded.split_first_chunk::<32>().expect("40 bytes");
        // The last four are the stream's declared length, 10 MiB, big-endian.
        let mut prefix = [0, 0, 0, 0, 0, 0, 0, 0, 0x00, 0xa0, 0x00, 0x00];
        prefix[..8].copy_from_slice(diversifier);
        let cipher = Aes256Enc::new(key.into());
        Self { cipher, prefix, counter: 0, buffer: [[0; 16]; BATCH], used: 16 * BATCH }
    }

    #[inline]
    fn byte(&mut self) -> u8 {
        if self.used == 16 * BATCH {
            self.refill();
        }
        self.used += 1;
        self.buffer.as_flattened()[self.used - 1]
    }

    /// Reads a little-endian number of one to four bytes.
    #[inline]
    pub(super) fn number(&mut self, bytes: u32) -> u32 {
        if let Some(&four) = self.buffer.as_flattened()[self.used..].first_chunk() {
            self.used += bytes as usize;
            return u32::from_le_bytes(four) & (u32::MAX >> (32 - 8 * bytes));
        }
        (0..bytes).fold(0, |number, i| number | (u32::from(self.byte()) << (8 * i)))
    }

    /// Its place in the stream follows from `Public::SkippedDraw`. Traces leave it out by name.
    #[inline(never)]
    pub(super) fn fill(&mut self, out: &mut [u8]) {
        out.fill_with(|| self.byte());
    }

    #[inline(never)]
    fn refill(&mut self) {
        for block in &mut self.buffer {
            block[..12].copy_from_slice(&self.prefix);
            block[12..].copy_from_slice(&self.counter.to_be_bytes());
            self.counter += 1;
        }
        self.cipher.encrypt_blocks(Block::cast_slice_from_core_mut(&mut self.buffer));
        self.used = 0;
    }
}

impl Drop for Expand {
    fn drop(&mut self) {
        ct::wipe(&mut self.prefix);
        ct::wipe(&mut self.buffer);
    }
}
