//! `noisefloor verify`

use std::path::PathBuf;

use noisefloor::Set;
use noisefloor::commit::{Form, Key};
use zeroize::Zeroizing;

use crate::failure::Failure;
use crate::input::{Input, Inputs};
use crate::letter::{Kind, Reader};
use crate::options::{Threads, key_seed};
use crate::{message, pieces, stdout};

/// The commitment to one element, in every set.
const BLOCK_BYTES: usize = 2432;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The commitment, or a mail that holds it
    #[arg(long, value_name = "FILE")]
    commitment: PathBuf,
    /// The opening, or a mail that holds it
    #[arg(long, value_name = "FILE")]
    opening: PathBuf,
    /// Require the key seed that this party was given
    #[arg(long, value_name = "HEX", value_parser = key_seed)]
    key_seed: Option<[u8; 32]>,
    #[command(flatten)]
    threads: Threads,
    /// The file that was committed to [default: standard input]
    #[arg(value_name = "IN")]
    input: Option<PathBuf>,
}

pub(crate) fn run(arguments: Arguments) -> Result<(), Failure> {
    let mut inputs = Inputs::default();
    let commitment = inputs.open(Some(&arguments.commitment))?;
    let opening = inputs.open(Some(&arguments.opening))?;
    let input = inputs.open(arguments.input.as_deref())?;
    let names = [&input, &commitment, &opening].map(|input| input.name.clone());

    let mut commitment = Reader::open(commitment.name.clone(), commitment, Kind::Commitment)?;
    // A commitment of one block is then read whole, so damage shows before any long work.
    let start = commitment.peek(2 * BLOCK_BYTES)?.len();
    // Damage to a name is no reason to upgrade.
    let key = key(&commitment).or_else(|unknown| commitment.finish().and(Err(unknown)))?;
    // More could go on for ever, and less would be blamed on the file.
    if start != BLOCK_BYTES && (start < 2 * BLOCK_BYTES || key.form() != Form::Blocks) {
        return Err(commitment.damaged("its data has the wrong length for its form"));
    }
    if arguments.key_seed.is_some_and(|seed| seed != key.key_seed()) {
        return Err(commitment.failure("the commitment was made under another key seed"));
    }
    let mut opening = Reader::open(opening.name.clone(), opening, Kind::Opening)?;
    let seed = Zeroizing::new(opening.peek(33)?.to_vec());
    if seed.len() != 32 {
        return Err(opening.damaged("its data has not 32 bytes"));
    }

    let opens = opens(&key, &seed, input, &mut commitment, &arguments.threads)?;
    let [file, commitment_name, opening_name] = names;
    // Damage is reported first. The opening's label only explains a failure, and never causes one.
    let belongs = commitment.finish()? == opening.values[0];
    if !opens {
        return Err(Failure::failed(match belongs {
            true => format!(
                "{file} does not open {commitment_name}: it is not, byte for byte, the file that \
                 was committed to"
            ),
            false => format!(
                "{opening_name} does not open {commitment_name}: it belongs to another commitment"
            ),
        }));
    }
    let (set, form) = (key.set(), key.form());
    message::unless_recommended(set);
    let seed = hex::encode(key.key_seed());
    let verdict = format!("{file} opens {commitment_name} ({set}, {form}, key seed {seed})");
    stdout::line(message::escape(&verdict))
}

/// The key comes from the commitment alone.
fn key(commitment: &Reader<Input>) -> Result<Key, Failure> {
    let [set, form, seed] = [0, 1, 2].map(|i| &commitment.values[i]);
    let seed =
        key_seed(seed).map_err(|_| commitment.damaged("its key seed is not 64 hex digits"))?;
    let key = form.parse().and_then(|form| Key::new(Set::by_name(set)?, &seed, form));
    key.map_err(|_| {
        commitment.failure(format_args!(
            "this version has no set \"{set}\" with a form \"{form}\"; upgrade noisefloor"
        ))
    })
}

/// Whether the input gives the very same commitment. It stops at the first block that differs.
fn opens(
    key: &Key,
    seed: &[u8],
    input: Input,
    commitment: &mut Reader<Input>,
    threads: &Threads,
) -> Result<bool, Failure> {
    let mut committer =
        key.committer_with_seed(seed).map_err(Failure::failed)?.threads(threads.count());
    let mut follows = |blocks: &mut Vec<u8>| {
        let same = commitment.peek(blocks.len())?.starts_with(blocks);
        if same {
            commitment.consume(blocks.len());
        }
        blocks.clear();
        Ok(same)
    };
    let (mut same, mut blocks) = (true, Vec::new());
    pieces::for_each(input, key.form(), false, |piece| {
        same = committer.update(piece, &mut blocks).is_ok() && follows(&mut blocks)?;
        Ok(same)
    })?;
    same = same && committer.finish(&mut blocks).is_ok() && follows(&mut blocks)?;
    Ok(same && commitment.peek(1)?.is_empty())
}
