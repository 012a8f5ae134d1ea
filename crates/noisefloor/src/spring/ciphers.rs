//! One type a set, as users of the RustCrypto traits expect.

use cipher::consts::{U24, U32};
use cipher::{
    InOutBuf, Iv, IvSizeUser, KeyIvInit, KeySizeUser, OverflowError, SeekNum, StreamCipher,
    StreamCipherError, StreamCipherSeek,
};
use zeroize::ZeroizeOnDrop;

use super::SETS;
use crate::cpu::Cpu;
use crate::stream::{Cipher, Scheme, Stream};

macro_rules! cipher {
    ($(#[$doc:meta])* $name:ident = $params:expr) => {
        $(#[$doc])*
        ///
        /// It takes a 32-byte key and a 24-byte nonce, and gives 2^60 bytes.
        #[derive(Clone, Debug)]
        pub struct $name(Stream);

        impl KeySizeUser for $name {
            type KeySize = U32;
        }

        impl IvSizeUser for $name {
            type IvSize = U24;
        }

        impl KeyIvInit for $name {
            fn new(key: &cipher::Key<Self>, nonce: &Iv<Self>) -> Self {
                let cipher = Cipher(Scheme::Spring(&$params));
                Self(Stream::from_checked(Cpu::current(), cipher, key, nonce))
            }
        }

        impl StreamCipher for $name {
            fn check_remaining(&self, length: usize) -> Result<(), StreamCipherError> {
                self.0.check_remaining(length)
            }

            fn unchecked_apply_keystream_inout(&mut self, buffer: InOutBuf<'_, '_, u8>) {
                self.0.unchecked_apply_keystream_inout(buffer);
            }

            fn unchecked_write_keystream(&mut self, buffer: &mut [u8]) {
                self.0.unchecked_write_keystream(buffer);
            }
        }

        impl StreamCipherSeek for $name {
            fn try_current_pos<T: SeekNum>(&self) -> Result<T, OverflowError> {
                self.0.try_current_pos()
            }

            fn try_seek<T: SeekNum>(&mut self, position: T) -> Result<(), StreamCipherError> {
                self.0.try_seek(position)
            }
        }

        impl ZeroizeOnDrop for $name {}
    };
}

cipher! {
    /// The cipher `spring-2`: one bit a coefficient. The cautious choice, and the slowest.
    Spring2 = SETS[0]
}
cipher! {
    /// The cipher `spring-4`: two bits a coefficient.
    Spring4 = SETS[1]
}
cipher! {
    /// The cipher `spring-8`: three bits a coefficient.
    Spring8 = SETS[2]
}
cipher! {
    /// The cipher `spring-16`: four bits a coefficient. The default, and the fastest.
    Spring16 = SETS[3]
}
