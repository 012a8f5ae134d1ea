//! Files as editors and shells save them.

use std::io::{self, Read};

use noisefloor_age::{ErrorKind, KeyParser, SecretText};

use crate::support::{IDENTITY, Pipe, open, plaintext, sample, seal, to, user, x25519};

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(order).collect()
}

/// The text with each line ending and each byte-order mark.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let endings = [text.into(), text.replace('\n', "\r\n"), text.trim_end_matches('\n').into()];
    let encodings = |text: String| {
        let marked = format!("\u{feff}{text}").into_bytes();
        [utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes), marked, text.into_bytes()]
    };
    endings.into_iter().flat_map(encodings).collect()
}

fn text(name: &str) -> String {
    String::from_utf8(sample(name)).unwrap()
}

/// The same, and with comments, blank lines and stray spaces.
fn as_edited(text: &str) -> Vec<Vec<u8>> {
    let untidy = format!("\n  # Schlüssel\n\n{}\n", text.replace('\n', " \u{a0}\n\t"));
    let mut files =
        [as_saved(text), as_saved(&untidy), as_saved(&text.replace('\n', "\r"))].concat();
    files.push([b"# Schl\xfcssel \x83\x4c\n", text.as_bytes()].concat());
    files
}

#[test]
fn an_identity_file_gives_the_same_key_however_it_was_saved() {
    let (parser, _) = user("sample passphrase");
    let recipient = |file: &[u8]| {
        let identities = parser.identity_file("", file).unwrap();
        identities[0].recipients().unwrap()[0].encode().unwrap().to_owned()
    };
    for (name, files) in [
        ("identity.txt", as_edited as fn(&str) -> _),
        ("ssh-ed25519", as_edited),
        ("identity.txt.age", as_edited),
    ] {
        let expected = recipient(&sample(name));
        assert!(files(&text(name)).iter().all(|file| recipient(file) == expected), "{name}");
    }
}

#[test]
fn a_recipients_file_gives_the_same_keys_however_it_was_saved() {
    let lines = text("recipient.txt") + &text("ssh-ed25519.pub") + &text("ssh-rsa.pub");
    for file in as_edited(&lines) {
        let recipients = KeyParser::new().recipients_file("", &file[..]).unwrap();
        assert_eq!(recipients.len(), 3);
        let mut pairs = lines.lines().zip(&recipients);
        assert!(pairs.all(|(line, recipient)| line.starts_with(recipient.encode().unwrap())));
    }
}

#[test]
fn a_recipient_that_mail_has_broken_is_joined_and_one_that_it_has_quoted_is_named() {
    let classical = x25519(0).recipients().unwrap().remove(0);
    let keys =
        [text("recipient.txt"), text("rlwe-recipient.txt"), classical.encode().unwrap().into()];
    let keys = keys.each_ref().map(|key| key.trim());
    for width in [20, 76, 998] {
        let fold = |key: &str| {
            String::from_iter(
                key.as_bytes().chunks(width).flat_map(|l| [str::from_utf8(l).unwrap(), "\n"]),
            )
        };
        for file in as_saved(&keys.map(fold).concat()) {
            let recipients = KeyParser::new().recipients_file("", &file[..]).unwrap();
            assert_eq!(Vec::from_iter(recipients.iter().flat_map(|key| key.encode())), keys);
        }
        assert_eq!(KeyParser::new().recipient(&fold(keys[0])).unwrap().encode(), Some(keys[0]));
    }
    for (start, cause) in [("> a", "quoting"), ("\"a", "quoting"), ("A", "lower case")] {
        let error = KeyParser::new().recipient(&format!("{start}{}", &keys[0][1..])).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_stray_line_or_word_is_blamed_and_not_the_key_beside_it() {
    let (parser, good) = (KeyParser::new(), text("recipient.txt"));
    let secret = IDENTITY.encode().unwrap();
    for (file, expected) in [
        (format!("{good}bob\n"), "line 2: not a recipient"),
        (format!("{good}thanks\n"), "lines 1 to 2: "),
        ("see page12, or image1.png".into(), "not a recipient"),
        (format!("> {}", secret.expose()), "secret identity"),
    ] {
        let error = parser.recipients_file("", file.as_bytes()).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    let locked = text("identity.txt.age");
    for (file, expected) in [
        (format!("Public key: {good}"), "public recipient"),
        (format!("> {}", secret.expose()), "quoting"),
        (format!("> {locked}"), "quoting"),
        (locked.repeat(2), "only # comments may follow"),
        (locked.trim_end().repeat(2), "only # comments may follow"),
        (locked.clone() + secret.expose(), "only # comments may follow"),
    ] {
        let error = parser.identity_file("", file.as_bytes()).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn armor_inside_a_mail_gets_a_message_that_says_what_to_delete() {
    let armored = String::from_utf8(seal(&to(&[&IDENTITY]).armor(true), b"text")).unwrap();
    for mail in [
        format!("Hello,\n{armored}"),
        format!("{armored}Regards\n"),
        armored.replace('\n', " \n"),
        armored.replace("\n-----END", " \n-----END"),
        format!("> {}", armored.replace('\n', "\n> ")),
    ] {
        let error = open(mail.as_bytes(), &IDENTITY).unwrap_err().to_string();
        assert!(
            error.contains("no text, quoting or spaces") && !error.contains("restore"),
            "{error}"
        );
    }
}

#[test]
fn a_bad_line_is_named_and_only_an_unusable_ssh_key_is_skipped() {
    let (parser, shown) = user("");
    let (good, ecdsa) = (text("recipient.txt"), text("ssh-ecdsa.pub"));
    let read = |parser: &KeyParser, second: &str| {
        let file = format!("{good}\r\n{second}");
        parser
            .recipients_file("team", file.as_bytes())
            .map(|all| all.len())
            .map_err(|e| e.to_string())
    };
    assert_eq!(read(&parser, &ecdsa), Ok(1));
    assert!(shown.log.lock().unwrap()[0].contains("ecdsa-sha2-nistp256"));
    assert!(read(&KeyParser::new(), &ecdsa).is_err());
    for bad in [&good[..4000], &text("ssh-ed25519.pub")[..60], &text("ssh-rsa.pub")[..200], "x"] {
        assert!(read(&parser, bad).unwrap_err().starts_with("team: line 3: "), "{bad}");
    }
}

#[test]
fn a_passphrase_is_the_first_line_with_its_spaces_however_it_was_saved() {
    for file in [as_saved(" süß # 密 \n"), as_saved(" süß # 密 \nsecond\n")].concat() {
        assert_eq!(SecretText::read_passphrase(&file[..]).unwrap().expose(), " süß # 密 ");
    }
    assert_eq!(SecretText::read_passphrase(&b"first\n\xff"[..]).unwrap().expose(), "first");
}

#[test]
fn a_passphrase_is_read_no_further_than_its_line_in_any_encoding() {
    // In UTF-16, the two middle characters hold the bytes of a line feed between them.
    let passphrase = "\u{fffd}\u{a05}\u{100}\u{a05}";
    for file in as_saved(&format!("{passphrase}\n-")) {
        let endless = Pipe::new(file.chain(io::repeat(0xff)), &[1, 0]);
        assert_eq!(SecretText::read_passphrase(endless).unwrap().expose(), passphrase);
    }
}

#[test]
fn a_passphrase_that_is_empty_or_in_an_unmarked_encoding_is_refused() {
    for file in [&b""[..], b"\nsecond", b"s\xfc\xdf\n", b"a\0b\0\n\0"] {
        assert_eq!(SecretText::read_passphrase(file).unwrap_err().kind(), ErrorKind::Passphrase);
    }
}

#[test]
fn armor_opens_however_it_was_saved() {
    let plaintext = plaintext(400_000);
    let armored = String::from_utf8(seal(&to(&[&IDENTITY]).armor(true), &plaintext)).unwrap();
    for file in [as_saved(&armored), as_saved(&format!("\n \n{armored}\n\n"))].concat() {
        assert!(open(&file, &IDENTITY).unwrap() == plaintext);
    }
}

#[test]
fn a_binary_file_that_a_shell_took_for_text_gets_a_message_that_says_so() {
    let binary = sample("binary.age");
    let lossy = String::from_utf8_lossy(&binary);
    let crlf: Vec<_> = binary.split(|&byte| byte == b'\n').collect();
    for file in [as_saved(&lossy), vec![crlf.join(&b"\r\n"[..])]].concat() {
        let error = open(&file, &IDENTITY).unwrap_err();
        assert!(error.to_string().contains("PowerShell"), "{error}");
    }
}

#[test]
fn a_file_of_the_wrong_kind_gets_a_message_that_says_what_it_is() {
    let parser = KeyParser::new();
    let as_identity = |name| parser.identity_file("", &*sample(name)).unwrap_err();
    let as_recipients = |name| parser.recipients_file("", &*sample(name)).unwrap_err();
    for (error, expected) in [
        (as_identity("recipient.txt"), "public recipient"),
        (as_identity("ssh-rsa.pub"), "public recipient"),
        (as_identity("binary.age"), "encrypted file"),
        (as_recipients("identity.txt"), "secret identity"),
        (as_recipients("ssh-rsa"), "secret identity"),
        (as_recipients("armored.age"), "encrypted file"),
        (open(&sample("identity.txt"), &x25519(0)).unwrap_err(), "identity file"),
        (open(b"hello\n", &x25519(0)).unwrap_err(), "not an age"),
        (open(b"", &x25519(0)).unwrap_err(), "empty"),
    ] {
        assert!(error.to_string().contains(expected), "{error}");
    }
}
