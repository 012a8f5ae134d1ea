use std::vec::Vec;
use std::{eprintln, vec};

use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit};
use poly1305::Poly1305;

use super::*;
use crate::derive::xof;

fn kernel() -> Option<Avx512> {
    let kernel = Cpu::all().into_iter().find_map(Avx512::of);
    if kernel.is_none() {
        eprintln!("skipped, as this CPU lacks AVX-512");
    }
    kernel
}

/// A key, a nonce and a text that follow from `number`.
fn case(kernel: Avx512, number: u8, strides: usize) -> (Aead, Nonce, Vec<Stride>) {
    let (mut key, mut nonce, mut text) = (Secret::zeroed(32), [0; 12], vec![[0; 1024]; strides]);
    xof("test/key", &[&[number]], key.as_mut_bytes());
    xof("test/nonce", &[&[number]], &mut nonce);
    xof("test/text", &[&[number]], text.as_flattened_mut());
    (Aead { kernel, key }, nonce, text)
}

#[test]
fn sealing_agrees_with_rustcrypto_and_opening_undoes_it() {
    let Some(kernel) = kernel() else { return };
    for number in 0..70 {
        let (aead, nonce, plain) = case(kernel, number, number.into());
        let (mut ours, mut theirs) = (plain.clone(), plain.clone());
        let tag = aead.seal(&nonce, &mut ours);
        let peer = ChaCha20Poly1305::new_from_slice(aead.key.as_bytes()).unwrap();
        let expected =
            peer.encrypt_inout_detached(&nonce.into(), &[], theirs.as_flattened_mut().into());
        assert!(ours == theirs && tag == expected.unwrap().0, "{number} strides");
        assert!(aead.open(&nonce, &ours, &tag, &mut theirs) && theirs == plain, "{number} strides");
    }
}

#[test]
fn any_flipped_bit_is_refused_and_nothing_is_decrypted() {
    let Some(kernel) = kernel() else { return };
    let (aead, nonce, mut text) = case(kernel, 0, 2);
    let tag = aead.seal(&nonce, &mut text);
    let mut plain = [[7; 1024]; 2];
    for bit in 0..8 * (12 + 2048 + 16) {
        let mut all = [&nonce, text.as_flattened(), &tag].concat();
        all[bit / 8] ^= 1 << (bit % 8);
        let ((nonce, rest), tag) = (all.split_first_chunk().unwrap(), all.last_chunk().unwrap());
        assert!(!aead.open(nonce, rest.as_chunks().0, tag, &mut plain), "bit {bit}");
    }
    assert_eq!(plain, [[7; 1024]; 2]);
}

#[track_caller]
fn check_tag(kernel: Avx512, [r, s]: [u128; 2], text: &[Stride], last: u128) {
    let key: [u8; 32] = [r, s].map(u128::to_le_bytes).concat().try_into().unwrap();
    let whole = [text.as_flattened(), &last.to_le_bytes()].concat();
    let expected = Poly1305::new(&key.into()).compute_unpadded(&whole);
    assert_eq!(kernel.poly1305(&key, text, last), expected.0, "r = {r:x}, last = {last:x}");
}

#[test]
fn poly1305_agrees_with_rustcrypto_on_the_largest_and_smallest_limbs() {
    let Some(kernel) = kernel() else { return };
    let ones = (0..128).step_by(13).flat_map(|bits| [u128::MAX << bits, u128::MAX >> bits]);
    let edges = Vec::from_iter(ones.chain([0, 1, 2]));
    for (&r, &block) in edges.iter().flat_map(|r| edges.iter().map(move |block| (r, block))) {
        let text = block.to_le_bytes().repeat(3 * 64);
        check_tag(kernel, [r, u128::MAX], text.as_chunks().0, block);
    }
}

#[test]
fn poly1305_agrees_with_rustcrypto_on_sums_around_the_modulus() {
    let Some(kernel) = kernel() else { return };
    // With `r = 1` the tag is a sum. The 65 top bits give 2^128 + 80, and two blocks give 2^129.
    let mut text = [0; 64];
    text[..3].copy_from_slice(&[u128::MAX, u128::MAX, 2]);
    let text = text.map(u128::to_le_bytes);
    for below in 0..200 {
        check_tag(kernel, [1, 0], text.as_flattened().as_chunks().0, u128::MAX - below);
    }
}
