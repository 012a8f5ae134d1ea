//! Keys that an `age-plugin-NAME` program on the PATH handles.

use std::slice;

use age::plugin::{self, IdentityPluginV1, RecipientPluginV1, ResolveError};
use age::{Identity, Recipient};
use age_core::format::FileKey;

use super::Wrapped;
use super::prompt::User;
use crate::header::Header;
use crate::{Error, ErrorKind};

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

impl Plugin {
    pub(super) fn name(&self) -> &str {
        match &self.key {
            Key::Recipient(recipient) => recipient.plugin(),
            Key::Identity(identity) => identity.plugin(),
        }
    }

    fn keys(&self) -> (&[plugin::Recipient], &[plugin::Identity]) {
        match &self.key {
            Key::Recipient(recipient) => (slice::from_ref(recipient), &[]),
            Key::Identity(identity) => (&[], slice::from_ref(identity)),
        }
    }

    pub(super) fn wrap(&self, file_key: &FileKey) -> Result<Wrapped, Error> {
        let (recipients, identities) = self.keys();
        let plugin = RecipientPluginV1::new(self.name(), recipients, identities, self.user.clone());
        plugin.map_err(|e| self.missing(e))?.wrap_file_key(file_key).map_err(|e| self.failed(e))
    }

    pub(super) fn unwrap(&self, header: &Header) -> Result<Option<FileKey>, Error> {
        let plugin = IdentityPluginV1::new(self.name(), self.keys().1, self.user.clone());
        let unwrapped = plugin.map_err(|e| self.missing(e))?.unwrap_stanzas(&header.stanzas);
        unwrapped.transpose().map_err(|error| self.failed(error))
    }

    fn missing(&self, _: ResolveError) -> Error {
        let message = format!("age-plugin-{} is not on the PATH; install it", self.name());
        Error::new(ErrorKind::Plugin, message)
    }

    fn failed(&self, error: impl ToString) -> Error {
        let mut cause = error.to_string();
        if let Key::Identity(identity) = &self.key {
            // Some plugins quote the identity that they refuse.
            cause = cause.replace(&*zeroize::Zeroizing::new(identity.to_string()), "the identity");
        }
        Error::new(ErrorKind::Plugin, format_args!("age-plugin-{} failed: {cause}", self.name()))
    }
}
