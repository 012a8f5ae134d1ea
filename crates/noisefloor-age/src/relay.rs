//! Runs a stream of batches through several threads and keeps their order.
//!
//! Every thread reads a batch, converts it, and writes whatever is next in line. A thread that
//! finishes out of turn parks its batch and reads on, up to two batches for each thread. So a slow
//! core does not hold back a fast one.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Scope};

/// Fills a batch, and says if another follows. The flag asks it to give up.
type Reader<'a, B, E> = &'a mut (dyn FnMut(&mut B, &AtomicBool) -> Result<bool, E> + Send);
type Writer<'a, B, E> = &'a mut (dyn FnMut(&B) -> Result<(), E> + Send);

/// Each thread has a clone of `convert`. A batch that fails in it, or in `read`, is still written.
///
/// The error is the first in the order of the batches, and no later batch is written.
pub fn relay<B: Default + Send, E: Send>(
    threads: NonZeroUsize,
    read: Reader<'_, B, E>,
    convert: impl FnMut(&mut B) -> Result<(), E> + Clone + Send,
    write: Writer<'_, B, E>,
) -> Result<(), E> {
    let line = Line {
        parked: BTreeMap::new(),
        next: 0,
        spare: Vec::new(),
        unallocated: threads.get().saturating_mul(2),
        outcome: Ok(()),
    };
    let relay = Relay {
        input: Mutex::new(Input { read, batches: 0, more: true }),
        write: Mutex::new(write),
        line: Mutex::new(line),
        changed: Condvar::new(),
        stopped: AtomicBool::new(false),
    };
    thread::scope(|scope| relay.work(scope, convert, threads.get() - 1));
    relay.line.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

struct Relay<'r, 'w, B, E> {
    input: Mutex<Input<'r, B, E>>,
    write: Mutex<Writer<'w, B, E>>,
    line: Mutex<Line<B, E>>,
    /// Signals a spare batch, or the stop.
    changed: Condvar,
    stopped: AtomicBool,
}

struct Input<'a, B, E> {
    read: Reader<'a, B, E>,
    batches: u64,
    more: bool,
}

struct Line<B, E> {
    /// Converted batches that wait for their turn, by number.
    parked: BTreeMap<u64, (B, Result<(), E>)>,
    /// The number of the batch that is being written, or is to be written next.
    next: u64,
    spare: Vec<B>,
    unallocated: usize,
    outcome: Result<(), E>,
}

impl<B: Default + Send, E: Send> Relay<'_, '_, B, E> {
    /// Works until the input ends. Starts one more thread, which starts the rest of `helpers`,
    /// once there is a second batch: a small file needs none.
    fn work<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        mut convert: impl FnMut(&mut B) -> Result<(), E> + Clone + Send + 'scope,
        mut helpers: usize,
    ) {
        let _guard = StopOnPanic(self);
        while let Some(mut batch) = self.spare_batch() {
            let Some(mut input) = self.input.lock().ok().filter(|input| input.more) else {
                lock(&self.line).spare.push(batch);
                return self.changed.notify_all();
            };
            let read = (input.read)(&mut batch, &self.stopped);
            let (number, more) = (input.batches, matches!(read, Ok(true)));
            (input.batches, input.more) = (number + 1, more);
            drop(input);
            if more && helpers > 0 {
                let (convert, rest) = (convert.clone(), std::mem::take(&mut helpers) - 1);
                // If the system has no thread to give, those that run do the work.
                let _ = thread::Builder::new()
                    .spawn_scoped(scope, move || self.work(scope, convert, rest));
            }
            let result = read.and_then(|_| convert(&mut batch));
            self.deliver(number, batch, result);
        }
    }

    /// Waits for a batch to read into. Gives `None` after a failure.
    fn spare_batch(&self) -> Option<B> {
        let mut line = lock(&self.line);
        while !self.stopped.load(Ordering::Relaxed) {
            if let Some(batch) = line.spare.pop() {
                return Some(batch);
            }
            if line.unallocated > 0 {
                line.unallocated -= 1;
                return Some(B::default());
            }
            line = self.changed.wait(line).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    /// Parks a batch, then writes all whose turn has come. One thread writes at a time, because
    /// `next` names a batch that is no longer parked until its write is over.
    fn deliver(&self, number: u64, batch: B, result: Result<(), E>) {
        let mut line = lock(&self.line);
        line.parked.insert(number, (batch, result));
        loop {
            let next = line.next;
            let Some((batch, result)) = line.parked.remove(&next) else { return };
            drop(line);
            let written = lock(&self.write)(&batch);
            line = lock(&self.line);
            if let Err(error) = written.and(result) {
                line.outcome = Err(error);
                return self.stop(line);
            }
            line.next += 1;
            line.spare.push(batch);
            self.changed.notify_one();
        }
    }
}

impl<B, E> Relay<'_, '_, B, E> {
    /// Takes the lock, so that no thread is between its check of `stopped` and its wait.
    fn stop(&self, _line: MutexGuard<'_, Line<B, E>>) {
        self.stopped.store(true, Ordering::Relaxed);
        self.changed.notify_all();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Releases the other threads if the caller's reader or writer panics.
struct StopOnPanic<'a, 'r, 'w, B, E>(&'a Relay<'r, 'w, B, E>);

impl<B, E> Drop for StopOnPanic<'_, '_, '_, B, E> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.stop(lock(&self.0.line));
        }
    }
}
