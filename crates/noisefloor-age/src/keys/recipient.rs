//! What a file is encrypted to.

// The age crate deprecates every type that is not post-quantum. People still hold such keys.
#![allow(deprecated)]

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use age_core::format::FileKey;

use super::plugin::Plugin;
use super::{Wrapped, encoding, passphrase, ssh};
use crate::header::SCRYPT_TAG;
use crate::{Error, KeyParser, RecipientKind, SecretText, hybrid, random};

/// Someone who can open a file: a noisefloor key, one of age's own, an SSH key or a passphrase.
#[derive(Clone)]
pub struct Recipient(Arc<(Public, Option<String>)>);

pub(super) enum Public {
    Noisefloor(Box<hybrid::PublicKey>),
    PostQuantum(Box<age::pq::Recipient>),
    X25519(age::x25519::Recipient),
    Tagged(Box<age::tag::Recipient>),
    TaggedPostQuantum(Box<age::tagpq::Recipient>),
    Passphrase(SecretText),
    Ssh(Box<age::ssh::Recipient>),
    Plugin(Plugin),
}

impl Recipient {
    /// Whoever knows this passphrase. It must be a file's only recipient, and not be empty.
    pub fn passphrase(passphrase: impl Into<SecretText>) -> Self {
        Self::new(Public::Passphrase(passphrase.into()), None)
    }

    /// The line that stands for it in a recipients file.
    ///
    /// A passphrase has none, and neither has a recipient made from a plugin's identity.
    pub fn encode(&self) -> Option<&str> {
        self.0.1.as_deref()
    }

    /// 32 hex digits by which people can compare a noisefloor recipient. Other types have none.
    pub fn fingerprint(&self) -> Option<String> {
        match &self.0.0 {
            Public::Noisefloor(key) => Some(key.fingerprint()),
            _ => None,
        }
    }

    /// Its type. That of a plugin's recipient is named `plugin NAME`.
    pub fn kind(&self) -> RecipientKind {
        RecipientKind::named(match &self.0.0 {
            Public::Noisefloor(key) => {
                return RecipientKind::noisefloor(key.suite.names().map(|name| name as &str));
            }
            Public::Plugin(plugin) => {
                return RecipientKind::named(format!("plugin {}", plugin.name()));
            }
            Public::PostQuantum(_) => "mlkem768x25519",
            Public::X25519(_) => "X25519",
            Public::Tagged(_) => "p256tagv2",
            Public::TaggedPostQuantum(_) => "mlkem768p256tagv2",
            Public::Passphrase(_) => SCRYPT_TAG,
            Public::Ssh(key) => ssh::parts(key).0,
        })
    }

    /// `text` is the key's canonical text, if the caller has it already.
    pub(super) fn new(public: Public, text: Option<&str>) -> Self {
        let text = text.map(Into::into).or_else(|| match &public {
            Public::Noisefloor(key) => Some(key.encode()),
            Public::PostQuantum(key) => Some(key.to_string()),
            Public::X25519(key) => Some(key.to_string()),
            Public::Ssh(key) => Some(key.to_string()),
            _ => None,
        });
        Self(Arc::new((public, text)))
    }

    pub(crate) fn wrap(&self, file_key: &FileKey, work_factor: u8) -> Result<Wrapped, Error> {
        let native: &dyn age::Recipient = match &self.0.0 {
            Public::Noisefloor(key) => {
                let stanza = key.wrap(file_key, &*random()?);
                return Ok((vec![stanza], hybrid::LABELS.map(Into::into).into()));
            }
            Public::Passphrase(text) => return passphrase::wrap(text, file_key, work_factor),
            Public::Plugin(plugin) => return plugin.wrap(file_key),
            Public::X25519(key) => {
                // The age crate panics on such a key. The check is too slow for every line parsed.
                let point = encoding::decode("age", &key.to_string()).unwrap_or_default();
                if point.last_chunk().is_none_or(encoding::is_low_order) {
                    return Err(Error::key(format_args!(
                        "no identity can have the recipient {key}"
                    )));
                }
                key
            }
            Public::PostQuantum(key) => &**key,
            Public::Tagged(key) => &**key,
            Public::TaggedPostQuantum(key) => &**key,
            Public::Ssh(key) => &**key,
        };
        native.wrap_file_key(file_key).map_err(Error::key)
    }
}

impl FromStr for Recipient {
    type Err = Error;

    /// Parses one line of a recipients file. A plugin's recipient made this way cannot prompt.
    fn from_str(line: &str) -> Result<Self, Error> {
        KeyParser::new().recipient(line)
    }
}

impl fmt::Debug for Recipient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Recipient({})", self.kind())
    }
}
