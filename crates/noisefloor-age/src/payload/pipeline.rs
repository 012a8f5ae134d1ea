//! Runs a payload through all cores and keeps its order.
//!
//! Every thread reads a batch, converts it, and writes whatever is next in line. A thread that
//! finishes out of turn parks its batch and reads on, up to two batches for each thread.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Scope};

use super::batch::{Batch, Splitter};
use crate::Error;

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
    converter: C,
    reader: &mut (dyn Read + Send),
    writer: &mut (dyn Write + Send),
    threads: NonZeroUsize,
) -> Result<u64, Error> {
    let line = Line {
        parked: BTreeMap::new(),
        next: 0,
        spare: Vec::new(),
        unallocated: threads.get().saturating_mul(2),
        outcome: Ok(0),
    };
    let pipeline = Pipeline {
        splitter: Mutex::new(Splitter::new(reader, C::UNIT)),
        writer: Mutex::new(writer),
        line: Mutex::new(line),
        changed: Condvar::new(),
        stopped: AtomicBool::new(false),
    };
    thread::scope(|scope| pipeline.work(scope, converter, threads.get() - 1));
    pipeline.line.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

struct Pipeline<R, W> {
    splitter: Mutex<Splitter<R>>,
    writer: Mutex<W>,
    line: Mutex<Line>,
    /// Signals a spare batch, or the stop.
    changed: Condvar,
    stopped: AtomicBool,
}

struct Line {
    /// Converted batches that wait for their turn, by number.
    parked: BTreeMap<u64, (Batch, Result<(), Error>)>,
    /// The number of the batch that is being written, or is to be written next.
    next: u64,
    spare: Vec<Batch>,
    unallocated: usize,
    outcome: Result<u64, Error>,
}

impl<R: Read + Send, W: Write + Send> Pipeline<R, W> {
    /// Works until the input ends. Starts one more thread, which starts the rest of `helpers`,
    /// once there is a second batch: a small file needs none.
    fn work<'scope, C: Convert + 'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        mut converter: C,
        mut helpers: usize,
    ) {
        let _guard = StopOnPanic(self);
        while let Some(mut batch) = self.spare_batch() {
            let Some(mut splitter) = self.splitter.lock().ok().filter(|input| !input.ended) else {
                self.line().spare.push(batch);
                return self.changed.notify_all();
            };
            let number = splitter.batches;
            let read = splitter.fill(&mut batch, &self.stopped).map_err(Error::reading);
            let more = !splitter.ended;
            drop(splitter);
            if more && helpers > 0 {
                let (converter, rest) = (converter.clone(), std::mem::take(&mut helpers) - 1);
                // If the system has no thread to give, those that run do the work.
                let _ = thread::Builder::new()
                    .spawn_scoped(scope, move || self.work(scope, converter, rest));
            }
            let result = read.and_then(|()| converter.convert(&mut batch));
            self.deliver(number, batch, result);
        }
    }

    /// Waits for a batch to read into. Gives `None` after a failure.
    fn spare_batch(&self) -> Option<Batch> {
        let mut line = self.line();
        while !self.stopped.load(Ordering::Relaxed) {
            if let Some(batch) = line.spare.pop() {
                return Some(batch);
            }
            if line.unallocated > 0 {
                line.unallocated -= 1;
                return Some(Batch::new());
            }
            line = self.changed.wait(line).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// Parks a batch, then writes all whose turn has come. One thread writes at a time, because
    /// `next` names a batch that is no longer parked until its write is over.
    fn deliver(&self, number: u64, batch: Batch, result: Result<(), Error>) {
        let mut line = self.line();
        line.parked.insert(number, (batch, result));
        loop {
            let next = line.next;
            let Some((batch, result)) = line.parked.remove(&next) else { return };
            drop(line);
            let written = batch.write(&mut *lock(&self.writer)).map_err(Error::writing);
            line = self.line();
            if let Err(error) = written.and(result) {
                line.outcome = Err(error);
                return self.stop(line);
            }
            if let Ok(total) = &mut line.outcome {
                *total += batch.length as u64;
            }
            line.next += 1;
            line.spare.push(batch);
            self.changed.notify_one();
        }
    }
}

impl<R, W> Pipeline<R, W> {
    fn line(&self) -> MutexGuard<'_, Line> {
        lock(&self.line)
    }

    /// Takes the lock, so that no thread is between its check of `stopped` and its wait.
    fn stop(&self, _line: MutexGuard<'_, Line>) {
        self.stopped.store(true, Ordering::Relaxed);
        self.changed.notify_all();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Releases the other threads if the caller's reader or writer panics.
struct StopOnPanic<'a, R, W>(&'a Pipeline<R, W>);

impl<R, W> Drop for StopOnPanic<'_, R, W> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.stop(self.0.line());
        }
    }
}
