//! Which file is written, and which never is.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, symlink};

use crate::sandbox::{Sandbox, plain, succeeded};

#[test]
fn encrypt_adds_a_suffix_and_decrypt_removes_it_and_neither_deletes_its_input() {
    let sandbox = Sandbox::new();
    for (options, name, start) in [
        ("", "plain.age", "age-encryption.org/v1\n"),
        (" -a --force", "plain.age", "-----BEGIN AGE ENCRYPTED FILE-----\n"),
        (" --cipher spring-16", "plain.nf", "noisefloor/v1 spring-16\n"),
    ] {
        let output = sandbox.ok(&format!("encrypt -R key.pub plain{options}"));
        assert!(output.stdout.is_empty() && output.stderr.is_empty());
        fs::remove_file(sandbox.path("plain")).unwrap();
        sandbox.ok(&format!("decrypt -i key {name}"));
        assert!(
            sandbox.read("plain") == plain() && sandbox.read(name).starts_with(start.as_bytes())
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_need_not_be_text_and_its_control_characters_are_escaped() {
    let sandbox = Sandbox::new();
    let name = OsStr::from_bytes(b"caf\xe9 \n\x1b[2J");
    sandbox.command_fails(1, sandbox.command("encrypt -i key").arg(name), r"\n\u{1b}[2J");
    fs::write(sandbox.path("").join(name), "text").unwrap();
    succeeded(sandbox.command("encrypt -i key").arg(name).output().unwrap());
    assert!(sandbox.path("").join(name).with_extension("age").is_file());
}

#[test]
fn a_chosen_name_replaces_a_file_only_with_force() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.age", "old");
    sandbox.write("sealed", "old");
    sandbox.fails(1, "encrypt -i key plain", "plain.age exists; replace it with --force");
    sandbox.fails(1, "decrypt -i key sealed.age", "sealed exists");
    sandbox.ok("decrypt -i key --force sealed.age");
    assert!(sandbox.read("sealed") == plain());

    symlink("elsewhere", sandbox.path("plain.nf")).unwrap();
    sandbox.fails(1, "encrypt -i key --cipher spring-16 plain", "plain.nf exists");
}

#[test]
fn o_replaces_a_file_through_a_link_and_keeps_its_mode() {
    let sandbox = Sandbox::new();
    sandbox.write("old", "old");
    sandbox.set_mode("old", 0o640);
    symlink("old", sandbox.path("link")).unwrap();
    let files = sandbox.snapshot().len();
    sandbox.ok("decrypt -i key -o link sealed.age");
    assert!(sandbox.read("old") == plain() && sandbox.path("link").is_symlink());
    assert_eq!((sandbox.mode("old"), sandbox.snapshot().len()), (0o640, files));

    sandbox.shell_ok("umask 027; $NF decrypt -i key -o new sealed.age");
    assert_eq!(sandbox.mode("new"), 0o640);
}

#[test]
fn a_file_is_replaced_exactly_when_the_user_could_write_it() {
    let sandbox = Sandbox::new();
    sandbox.write("kept", "old");
    sandbox.set_mode("kept", 0o444);
    if fs::File::options().write(true).open(sandbox.path("kept")).is_ok() {
        sandbox.ok("decrypt -i key -o kept sealed.age");
        assert!(sandbox.read("kept") == plain());
    } else {
        sandbox.fails(1, "decrypt -i key -o kept sealed.age", "kept: cannot write");
    }
}

#[test]
fn an_output_that_is_an_input_is_refused_by_any_path() {
    let sandbox = Sandbox::new();
    sandbox.write("words", "two words");
    symlink("plain", sandbox.path("soft")).unwrap();
    fs::hard_link(sandbox.path("plain"), sandbox.path("hard")).unwrap();
    for output in ["plain", "./plain", "soft", "hard", "key.pub"] {
        sandbox.fails(2, &format!("encrypt -R key.pub --force -o {output} plain"), "same file");
    }
    sandbox.fails(2, "encrypt --passphrase-file words -o words plain", "same file");
    sandbox.fails(2, "decrypt -i key -o key sealed.age", "same file");
    sandbox.fails(2, "keygen -y key -o key", "same file");
    for script in ["$NF encrypt -i key -o plain < plain", "$NF encrypt -i key < plain >> plain"] {
        sandbox.command_fails(2, &mut sandbox.shell(script), "same file");
    }
}

#[test]
fn an_identity_is_never_overwritten_even_if_it_is_not_in_use() {
    let sandbox = Sandbox::new();
    sandbox.fails(2, "encrypt -R key.pub --force -o key plain", "key is an identity");

    let own = sandbox.own_identity();
    fs::create_dir_all(own.parent().unwrap()).unwrap();
    let onto_own = sandbox.command("encrypt --init plain -o").arg(&own).output().unwrap();
    assert_eq!(onto_own.status.code(), Some(2));
    assert!(fs::read_to_string(&own).unwrap().contains("AGE-PLUGIN-NOISEFLOOR-1"));
}

#[test]
fn a_named_pipe_and_a_device_are_written_in_place() {
    let sandbox = Sandbox::new();
    let script = "mkfifo pipe; cat pipe & $NF decrypt -i key -o pipe sealed.age; wait";
    assert!(sandbox.shell_ok(script).stdout == plain());
    assert!(sandbox.path("pipe").metadata().unwrap().file_type().is_fifo());
    sandbox.shell_ok("echo first > log; $NF decrypt -i key -o /dev/stdout sealed.age >> log");
    assert!(sandbox.read("log") == [b"first\n", &plain()[..]].concat());
    sandbox.ok("decrypt -i key -o /dev/null sealed.age");
    assert!(fs::metadata("/dev/null").unwrap().file_type().is_char_device());
}

#[test]
fn a_folder_or_a_missing_path_is_a_clear_error() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("folder")).unwrap();
    sandbox.fails(1, "encrypt -i key folder", "tar");
    assert!(!sandbox.fails(1, "decrypt -i folder sealed.age", "name a file").contains("tar"));
    sandbox.fails(1, "encrypt -i key -o folder plain", "folder: cannot write");
    sandbox.fails(1, "encrypt -i key -o absent/ plain", "absent/: cannot write");
    sandbox.fails(1, "encrypt -i key -o absent/out plain", "absent/out: cannot write");
    sandbox.fails(1, "decrypt -i absent sealed.age", "absent: cannot read");
}

#[test]
fn a_descriptor_is_written_in_place_after_what_it_holds() {
    let sandbox = Sandbox::new();
    for (path, redirect) in [("/dev/fd/3", "3>>"), ("/dev/stderr", "2>>")] {
        sandbox.write("log", "old");
        sandbox.shell_ok(&format!("$NF decrypt -i key -o {path} sealed.age {redirect} log"));
        assert!(sandbox.read("log") == [b"old".to_vec(), plain()].concat());
    }
}

#[test]
fn one_pipe_under_two_names_is_refused() {
    let sandbox = Sandbox::new();
    for option in ["-R", "--passphrase-file"] {
        let script = format!("cat key.pub | $NF encrypt {option} /dev/stdin -o out");
        sandbox.command_fails(2, &mut sandbox.shell(&script), "is the same pipe as standard input");
    }
}

#[test]
fn a_key_file_is_kept_even_if_it_cannot_be_parsed() {
    let sandbox = Sandbox::new();
    let key = sandbox.text("key");
    let body = "A".repeat(64);
    let pem =
        format!("-----BEGIN EC PRIVATE KEY-----\r\n{body}\r\n-----END EC PRIVATE KEY-----\r\n");
    let mut texts = vec![format!("{key}my laptop\n"), format!("{}Q\n", key.trim_end())];
    for before in ["", "# ", "> ", "\"", "\u{200b}"] {
        texts.extend(
            [&key, &pem].map(|text| format!("\n{text}").replace('\n', &format!("\n{before}"))),
        );
    }
    for text in texts {
        let utf16 =
            |mark| format!("{mark}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [utf16("\u{feff}"), utf16(""), text.clone().into_bytes()] {
            sandbox.write("other", bytes);
            sandbox.fails(2, "encrypt -R key.pub -o other plain", "other is an identity");
        }
    }
    for start in ["AGE-SECRET-KEY-1...", "-----BEGIN RSA PRIVATE KEY-----"] {
        sandbox.write("other", format!("- `{start}` is how a key starts\n"));
        sandbox.ok("encrypt -R key.pub -o other plain");
    }
}

#[test]
fn a_file_is_not_replaced_when_no_input_is_named() {
    let sandbox = Sandbox::new();
    for command in ["encrypt -i key", "commit --opening new"] {
        sandbox.fails(2, &format!("{command} -o plain"), "plain exists, and no input is named");
    }
    sandbox.shell_ok("true | $NF encrypt -i key -o plain; $NF encrypt -i key -f -o plain");
    sandbox.ok("encrypt -i key -o plain -");
}

#[test]
fn nothing_is_appended_to_the_own_identity() {
    let sandbox = Sandbox::new();
    sandbox.ok("encrypt --init plain");
    let before = fs::read(sandbox.own_identity()).unwrap();
    let mut append = sandbox.shell("$NF encrypt -o - plain >> \"$OWN\"");
    sandbox.command_fails(2, append.env("OWN", sandbox.own_identity()), "is an identity");
    assert_eq!(fs::read(sandbox.own_identity()).unwrap(), before);
}

#[test]
fn a_new_identity_that_nobody_read_is_no_success() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(!sandbox.command("keygen").stdout(writer).status().unwrap().success());
}

#[test]
#[cfg(target_os = "linux")]
fn a_replaced_file_keeps_its_access_list() {
    const NAME: &str = "system.posix_acl_access";
    let sandbox = Sandbox::new();
    sandbox.write("out", "old");
    // Version 2, then a tag, rights and an id for the owner, one user, the group, the mask and all.
    let entries =
        [(1u16, 6u16, u32::MAX), (2, 6, 0), (4, 0, u32::MAX), (16, 6, u32::MAX), (32, 0, u32::MAX)];
    let mut list = vec![2, 0, 0, 0];
    for (tag, rights, id) in entries {
        list.extend([&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat());
    }
    let flags = rustix::fs::XattrFlags::empty();
    if rustix::fs::setxattr(sandbox.path("out"), NAME, &list, flags).is_err() {
        // Written to the real standard error, which the test harness does not swallow.
        let notice = b"skipped: this file system has no access lists\n";
        return std::io::Write::write_all(&mut std::io::stderr(), notice).unwrap();
    }
    sandbox.ok("decrypt -i key -o out sealed.age");
    let mut kept = [0; 100];
    let length = rustix::fs::getxattr(sandbox.path("out"), NAME, &mut kept[..]).unwrap();
    assert_eq!(kept[..length], list);
}

#[test]
fn an_identity_under_a_passphrase_is_not_replaced_but_another_file_under_it_is() {
    let sandbox = Sandbox::new();
    sandbox.shell_ok("echo one > one; echo two > two; head -c 200 plain > note");
    let lock = "encrypt --work-factor 1 --passphrase-file";
    for armor in ["", " -a"] {
        sandbox.shell_ok(&format!("$NF {lock} one{armor} < key > locked"));
        for command in [
            "encrypt -i key plain",
            "decrypt -i key sealed.age",
            "keygen -y key",
            "commit plain",
            &format!("{lock} two note"),
        ] {
            sandbox.fails(2, &format!("{command} -o locked"), "locked may be an identity");
        }
        sandbox.fails(2, &format!("{lock} one -f -o locked note"), "never overwritten");
    }
    let armored = sandbox.text("locked");
    for edited in [
        format!("# my laptop\n{armored}made in May\n"),
        armored.replace('\n', " \r"),
        format!("> {}", armored.replace('\n', "\n> ")),
    ] {
        sandbox.write("edited", edited);
        sandbox.fails(2, "encrypt -i key plain -o edited", "edited may be an identity");
        sandbox.fails(2, &format!("{lock} one -f -o edited note"), "never overwritten");
    }
    sandbox.ok(&format!("{lock} two --force -o locked note"));
    sandbox.ok(&format!("{lock} two -o locked plain"));
    sandbox.ok("encrypt -i key -o locked note");
}
