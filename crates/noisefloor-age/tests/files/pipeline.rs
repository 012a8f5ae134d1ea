//! Slow and failing readers and writers.

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use noisefloor_age::{EncryptedFile, ErrorKind};

use crate::support::{CHUNK, IDENTITY, SEALED, plaintext, seal, threads, to};

/// Turns a hang into a failure.
fn without_hanging(test: impl FnOnce() + Send + 'static) {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        test();
        sender.send(()).unwrap();
    });
    receiver.recv_timeout(Duration::from_secs(120)).unwrap();
}

/// Answers every read and write with what a function gives.
struct Always(fn() -> io::Error);

impl Read for Always {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(self.0())
    }
}

impl Write for Always {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(self.0())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

const SILENT: Always = Always(|| io::ErrorKind::Interrupted.into());

#[test]
fn chunks_pass_through_both_directions_while_the_input_is_still_open() {
    for armor in [false, true] {
        without_hanging(move || {
            let (plain_in, mut feed) = io::pipe().unwrap();
            let (sealed_in, sealed_out) = io::pipe().unwrap();
            let (mut result, plain_out) = io::pipe().unwrap();
            let encryptor = to(&[&IDENTITY]).armor(armor).threads(threads(4));
            thread::spawn(move || encryptor.encrypt(plain_in, io::BufWriter::new(sealed_out)));
            thread::spawn(move || {
                let file =
                    EncryptedFile::open(sealed_in)?.unlock(std::slice::from_ref(&IDENTITY))?;
                file.threads(threads(4)).decrypt(plain_out)
            });
            // Each side holds a chunk back until it knows that another follows.
            let plaintext = plaintext(8 * CHUNK);
            feed.write_all(&plaintext[..2 * CHUNK]).unwrap();
            for (fed, expected) in plaintext.chunks(CHUNK).skip(2).zip(plaintext.chunks(CHUNK)) {
                feed.write_all(fed).unwrap();
                let mut chunk = vec![0; CHUNK];
                result.read_exact(&mut chunk).unwrap();
                assert!(chunk == expected);
            }
        });
    }
}

#[test]
fn a_full_writer_ends_an_endless_encryption() {
    without_hanging(|| {
        for (count, armor) in [(1, false), (2, true), (8, false)] {
            let encryptor = to(&[&IDENTITY]).armor(armor).threads(threads(count));
            let error = encryptor.encrypt(io::repeat(1), &mut *vec![0; 3 << 20]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Write);
            assert_eq!(error.io_error().unwrap().kind(), io::ErrorKind::WriteZero);
        }
    });
}

#[test]
fn a_read_error_is_reported_and_never_taken_for_the_end() {
    without_hanging(|| {
        let broken = || Always(|| io::ErrorKind::TimedOut.into());
        let (plaintext, mut file) = (plaintext(20 * CHUNK + 5), Vec::new());
        let encryptor = to(&[&IDENTITY]).threads(threads(4));
        let error = encryptor.encrypt(plaintext.chain(broken()), &mut file).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Read);
        assert_eq!(crate::support::open(&file, &IDENTITY).unwrap_err().kind(), ErrorKind::Payload);

        for armor in [false, true] {
            let file = seal(&encryptor.clone().armor(armor), &plaintext);
            let file = EncryptedFile::open(file.chain(broken())).unwrap();
            let decryptor = file.unlock(std::slice::from_ref(&IDENTITY)).unwrap();
            let error = decryptor.decrypt(io::sink()).unwrap_err();
            assert_eq!(error.io_error().unwrap().kind(), io::ErrorKind::TimedOut);
        }
    });
}

#[test]
fn a_failure_ends_the_call_while_the_reader_is_silent() {
    without_hanging(|| {
        let encryptor = to(&[&IDENTITY]).threads(threads(4));
        let (plaintext, mut room) = (plaintext(9 * CHUNK), vec![0; 7 * CHUNK]);
        let error = encryptor.encrypt(plaintext.chain(SILENT), &mut *room).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Write);

        let mut file = seal(&encryptor, &plaintext);
        let damaged = file.len() - SEALED - 1;
        file[damaged] ^= 1;
        let file = EncryptedFile::open(file.chain(SILENT)).unwrap();
        let decryptor = file.unlock(std::slice::from_ref(&IDENTITY)).unwrap().threads(threads(4));
        assert_eq!(decryptor.decrypt(io::sink()).unwrap_err().kind(), ErrorKind::Payload);
    });
}

#[test]
fn a_panic_in_the_reader_or_the_writer_reaches_the_caller() {
    without_hanging(|| {
        let panicking = || Always(|| panic!("the test's own"));
        let (encryptor, plaintext) = (to(&[&IDENTITY]).threads(threads(4)), plaintext(80 * CHUNK));
        let encrypt = || encryptor.encrypt(plaintext.chain(panicking()), io::sink());
        assert!(catch_unwind(AssertUnwindSafe(encrypt)).is_err());

        let file = seal(&encryptor, &plaintext);
        let file = EncryptedFile::open(&file[..]).unwrap();
        let decryptor = file.unlock(std::slice::from_ref(&IDENTITY)).unwrap().threads(threads(4));
        assert!(catch_unwind(AssertUnwindSafe(|| decryptor.decrypt(panicking()))).is_err());
    });
}
