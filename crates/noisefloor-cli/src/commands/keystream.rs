//! `noisefloor keystream`

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use noisefloor::Error;
use noisefloor::stream::traits::{StreamCipher, StreamCipherSeek};
use noisefloor::stream::{Cipher, Stream};
use zeroize::Zeroizing;

use crate::failure::Failure;
use crate::options::{Threads, byte_count};
use crate::progress::Progress;
use crate::stdout;

/// What a thread makes between writes. It stays within a core's own cache.
const PIECE: usize = 256 * 1024;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The stream cipher, such as spring-16
    #[arg(long, value_name = "SET", value_parser = cipher)]
    cipher: Cipher,

    /// The 32-byte key, which other users can see in the process list [default: a random one]
    #[arg(long, value_name = "HEX")]
    key: Option<String>,

    /// The 24-byte nonce [default: all zero]
    #[arg(long, value_name = "HEX")]
    nonce: Option<String>,

    /// Start at this byte of the keystream
    #[arg(long, value_name = "N", value_parser = byte_count, default_value = "0")]
    offset: u64,

    /// Stop after this many bytes [default: when the reader stops]
    #[arg(long, value_name = "N", value_parser = byte_count)]
    bytes: Option<u64>,

    #[command(flatten)]
    threads: Threads,
}

fn cipher(name: &str) -> Result<Cipher, &'static str> {
    Cipher::by_name(name).map_err(|_| "no such stream cipher; `noisefloor list` shows them")
}

pub(crate) fn run(arguments: Arguments) -> Result<(), Failure> {
    let mut key = Zeroizing::new(vec![0; 32]);
    match arguments.key.map(Zeroizing::new) {
        Some(text) => key = from_hex("--key", &text)?,
        None => getrandom::fill(&mut key).map_err(|_| Failure::failed(Error::Random))?,
    }
    let nonce =
        arguments.nonce.map_or(Ok(vec![0; 24].into()), |text| from_hex("--nonce", &text))?;
    let stream = Stream::new(arguments.cipher, &key, &nonce).map_err(Failure::usage)?;

    let (start, length) = (u128::from(arguments.offset), arguments.cipher.stream_len());
    let end = arguments.bytes.map_or(length.max(start), |bytes| start + u128::from(bytes));
    if end > length {
        return Err(Failure::usage(format_args!(
            "the keystream of {} ends at byte {length}; lower --offset or --bytes",
            arguments.cipher
        )));
    }
    let output = stdout::binary("redirect it, or pipe it into a program such as xxd")?;
    let job = Job { stream, range: start..end, output, progress: Progress::new(arguments.bytes) };
    job.run(arguments.threads.count().get()).map_err(|error| stdout::failure(&error))
}

/// Decodes here, not in clap, whose errors would repeat a key.
fn from_hex(option: &str, text: &str) -> Result<Zeroizing<Vec<u8>>, Failure> {
    let refused = |_| Failure::usage(format_args!("{option}: give two hex digits for each byte"));
    hex::decode(text.trim()).map(Zeroizing::new).map_err(refused)
}

struct Job {
    stream: Stream,
    range: Range<u128>,
    output: File,
    progress: Progress,
}

impl Job {
    /// Deals the pieces out in turn. The right to write goes round the threads in the same order.
    fn run(&self, threads: usize) -> io::Result<()> {
        let (mut senders, receivers): (Vec<_>, Vec<_>) = (0..threads).map(|_| channel()).unzip();
        let _ = senders[0].send(());
        senders.rotate_left(1);
        thread::scope(|scope| {
            let spawn = |(index, (turn, next))| {
                let work = move || self.work(index, threads, &turn, &next);
                thread::Builder::new().spawn_scoped(scope, work)
            };
            let workers = receivers.into_iter().zip(senders).enumerate().map(spawn);
            let workers = workers.collect::<io::Result<Vec<_>>>()?;
            workers.into_iter().try_for_each(|worker| worker.join().expect("workers do not panic"))
        })
    }

    /// A thread that ends drops `next`, so after a failure the others end too.
    fn work(
        &self,
        index: usize,
        of: usize,
        turn: &Receiver<()>,
        next: &Sender<()>,
    ) -> io::Result<()> {
        let (mut stream, mut buffer) = (self.stream.clone(), Zeroizing::new(vec![0; PIECE]));
        for start in self.range.clone().step_by(PIECE).skip(index).step_by(of) {
            let piece = &mut buffer[..(self.range.end - start).min(PIECE as u128) as usize];
            stream.seek(start);
            stream.write_keystream(piece);
            if turn.recv().is_err() {
                break;
            }
            (&self.output).write_all(piece)?;
            let _ = next.send(());
            self.progress.advance(piece.len() as u64);
        }
        Ok(())
    }
}
