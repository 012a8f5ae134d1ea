//! The plugin protocol, against small scripts.

use crate::sandbox::{Sandbox, plain, stderr};

/// A script that sends each command with its body, waits for each reply, and then ends the talk.
fn sending(commands: &[(&str, &str)]) -> String {
    let send = |(command, body): &(&str, &str)| {
        format!("printf -- '-> {command}\\n{body}\\n'; read line; read line\n")
    };
    commands.iter().map(send).collect::<String>() + r"printf -- '-> done\n\n'"
}

#[test]
fn a_plugins_words_are_escaped_and_its_own_label_is_never_waived() {
    let sandbox = Sandbox::new();
    // The message is an escape sequence that would clear the screen.
    let commands = [("msg", "G1sySg"), ("labels mine", ""), ("recipient-stanza 0 mock", "")];
    sandbox.mock_plugin(&sending(&commands));
    assert_eq!(stderr(&sandbox.ok("encrypt -j mock plain")), "noisefloor: \\u{1b}[2J\n");
    let mixed = sandbox.command("encrypt -j mock -i key --allow-weaker -o out plain").output();
    assert!(stderr(&mixed.unwrap()).contains("may not share a file"));
}

#[test]
fn a_plugins_error_is_shown_even_if_it_exits_at_once() {
    let sandbox = Sandbox::new();
    sandbox.mock_plugin(r"printf -- '-> error identity 0\nd3JvbmcgUElO\n'");
    sandbox.fails(1, "encrypt -j mock plain", "age-plugin-mock failed: wrong PIN");
    sandbox.fails(1, "decrypt -j mock sealed.age", "age-plugin-mock failed: wrong PIN");
    assert!(sandbox.ok("decrypt -j mock -i key -o - sealed.age").stdout == plain());
}

#[test]
fn a_plugin_that_is_missing_or_breaks_the_protocol_writes_no_file() {
    let sandbox = Sandbox::new();
    sandbox.fails(1, "decrypt -j mock sealed.age", "age-plugin-mock is not on the PATH");
    let stanza = ("recipient-stanza 0 mock", "");
    for (script, words) in [
        ("exit".into(), "ended early"),
        (sending(&[]), "did not wrap"),
        (sending(&[("recipient-stanza 1 mock", "")]), "protocol"),
        (sending(&[("labels a", ""), ("labels b", ""), stanza]), "protocol"),
        (sending(&[("recipient-stanza 0 scrypt", ""), stanza]), "age forbids"),
    ] {
        sandbox.mock_plugin(&script);
        sandbox.fails(1, "encrypt -j mock plain", words);
    }
    for (file_key, words) in [("AAAA", "protocol"), ("AAAAAAAAAAAAAAAAAAAAAA", "MAC")] {
        sandbox.mock_plugin(&sending(&[("file-key 0", file_key)]));
        sandbox.fails(1, "decrypt -j mock sealed.age", words);
    }
}
