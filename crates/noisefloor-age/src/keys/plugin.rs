//! Keys that an `age-plugin-NAME` program on the PATH handles.
//!
//! The age crate has a client too, but it drops a plugin's error if the plugin then exits without
//! `done`, as all those built on Go's age do. "Wrong PIN" would read as a crash.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use age::plugin;
use age_core::format::{FileKey, Stanza};
use age_core::plugin::{Connection, IDENTITY_V1, RECIPIENT_V1};
use age_core::secrecy::ExposeSecret;
use zeroize::Zeroizing;

use super::Wrapped;
use super::prompt::User;
use crate::header::Header;
use crate::{Error, ErrorKind};

/// A plugin that is silent for this long probably waits for a touch of its hardware.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) enum Key {
    Recipient(plugin::Recipient),
    /// A plugin can encrypt to its identities too.
    Identity(plugin::Identity),
}

#[derive(Clone)]
pub(super) struct Plugin {
    pub(super) key: Key,
    pub(super) user: User,
}

/// A command for the plugin: its name, its arguments and its body.
type Request<'a> = (&'a str, Vec<&'a str>, &'a [u8]);

impl Plugin {
    pub(super) fn name(&self) -> &str {
        match &self.key {
            Key::Recipient(recipient) => recipient.plugin(),
            Key::Identity(identity) => identity.plugin(),
        }
    }

    pub(super) fn wrap(&self, file_key: &FileKey) -> Result<Wrapped, Error> {
        let requests = [
            ("extension-labels", vec![], &[][..]),
            ("wrap-file-key", vec![], file_key.expose_secret()),
        ];
        let (mut stanzas, mut labels) = (Vec::new(), None);
        self.converse(RECIPIENT_V1, &requests, &["recipient-stanza", "labels"], |answer| {
            match (answer.tag.as_str(), answer.args.as_slice()) {
                ("labels", _) => return labels.replace(answer.args).is_none(),
                (_, [file, tag, args @ ..]) if file == "0" => {
                    stanzas.push(Stanza { tag: tag.clone(), args: args.into(), body: answer.body });
                }
                _ => return false,
            }
            true
        })?;
        if stanzas.is_empty() {
            return Err(self.failed("it did not wrap the file key"));
        }
        Ok((stanzas, labels.into_iter().flatten().collect()))
    }

    pub(super) fn unwrap(&self, header: &Header) -> Result<Option<FileKey>, Error> {
        let requests = header.stanzas.iter().map(|stanza| {
            let words =
                ["0", &stanza.tag].into_iter().chain(stanza.args.iter().map(String::as_str));
            ("recipient-stanza", words.collect(), &stanza.body[..])
        });
        let mut file_key = None;
        let ended =
            self.converse(IDENTITY_V1, &Vec::from_iter(requests), &["file-key"], |answer| {
                let body = Zeroizing::new(answer.body);
                let key = body.as_slice().try_into().ok().filter(|_| answer.args == ["0"]);
                key.is_some_and(|key| file_key.replace(FileKey::new(Box::new(key))).is_none())
            });
        // The header's MAC judges a key, whatever the plugin said of other stanzas.
        if file_key.is_some() { Ok(file_key) } else { ended.map(|()| None) }
    }

    /// Sends the key and `requests`, then serves the plugin until it is done. Commands named in
    /// `results` go to `accept`, which says whether they keep to the protocol.
    fn converse(
        &self,
        protocol: &str,
        requests: &[Request<'_>],
        results: &[&str],
        mut accept: impl FnMut(Stanza) -> bool,
    ) -> Result<(), Error> {
        let program = format!("age-plugin-{}", self.name());
        let path = which::which(&program).map_err(|_| {
            Error::new(ErrorKind::Plugin, format_args!("{program} is not on the PATH; install it"))
        })?;
        let (add, key) = match &self.key {
            Key::Recipient(recipient) => ("add-recipient", Zeroizing::new(recipient.to_string())),
            Key::Identity(identity) => ("add-identity", Zeroizing::new(identity.to_string())),
        };
        let mut complaint = None;
        let ended = Connection::open(&path, protocol).and_then(|mut connection| {
            connection.unidir_send(|mut phase| {
                phase.send(add, &[&key], &[])?;
                requests.iter().try_for_each(|(name, args, body)| phase.send(name, args, body))
            })?;
            let commands =
                [results, &["error", "msg", "confirm", "request-public", "request-secret"]];
            let mut waiting = self.announce_wait(&program);
            connection.bidir_receive(&commands.concat(), |command, reply| {
                drop(waiting.take());
                let text = || String::from_utf8_lossy(&command.body);
                let response = match command.tag.as_str() {
                    "error" => {
                        // Some plugins quote the key that they refuse.
                        complaint.get_or_insert(text().replace(&*key, "the key"));
                        reply.ok(None)
                    }
                    "msg" => {
                        self.user.show(&text());
                        reply.ok(None)
                    }
                    "confirm" => match self.user.confirm(&text(), &command.args) {
                        Some(yes) => {
                            reply.ok_with_metadata(&[if yes { "yes" } else { "no" }], None)
                        }
                        None => reply.fail(),
                    },
                    tag @ ("request-public" | "request-secret") => {
                        match self.user.ask(&text(), tag == "request-secret") {
                            Some(answer) => reply.ok(Some(answer.expose().as_bytes())),
                            None => reply.fail(),
                        }
                    }
                    _ => {
                        if !accept(command) {
                            complaint.get_or_insert("it broke the plugin protocol".into());
                        }
                        reply.ok(None)
                    }
                };
                waiting = self.announce_wait(&program);
                response
            })
        });
        match (complaint, ended) {
            (Some(cause), _) => Err(self.failed(&cause)),
            (None, Ok(())) => Ok(()),
            (None, Err(error)) => Err(self.failed(&match error.kind() {
                io::ErrorKind::UnexpectedEof | io::ErrorKind::BrokenPipe => "it ended early".into(),
                // The parser's own text could quote a file key.
                io::ErrorKind::InvalidData => "it broke the plugin protocol".into(),
                _ => error.to_string(),
            })),
        }
    }

    /// Tells the user what the wait is for, unless the result is dropped soon.
    fn announce_wait(&self, program: &str) -> Option<mpsc::Sender<()>> {
        let (prompt, message) = (self.user.0.clone()?, format!("waiting for {program}"));
        let (sender, receiver) = mpsc::channel();
        let announce = move || {
            if receiver.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                prompt.show(&message);
            }
        };
        thread::Builder::new().spawn(announce).ok().map(|_| sender)
    }

    fn failed(&self, cause: &str) -> Error {
        Error::new(ErrorKind::Plugin, format_args!("age-plugin-{} failed: {cause}", self.name()))
    }
}
