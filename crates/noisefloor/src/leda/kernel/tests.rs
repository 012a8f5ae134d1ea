use std::vec::Vec;

use proptest::collection::vec as vec_of;
use proptest::prelude::*;

use super::Syndrome;
use crate::cpu::Cpu;
use crate::gf2x::{Modulus, Ring, Words};
use crate::testing::seeded;

fn bit(words: &[u64], i: usize) -> u32 {
    (words[i / 64] >> (i % 64)) as u32 & 1
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_backend_counts_as_the_definition_does(
        // Sizes on both sides of each backend's change of method.
        p in prop::sample::select(&[131, 2053, 4093, 4099, 8179, 8269, 16229, 32771, 49139, 49157, 98317][..]),
        words in prop_oneof![4 => vec_of(any::<u64>(), 1544), 1 => vec_of(Just(u64::MAX), 1544)],
        draws in vec_of(any::<u32>(), 1..170),
        threshold in any::<u32>(),
    ) {
        let modulus = Modulus::new(p);
        let mut s = Words::copy_of(&words[..modulus.words()]);
        modulus.truncate(&mut s);
        let edges = [0, p as u32 - 1];
        let exponents: Vec<u32> = draws.iter().map(|x| x % p as u32).chain(edges).collect();
        let count = |i: usize| exponents.iter().map(|&x| bit(&s, (i + x as usize) % p)).sum();
        let mut expected: Vec<u32> = (0..p).map(count).collect();
        expected.resize(64 * s.len(), 0);
        let threshold = 1 + threshold % exponents.len() as u32;

        for cpu in Cpu::all() {
            let counters = Syndrome::new(&Ring::new(modulus, cpu), &s).count(&exponents, p);
            let flips = counters.at_least(threshold);
            for (i, &expected) in expected.iter().enumerate() {
                let counter = counters.planes().rev().fold(0, |sum, plane| 2 * sum + bit(plane, i));
                prop_assert_eq!(counter, expected, "position {} on {:?}", i, cpu);
                prop_assert_eq!(bit(&flips, i) == 1, expected >= threshold);
            }
        }
    }
}
