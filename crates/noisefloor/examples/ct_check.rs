//! Runs every constant-time operation with its secrets marked undefined, for Valgrind's Memcheck.
//!
//! Memcheck reports each branch and address that depends on undefined memory, so a clean run
//! shows that none depends on a secret. `.ci/constant-time` builds and runs this.
//!
//! Usage: `ct_check BACKEND [branch|address]`. The second argument plants a leak of that kind.

use std::hint::black_box;
use std::{env, slice};

use crabgrind::memcheck::{MemState, mark_memory, vbits};
use noisefloor::kem::{Kem, PublicKey, SecretKey};
use noisefloor::stream::traits::{StreamCipher, StreamCipherSeek};
use noisefloor::stream::{Cipher, Stream};
use noisefloor::{Backend, Error, Set, spring};
use subtle::ConstantTimeEq;

/// The kind of leak to plant, if any.
#[derive(Clone, Copy)]
struct Check<'a>(Option<&'a str>);

fn main() -> Result<(), Error> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let backend: Backend = arguments.first().map_or("", String::as_str).parse()?;
    backend.select()?;
    let check = Check(arguments.get(1).map(String::as_str));
    // One set is enough to show that a leak is caught.
    let sets = Set::all().filter(|set| set.constant_time());
    let sets: Vec<_> = sets.take(if check.0.is_some() { 1 } else { usize::MAX }).collect();
    for &set in &sets {
        match (set.kem(), set.cipher()) {
            (Some(kem), _) => check.kem(kem)?,
            (_, Some(cipher)) => check.stream(cipher)?,
            _ => panic!("{set} claims constant time, and has no check"),
        }
        if set.scheme() == "spring" {
            check.spring(set)?;
        }
    }
    println!("{backend}: ran {} sets", sets.len());
    Ok(())
}

impl Check<'_> {
    fn kem(self, kem: Kem) -> Result<(), Error> {
        let key = SecretKey::from_seed(kem, &secret(kem.seed_len(), 1))?;
        let stored = key.to_bytes();
        self.output(stored.as_bytes());
        // Every byte is secret here, the count of rejected candidates too.
        let stored = stored.as_bytes().to_vec();
        mark(&stored);
        let loaded = SecretKey::from_bytes(kem, &stored)?;
        self.output(&[key.ct_eq(&loaded).unwrap_u8()]);

        let public = PublicKey::from_bytes(kem, key.public_key().as_bytes())?;
        let (mut ciphertext, sent) = public.encapsulate_with_coins(&secret(kem.coins_len(), 2))?;
        self.output(sent.as_bytes());
        self.output(&[loaded.decapsulate(&ciphertext)?.ct_eq(&sent).unwrap_u8()]);
        ciphertext[100] ^= 1;
        self.output(loaded.decapsulate(&ciphertext)?.as_bytes());
        Ok(())
    }

    fn stream(self, cipher: Cipher) -> Result<(), Error> {
        let mut stream = Stream::new(cipher, &secret(32, 3), &[4; 24])?;
        // Short and long reads take different paths, as do the far parts of a stream.
        for (offset, length) in [(0, 1), (1, 100), (101, 20_000), (1 << 59, 70), (1u64 << 40, 9000)]
        {
            stream.seek(offset);
            let mut keystream = vec![0; length];
            stream.clone().apply_keystream(&mut keystream);
            self.output(&keystream);
            stream.apply_keystream(&mut secret(keystream.len(), 5));
        }
        Ok(())
    }

    fn spring(self, set: Set) -> Result<(), Error> {
        for length in [32, 384, 640, 8320] {
            let key = spring::Key::new(set, &secret(length, 6))?;
            self.output(key.full_key().as_bytes());
            let x = u64::from_le_bytes(secret(8, 7).try_into().expect("eight bytes"));
            self.output(key.prf(x)?.as_bytes());
            for length in [30, 10_000] {
                let mut stream = vec![0; length];
                key.prg(&mut stream)?;
                self.output(&stream);
            }
        }
        Ok(())
    }

    /// Makes sure that Memcheck followed the secret all the way to an output.
    fn output(self, bytes: &[u8]) {
        let last = &bytes[bytes.len() - 1];
        let mut undefined = 0;
        let asked = vbits((&raw const *last).cast(), slice::from_mut(&mut undefined));
        assert!(asked.is_ok() && undefined != 0, "an output does not depend on any secret");
        match self.0 {
            None => {}
            Some("branch") if *last & 1 == 1 => drop(black_box(vec![1u8])),
            Some("branch") => {}
            Some("address") => _ = black_box(black_box(&[0u8; 256])[usize::from(*last)]),
            Some(other) => panic!("no leak is called {other}"),
        }
    }
}

fn secret(length: usize, seed: u8) -> Vec<u8> {
    let mut bytes = vec![0; length];
    noisefloor::internal::xof("ct-check", &[&[seed]], &mut bytes);
    mark(&bytes);
    bytes
}

fn mark(bytes: &[u8]) {
    let marked = mark_memory(bytes.as_ptr().cast(), bytes.len(), MemState::Undefined);
    marked.expect("this program must run under Valgrind");
}
