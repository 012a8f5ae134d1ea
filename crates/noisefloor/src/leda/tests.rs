use std::vec;
use std::vec::Vec;

use aes::Aes256Enc;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use serde_json::json;
use zeroize::Zeroizing;

use super::code::{Block, Code};
use super::expand::Expand;
use super::overlap::second_threshold;
use super::sample::{error_polynomials, error_positions, sparse};
use super::{Params, PublicKey, SETS, SecretKey};
use crate::Error;
use crate::cpu::Cpu;
use crate::gf2x::Ring;
use crate::testing::{Vector, vectors};

fn for_each_vector(op: &str, test: impl Fn(&Vector, &'static Params, Cpu)) {
    let vectors = vectors("leda", op);
    for params in &SETS {
        let mut of_set =
            vectors.iter().filter(|vector| vector.alg() == params.about.name).peekable();
        assert!(of_set.peek().is_some(), "no {op} vector for {}", params.about.name);
        of_set.for_each(|vector| Cpu::all().into_iter().for_each(|cpu| test(vector, params, cpu)));
    }
}

fn numbers(vector: &Vector, field: &str) -> Vec<u32> {
    serde_json::from_value(vector.input(field).clone()).unwrap()
}

#[test]
fn key_generation_matches_the_vectors() {
    for_each_vector("keygen", |vector, params, cpu| {
        let keys = SecretKey::from_seed(params, cpu, &vector.bytes("seed"));
        let fields = |(sk, pk): (SecretKey, PublicKey)| {
            vec![("pk", pk.bytes), ("sk", sk.bytes.as_bytes().into())]
        };
        vector.check(cpu, keys.map(fields));
    });
}

#[test]
fn encapsulation_matches_the_vectors() {
    for_each_vector("encaps", |vector, params, cpu| {
        let public = match vector.has("pk") {
            true => PublicKey::from_bytes(params, cpu, &vector.bytes("pk")),
            false => SecretKey::from_seed(params, cpu, &vector.bytes("seed")).map(|keys| keys.1),
        };
        let sent = public.and_then(|public| public.encapsulate(&vector.bytes("coins")));
        vector.check(cpu, sent.map(|(ct, ss)| vec![("ct", ct), ("ss", ss.as_bytes().into())]));
    });
}

#[test]
fn decapsulation_matches_the_vectors() {
    for_each_vector("decaps", |vector, params, cpu| {
        let decapsulate = || -> Result<_, Error> {
            let (secret, public) = SecretKey::from_bytes(params, cpu, &vector.bytes("sk"))?;
            if vector.has("ct") {
                return secret.decapsulate(&public, &vector.bytes("ct"));
            }
            let (mut ct, _) = public.encapsulate(&vector.bytes("coins"))?;
            numbers(vector, "flip").iter().for_each(|&i| ct[i as usize / 8] ^= 1 << (i % 8));
            secret.decapsulate(&public, &ct)
        };
        vector.check(cpu, decapsulate().map(|ss| vec![("ss", ss.as_bytes().into())]));
    });
}

#[test]
fn each_round_of_decoding_leaves_the_weight_in_the_vectors() {
    for_each_vector("decode", |vector, params, cpu| {
        let (SecretKey { code, .. }, public) =
            SecretKey::from_bytes(params, cpu, &vector.bytes("sk")).unwrap();
        let mut ring = public.ring();
        let error = error_polynomials(params, &ring, Zeroizing::new(numbers(vector, "positions")));
        let mut syndrome = ring.zero();
        code.add_syndrome(&mut ring, &mut syndrome, &error);

        let first = code.flips(&ring, &syndrome, code.thresholds[0]);
        let both = code.decode(&mut ring, syndrome.clone());
        let weights = [first, both].map(|found| {
            let mut left = syndrome.clone();
            code.add_syndrome(&mut ring, &mut left, &found);
            left.iter().map(|word| word.count_ones()).sum::<u32>()
        });
        assert_eq!(&json!({"weights": weights}), vector.output(), "{} on {cpu:?}", vector.alg());
    });
}

/// NIST's AES-256 CTR_DRBG: its key and then its counter.
struct Drbg([u8; 48]);

impl Drbg {
    fn new(seed: &[u8]) -> Self {
        let mut drbg = Self([0; 48]);
        drbg.take(0);
        drbg.0.iter_mut().zip(seed).for_each(|(state, seed)| *state ^= seed);
        drbg
    }

    fn take(&mut self, length: usize) -> Vec<u8> {
        let cipher = Aes256Enc::new_from_slice(&self.0[..32]).unwrap();
        let counter = u128::from_be_bytes(self.0[32..].try_into().unwrap());
        let block = |i| {
            let mut block = counter.wrapping_add(i as u128).to_be_bytes().into();
            cipher.encrypt_block(&mut block);
            block
        };
        let stream: Vec<u8> = (1..=length.div_ceil(16) + 3).flat_map(block).collect();
        self.0 = *stream.last_chunk().unwrap();
        stream[..length].into()
    }
}

/// The authors' code draws errors from too small a range. That sampler exists only here.
#[test]
fn with_the_authors_sampler_the_outputs_are_the_authors() {
    for_each_vector("nist_kat", |vector, params, cpu| {
        let (s, p) = (params.seed_len(), params.modulus.p);
        let mut drbg = Drbg::new(&vector.bytes("drbg"));
        let (secret, public) = SecretKey::from_seed(params, cpu, &drbg.take(s)).unwrap();
        let coins = drbg.take(s);
        let mut stream = Expand::new(&public.hash(&[&coins]).as_bytes()[..s]);
        let mut ring = public.ring();
        let error =
            error_polynomials(params, &ring, sparse(&mut stream, p, params.t, params.n0 * p));
        let fields = vec![
            ("pk", public.bytes.clone()),
            ("sk", secret.bytes.as_bytes().into()),
            ("ct", public.ciphertext(&mut ring, &error, &coins)),
            ("ss", public.shared_secret(&coins).as_bytes().into()),
        ];
        vector.check(cpu, Ok(fields));
    });
}

/// The overlap test as it is defined: list every count, and sort.
fn second_threshold_by_sorting(params: &Params, blocks: &[Block]) -> Option<u32> {
    let (p, k) = (params.modulus.p, params.tbar as usize - 1);
    let (mut lo, mut hi) = (0, 0);
    for (i, l_i) in blocks.iter().enumerate() {
        let mut g = vec![0; params.n0 * p];
        for (j, l_j) in blocks.iter().enumerate() {
            for &x in l_i.exponents.iter() {
                l_j.exponents
                    .iter()
                    .for_each(|&y| g[j * p + (p + x as usize - y as usize) % p] += 1);
            }
        }
        g[i * p] = 0;
        g.sort_by(|a: &u32, b| b.cmp(a));
        let lo_i: u32 = g[..k].iter().sum();
        lo = lo.max(lo_i);
        hi = hi.max(lo_i + g[k - 1] - u32::from(g[k] < g[k - 1]));
    }
    (lo + hi < params.v as u32).then_some(hi + 1)
}

#[test]
fn the_overlap_test_agrees_with_sorting_on_random_and_on_structured_keys() {
    let mut verdicts = [0; 2];
    for params in [&SETS[0], &SETS[2], &SETS[3]] {
        let (p, mut stream) = (params.modulus.p, Expand::new(b"overlap"));
        // A run of `run` consecutive exponents gives overlaps of every size below that.
        for run in (0..8).chain([20, params.v]).flat_map(|run| [run; 4]) {
            for cpu in Cpu::all() {
                let ring = Ring::new(params.modulus, cpu);
                let block = |j| {
                    let mut exponents = sparse(&mut stream, p, params.v, p - params.v);
                    (0..if j == 0 { run } else { 0 })
                        .for_each(|i| exponents[i] = (p - 1 - i) as u32);
                    Block { polynomial: ring.with_exponents(&exponents), exponents }
                };
                let blocks: Vec<_> = (0..params.n0).map(block).collect();
                let b2 = second_threshold(params, &ring, &blocks);
                assert_eq!(b2, second_threshold_by_sorting(params, &blocks));
                verdicts[usize::from(b2.is_some())] += 1;
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count >= 10), "both verdicts are met: {verdicts:?}");
}

#[test]
fn errors_have_distinct_positions_that_reach_the_last_block() {
    // About one seed in seven draws a position twice.
    let params = &SETS[0];
    let (n, mut highest, mut repeats) = (params.n0 * params.modulus.p, 0, 0);
    for cpu in Cpu::all() {
        let ring = Ring::new(params.modulus, cpu);
        for seed in 0..=255 {
            let mut positions = error_positions(params, &ring, &[seed]).to_vec();
            repeats += (0..).zip(&positions).filter(|(i, x)| i == *x).count();
            positions.sort();
            positions.dedup();
            assert_eq!(positions.len(), params.t);
            highest = highest.max(positions[params.t - 1] as usize);
        }
    }
    assert!(repeats > 0 && (n - 20..n).contains(&highest));
}

#[test]
fn the_second_round_corrects_any_tbar_errors() {
    let params = &SETS[3];
    let mut stream = Expand::new(b"tbar");
    let mut ring = Ring::new(params.modulus, Cpu::current());
    let code = (0..).find_map(|_| Code::draw(params, &ring, &mut stream)).unwrap();
    for _ in 0..50 {
        // Errors among the key's own exponents overlap far more than random ones.
        let picks = sparse(&mut stream, 127, params.tbar as usize, params.v);
        let positions = picks.iter().map(|&i| code.blocks[0].exponents[i as usize]).collect();
        let error = error_polynomials(params, &ring, Zeroizing::new(positions));
        let mut syndrome = ring.zero();
        code.add_syndrome(&mut ring, &mut syndrome, &error);
        let found = code.flips(&ring, &syndrome, code.thresholds[1]);
        assert!(found.iter().zip(&error).all(|(found, error)| found[..] == error[..]));
    }
}
