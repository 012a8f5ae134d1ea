use std::vec;
use std::vec::Vec;

use proptest::collection::vec as vec_of;
use proptest::prelude::*;

use super::kernel::{mul, scatter, scratch_words};
use super::{Modulus, Ring, Words};
use crate::cpu::Cpu;
use crate::testing::seeded;

/// Primes with 2 as a primitive root. They leave 3, 59, 61, 5 and 13 bits in the last word, and
/// the second and third fill their last vector.
const PRIMES: [usize; 5] = [131, 1019, 509, 2053, 8269];

fn exponents(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    (0..64 * words.len()).filter(|i| words[i / 64] >> (i % 64) & 1 == 1)
}

fn sum_of_powers(exponents: impl Iterator<Item = usize>, words: usize) -> Vec<u64> {
    let mut sum = vec![0; words];
    exponents.for_each(|i| sum[i / 64] ^= 1 << (i % 64));
    sum
}

fn schoolbook(a: &[u64], b: &[u64]) -> Vec<u64> {
    let mut product = vec![0; 2 * a.len()];
    for i in exponents(a) {
        for (j, &word) in b.iter().enumerate() {
            let shifted = u128::from(word) << (i % 64);
            product[i / 64 + j] ^= shifted as u64;
            product[i / 64 + j + 1] ^= (shifted >> 64) as u64;
        }
    }
    product
}

/// Random words, with many of all ones: those fill the columns of the portable product.
fn word() -> impl Strategy<Value = u64> {
    prop_oneof![3 => any::<u64>(), 1 => Just(u64::MAX)]
}

fn element(modulus: Modulus, words: &[u64]) -> Words {
    let mut element = Words::copy_of(&words[..modulus.words()]);
    modulus.truncate(&mut element);
    element
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn every_multiplier_equals_the_schoolbook_product_at_every_length(
        a in vec_of(word(), 320),
        b in vec_of(word(), 320),
    ) {
        for words in (8..=320).step_by(8) {
            let (a, b) = (Words::copy_of(&a[..words]), Words::copy_of(&b[..words]));
            let expected = schoolbook(&a, &b);
            for cpu in Cpu::all() {
                let mut product = Words::copy_of(&vec![u64::MAX; 2 * words]);
                let mut scratch = Words::copy_of(&vec![u64::MAX; scratch_words(cpu, words)]);
                mul(cpu, &mut product, &a, &b, &mut scratch);
                prop_assert_eq!(&product[..], &expected, "{} words on {:?}", words, cpu);
            }
        }
    }

    #[test]
    fn ring_products_wrap_at_p(a in vec_of(word(), 136), b in vec_of(word(), 136)) {
        for modulus in PRIMES.map(Modulus::new) {
            let (a, b) = (element(modulus, &a), element(modulus, &b));
            let wide = schoolbook(&a, &b);
            let expected = sum_of_powers(exponents(&wide).map(|i| i % modulus.p), a.len());
            for cpu in Cpu::all() {
                prop_assert_eq!(&Ring::new(modulus, cpu).mul(&a, &b)[..], &expected);
            }
        }
    }

    #[test]
    fn palindromes_multiply_as_other_elements_do(a in vec_of(word(), 136), b in vec_of(word(), 136)) {
        for modulus in PRIMES.map(Modulus::new) {
            for cpu in Cpu::all() {
                let mut ring = Ring::new(modulus, cpu);
                let [a, b] = [&a, &b].map(|words| {
                    let mut sum = element(modulus, words);
                    let negated = exponents(&sum).map(|i| (modulus.p - i) % modulus.p);
                    let conjugate = sum_of_powers(negated, sum.len());
                    assert_eq!(ring.conjugate(&sum)[..], conjugate);
                    sum.add(&conjugate);
                    sum
                });
                prop_assert_eq!(&ring.mul_palindromes(&a, &b)[..], &ring.mul(&a, &b)[..]);
            }
        }
    }

    #[test]
    fn every_frobenius_power_doubles_the_exponents(a in vec_of(word(), 136)) {
        for modulus in PRIMES[..4].iter().map(|&p| Modulus::new(p)) {
            let a = element(modulus, &a);
            let mut expected = a.to_vec();
            for k in 1..modulus.p - 1 {
                expected = sum_of_powers(exponents(&expected).map(|i| 2 * i % modulus.p), a.len());
                for cpu in Cpu::all() {
                    let power = Ring::new(modulus, cpu).frobenius(&a, k);
                    prop_assert_eq!(&power[..], &expected, "p = {}, k = {}", modulus.p, k);
                }
            }
        }
    }

    #[test]
    fn an_element_of_odd_weight_times_its_inverse_is_one(a in vec_of(any::<u64>(), 136)) {
        for modulus in PRIMES.map(Modulus::new) {
            let mut a = element(modulus, &a);
            a[0] ^= (exponents(&a).count() as u64 + 1) % 2;
            for cpu in Cpu::all() {
                let mut ring = Ring::new(modulus, cpu);
                let inverse = ring.invert(&a);
                prop_assert_eq!(exponents(&ring.mul(&a, &inverse)).collect::<Vec<_>>(), [0]);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn scatter_sets_exactly_the_given_bits(
        positions in proptest::collection::btree_set(
            prop_oneof![8 => 0..64 * 136u32, 1 => Just(0), 1 => Just(64 * 136 - 1)], 0..40),
    ) {
        let positions = Vec::from_iter(positions);
        let expected = sum_of_powers(positions.iter().map(|&i| i as usize), 136);
        for cpu in Cpu::all() {
            prop_assert_eq!(&scatter(cpu, &positions, 136)[..], &expected);
        }
    }
}

#[test]
fn scatter_reaches_the_last_bit_on_both_sides_of_half_a_million() {
    for words in [8184, 8192, 8200, 20_000] {
        let positions = [0, 2047, 2048, 1 << 18, 64 * words as u32 - 1];
        let expected = sum_of_powers(positions.iter().map(|&i| i as usize), words);
        for cpu in Cpu::all() {
            assert!(scatter(cpu, &positions, words)[..] == expected, "{words} on {cpu:?}");
        }
    }
}
