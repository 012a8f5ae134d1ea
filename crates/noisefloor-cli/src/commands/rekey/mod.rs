//! `rekey`: encrypt files again, to other recipients and under new file keys, in place.

mod original;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use noisefloor_age::{Encryptor, KeyParser, Recipient, RecipientKind};
use zeroize::Zeroizing;

use self::original::Original;
use crate::failure::Failure;
use crate::input::Inputs;
use crate::keyring::Keyring;
use crate::keys::{Keys, RecipientOptions};
use crate::options::Threads;
use crate::output::Output;
use crate::progress::Progress;
use crate::unlock::{NAME_THE_IDENTITY, UnlockOptions};
use crate::{each_file, message};

const EXAMPLES: &str = "\
Each file is replaced whole or not at all. It keeps its armor, its
cascade and its permissions. One that fails is named and left as it was.
The rest are still done, and the exit status is then 1.

  noisefloor rekey -i old.txt -R new.pub archive/*.age

After an interruption, run it again with the new identity too:
  noisefloor rekey -i old.txt -i new.txt -R new.pub archive/*.age";

/// The largest encrypted file that is searched for the new identity.
const SMALL: usize = 256 << 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    unlock: UnlockOptions,
    #[command(flatten)]
    recipients: RecipientOptions,
    /// Accept recipients of different strength, or weaker ones than a file has now
    #[arg(long)]
    allow_weaker: bool,
    /// Also replace a file that is write-protected, or has other hard links
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    threads: Threads,
    /// The encrypted files to replace
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

pub(crate) fn run(arguments: Arguments) -> Result<(), Failure> {
    if arguments.recipients.is_empty() {
        return Err(Failure::usage("name the new recipients with -r or -R"));
    }
    let mut job = Job::new(&arguments)?;
    let outcomes = ["rekeyed", "failed, and are as they were"];
    each_file::run(&arguments.files, outcomes, |path| job.rekey(path))
}

struct Job<'a> {
    arguments: &'a Arguments,
    keyring: Keyring<'a>,
    encryptor: Encryptor,
    recipients: Vec<Recipient>,
    kinds: Vec<RecipientKind>,
    warned: HashSet<String>,
}

impl<'a> Job<'a> {
    /// Refuses now whatever would fail for every file.
    fn new(arguments: &'a Arguments) -> Result<Self, Failure> {
        let mut inputs = Inputs::default();
        let keys = Keys::new(arguments.unlock.passphrase_file.as_deref(), &mut inputs)?;
        let recipients = arguments.recipients.load(&keys, &mut inputs)?;
        let mut kinds: Vec<_> = recipients.iter().map(Recipient::kind).collect();
        kinds.dedup();
        let encryptor = Encryptor::new(recipients.clone())
            .allow_weaker(arguments.allow_weaker)
            .threads(arguments.threads.count());
        let trial = encryptor.encrypt(io::empty(), io::sink());
        trial.map_err(|error| Failure::converting("the new recipients", "", &error))?;
        let keyring = Keyring::new(&arguments.unlock, keys, inputs)?;
        keyring.open_identities()?;
        Ok(Self { arguments, keyring, encryptor, recipients, kinds, warned: HashSet::new() })
    }

    fn rekey(&mut self, path: &Path) -> Result<(), Failure> {
        let original = Original::check(path, self.arguments.force, &self.keyring.inputs)?;
        let name = &original.name;
        let output = Output::replacing(path, &original.metadata)?;
        let progress = Progress::paused(Some(original.metadata.len()));
        let open = || {
            let input = Inputs::default().open(Some(path))?;
            self.arguments.unlock.read_header(name, input.counted(&progress))
        };

        let file = open()?;
        let kinds = file.recipients();
        self.refuse_weaker(name, &kinds)?;
        let failed = |error| Failure::converting(name, name, &error);
        let mut encryptor = self.encryptor.clone().armor(file.is_armored());
        if let Some(cipher) = file.cipher() {
            encryptor = encryptor.cipher(cipher).map_err(failed)?;
        }
        let decryptor = if file.needs_passphrase() {
            let (decryptor, passphrase) = self.keyring.unlock_with_passphrase(name, file, open)?;
            original.spare_locked_identity(passphrase)?;
            decryptor
        } else {
            // A stanza does not show whose it is, so only the new identity could prove this.
            let way_out = match kinds.iter().all(|kind| self.kinds.contains(kind)) {
                true => "it may be rekeyed already, so add the new identity with -i",
                false => NAME_THE_IDENTITY,
            };
            self.keyring.unlock(name, file, way_out)?
        };
        progress.start();
        let warnings = encryptor.warnings().into_iter();
        warnings.filter(|text| self.warned.insert(text.clone())).for_each(message::warning);

        if original.metadata.len() <= SMALL as u64 {
            // Large enough never to move, so it leaves no copy behind.
            let mut plaintext =
                Zeroizing::new(Vec::with_capacity(original.metadata.len() as usize));
            decryptor.decrypt(&mut *plaintext).map_err(failed)?;
            self.refuse_own_key(name, &plaintext)?;
            encryptor.encrypt(&plaintext[..], output.file()).map_err(failed)?;
        } else {
            encryptor.reencrypt(decryptor, output.file()).map_err(failed)?;
        }
        original.hand_over(output.file())?;
        output.commit()
    }

    /// Refuses a plaintext that holds the identity of every new recipient.
    fn refuse_own_key(&self, name: &str, plaintext: &[u8]) -> Result<(), Failure> {
        let identities = KeyParser::new().identity_file(name, plaintext).unwrap_or_default();
        let inside = Vec::from_iter(identities.iter().flat_map(|key| key.recipients()).flatten());
        let is_inside = |new: &Recipient| inside.iter().any(|key| key.encode() == new.encode());
        if self.recipients.iter().all(|new| new.encode().is_some() && is_inside(new)) {
            return Err(Failure::failed(format_args!(
                "{name}: this holds the new identity, and only that could then open it; leave it out"
            )));
        }
        Ok(())
    }

    fn refuse_weaker(&self, name: &str, present: &[RecipientKind]) -> Result<(), Failure> {
        let (Some(old), Some(new)) =
            (RecipientKind::weakest(present), RecipientKind::weakest(&self.kinds))
        else {
            return Ok(());
        };
        // Of two that are equally strong, the first counts as the weakest.
        let pair = [old.clone(), new.clone()];
        if self.arguments.allow_weaker || RecipientKind::weakest(&pair) == Some(old) {
            return Ok(());
        }
        Err(Failure::failed(format_args!(
            "{name}: the {new} recipient may be weaker than the file's {old} one; accept that \
             with --allow-weaker"
        )))
    }
}
