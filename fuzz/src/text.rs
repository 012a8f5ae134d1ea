//! The command line's own text: commitments, openings and `kat`'s lines.
//!
//! Only a letter that carries its own check may be read, and however its bytes arrive.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::LazyLock;

use encoding_rs_io::DecodeReaderBytes;
use noisefloor_age::disk::holds_a_secret;
use serde_json::Value;

use crate::cli::kat::answer::answer;
use crate::cli::letter::{Kind, Reader, Writer};
use crate::support::{Trickle, crlf, sample, utf16};

const SOUND: [(Kind, &[u8]); 3] = [
    (Kind::Commitment, sample!("noisefloor-cli", "hashed.commitment")),
    (Kind::Commitment, sample!("noisefloor-cli", "blocks.commitment")),
    (Kind::Opening, sample!("noisefloor-cli", "hashed.opening")),
];

const VECTORS: [&str; 5] = [
    include_str!("../../vectors/commit.jsonl"),
    include_str!("../../vectors/firekite.jsonl"),
    include_str!("../../vectors/leda.jsonl"),
    include_str!("../../vectors/rlwe.jsonl"),
    include_str!("../../vectors/spring.jsonl"),
];

/// A letter's fields and its data.
type Contents = (Vec<String>, Vec<u8>);

/// The inputs to start from: letters, and the shortest vector of each shape.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = SOUND.map(|(_, letter)| letter.to_vec()).to_vec();
    let (commitment, opening) = (SOUND[0].1, SOUND[2].1);
    seeds.extend([utf16(&crlf(opening)), [b"Hello,\n> ", opening, commitment, b"-- "].concat()]);

    let mut shapes = BTreeMap::<_, String>::new();
    for (scheme, file) in VECTORS.iter().enumerate() {
        for line in file.lines() {
            let mut vector: Value = serde_json::from_str(line).unwrap();
            vector
                .as_object_mut()
                .unwrap()
                .retain(|name, _| ["alg", "op", "in"].contains(&&**name));
            let fields = vector["in"].as_object().map(|all| Vec::from_iter(all.keys().cloned()));
            let ephemeral = line.contains("leda-eph");
            let line = vector.to_string();
            let shortest = shapes.entry((scheme, ephemeral, vector["op"].to_string(), fields));
            let shortest = shortest.or_insert_with(|| line.clone());
            if line.len() < shortest.len() {
                *shortest = line;
            }
        }
    }
    seeds.extend(shapes.into_values().map(Vec::from));
    seeds
}

/// Panics if the input shows a fault.
pub fn run(input: &[u8]) {
    if let Ok(vector) = serde_json::from_slice::<Value>(input) {
        // Long outputs are allowed, and only slow.
        let length = |name| vector["in"][name].as_u64().unwrap_or(0);
        if !["len", "msg_len", "message_len"]
            .map(length)
            .iter()
            .any(|n| (5000..=64 << 20).contains(n))
        {
            let _ = answer(&vector);
        }
        return;
    }
    static KNOWN: LazyLock<[Option<Contents>; 3]> =
        LazyLock::new(|| SOUND.map(|(kind, letter)| read(letter, kind)));
    for kind in [Kind::Commitment, Kind::Opening] {
        let contents = read(input, kind);
        assert_eq!(contents, read(Trickle::new(input), kind));
        let Some((values, data)) = &contents else { continue };
        assert!(kind == Kind::Commitment || holds_a_secret(input));

        let (values, mut again) = (Vec::from_iter(values.iter().map(String::as_str)), Vec::new());
        let mut writer = Writer::new(&mut again, kind, &values);
        data.chunks(1 + input.len() % 100).for_each(|piece| writer.data(piece).unwrap());
        // The check has no key, so a fuzzer can forge it.
        let mut words = Vec::new();
        DecodeReaderBytes::new(input).read_to_end(&mut words).unwrap();
        words.retain(u8::is_ascii_alphanumeric);
        let check = writer.check();
        assert!(str::from_utf8(&words).unwrap().contains(&check), "an altered {kind} is read");
        writer.finish().unwrap();
        assert_eq!(SOUND.contains(&(kind, &again)), KNOWN.contains(&contents));
    }
}

fn read(text: impl Read, kind: Kind) -> Option<Contents> {
    let mut reader = Reader::open(String::new(), text, kind).ok()?;
    let data = reader.peek(usize::MAX).ok()?.to_vec();
    Some((reader.values, data))
}
