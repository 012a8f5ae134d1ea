//! `encrypt`: write an age file, or a cascade file.

use std::path::{Path, PathBuf};

use noisefloor_age::{Encryptor, Recipient};

use crate::failure::Failure;
use crate::input::Inputs;
use crate::keys::{IdentityOptions, Keys, RecipientOptions, recipients_of};
use crate::options::Threads;
use crate::output::Destination;
use crate::progress::Progress;
use crate::{message, own_identity};

const MAX_RECIPIENTS: usize = 1024;
const KEY_OPTIONS: [&str; 4] = ["recipient", "recipients_file", "identity", "plugin"];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    recipients: RecipientOptions,
    #[command(flatten)]
    identities: IdentityOptions,
    /// Encrypt with a passphrase, and to nobody else
    #[arg(short, long, conflicts_with_all = KEY_OPTIONS)]
    passphrase: bool,
    /// Take the passphrase from the first line of FILE. With -i, it opens the identity instead
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
    /// Make each guess at the passphrase cost 2^N KiB of memory [default: 18]
    #[arg(long, value_name = "N", conflicts_with_all = KEY_OPTIONS)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=22))]
    work_factor: Option<u8>,
    /// Encrypt to your own identity, and create it if it is missing
    #[arg(long, conflicts_with_all = KEY_OPTIONS)]
    #[arg(conflicts_with_all = ["passphrase", "passphrase_file"])]
    init: bool,
    /// Mix recipients of different strength. The file is as weak as the weakest
    #[arg(long)]
    allow_weaker: bool,
    /// Write text, in age's armor
    #[arg(short, long)]
    armor: bool,
    /// Put a second cipher, such as spring-16 or firekite-h128, under age's. Only noisefloor reads such a file
    #[arg(long, value_name = "SET")]
    cipher: Option<String>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    destination: Destination,
    /// The file to encrypt, into IN.age or IN.nf [default: standard input, to standard output]
    #[arg(value_name = "IN")]
    input: Option<PathBuf>,
}

pub(crate) fn run(arguments: Arguments) -> Result<(), Failure> {
    // All that can be refused without the user's help is refused before a prompt or --init.
    arguments.configure(Vec::new()).map(drop)?;
    if arguments.work_factor.is_some() && !arguments.uses_passphrase() {
        return Err(Failure::usage("--work-factor is for a passphrase; add -p"));
    }
    let mut inputs = Inputs::default();
    let mut input = inputs.open_data(arguments.input.as_deref())?;
    let keys = Keys::new(arguments.passphrase_file.as_deref(), &mut inputs)?;
    let mut recipients = arguments.recipients.load(&keys, &mut inputs)?;
    let identities = arguments.identities.load(&keys, &mut inputs)?;
    // Deriving a great many recipients would only delay their refusal.
    if identities.len() > MAX_RECIPIENTS {
        return Err(Failure::failed("-i: a file has at most 1,024 recipients; name fewer"));
    }
    let beside = || Ok(input.own_path().map(|path| arguments.name(path)));
    let output = match arguments.uses_passphrase() {
        true => arguments.destination.open_before_passphrase(&inputs, beside)?,
        false => arguments.destination.open(&inputs, beside)?,
    };
    output.spare_unless_fed(&input)?;
    if output.is_terminal() && !arguments.armor {
        return Err(Failure::usage(
            "refusing to write binary data to a terminal; use -a for text, or -o FILE",
        ));
    }

    recipients.extend(recipients_of(&identities)?);
    if arguments.uses_passphrase() {
        let passphrase = keys.new_passphrase()?;
        output.spare_locked_identity(Some(&passphrase))?;
        recipients.push(Recipient::passphrase(passphrase));
    } else if keys.has_unused_passphrase() {
        return Err(Failure::usage(
            "a passphrase must be a file's only recipient; drop --passphrase-file or the keys",
        ));
    } else if recipients.is_empty() {
        if arguments.init {
            own_identity::init()?;
        }
        let way_out = "create it with --init, or give -r, -R, -i or -p";
        recipients = own_identity::recipients(&keys, &mut inputs, way_out)?;
    }
    let encryptor = arguments.configure(recipients)?;
    encryptor.warnings().iter().for_each(message::warning);

    input.finish_typing()?;
    let name = input.name.clone();
    let progress = Progress::new(input.length()).hidden_if(output.is_terminal());
    let encrypted = encryptor.encrypt(input.for_sealing().counted(&progress), output.file());
    encrypted.map_err(|error| Failure::converting(&name, &output.name, &error))?;
    output.commit()
}

impl Arguments {
    fn uses_passphrase(&self) -> bool {
        let no_keys = self.recipients.is_empty() && self.identities.is_empty();
        self.passphrase || (self.passphrase_file.is_some() && no_keys)
    }

    fn configure(&self, recipients: Vec<Recipient>) -> Result<Encryptor, Failure> {
        let mut encryptor = Encryptor::new(recipients)
            .allow_weaker(self.allow_weaker)
            .armor(self.armor)
            .threads(self.threads.count());
        if let Some(log2) = self.work_factor {
            encryptor = encryptor.work_factor(log2);
        }
        let Some(name) = &self.cipher else { return Ok(encryptor) };
        encryptor.cipher(name).map_err(|error| Failure::usage(format_args!("--cipher: {error}")))
    }

    fn name(&self, input: &Path) -> PathBuf {
        let mut name = input.as_os_str().to_owned();
        name.push(if self.cipher.is_some() { ".nf" } else { ".age" });
        name.into()
    }
}
