//! Runs a payload through all cores.

use std::io::{Read, Write};
use std::num::NonZeroUsize;
use std::thread;

use super::batch::{Batch, Splitter};
use crate::Error;
use crate::relay::relay;

/// One direction of the payload's encryption.
pub(crate) trait Convert: Clone + Send {
    /// The bytes in a full chunk of input.
    const UNIT: usize;

    /// Sets the batch's output. What it sets before failing is still written.
    fn convert(&mut self, batch: &mut Batch) -> Result<(), Error>;
}

pub(crate) fn all_cores() -> NonZeroUsize {
    thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// Converts all of `reader` into `writer`, and returns the number of bytes read.
///
/// The error is the first in the order of the input, and nothing after it is written.
pub(crate) fn run<C: Convert>(
    mut converter: C,
    reader: &mut (dyn Read + Send),
    mut writer: &mut (dyn Write + Send),
    threads: NonZeroUsize,
) -> Result<u64, Error> {
    let (mut splitter, mut total) = (Splitter::new(reader, C::UNIT), 0);
    relay(
        threads,
        &mut |batch, stopped| splitter.fill(batch, stopped).map_err(Error::reading),
        move |batch| converter.convert(batch),
        &mut |batch: &Batch| {
            total += batch.length as u64;
            batch.write(&mut writer).map_err(Error::writing)
        },
    )?;
    Ok(total)
}
