//! Answers one vector through the library's public interface.

use noisefloor::kem::{Kem, PublicKey, SecretKey};
use noisefloor::stream::traits::{StreamCipher, StreamCipherSeek};
use noisefloor::stream::{Cipher, Stream};
use noisefloor::{Error, Set, spring};
use serde_json::Value;

/// The longest output that a vector may ask for.
const MAX_OUTPUT: u64 = 64 << 20;

/// The operations of the public interface. Any other is an inner step.
const PUBLIC: [&str; 12] = [
    "keygen",
    "encaps",
    "decaps",
    "encrypt",
    "decrypt",
    "prf",
    "prg",
    "stream",
    "seek",
    "commit",
    "verify",
    "verify_full",
];

pub(super) type Outputs = Vec<(&'static str, Vec<u8>)>;

/// Why a vector has no outputs.
pub(super) enum NoAnswer {
    /// The library refuses the input, which is what some vectors expect.
    Refused,
    InnerStep,
    UnknownSet,
    /// The line is not a vector, for this reason.
    Malformed(String),
}

impl From<Error> for NoAnswer {
    fn from(_: Error) -> Self {
        Self::Refused
    }
}

pub(super) fn answer(vector: &Value) -> Result<Outputs, NoAnswer> {
    let text = |field| vector[field].as_str().ok_or_else(|| malformed(field, "a string"));
    let (alg, op, input) = (text("alg")?, text("op")?, Input(&vector["in"]));
    let set = Set::by_name(alg).map_err(|_| NoAnswer::UnknownSet)?;
    match (op, set.kem(), set.cipher()) {
        ("keygen", Some(kem), _) => keygen(kem, input),
        ("encaps", Some(kem), _) => encaps(kem, input),
        ("decaps", Some(kem), _) => decaps(kem, input),
        ("stream", _, Some(cipher)) => {
            let length = input.number("len")?;
            let mut stream = seek(cipher, input, length)?;
            let mut bytes = zeros(length)?;
            stream.write_keystream(&mut bytes);
            Ok(vec![("stream", bytes)])
        }
        ("encrypt", _, Some(cipher)) => {
            let mut bytes = input.bytes("msg")?;
            seek(cipher, input, bytes.len() as u64)?.apply_keystream(&mut bytes);
            Ok(vec![("ct", bytes)])
        }
        ("prf", ..) => prf(set, input),
        ("prg", ..) => prg(set, input),
        _ if PUBLIC.contains(&op) => Err(NoAnswer::Refused),
        _ => Err(NoAnswer::InnerStep),
    }
}

fn keygen(kem: Kem, input: Input) -> Result<Outputs, NoAnswer> {
    let key = SecretKey::from_seed(kem, &input.bytes("seed")?)?;
    Ok(vec![("pk", key.public_key().as_bytes().into()), ("sk", key.to_bytes().as_bytes().into())])
}

fn encaps(kem: Kem, input: Input) -> Result<Outputs, NoAnswer> {
    let public = match input.has("pk") {
        true => PublicKey::from_bytes(kem, &input.bytes("pk")?)?,
        false => SecretKey::from_seed(kem, &input.bytes("seed")?)?.public_key().clone(),
    };
    let (ciphertext, secret) = public.encapsulate_with_coins(&input.bytes("coins")?)?;
    Ok(vec![("ct", ciphertext), ("ss", secret.as_bytes().into())])
}

fn decaps(kem: Kem, input: Input) -> Result<Outputs, NoAnswer> {
    let key = SecretKey::from_bytes(kem, &input.bytes("sk")?)?;
    let ciphertext = if input.has("ct") {
        input.bytes("ct")?
    } else {
        let (mut ciphertext, _) =
            key.public_key().encapsulate_with_coins(&input.bytes("coins")?)?;
        let bad_flip = || malformed("flip", "a list of bits of the ciphertext");
        for bit in input.0["flip"].as_array().ok_or_else(bad_flip)? {
            let bit = bit.as_u64().filter(|bit| bit / 8 < ciphertext.len() as u64);
            let bit = bit.ok_or_else(bad_flip)? as usize;
            ciphertext[bit / 8] ^= 1 << (bit % 8);
        }
        ciphertext
    };
    Ok(vec![("ss", key.decapsulate(&ciphertext)?.as_bytes().into())])
}

/// A stream at the vector's offset that has `length` bytes left.
fn seek(cipher: Cipher, input: Input, length: u64) -> Result<Stream, NoAnswer> {
    let mut stream = Stream::new(cipher, &input.bytes("key")?, &input.bytes("nonce")?)?;
    let offset = u128::from(input.number("offset")?);
    let seeks = stream.try_seek(offset + u128::from(length)).and_then(|()| stream.try_seek(offset));
    seeks.map(|()| stream).map_err(|_| NoAnswer::Refused)
}

fn prf(set: Set, input: Input) -> Result<Outputs, NoAnswer> {
    let key = spring::Key::new(set, &input.bytes("key")?)?;
    let x = input.bytes("x")?;
    let (inputs, []) = x.as_chunks() else { return Err(NoAnswer::Refused) };
    let mut y = Vec::new();
    for &x in inputs {
        y.extend(key.prf(u64::from_le_bytes(x))?.as_bytes());
    }
    Ok(vec![("y", y)])
}

fn prg(set: Set, input: Input) -> Result<Outputs, NoAnswer> {
    let key = spring::Key::new(set, &input.bytes("key")?)?;
    let length = input.number("len")?;
    if set.cipher().is_some_and(|cipher| u128::from(length) > cipher.stream_len()) {
        return Err(NoAnswer::Refused);
    }
    let mut bytes = zeros(length)?;
    key.prg(&mut bytes)?;
    Ok(vec![("stream", bytes)])
}

fn zeros(length: u64) -> Result<Vec<u8>, NoAnswer> {
    if length > MAX_OUTPUT {
        return Err(malformed("len", "at most 64 MiB; `noisefloor keystream` gives more"));
    }
    Ok(vec![0; length as usize])
}

fn malformed(field: &str, expected: &str) -> NoAnswer {
    NoAnswer::Malformed(format!("\"{field}\" must be {expected}"))
}

/// A vector's `in`.
#[derive(Clone, Copy)]
struct Input<'a>(&'a Value);

impl Input<'_> {
    fn has(self, field: &str) -> bool {
        self.0.get(field).is_some()
    }

    fn bytes(self, field: &str) -> Result<Vec<u8>, NoAnswer> {
        let bytes = self.0[field].as_str().and_then(|text| hex::decode(text).ok());
        bytes.ok_or_else(|| malformed(field, "a string of hex bytes"))
    }

    fn number(self, field: &str) -> Result<u64, NoAnswer> {
        self.0[field].as_u64().ok_or_else(|| malformed(field, "a whole number below 2^64"))
    }
}
