//! `decrypt`: recover a file's plaintext, whole or in part.

use std::io::{Read, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use noisefloor_age::{Decryptor, EncryptedFile, Error, ErrorKind, Identity};

use crate::failure::Failure;
use crate::input::Inputs;
use crate::keys::{IdentityOptions, Keys};
use crate::options::{Threads, byte_count};
use crate::output::{Destination, TextOnly};
use crate::own_identity;
use crate::progress::Progress;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    identities: IdentityOptions,
    /// Take the passphrase of the file, or of an identity, from the first line of FILE
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
    /// Let a passphrase cost up to 2^N KiB of memory [default: 22]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=40))]
    max_work_factor: Option<u8>,
    /// Decrypt only LENGTH bytes from START, to standard output unless -o is given
    #[arg(long, value_name = "START:LENGTH", value_parser = parse_range)]
    range: Option<Range<u64>>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    destination: Destination,
    /// The file to decrypt, into IN without .age or .nf [default: standard input, to standard output]
    #[arg(value_name = "IN")]
    input: Option<PathBuf>,
}

pub(crate) fn run(arguments: Arguments) -> Result<(), Failure> {
    let mut inputs = Inputs::default();
    let mut input = inputs.open(arguments.input.as_deref())?;
    let keys = Keys::new(arguments.passphrase_file.as_deref(), &mut inputs)?;
    let mut identities = arguments.identities.load(&keys, &mut inputs)?;
    // A part must not take the name of the whole.
    let whole = input.own_path().filter(|_| arguments.range.is_none());
    let output = arguments.destination.open(&inputs, || whole.map(plain_name).transpose())?;

    input.finish_typing()?;
    let name = input.name.clone();
    let part = arguments.range.as_ref().map_or(u64::MAX, |range| range.end - range.start);
    let total = input.length().map(|length| length.min(part));
    let progress = Progress::new(total).hidden_if(output.is_terminal());
    let failed = |error| Failure::converting(&name, &output.name, &error);
    let mut file = EncryptedFile::open(input.counted(&progress)).map_err(failed)?;
    if let Some(log2) = arguments.max_work_factor {
        file = file.max_work_factor(log2);
    }

    let way_out = if !file.needs_passphrase() && identities.is_empty() {
        let way_out = format!("name the one that opens {name} with -i");
        identities = own_identity::load(&keys, &mut inputs, &way_out)?;
        format!("tried {}, so name another with -i", own_identity::path()?.display())
    } else if !file.needs_passphrase() {
        "name the identity that it was encrypted to".into()
    } else if identities.is_empty() || arguments.passphrase_file.is_some() {
        identities.insert(0, Identity::passphrase(keys.passphrase(&name)?));
        "try again, and mind spaces and capitals".into()
    } else {
        "leave out -i and -j".into()
    };
    let decryptor = file.unlock(&identities).map_err(|error| match error.kind() {
        ErrorKind::NoMatch => Failure::failed(format_args!("{name}: {error}; {way_out}")),
        ErrorKind::WorkFactor => Failure::failed(format_args!(
            "{name}: {error}; if you trust the file and have the memory, use --max-work-factor"
        )),
        _ => failed(error),
    })?;

    if !output.is_terminal() {
        arguments.decrypt(decryptor, &mut output.file()).map_err(failed)?;
        return output.commit();
    }
    let mut terminal = TextOnly::new(output.file());
    let decrypted = arguments.decrypt(decryptor, &mut terminal);
    if terminal.refused() || (decrypted.is_ok() && terminal.is_cut_off()) {
        return Err(Failure::failed(format_args!(
            "{name}: refusing to write binary data to a terminal; use -o FILE, or a pipe"
        )));
    }
    decrypted.map(drop).map_err(failed)
}

impl Arguments {
    fn decrypt(
        &self,
        decryptor: Decryptor<impl Read + Seek + Send>,
        writer: &mut (dyn Write + Send),
    ) -> Result<u64, Error> {
        let decryptor = decryptor.threads(self.threads.count());
        match self.range.clone() {
            Some(range) => decryptor.decrypt_range(range, writer),
            None => decryptor.decrypt(writer),
        }
    }
}

fn plain_name(path: &Path) -> Result<PathBuf, Failure> {
    let suffix = path.extension().map(|suffix| suffix.to_ascii_lowercase());
    match path.file_stem().filter(|_| suffix.is_some_and(|s| s == "age" || s == "nf")) {
        Some(stem) => Ok(path.with_file_name(stem)),
        None => Err(Failure::usage(format_args!(
            "{}: the name does not end in .age or .nf; name the output with -o",
            path.display()
        ))),
    }
}

/// `START:LENGTH`, or `START:` for all the rest.
fn parse_range(text: &str) -> Result<Range<u64>, String> {
    let (start, length) = text.split_once(':').ok_or("give START:LENGTH, such as 1M:4096")?;
    let start = byte_count(start)?;
    let length = if length.is_empty() { u64::MAX } else { byte_count(length)? };
    Ok(start..start.saturating_add(length))
}
