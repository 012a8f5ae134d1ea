//! An expanded key, with its pseudorandom function and generator.

use core::fmt;

use subtle::{Choice, ConstantTimeEq};
use zeroize::ZeroizeOnDrop;

use super::{Keystream, Params, expand, kernel, ring};
use crate::cpu::Cpu;
use crate::set::Row;
use crate::{Error, Secret, Set};

/// A key of one SPRING set, for use without a nonce.
///
/// [`Key::prf`] and [`Key::prg`] give the same blocks, so use a key for only one of them.
///
/// ```
/// use noisefloor::Set;
/// use noisefloor::spring::Key;
///
/// let key = Key::new(Set::by_name("spring-16")?, &[7; 32])?;
/// let mut blocks = [0; 2 * 56];
/// key.prg(&mut blocks)?;
/// assert_eq!(key.prf(1)?.as_bytes(), &blocks[56..]);
/// # Ok::<(), noisefloor::Error>(())
/// ```
#[derive(Clone)]
pub struct Key {
    cpu: Cpu,
    params: &'static Params,
    full: Secret,
}

impl Key {
    /// Expands a key, whose bytes must be uniformly random. Its length selects its form:
    ///
    /// | bytes | form |
    /// |---|---|
    /// | 32 | A seed for SHAKE256. Prefer this form. |
    /// | 384 | Circular: it grows by its own output, which needs a further assumption. |
    /// | 640 | Ladder: it generates a longer key, three times over. |
    /// | 8320 | The full key itself. |
    ///
    /// # Errors
    ///
    /// [`Error::UnknownSet`] if the set is not SPRING's, and [`Error::Invalid`] for another length.
    pub fn new(set: impl Into<Set>, key: &[u8]) -> Result<Self, Error> {
        Self::on(Cpu::current(), set.into(), key)
    }

    pub(super) fn on(cpu: Cpu, set: Set, key: &[u8]) -> Result<Self, Error> {
        let params = set.spring().ok_or(Error::UnknownSet)?;
        Ok(Self { cpu, params, full: expand::expand(cpu, params, key)? })
    }

    /// The set that the key belongs to.
    pub fn set(&self) -> Set {
        Set(Row::Spring(self.params))
    }

    /// The expanded key, which [`Key::new`] takes back. No part of it may be published.
    pub fn full_key(&self) -> &Secret {
        &self.full
    }

    /// The block for input `x`, which may be secret, padded with zero bits to whole bytes.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownSet`] if the set defines no function. The sets `spring-P` all do.
    pub fn prf(&self, x: u64) -> Result<Secret, Error> {
        let mut y = Secret::zeroed(self.params.block());
        let units = ring::units(self.full.as_bytes());
        kernel::block(self.cpu, self.params.b, &units[0], &units[1..], x, y.as_mut_bytes());
        Ok(y)
    }

    /// Fills `out` with the start of the generator's output. Every call gives the same bytes.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownSet`] if the set defines no generator. The sets `spring-P` all do.
    pub fn prg(&self, out: &mut [u8]) -> Result<(), Error> {
        out.fill(0);
        Keystream::with_units(self.cpu, self.params, self.full.as_bytes()).xor(0, out);
        Ok(())
    }
}

impl ZeroizeOnDrop for Key {}

impl ConstantTimeEq for Key {
    fn ct_eq(&self, other: &Self) -> Choice {
        Choice::from(u8::from(self.set() == other.set())) & self.full.ct_eq(&other.full)
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.ct_eq(other).into()
    }
}

impl Eq for Key {}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").field("set", &self.set()).finish_non_exhaustive()
    }
}
