//! Keys, plaintexts and readers that the tests share.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock, Mutex};

use bech32::Hrp;
use noisefloor_age::{EncryptedFile, Encryptor, Error, Identity, KeyParser, Prompt, SecretText};
use sha2::{Digest, Sha256};

pub(crate) const CHUNK: usize = 65536;
pub(crate) const SEALED: usize = CHUNK + 16;

pub(crate) static IDENTITY: LazyLock<Identity> = LazyLock::new(|| {
    KeyParser::new().identity_file("", &*sample("identity.txt")).unwrap().remove(0)
});

pub(crate) fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/files/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub(crate) fn bech32(prefix: &str, bytes: &[u8]) -> String {
    age_core::primitives::bech32_encode(Hrp::parse(prefix).unwrap(), bytes)
}

pub(crate) fn x25519(number: u16) -> Identity {
    let secret = Sha256::digest(number.to_le_bytes());
    bech32("AGE-SECRET-KEY-", &secret).to_uppercase().parse().unwrap()
}

pub(crate) fn post_quantum() -> Identity {
    bech32("AGE-SECRET-KEY-PQ-", &[7; 32]).to_uppercase().parse().unwrap()
}

/// Bytes in which no two chunks are alike.
pub(crate) fn plaintext(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index % 251) as u8).collect()
}

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub(crate) fn threads(count: usize) -> NonZeroUsize {
    NonZeroUsize::new(count).unwrap()
}

pub(crate) fn to(identities: &[&Identity]) -> Encryptor {
    Encryptor::new(identities.iter().flat_map(|identity| identity.recipients().unwrap()))
}

pub(crate) fn seal(encryptor: &Encryptor, plaintext: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    assert_eq!(encryptor.encrypt(plaintext, &mut file).unwrap(), plaintext.len() as u64);
    file
}

/// The error of an encryption that must fail before it writes.
pub(crate) fn refusal(encryptor: &Encryptor) -> Error {
    let mut file = Vec::new();
    let error = encryptor.encrypt(&b"text"[..], &mut file).unwrap_err();
    assert_eq!(file, b"");
    error
}

/// All that is released, and how decryption ends.
pub(crate) fn release(file: &[u8], identities: &[Identity]) -> (Vec<u8>, Result<u64, Error>) {
    let mut released = Vec::new();
    let unlocked = EncryptedFile::open(file).and_then(|file| file.unlock(identities));
    let result = unlocked.and_then(|decryptor| decryptor.decrypt(&mut released));
    (released, result)
}

pub(crate) fn open(file: &[u8], identity: &Identity) -> Result<Vec<u8>, Error> {
    let (released, result) = release(file, std::slice::from_ref(identity));
    result.map(|_| released)
}

/// Moves at most the given numbers of bytes in turn, like a pipe. A zero is an interruption.
pub(crate) struct Pipe<T> {
    pub(crate) inner: T,
    steps: std::iter::Cycle<std::vec::IntoIter<usize>>,
}

impl<T> Pipe<T> {
    pub(crate) fn new(inner: T, steps: &[usize]) -> Self {
        Self { inner, steps: Vec::from(steps).into_iter().cycle() }
    }

    fn step(&mut self, most: usize) -> io::Result<usize> {
        match self.steps.next().unwrap() {
            0 => Err(io::ErrorKind::Interrupted.into()),
            step => Ok(step.min(most)),
        }
    }
}

impl<T: Read> Read for Pipe<T> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let step = self.step(out.len())?;
        self.inner.read(&mut out[..step])
    }
}

impl<T: Write> Write for Pipe<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let step = self.step(bytes.len())?;
        self.inner.write(&bytes[..step])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

impl<T> Seek for Pipe<T> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}

/// A user who always gives one passphrase, and keeps what was asked and shown.
pub(crate) struct User {
    passphrase: &'static str,
    pub(crate) log: Mutex<Vec<String>>,
}

pub(crate) fn user(passphrase: &'static str) -> (KeyParser, Arc<User>) {
    let user = Arc::new(User { passphrase, log: Mutex::default() });
    (KeyParser::new().prompt(user.clone()), user)
}

impl Prompt for User {
    fn passphrase(&self, name: &str) -> io::Result<SecretText> {
        self.show(name);
        Ok(self.passphrase.into())
    }

    fn show(&self, message: &str) {
        self.log.lock().unwrap().push(message.into());
    }
}
