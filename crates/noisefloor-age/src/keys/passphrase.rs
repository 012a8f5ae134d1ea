//! age's scrypt recipient type.

use age::Recipient;
use age_core::format::FileKey;

use super::{Wrapped, unwrap_each};
use crate::header::Header;
use crate::{Error, ErrorKind, SecretText};

/// As in Go's age. It is fixed, so that a slow or busy machine does not write a weaker file.
pub(crate) const DEFAULT_WORK_FACTOR: u8 = 18;
pub(crate) const MAX_WORK_FACTOR: u8 = 22;

pub(super) fn wrap(passphrase: &SecretText, key: &FileKey, log2: u8) -> Result<Wrapped, Error> {
    if passphrase.expose().is_empty() {
        return Err(Error::new(ErrorKind::Passphrase, "the passphrase is empty"));
    }
    if !(1..=MAX_WORK_FACTOR).contains(&log2) {
        return Err(Error::new(ErrorKind::WorkFactor, "the work factor must be from 1 to 22"));
    }
    check_memory(log2)?;
    let mut recipient = age::scrypt::Recipient::new(passphrase.expose().into());
    recipient.set_work_factor(log2);
    recipient.wrap_file_key(key).map_err(|error| Error::new(ErrorKind::Passphrase, error))
}

pub(super) fn unwrap(
    passphrase: &SecretText,
    header: &Header,
    max_log2: u8,
) -> Result<Option<FileKey>, Error> {
    if !header.needs_passphrase() {
        return Ok(None);
    }
    if let Some(log2) = header.stanzas[0].args.get(1).and_then(|text| text.parse::<u8>().ok()) {
        if log2 > max_log2 {
            let message =
                format!("the passphrase's work factor is {log2}, over the limit of {max_log2}");
            return Err(Error::new(ErrorKind::WorkFactor, message));
        }
        check_memory(log2)?;
    }
    let mut identity = age::scrypt::Identity::new(passphrase.expose().into());
    identity.set_max_work_factor(max_log2);
    unwrap_each(&identity, header)
}

/// Tries scrypt's allocation first, because a failure inside scrypt would abort the process.
fn check_memory(log2: u8) -> Result<(), Error> {
    let bytes = 1_usize.checked_shl(u32::from(log2) + 10).unwrap_or(usize::MAX);
    let mut trial = Vec::<u8>::new();
    let reserved = trial.try_reserve_exact(bytes);
    std::hint::black_box(&trial);
    reserved.map_err(|_| {
        let message = format!("work factor {log2} needs 2^{log2} KiB, more memory than there is");
        Error::new(ErrorKind::WorkFactor, message)
    })
}
