//! age's conformance files: `age/testdata` of C2SP/CCTV, in the folder that `AGE_TESTKIT` names.

use std::{env, fs};

use noisefloor_age::{ErrorKind, Identity};

use crate::support::{release, sha256};

#[test]
#[ignore = "needs age's conformance files, in the folder that AGE_TESTKIT names"]
fn all_143_conformance_files_give_their_expected_result() {
    let folder = env::var_os("AGE_TESTKIT").expect("AGE_TESTKIT must name the folder of files");
    let paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(paths.len(), 143);
    let wrong = paths.iter().filter_map(|path| {
        check(&fs::read(path).unwrap()).err().map(|why| format!("{}: {why}", path.display()))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

fn check(case: &[u8]) -> Result<(), String> {
    let split = case.windows(2).position(|pair| pair == b"\n\n").unwrap();
    let fields = str::from_utf8(&case[..split]).unwrap();
    let field = |name: &str| -> Vec<_> {
        fields.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).collect()
    };
    let mut file = case[split + 2..].to_vec();
    if field("compressed") == ["zlib"] {
        file = miniz_oxide::inflate::decompress_to_vec_zlib(&file).unwrap();
    }
    let keys = field("identity").into_iter().map(|line| line.parse().unwrap());
    let identities: Vec<_> =
        keys.chain(field("passphrase").into_iter().map(Identity::passphrase)).collect();

    let (released, result) = release(&file, &identities);
    let outcome = match result.as_ref().map_err(|error| error.kind()) {
        Ok(_) => "success",
        Err(ErrorKind::Header | ErrorKind::WorkFactor) => "header failure",
        Err(ErrorKind::Armor) => "armor failure",
        Err(ErrorKind::HeaderMac) => "HMAC failure",
        Err(ErrorKind::NoMatch) => "no match",
        Err(ErrorKind::Payload) => "payload failure",
        Err(_) => "another failure",
    };
    if field("expect") != [outcome] {
        return Err(format!("expected {:?}, got {result:?}", field("expect")));
    }
    match field("payload").first() {
        Some(&hash) if hash == sha256(&released) => Ok(()),
        None if released.is_empty() => Ok(()),
        _ => Err(format!("released the wrong {} bytes", released.len())),
    }
}
