//! Every set on every backend, beside OpenSSL's X25519 or ChaCha20.

use std::collections::BTreeMap;
use std::env;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use noisefloor::{Backend, Set};
use openssl::cipher::Cipher;
use openssl::cipher_ctx::CipherCtx;
use openssl::pkey::PKey;
use openssl::pkey_ctx::PkeyCtx;

use crate::table::{round, table};
use crate::workload::{STREAM_BYTES, Workload, measure, workloads};

/// The best and the median nanoseconds of each op, by set. The peer's op is `peer`.
type Figures = BTreeMap<String, BTreeMap<String, (f64, f64)>>;

/// Times all sets in turns, each beside its peer, and prints the [`Figures`] as JSON.
///
/// Every set is sampled over the whole `duration`, as a shared machine is busy for seconds on end.
pub(crate) fn time(backend: Backend, duration: Duration) -> Result<()> {
    backend.select()?;
    let (mut sets, mut work) = (Vec::new(), Vec::new());
    for set in Set::all() {
        work.extend(workloads(set)?);
        work.push(if set.kem().is_some() { x25519()? } else { chacha20()? });
        sets.resize(work.len(), set);
    }
    let timings = measure(&mut work, duration)?;
    let mut figures = Figures::new();
    for ((set, work), time) in sets.iter().zip(&work).zip(timings) {
        figures
            .entry(set.name().into())
            .or_default()
            .insert(work.op.into(), (time.best, time.median));
    }
    Ok(serde_json::to_writer(std::io::stdout(), &figures)?)
}

/// One variable-base multiplication on keys that are already loaded, as `openssl speed` times it.
fn x25519() -> Result<Workload> {
    let (ours, theirs) = (PKey::generate_x25519()?, PKey::generate_x25519()?);
    let mut context = PkeyCtx::new(&ours)?;
    context.derive_init()?;
    context.derive_set_peer(&theirs)?;
    let derive = move |_| Ok(context.derive(Some(&mut [0; 32])).expect("both keys are valid"));
    Ok(Workload::new("peer", None, derive))
}

fn chacha20() -> Result<Workload> {
    let mut context = CipherCtx::new()?;
    context.encrypt_init(Some(Cipher::chacha20()), Some(&[1; 32]), Some(&[2; 16]))?;
    let mut data = vec![0; STREAM_BYTES];
    Ok(Workload::new("peer", Some(STREAM_BYTES), move |_| {
        Ok(context.cipher_update_inplace(&mut data, STREAM_BYTES).expect("the lengths agree"))
    }))
}

/// OpenSSL reads its CPU mask once, at load, so each backend gets a process of its own.
fn figures_on(backend: Backend, quick: bool) -> Result<Figures> {
    eprintln!("timing the schemes on {backend}");
    let mut command = Command::new(env::current_exe()?);
    command.arg(format!("--backend={backend}")).args(quick.then_some("--quick"));
    match backend {
        // Clears AVX-512 F, DQ, IFMA, BW and VL: bits 16, 17, 21, 30 and 31 of CPUID leaf 7. The
        // first field changes nothing, and must be there for the second to be read as a mask.
        Backend::Avx2 => command.env("OPENSSL_ia32cap", "~0x0:~0xc0230000"),
        _ => command.env_remove("OPENSSL_ia32cap"),
    };
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "timing {backend} failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub(crate) fn tables(quick: bool) -> Result<String> {
    let mut backends: Vec<_> = Backend::available().collect();
    backends.reverse();
    let (mut tables, mut streams) = (Vec::new(), Vec::new());
    for backend in backends {
        let figures = figures_on(backend, quick)?;
        let mut kems = Vec::new();
        for set in Set::all() {
            let ops = &figures[set.name()];
            let (best, peer) = (|op: &str| ops[op].0, ops["peer"]);
            let ratio = |op: &str| (best(op) / peer.0, ops[op].1 / peer.1);
            if set.kem().is_some() {
                let each = |f: &dyn Fn(&str) -> f64| {
                    ["keygen", "encaps", "decaps"].map(|op| round(f(op))).join(" / ")
                };
                kems.push(format!(
                    "`{set}` | {} | {} | {} | {}",
                    each(&|op| best(op) / 1e3),
                    round(peer.0 / 1e3),
                    each(&|op| ratio(op).0),
                    each(&|op| ratio(op).1),
                ));
            } else {
                let rate = |op| round(1e3 * STREAM_BYTES as f64 / best(op));
                let (by_best, by_median) = ratio("stream");
                streams.push(format!(
                    "`{set}`, {backend} | {} | {} | {} | {} | {}",
                    rate("stream"),
                    rate("peer"),
                    round(1.0 / by_best),
                    round(1.0 / by_median),
                    round(best("prf")),
                ));
            }
        }
        let columns = "set | µs | X25519 µs | in X25519s | by medians";
        tables.push(table(&format!("Keygen / encaps / decaps, {backend}"), columns, &kems));
    }
    let columns = "set, backend | MB/s | ChaCha20 MB/s | speed ratio | by medians | PRF ns";
    tables.push(table("Stream ciphers", columns, &streams));
    Ok(tables.join("\n"))
}
