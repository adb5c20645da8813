//! A secret in clear, and the error that it becomes.

use super::seal_command;
use crate::check::synced::Reader;
use crate::diagnostic::{Code, Diagnostic, shell_word};
use crate::package::Package;
use crate::plan::Decryptor;
use crate::yaml::Position;

pub struct Leak {
    /// Its file, or its object if the host gives no paths.
    pub place: String,
    pub position: Option<Position>,
    pub cause: String,
    pub remedy: Remedy,
}

pub enum Remedy {
    /// Encrypt the values of the file's Secrets.
    SealManifest,
    /// Encrypt all of a file that a generator reads.
    SealWholeFile,
    Other(&'static str),
}

impl Leak {
    pub fn new(place: &str, cause: impl Into<String>, remedy: Remedy) -> Leak {
        Leak { place: place.to_owned(), position: None, cause: cause.into(), remedy }
    }

    pub fn is_generator_input(&self) -> bool {
        matches!(self.remedy, Remedy::SealWholeFile)
    }

    /// `hub_keys` are for a file that nobody syncs.
    pub fn report<'r>(
        self,
        reader_of: impl Fn(&str) -> Option<Reader<'r>>,
        hub_keys: &[String],
        package: &Package<'_>,
    ) -> Diagnostic {
        let remedy = self.remedy(reader_of(&self.place), hub_keys, package);
        let mut error = Diagnostic::new(Code::CLEAR_SECRET, self.cause, remedy);
        error.position = self.position;
        if package.host.has_files {
            error = error.in_file(&self.place);
        }
        error.unless_allowed(self.place)
    }

    fn remedy(
        &self,
        reader: Option<Reader<'_>>,
        hub_keys: &[String],
        package: &Package<'_>,
    ) -> String {
        let run = |command: String| {
            format!("run `{command} {}` in the package's folder", shell_word(&self.place))
        };
        match (&self.remedy, reader) {
            (Remedy::Other(remedy), _) => (*remedy).to_owned(),
            _ if !package.host.has_files => {
                "encrypt it with sops, or add it to the config with `bootstrap-cluster seal`".into()
            }
            (_, Some(Reader::Cluster(_, folder))) if folder.decryptor == Decryptor::Nobody => {
                "move it out of the synced folder and deliver it through `secrets`, since the cluster has no key".into()
            }
            (Remedy::SealWholeFile, _) => run(seal_command::for_whole_file(reader, hub_keys, package)),
            (Remedy::SealManifest, Some(_)) => run(seal_command::for_manifest(reader, hub_keys, package)),
            (Remedy::SealManifest, None) => format!(
                "keep it out of Git, have a render seal it through a `seal` field, or {}",
                run(seal_command::for_manifest(None, hub_keys, package))
            ),
        }
    }
}
