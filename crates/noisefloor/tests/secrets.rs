//! No type that holds a secret prints it. `timing/` checks that each is wiped.

#![cfg(all(feature = "commit", feature = "firekite", feature = "leda"))]
#![cfg(all(feature = "rlwe", feature = "spring"))]

use std::fmt::Debug;

use noisefloor::leda::broken::{encryption, ephemeral};
use noisefloor::spring::rand_core::SeedableRng;
use noisefloor::stream::traits::KeyIvInit;
use noisefloor::stream::{Cipher, Stream};
use noisefloor::{Error, Set, commit, firekite, kem, rlwe, spring};

fn holders(secret: u8) -> Result<Vec<Box<dyn Debug>>, Error> {
    let (seed, set) = ([secret; 32], |name| Set::by_name(name).unwrap());
    let leda = kem::SecretKey::from_seed(kem::Kem::by_name("leda3-1-n4-dfr64")?, &seed[..24])?;
    let spring = spring::Key::new(set("spring-16"), &seed)?;
    let firekite = firekite::Key::new(Cipher::by_name("firekite-h128")?, &seed)?;
    let commit = commit::Key::new(set("commit-1024"), &[0; 32], commit::Form::Hashed)?;
    Ok(vec![
        Box::new(leda.to_bytes()),
        Box::new(leda),
        Box::new(kem::SecretKey::from_seed(kem::Kem::by_name("rlwe-kem-512")?, &seed)?),
        Box::new(ephemeral::SecretKey::from_seed(set("leda-eph-1-n3"), &seed[..24])?),
        Box::new(encryption::SecretKey::from_seed(set("leda-pke-1-dfr64"), &seed[..24])?),
        Box::new(rlwe::cpa_only::SecretKey::from_seed(set("rlwe-256"), &seed)?.0),
        Box::new(spring.generator()?),
        Box::new(spring),
        Box::new(spring::variable_time::Generator::new(set("spring-rs-16-d16"), &seed)?),
        Box::new(spring::Spring16Rng::from_seed(seed)),
        Box::new(spring::Spring16::new(&seed.into(), &[0; 24].into())),
        Box::new(firekite.sequential(&[0; 96])?),
        Box::new(firekite),
        Box::new(firekite::FirekiteH128::new(&seed.into(), &[0; 24].into())),
        Box::new(Stream::new(Cipher::by_name("spring-2")?, &seed, &[0; 24])?),
        Box::new(commit.committer_with_seed(&seed)?),
    ])
}

#[test]
fn what_a_key_prints_does_not_depend_on_it() {
    for (one, other) in holders(1).unwrap().iter().zip(holders(2).unwrap()) {
        assert_eq!(format!("{one:?} {one:#x?}"), format!("{other:?} {other:#x?}"));
    }
}
