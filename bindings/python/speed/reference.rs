//! The Rust side of `compare.py`. It reads a case and a number of threads from each line, does that
//! work once, and prints the seconds that it took. Its argument is a folder with `plain` in it.

use std::error::Error;
use std::fs::File;
use std::hint::black_box;
use std::io::stdin;
use std::path::PathBuf;
use std::time::Instant;

use noisefloor::Set;
use noisefloor::commit::{Form, Key};
use noisefloor::stream::{Cipher, Stream};
use noisefloor_age::{EncryptedFile, Encryptor, Identity, Suite};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("give the folder")?);
    let plain = std::fs::read(folder.join("plain"))?;
    let identities = [Identity::generate(&Suite::default())?];
    let encryptor = Encryptor::new(identities[0].recipients()?);
    let (mut sealed, mut scratch) = (Vec::new(), plain.clone());
    encryptor.encrypt(&plain[..], &mut sealed)?;
    let key = |form| Key::new(Set::by_name("commit-1024")?, &[0; 32], form);
    let (hashed, blocks, element) = (key(Form::Hashed)?, key(Form::Blocks)?, key(Form::Element)?);
    let short = &plain[..plain.len() / 32];
    let messages = Vec::from_iter(short.chunks(128));
    let (commitments, seeds): (Vec<_>, Vec<_>) =
        element.commit_batch(&messages, 1.try_into()?)?.into_iter().unzip();
    let seeds = Vec::from_iter(seeds.iter().map(|seed| seed.as_bytes()));

    for line in stdin().lines() {
        let line = line?;
        let (threads, case) = line.split_once(' ').ok_or("give threads and a case")?;
        let threads = threads.parse()?;
        let encryptor = encryptor.clone().threads(threads);
        let stream = |set| Stream::new(Cipher::by_name(set)?, &[1; 32], &[2; 24]);
        let commit = |key: &Key, message, commitment: &mut Vec<u8>| {
            let mut committer = key.committer_with_seed(&[3; 32])?.threads(threads);
            committer.update(message, commitment)?;
            committer.finish(commitment)
        };
        let start = Instant::now();
        let mut out = Vec::new();
        match case {
            "encrypt bytes" | "encrypt BytesIO" | "encrypt other file objects" => {
                out.reserve(sealed.len());
                encryptor.encrypt(&plain[..], &mut out)?;
            }
            "decrypt bytes" => {
                out.reserve(plain.len());
                let file = EncryptedFile::open(&sealed[..])?;
                file.unlock(&identities)?.threads(threads).decrypt(&mut out)?;
            }
            "encrypt open files" => {
                let output = File::create_new(folder.join("out"))?;
                encryptor.encrypt(File::open(folder.join("plain"))?, output)?;
            }
            "spring-16 in place" => {
                stream("spring-16")?.apply_keystream_parallel(&mut scratch, threads)?;
            }
            "spring-16 to bytes" => {
                out = plain.clone();
                stream("spring-16")?.apply_keystream_parallel(&mut out, threads)?;
            }
            "firekite-h128 in place" => {
                stream("firekite-h128")?.apply_keystream_parallel(&mut scratch, threads)?;
            }
            "commit hashed" => commit(&hashed, &plain, &mut out)?,
            "commit blocks" => {
                out.reserve(19 * (short.len() + 128));
                commit(&blocks, short, &mut out)?;
            }
            "commit_batch" => drop(black_box(element.commit_batch(&messages, threads)?)),
            "verify_batch" => {
                black_box(element.verify_batch(&commitments, &messages, &seeds, threads)?);
            }
            _ => return Err(format!("no case is called {case}").into()),
        }
        drop(black_box(out));
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
