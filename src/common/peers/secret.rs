//! The secret by which the processes of a cluster know each other.

use std::io::{self, ErrorKind, Write};

use super::Hosts;
use crate::common::slurm::variable;
use crate::common::{Result, private, refuse};

/// The variable that holds it.
pub(crate) const SECRET: &str = "LINKFOLD_SECRET";
/// Whoever records a handshake can try any number of guesses.
const SHORTEST: usize = 16;

/// That of the environment or, on one machine, one that only this user can read.
pub(crate) fn secret_for(hosts: &Hosts) -> Result<String> {
    let advice = "make one with `openssl rand -hex 16`, and give every process the same";
    match variable(SECRET) {
        Some(secret) if secret.len() >= SHORTEST => Ok(secret),
        Some(_) => refuse!("{SECRET} must have at least {SHORTEST} characters: {advice}"),
        None if !hosts.are_loopback() => {
            refuse!("a cluster that leaves this machine needs {SECRET}: {advice}")
        }
        None => match of_user() {
            Ok(secret) => Ok(secret),
            Err(error) => refuse!(
                "no secret can be kept in the user's cache folder ({error}), so set {SECRET}: {advice}"
            ),
        },
    }
}

/// Of several processes that make it at once, the first one wins.
fn of_user() -> io::Result<String> {
    let folder = private::cache()?;
    let path = folder.join("cluster-secret");
    if !path.exists() {
        let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
        draft.write_all(private::token()?.as_bytes())?;
        draft.as_file().sync_all()?;
        match draft.persist_noclobber(&path) {
            Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => return Err(failure.error),
            _ => {}
        }
    }
    let secret = std::fs::read_to_string(path)?;
    if secret.len() < SHORTEST { Err(ErrorKind::InvalidData.into()) } else { Ok(secret) }
}
