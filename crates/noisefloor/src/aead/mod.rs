//! ChaCha20-Poly1305 as in RFC 8439, with AVX-512, for the whole chunks of encrypted files.
//!
//! It takes only multiples of 1024 bytes and no associated data, so it has no ragged ends. The file
//! library leaves all else to `ring`, which has no AVX-512.

mod kernel;
#[cfg(test)]
mod tests;

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use self::kernel::Avx512;
use crate::Secret;
use crate::cpu::Cpu;
use crate::ct::{self, Public};

/// Sixteen blocks of ChaCha20.
type Stride = [u8; 1024];
type Nonce = [u8; 12];
type Tag = [u8; 16];

/// A key. A text must be shorter than 256 GiB.
pub struct Aead {
    kernel: Avx512,
    key: Secret,
}

impl Aead {
    /// Gives `None` unless the backend is AVX-512.
    pub fn new(key: &[u8; 32]) -> Option<Self> {
        Some(Self { kernel: Avx512::of(Cpu::current())?, key: Secret::concat(&[key]) })
    }

    /// Encrypts in place.
    pub fn seal(&self, nonce: &Nonce, text: &mut [Stride]) -> Tag {
        self.xor(nonce, 1, None, text);
        self.tag(nonce, text)
    }

    /// Says if the tag is right. Only then does it decrypt into `plain`, which is as long as `sealed`.
    pub fn open(&self, nonce: &Nonce, sealed: &[Stride], tag: &Tag, plain: &mut [Stride]) -> bool {
        assert_eq!(sealed.len(), plain.len());
        let expected = Zeroizing::new(self.tag(nonce, sealed));
        let authentic = ct::reveal(Public::CiphertextIsValid, expected.ct_eq(tag));
        if authentic {
            self.xor(nonce, 1, Some(sealed), plain);
        }
        authentic
    }

    fn xor(&self, nonce: &Nonce, block: u32, input: Option<&[Stride]>, output: &mut [Stride]) {
        self.kernel.chacha20(&self.key.as_bytes().as_chunks().0[0], nonce, block, input, output);
    }

    fn tag(&self, nonce: &Nonce, sealed: &[Stride]) -> Tag {
        let mut first = [[0; _]];
        self.xor(nonce, 0, None, &mut first);
        // The last block has the lengths of the associated data and of the text.
        let lengths = (size_of_val(sealed) as u128) << 64;
        let tag = self.kernel.poly1305(&first[0].as_chunks().0[0], sealed, lengths);
        ct::wipe(&mut first[0]);
        tag
    }
}
