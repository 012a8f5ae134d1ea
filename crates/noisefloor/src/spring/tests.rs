//! SPRING against its vectors, and as its users see it.

use std::vec::Vec;
use std::{format, thread, vec};

use cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
use proptest::collection::vec as vec_of;
use proptest::prelude::*;

use super::*;
use crate::cpu::Cpu;
use crate::stream::{Cipher, Stream};
use crate::testing::{Vector, seeded, vectors};
use crate::{Error, Set};

const END: u64 = 1 << 60;

type Fields = Result<Vec<(&'static str, Vec<u8>)>, Error>;

fn check_vectors(op: &str, run: impl Fn(Cpu, &Vector) -> Fields) {
    for vector in vectors("spring", op) {
        Cpu::all().into_iter().for_each(|cpu| vector.check(cpu, run(cpu, &vector)));
    }
}

fn number(vector: &Vector, field: &str) -> u64 {
    vector.input(field).as_u64().unwrap()
}

fn key_of(cpu: Cpu, vector: &Vector) -> Result<Key, Error> {
    Key::on(cpu, Set::by_name(vector.alg()).unwrap(), &vector.bytes("key"))
}

fn encrypt(cpu: Cpu, vector: &Vector, mut data: Vec<u8>) -> Result<Vec<u8>, Error> {
    let cipher = Cipher::by_name(vector.alg()).unwrap();
    let mut stream = Stream::on(cpu, cipher, &vector.bytes("key"), &vector.bytes("nonce"))?;
    stream.try_seek(number(vector, "offset")).map_err(|_| Error::EndOfStream)?;
    stream.try_apply_keystream(&mut data).map_err(|_| Error::EndOfStream)?;
    Ok(data)
}

fn cipher(index: usize) -> Cipher {
    Cipher::by_name(SETS[index].about.name).unwrap()
}

fn stream(cpu: Cpu, index: usize) -> Stream {
    Stream::on(cpu, cipher(index), &[1; 32], &[2; 24]).unwrap()
}

fn read(stream: &mut (impl StreamCipher + StreamCipherSeek), offset: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0xa5; len];
    stream.seek(offset);
    stream.write_keystream(&mut bytes);
    bytes
}

#[test]
fn expansion_matches_the_vectors() {
    check_vectors("expand", |cpu, vector| {
        Ok(vec![("full_key", key_of(cpu, vector)?.full_key().as_bytes().to_vec())])
    });
}

#[test]
fn the_function_matches_the_vectors() {
    check_vectors("prf", |cpu, vector| {
        let (key, x) = (key_of(cpu, vector)?, vector.bytes("x"));
        let mut y = Vec::new();
        for x in x.chunks(8) {
            Error::check_length("input", x, 8)?;
            y.extend(key.prf(u64::from_le_bytes(x.try_into().unwrap()))?.as_bytes());
        }
        Ok(vec![("y", y)])
    });
}

#[test]
fn the_generator_matches_the_vectors() {
    check_vectors("prg", |cpu, vector| {
        let mut out = vec![0xa5; number(vector, "len") as usize];
        key_of(cpu, vector)?.prg(&mut out)?;
        Ok(vec![("stream", out)])
    });
}

#[test]
fn the_keystream_matches_the_vectors() {
    check_vectors("stream", |cpu, vector| {
        Ok(vec![("stream", encrypt(cpu, vector, vec![0; number(vector, "len") as usize])?)])
    });
}

#[test]
fn encryption_matches_the_vectors() {
    check_vectors("encrypt", |cpu, vector| {
        Ok(vec![("ct", encrypt(cpu, vector, vector.bytes("msg"))?)])
    });
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn every_backend_gives_the_portable_keystream(
        set in 0..4usize,
        key: [u8; 32],
        nonce: [u8; 24],
        offset in 0..END - 20_000,
        shift in 0..60,
        len in 0..20_000usize,
    ) {
        let on = |cpu| {
            read(&mut Stream::on(cpu, cipher(set), &key, &nonce).unwrap(), offset >> shift, len)
        };
        let expected = on(Cpu::Portable);
        for cpu in Cpu::all() {
            prop_assert!(on(cpu) == expected, "{cpu:?}");
        }
    }

    #[test]
    fn any_split_of_a_stream_equals_the_whole(
        set in 0..4usize,
        start in 0..10_000u64,
        pieces in vec_of(prop_oneof![0..70usize, 0..9000usize], 0..12),
    ) {
        for cpu in Cpu::all() {
            let whole = read(&mut stream(cpu, set), start, pieces.iter().sum());
            let (mut split, mut joined) = (stream(cpu, set), Vec::new());
            split.seek(start);
            for (n, &len) in pieces.iter().enumerate() {
                let mut piece = vec![0xa5; len];
                split.apply_keystream_b2b(&vec![0; len], &mut piece);
                joined.extend(piece);
                if n % 3 == 2 {
                    split = split.clone();
                }
            }
            prop_assert!(joined == whole, "{cpu:?}");
            prop_assert_eq!(split.current_pos::<u64>(), start + whole.len() as u64);
        }
    }

    #[test]
    fn seeks_in_any_order_read_the_same_bytes(
        set in 0..4usize,
        reads in vec_of((0..12_000usize, 0..8000usize, prop::option::of(0..END)), 1..10),
    ) {
        for cpu in Cpu::all() {
            let whole = read(&mut stream(cpu, set), 0, 20_000);
            let mut jumping = stream(cpu, set);
            for &(offset, len, detour) in &reads {
                if let Some(far) = detour {
                    prop_assert_eq!(read(&mut jumping, far, 1), read(&mut stream(cpu, set), far, 1));
                }
                prop_assert!(read(&mut jumping, offset as u64, len) == whole[offset..][..len]);
            }
        }
    }
}

#[test]
fn a_refused_read_or_seek_changes_nothing() {
    let mut stream = stream(Cpu::current(), 3);
    stream.seek(END - 2);
    let mut data = [0; 3];
    assert!(stream.try_apply_keystream(&mut data).is_err());
    assert!(stream.try_write_keystream(&mut data).is_err());
    assert!(stream.check_remaining(usize::MAX).is_err());
    assert!(stream.try_seek(END + 1).is_err());
    assert!(stream.try_seek(1u128 << 64).is_err());
    assert!(stream.try_seek(-1).is_err());
    assert!(stream.try_current_pos::<u32>().is_err());
    assert_eq!((data, stream.current_pos::<u64>()), ([0; 3], END - 2));
    assert!(stream.try_apply_keystream(&mut data[..2]).is_ok());
    assert!(stream.try_apply_keystream(&mut []).is_ok());
    assert!(stream.try_apply_keystream(&mut data[..1]).is_err());
}

#[test]
fn each_type_is_the_cipher_of_its_name() {
    fn check<C: KeyIvInit + StreamCipher + StreamCipherSeek>(name: &str) {
        let mut typed = C::new_from_slices(&[1; 32], &[2; 24]).unwrap();
        let mut named = Stream::new(Cipher::by_name(name).unwrap(), &[1; 32], &[2; 24]).unwrap();
        assert_eq!(read(&mut typed, 99, 500), read(&mut named, 99, 500));
        assert_eq!(typed.current_pos::<u64>(), 599);
        assert!(typed.check_remaining(usize::MAX).is_err() || usize::BITS < 64);
    }
    check::<Spring2>("spring-2");
    check::<Spring4>("spring-4");
    check::<Spring8>("spring-8");
    check::<Spring16>("spring-16");
}

#[test]
fn only_spring_sets_give_keys_and_ciphers() {
    assert_eq!(Cipher::by_name("spring-32"), Err(Error::UnknownSet));
    for set in Set::all() {
        assert_eq!(Key::new(set, &[0; 32]).is_ok(), set.scheme() == "spring");
        assert_eq!(set.cipher().map(Cipher::set), (set.kind() == "stream").then_some(set));
    }
}

#[test]
fn keys_are_equal_when_set_and_full_key_are() {
    let key = Key::new(cipher(3), &[1; 32]).unwrap();
    assert_eq!(key, Key::new(cipher(3), key.full_key().as_bytes()).unwrap());
    assert_ne!(key, Key::new(cipher(2), key.full_key().as_bytes()).unwrap());
    assert_ne!(key, Key::new(cipher(3), &[2; 32]).unwrap());
}

#[test]
fn secrets_do_not_print() {
    assert_eq!(
        format!("{:?}", Key::new(cipher(0), &[1; 32]).unwrap()),
        "Key { set: spring-2, .. }"
    );
    assert_eq!(format!("{:?}", stream(Cpu::current(), 0)), "Stream { position: 0, .. }");
}

#[test]
fn every_operation_runs_on_a_128_kib_stack() {
    fn shared<T: Send + Sync>(value: T) -> T {
        value
    }
    let work = || {
        for (cpu, set) in Cpu::all().into_iter().flat_map(|cpu| (0..4).map(move |set| (cpu, set))) {
            for length in [32, 384, 640, 8320] {
                let key = shared(Key::on(cpu, cipher(set).set(), &vec![3; length]).unwrap());
                let mut out = vec![0; 5000];
                key.clone().prg(&mut out).unwrap();
                assert!(out.starts_with(key.prf(0).unwrap().as_bytes()));
            }
            read(&mut shared(stream(cpu, set)).clone(), END - 9000, 9000);
        }
    };
    thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}
