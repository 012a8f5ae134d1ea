//! `noisefloor commit`

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use noisefloor::Set;
use noisefloor::commit::{Form, Key};

use crate::failure::Failure;
use crate::input::{Inputs, same_file};
use crate::letter::{Kind, Writer};
use crate::options::{Threads, key_seed};
use crate::output::{Destination, Output, Policy};
use crate::{message, pieces};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The parameter set
    #[arg(long, value_name = "SET", value_parser = set, default_value = "commit-1024")]
    set: Set,
    /// Bind even against unlimited computation. The commitment then has 26 times the file's size
    #[arg(long)]
    unconditional: bool,
    /// The 32 public bytes that the key comes from. Give each party its own [default: all zero]
    #[arg(long, value_name = "HEX", value_parser = key_seed)]
    key_seed: Option<[u8; 32]>,
    /// Write the secret opening to FILE, which must be new [default: IN.opening]
    #[arg(long, value_name = "FILE")]
    opening: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    destination: Destination,
    /// The file to commit to, into IN.commitment [default: standard input, to standard output]
    #[arg(value_name = "IN")]
    input: Option<PathBuf>,
}

fn set(name: &str) -> Result<Set, &'static str> {
    let set = Set::by_name(name).ok().filter(|set| set.scheme() == "commit");
    set.ok_or("no such commitment; `noisefloor list` shows them")
}

pub(crate) fn run(arguments: Arguments) -> Result<(), Failure> {
    let mut inputs = Inputs::default();
    let input = inputs.open_data(arguments.input.as_deref())?;
    let beside = |suffix: &str| {
        let mut name = input.own_path().map(Path::as_os_str)?.to_owned();
        name.push(suffix);
        Some(PathBuf::from(name))
    };
    let opening = arguments.opening.clone().or_else(|| beside(".opening"));
    let opening = opening
        .ok_or_else(|| Failure::usage("name a file for the secret opening with --opening"))?;
    let opening = Output::open(Some(&opening), Policy::Secret, &inputs);
    let opening = opening.map_err(|failure| failure.and(" (--opening names the file)"))?;
    let output = arguments.destination.open(&inputs, || Ok(beside(".commitment")))?;
    output.spare_unless_fed(&input)?;
    if output.shares_a_file_with(&opening) {
        return Err(Failure::usage(format_args!(
            "{}: the secret opening would be in the commitment; give each its own file",
            opening.name
        )));
    }
    let null = fs::metadata("/dev/null");
    if opening.file().metadata().is_ok_and(|file| null.is_ok_and(|null| same_file(&file, &null))) {
        return Err(Failure::usage(format_args!(
            "{}: the opening would be lost, and nothing could open the commitment; name a file",
            opening.name
        )));
    }
    if opening.file().metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o044 != 0) {
        message::warning("other users can read this opening; use --opening FILE, or chmod 600 it");
    }
    let set = arguments.set;
    message::unless_recommended(set);

    let form = if arguments.unconditional { Form::Blocks } else { Form::Hashed };
    let key_seed = arguments.key_seed.unwrap_or_default();
    let started = Key::new(set, &key_seed, form).and_then(|key| key.committer());
    let (committer, seed) = started.map_err(Failure::failed)?;
    let mut committer = committer.threads(arguments.threads.count());

    let name = input.name.clone();
    let refused = |error| Failure::failed(format_args!("{name}: {error}; run the command again"));
    let values = [set.name(), &form.to_string(), &hex::encode(key_seed)];
    let (mut letter, mut blocks) =
        (Writer::new(output.file(), Kind::Commitment, &values), Vec::new());
    pieces::for_each(input, form, output.is_terminal(), |piece| {
        committer.update(piece, &mut blocks).map_err(refused)?;
        letter.data(&blocks).map_err(|error| undelivered(&output, &error))?;
        blocks.clear();
        Ok(true)
    })?;
    committer.finish(&mut blocks).map_err(refused)?;
    letter.data(&blocks).map_err(|error| undelivered(&output, &error))?;

    let mut secret = Writer::new(opening.file(), Kind::Opening, &[&letter.check()]);
    let written = secret.data(seed.as_bytes()).and_then(|()| secret.finish());
    written.map_err(|error| undelivered(&opening, &error))?;

    // The commitment is whole only once its opening is safe, so none can be sent that never opens.
    // One that has no name yet can be finished first, and a full disk then leaves neither.
    let mut letter = Some(letter);
    if output.is_staged() {
        let finished = letter.take().map_or(Ok(()), Writer::finish);
        let synced = finished.and_then(|()| output.file().sync_all());
        synced.map_err(|error| undelivered(&output, &error))?;
    }
    let kept = opening.name.clone();
    opening.commit()?;
    let finished = letter.map_or(Ok(()), Writer::finish).map_err(|e| undelivered(&output, &e));
    finished
        .and_then(|()| output.commit())
        .map_err(|failure| failure.and(&format!("; {kept} now opens nothing")))?;
    message::note(format_args!(
        "the opening is in {kept}; keep it secret, and keep it and an exact copy of {name} to open \
         the commitment"
    ));
    Ok(())
}

/// A closed pipe is no success here.
fn undelivered(output: &Output, error: &io::Error) -> Failure {
    match Failure::writing(&output.name, error) {
        Failure::ClosedPipe => Failure::Undelivered,
        failure => failure,
    }
}
