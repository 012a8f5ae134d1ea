//! Talking to the user on behalf of key files and plugins.

use std::io;
use std::sync::Arc;

use crate::{Error, ErrorKind, SecretText};

/// The program's way to reach its user. Text from plugins is untrusted: escape it for a terminal.
pub trait Prompt: Send + Sync {
    /// Gets the passphrase of the encrypted identity file or SSH key called `name`.
    ///
    /// # Errors
    ///
    /// If the user cannot be asked. The error's text becomes part of the failure.
    fn passphrase(&self, name: &str) -> io::Result<SecretText>;

    /// Asks a plugin's question. A `secret` answer, such as a PIN, must not be echoed.
    ///
    /// # Errors
    ///
    /// If the user cannot be asked, as by default. The plugin is told so.
    fn ask(&self, question: &str, secret: bool) -> io::Result<SecretText> {
        let _ = (question, secret);
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Shows a plugin's message, or a warning about a key file.
    fn show(&self, message: &str);
}

/// The user, if there is a way to reach one.
#[derive(Clone, Default)]
pub(super) struct User(pub(super) Option<Arc<dyn Prompt>>);

impl User {
    pub(super) fn passphrase(&self, name: &str) -> Result<SecretText, Error> {
        let unreachable = || Err(io::Error::other("no prompt was set"));
        let answer = self.0.as_ref().map_or_else(unreachable, |prompt| prompt.passphrase(name));
        answer.map_err(|error| {
            Error::new(ErrorKind::Passphrase, format_args!("{name} needs a passphrase: {error}"))
        })
    }

    fn ask(&self, question: &str, secret: bool) -> Option<SecretText> {
        self.0.as_ref()?.ask(question, secret).ok()
    }
}

pub(super) fn wrong_passphrase(name: &str) -> Error {
    Error::new(ErrorKind::Passphrase, format_args!("wrong passphrase for {name}"))
}

impl age::Callbacks for User {
    fn display_message(&self, message: &str) {
        if let Some(prompt) = &self.0 {
            prompt.show(message);
        }
    }

    fn confirm(&self, message: &str, yes: &str, no: Option<&str>) -> Option<bool> {
        let Some(no) = no else {
            return self.ask(&format!("{message} (Enter: {yes})"), false).map(|_| true);
        };
        loop {
            match self.ask(&format!("{message} (1: {yes}, 2: {no})"), false)?.expose().trim() {
                "1" => return Some(true),
                "2" => return Some(false),
                "" => return None,
                _ => {}
            }
        }
    }

    fn request_public_string(&self, question: &str) -> Option<String> {
        self.ask(question, false).map(|answer| answer.expose().into())
    }

    fn request_passphrase(&self, question: &str) -> Option<age::secrecy::SecretString> {
        self.ask(question, true).map(|answer| answer.expose().into())
    }
}
