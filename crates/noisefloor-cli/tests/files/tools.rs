//! `keystream`, `list`, `bench` and `kat`.

use std::fs;
use std::io::Read;
use std::process::Output;

use noisefloor::stream::traits::StreamCipher;
use noisefloor::stream::{Cipher, Stream};
use noisefloor::{Backend, Set};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, finish, stderr, succeeded};

fn vectors(scheme: &str) -> String {
    fs::read_to_string(format!("{}/../../vectors/{scheme}.jsonl", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn stdout(output: &Output) -> &str {
    str::from_utf8(&output.stdout).unwrap()
}

fn objects(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn keystream(options: &str) -> String {
    format!(
        "keystream --cipher spring-8 --key {} --nonce {} {options}",
        "01".repeat(32),
        "02".repeat(24)
    )
}

#[test]
fn the_keystream_is_the_librarys_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    let mut expected = vec![0; 2_000_000];
    let cipher = Cipher::by_name("spring-8").unwrap();
    Stream::new(cipher, &[1; 32], &[2; 24]).unwrap().apply_keystream(&mut expected);
    for (threads, offset, bytes) in
        [(1, 0, 2_000_000), (2, 1, 1 << 20), (5, 77, 1_999_000), (9, 5, 1), (2, 0, 0)]
    {
        let output = sandbox
            .ok(&keystream(&format!("--threads {threads} --offset {offset} --bytes {bytes}")));
        assert!(output.stdout == expected[offset..offset + bytes], "{threads} threads");
    }
}

#[test]
fn a_keystream_without_a_key_is_fresh_and_ends_quietly_with_its_reader() {
    let sandbox = Sandbox::new();
    let [first, second] = [(); 2].map(|()| {
        let mut child =
            sandbox.command("keystream --cipher spring-16 --threads 3").spawn().unwrap();
        let mut start = [0; 32];
        child.stdout.take().unwrap().read_exact(&mut start).unwrap();
        assert_eq!(stderr(&succeeded(finish(child))), "");
        start
    });
    assert_ne!(first, second);
}

#[test]
fn a_keystream_stops_at_its_end_and_refuses_to_pass_it() {
    let (sandbox, end) = (Sandbox::new(), 1u64 << 60);
    assert_eq!(sandbox.ok(&keystream(&format!("--offset {}", end - 9))).stdout.len(), 9);
    for options in [format!("--offset {} --bytes 10", end - 9), format!("--offset {}", u64::MAX)] {
        sandbox.fails(2, &keystream(&options), "ends at byte 1152921504606846976");
    }
}

#[test]
fn a_bad_keystream_option_is_named_and_a_key_is_never_repeated() {
    let sandbox = Sandbox::new();
    for (options, words) in [
        ("spring-16 --key c0ffeez", "--key: give two hex digits"),
        ("spring-16 --key c0ffee", "the key must have 32 bytes, not 3"),
        ("spring-16 --nonce 00", "the nonce must have 24 bytes, not 1"),
        ("leda3-1-n2-dfr128", "no such stream cipher"),
    ] {
        assert!(
            !sandbox.fails(2, &format!("keystream --cipher {options}"), words).contains("c0ffee")
        );
    }
    if cfg!(target_os = "linux") {
        let mut full = sandbox.shell("$NF keystream --cipher spring-16 --threads 2 > /dev/full");
        sandbox.command_fails(1, &mut full, "free some space");
    }
}

#[test]
fn list_shows_every_set_in_both_forms() {
    let sandbox = Sandbox::new();
    let (table, lines) = (sandbox.ok("list"), objects(stdout(&sandbox.ok("list --json"))));
    assert_eq!(lines.len(), Set::all().count());
    for (set, line) in Set::all().zip(&lines) {
        assert_eq!(line["name"], set.name());
        assert!(stdout(&table).contains(set.name()) && stdout(&table).contains(set.note()));
    }
    let fields = ["scheme", "kind", "recommended", "constant_time"].map(|field| &lines[3][field]);
    assert_eq!(json!(fields), json!(["leda", "kem", true, true]));
    assert_eq!(lines[3]["bytes"]["public_key"], 3536);
}

#[test]
fn bench_reports_each_operation_on_the_chosen_backend() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("bench --json leda3-1-n4-dfr64 spring-16");
    let output = succeeded(command.env("NOISEFLOOR_BACKEND", "portable").output().unwrap());
    let lines = objects(stdout(&output));
    let ops: Vec<_> = lines.iter().map(|line| json!([line["op"], line["bytes"]])).collect();
    let expected = json!([
        ["keygen", null],
        ["encaps", null],
        ["decaps", null],
        ["stream", 65536],
        ["prf", 56]
    ]);
    assert_eq!(json!(ops), expected);
    for line in lines {
        assert!(line["backend"] == "portable" && line["cpu"].is_string());
        let (best, median) = (line["ns"].as_f64().unwrap(), line["median_ns"].as_f64().unwrap());
        assert!(0.0 < best && best <= median);
    }
    sandbox.fails(2, "bench spring-17", "no such set");
}

#[test]
fn kat_passes_every_public_vector_on_every_backend() {
    let sandbox = Sandbox::new();
    let text = vectors("leda") + &vectors("spring");
    sandbox.write("all", &text);
    let is_inner = |vector: &&Value| {
        ["expand", "decode", "nist_kat"].contains(&vector["op"].as_str().unwrap())
    };
    let inner = objects(&text).iter().filter(is_inner).count();
    let summary = format!("{} passed, 0 failed, {inner} skipped\n", text.lines().count() - inner);
    for backend in Backend::available() {
        let output = sandbox
            .command("kat --check all")
            .env("NOISEFLOOR_BACKEND", backend.to_string())
            .output();
        assert_eq!(stdout(&succeeded(output.unwrap())), summary, "{backend}");
    }
}

#[test]
fn kat_ignores_the_given_output_and_its_answers_pass_its_check() {
    let sandbox = Sandbox::new();
    let mut vectors = objects(&vectors("leda"));
    vectors.retain(|vector| vector["alg"] == "leda3-1-n4-dfr64");
    let wrong = |vector: &Value| json!({"alg": vector["alg"], "op": vector["op"], "in": vector["in"], "out": {"ss": "00"}});
    sandbox.write(
        "wrong",
        vectors.iter().map(|vector| format!("{}\n", wrong(vector))).collect::<String>(),
    );
    let output = sandbox.ok("kat wrong");
    for (answer, vector) in objects(stdout(&output)).iter().zip(&vectors) {
        match vector["op"].as_str().unwrap() {
            "decode" | "nist_kat" => assert_eq!(answer["out"], json!({"skipped": true})),
            "keygen" if vector["out"]["error"].is_null() => {
                assert_eq!(answer["out"]["pk"].as_str().unwrap().len(), 2 * 5040);
            }
            _ => assert_eq!(answer["out"]["ss"], vector["out"]["ss"]),
        }
    }
    sandbox.write("right", &output.stdout);
    assert!(stdout(&sandbox.ok("kat --check right")).contains(" 0 failed"));

    let output = sandbox.command("kat --check wrong").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stdout(&output).contains("wrong: line 2: ") && stdout(&output).contains("\n0 passed"));
}

#[test]
fn kat_reads_files_as_editors_save_them() {
    let sandbox = Sandbox::new();
    let text = vectors("spring");
    let line = text.lines().find(|line| line.contains("\"prf\"")).unwrap();
    let text = format!("\u{feff}{line}\r\n\r\n {line} \r\n");
    sandbox.write("utf8", &text);
    sandbox.write("utf16", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(stdout(&sandbox.ok("kat --check utf8 utf16")), "4 passed, 0 failed, 0 skipped\n");
}

#[test]
fn kat_names_what_is_not_a_vector_and_fails_if_it_checked_nothing() {
    let sandbox = Sandbox::new();
    let prg = |len: Value| json!({"alg": "spring-2", "op": "prg", "in": {"key": "00".repeat(32), "len": len}});
    for (text, words) in [
        ("\n{".into(), "line 2: not a vector: the JSON"),
        ("[]".into(), "\"alg\" must be a string"),
        (prg(json!(-1)).to_string(), "\"len\" must be a whole number"),
        (prg(json!(1u64 << 40)).to_string(), "at most 64 MiB"),
        (String::new(), "nothing was checked"),
    ] {
        sandbox.write("bad", text);
        sandbox.fails(1, "kat --check bad", words);
    }
    sandbox.write("unknown", r#"{"alg": "spring-17", "op": "prg", "in": {}}"#);
    let output = sandbox.command("kat --check unknown").output().unwrap();
    assert!(!output.status.success() && stderr(&output).contains("lacks: spring-17"));
}
