//! What the benchmarks time, and how. The side-by-side benchmark includes this file too.

use std::hint::black_box;
use std::time::{Duration, Instant};

use noisefloor::kem::{Kem, PublicKey, SecretKey};
use noisefloor::stream::Stream;
use noisefloor::stream::traits::StreamCipher;
use noisefloor::{Error, Set, spring};

/// The bytes that one `stream` call encrypts in place.
pub(crate) const STREAM_BYTES: usize = 64 * 1024;

/// Key generation retries for some seeds, so each of its batches goes through all of these.
const SEEDS: u8 = 16;

/// A batch is long enough for the clock, and short enough that some escape every interruption.
const BATCH: Duration = Duration::from_millis(1);

/// How long a workload runs before the next one's turn. AVX-512 code can lower the clock for some
/// milliseconds, which must not be charged to whatever follows it.
const TURN: Duration = Duration::from_millis(25);

/// One whole public operation, ready to be called again and again.
pub(crate) struct Workload {
    pub(crate) op: &'static str,
    /// The bytes that a call processes, where that has a meaning.
    pub(crate) bytes: Option<usize>,
    /// The number of inputs that a batch must cover evenly.
    inputs: u8,
    call: Box<dyn FnMut(u8) -> Result<(), Error>>,
}

/// Nanoseconds a call.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    pub(crate) best: f64,
    pub(crate) median: f64,
}

impl Workload {
    pub(crate) fn new<T>(
        op: &'static str,
        bytes: Option<usize>,
        mut call: impl FnMut(u8) -> Result<T, Error> + 'static,
    ) -> Self {
        let call = Box::new(move |input| call(black_box(input)).map(|out| drop(black_box(out))));
        Self { op, bytes, inputs: 1, call }
    }

    /// Runs `rounds` times through the inputs, and returns the nanoseconds a call.
    fn batch(&mut self, rounds: u32) -> Result<f64, Error> {
        let start = Instant::now();
        for _ in 0..rounds {
            (0..self.inputs).try_for_each(&mut self.call)?;
        }
        Ok(start.elapsed().as_nanos() as f64 / f64::from(rounds) / f64::from(self.inputs))
    }
}

/// The operations of a set, on the current backend.
pub(crate) fn workloads(set: Set) -> Result<Vec<Workload>, Error> {
    let mut all = set.kem().map_or(Ok(Vec::new()), kem_workloads)?;
    if let Some(cipher) = set.cipher() {
        let mut stream = Stream::new(cipher, &[1; 32], &[2; 24])?;
        let mut data = vec![0; STREAM_BYTES];
        all.push(Workload::new("stream", Some(STREAM_BYTES), move |_| {
            stream.try_apply_keystream(black_box(&mut data)).map_err(|_| Error::EndOfStream)
        }));
    }
    if let Ok(key) = spring::Key::new(set, &[1; 32]) {
        let bytes = key.prf(0)?.as_bytes().len();
        all.push(Workload::new("prf", Some(bytes), move |x| key.prf(x.into())));
    }
    Ok(all)
}

fn kem_workloads(kem: Kem) -> Result<Vec<Workload>, Error> {
    let key = SecretKey::generate(kem)?;
    let public = key.public_key().as_bytes().to_vec();
    let (ciphertext, _) = key.public_key().encapsulate()?;
    let keygen = move |seed| SecretKey::from_seed(kem, &vec![seed; kem.seed_len()]);
    Ok(vec![
        Workload { inputs: SEEDS, ..Workload::new("keygen", None, keygen) },
        Workload::new("encaps", None, move |_| PublicKey::from_bytes(kem, &public)?.encapsulate()),
        Workload::new("decaps", None, move |_| key.decapsulate(&ciphertext)),
    ])
}

/// Times the workloads for about `duration`. They take turns, so a drifting machine treats all alike.
pub(crate) fn measure(
    workloads: &mut [Workload],
    duration: Duration,
) -> Result<Vec<Timing>, Error> {
    let start = Instant::now();
    let mut rounds = Vec::new();
    for workload in workloads.iter_mut() {
        let once = workload.batch(1)?.min(workload.batch(1)?) * f64::from(workload.inputs);
        rounds.push((BATCH.as_nanos() as f64 / once.max(1.0)).ceil() as u32);
    }
    let mut samples = vec![Vec::new(); workloads.len()];
    while samples.iter().any(Vec::is_empty) || start.elapsed() < duration {
        for ((workload, &rounds), samples) in workloads.iter_mut().zip(&rounds).zip(&mut samples) {
            let turn = Instant::now();
            while turn.elapsed() < TURN {
                samples.push(workload.batch(rounds)?);
            }
        }
    }
    Ok(samples.into_iter().map(Timing::of).collect())
}

impl Timing {
    /// Takes at least one sample.
    pub(crate) fn of(mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        Self { best: samples[0], median: samples[samples.len() / 2] }
    }
}

/// The processor's model, or its architecture where the system does not tell.
pub(crate) fn cpu_name() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    model.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).into()
}
