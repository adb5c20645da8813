//! Checks what Flux reads in the folders that get synced.

use indexmap::IndexSet;

use super::inspect::{check_sealed, copy_in_clear};
use super::secret_sources::{SecretSources, used_by};
use super::sops;
use super::unsealed::{encrypt_to, is_in_clear, recipient_list};
use crate::diagnostic::{Diagnostic, Severity, shell_word};
use crate::krm::{self, Identity, path};
use crate::layout::annotation;
use crate::package::{File, Item, Package, generator_files, is_config};
use crate::plan::{Cluster, Decryptor, Pending, SyncedFolder};
use crate::yaml::Node;

/// `cluster_keys` are the cluster's public keys, oldest first.
pub(super) fn check(
    cluster: &Cluster,
    pending: &Pending,
    cluster_keys: &[String],
    sources: &SecretSources<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    for folder in &pending.synced_folders {
        let keys =
            if folder.decryptor == Decryptor::Hub { &cluster.hub.recipients } else { cluster_keys };
        let package = sources.sealer.package;
        let rules = folder.shared_rules(cluster).filter(|_| !keys.is_empty());
        FolderCheck {
            cluster,
            folder,
            keys,
            rules,
            package,
            rekeyed: IndexSet::new(),
            diagnostics,
        }
        .run(pending);
    }
    diagnostics.extend(synced_secret_sources(cluster, pending, sources));
}

struct FolderCheck<'a> {
    cluster: &'a Cluster,
    folder: &'a SyncedFolder,
    /// The public keys of whoever decrypts the folder. Empty if they are unknown.
    keys: &'a [String],
    /// The `.sops.yaml` for all clusters that sync the folder.
    rules: Option<String>,
    package: &'a Package<'a>,
    /// The files of a command that has been suggested already.
    rekeyed: IndexSet<&'a str>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl FolderCheck<'_> {
    fn run(&mut self, pending: &Pending) {
        let package = self.package;
        if !package.has_user_files_below(&self.folder.path) {
            return;
        }
        let mut build = package.build(&self.folder.path);
        self.diagnostics.append(&mut build.failures);
        build.missing.retain(|(file, _)| pending.items.iter().all(|item| item.path != *file));
        self.diagnostics.extend(build.missing.drain(..).map(|(_, warning)| warning));
        let is_relevant = |item: &&Item<'_>| {
            !item.is_generated()
                && (item.is_secret()
                    || item.is_list()
                    || item.marks.is_sealed
                    || is_config(&item.identity))
        };
        for item in build.items.iter().copied().filter(is_relevant) {
            self.check_item(item);
        }
        build.other_objects.iter().for_each(|(file, object)| self.check_object(object, file));
        for (file, kustomization) in &build.kustomizations {
            self.check_generators(file, &kustomization["secretGenerator"]);
        }
        // A Secret in clear is in Git even if the build leaves it out, or reads it as a patch.
        let patches =
            build.files.iter().flat_map(|file| package.in_file(file)).map(|(_, item)| item);
        let mut unbuilt: Vec<&Item<'_>> = package
            .below(&self.folder.path)
            .chain(patches)
            .filter(|item| is_in_clear(item))
            .collect();
        unbuilt.sort_by_key(|item| &item.path);
        unbuilt.into_iter().for_each(|item| self.check_item(item));
    }

    fn warn(&mut self, file: &str, cause: String, remedy: String) {
        self.diagnostics.push(Diagnostic::warning(cause, remedy).in_file(file));
    }

    fn check_item(&mut self, item: &Item<'_>) {
        // sops refuses to encrypt a file of which a part is encrypted.
        if is_in_clear(item)
            && self.package.in_file(&item.path).any(|(_, other)| other.marks.is_sealed)
        {
            let cause = format!("{} is in clear, next to an encrypted document", item.identity);
            let remedy = format!(
                "before you commit, move it to its own file and run `{} FILE`",
                self.encrypt_command()
            );
            return self.warn(&item.path, cause, remedy);
        }
        self.check_object(&item.object(), &item.path);
    }

    fn check_object(&mut self, object: &Node, file: &str) {
        let (identity, encrypt, word) =
            (Identity::of(object), self.encrypt_command(), shell_word(file));
        let has_clear_values = |object: &Node| {
            object["kind"].text() == "Secret"
                && sops::entries(object).any(|(.., value)| !sops::is_ciphertext(value))
        };
        if is_config(&identity) && !krm::Header::of(object).is_local_config {
            let remedy = format!(
                "move it out of {}, or annotate it with `{}: \"true\"`",
                self.folder.path,
                krm::annotation::LOCAL_CONFIG
            );
            self.diagnostics.push(
                Diagnostic::error("Flux would apply this config to the cluster", remedy)
                    .in_file(file),
            );
        } else if sops::is_ciphertext(&object["kind"]) {
            let cause = "the whole file is encrypted, including its `kind` and name, which Flux has to read first";
            self.warn(
                file,
                cause.to_owned(),
                format!("run `sops decrypt -i {word} && {encrypt} {word}` in the package's folder"),
            );
        } else if object["sops"].is_map() {
            let flaw = check_sealed(object).err().filter(|_| identity.kind == "Secret");
            let flaws = flaw.into_iter().chain(copy_in_clear(object));
            self.diagnostics.extend(
                flaws.map(|flaw| Diagnostic { severity: Severity::Warning, ..flaw.in_file(file) }),
            );
            let recipients = sops::recipients(object);
            self.check_access(
                &identity.to_string(),
                file,
                |key| recipients.contains(&key),
                !sops::other_key_kinds(object).is_empty(),
            );
        } else if has_clear_values(object) {
            let remedy =
                format!("before you commit, run `{encrypt} {word}` in the package's folder");
            self.warn(
                file,
                format!("{identity} is in clear, in a folder that gets synced"),
                remedy,
            );
        } else if object["items"].items().iter().any(has_clear_values) {
            let remedy = format!("give each Secret its own file, and run `{encrypt} FILE`");
            self.warn(
                file,
                "this list has a Secret in clear, in a folder that gets synced".to_owned(),
                remedy,
            );
        }
    }

    fn check_generators(&mut self, kustomization: &str, generators: &Node) {
        if generators.items().iter().any(|generator| !generator["literals"].items().is_empty()) {
            let cause = "a `secretGenerator` has `literals`, which are in clear, in a folder that gets synced";
            self.warn(
                kustomization,
                cause.to_owned(),
                "move them to an encrypted file under `envs`".to_owned(),
            );
        }
        for file in generator_files(kustomization, generators) {
            match self.package.text_of(&file) {
                // Each of sops's formats has its recipients as plain text.
                File::Text(text) if text.contains(sops::CIPHERTEXT_PREFIX) => {
                    if sops::has_clear_line(&text) {
                        let cause = "this encrypted file has a line in clear".to_owned();
                        self.warn(
                            &file,
                            cause,
                            "remove the line, and add it with `sops edit`".to_owned(),
                        );
                    }
                    self.check_access(
                        "this file",
                        &file,
                        |key| text.contains(key),
                        !text.contains("age1"),
                    );
                }
                File::Text(_) => {
                    // `.sops.yaml` encrypts only the values of a Secret, and this is not one.
                    let keys: Vec<&str> = self
                        .keys
                        .last()
                        .into_iter()
                        .chain(&self.cluster.hub.recipients)
                        .map(String::as_str)
                        .collect();
                    let remedy = format!(
                        "before you commit, run `sops --config /dev/null encrypt -i --age {} {}` in the package's folder",
                        recipient_list(&keys),
                        shell_word(&file)
                    );
                    self.warn(
                        &file,
                        "a `secretGenerator` reads this file, which is in clear".to_owned(),
                        remedy,
                    );
                }
                File::Missing | File::Link => {
                    let cause = format!(
                        "a `secretGenerator` reads {file}, which is missing or a link, so Flux cannot build the folder"
                    );
                    self.warn(kustomization, cause, "add the file, encrypted".to_owned());
                }
                File::Unknown => {}
            }
        }
    }

    /// A controller may reach a KMS with its cloud identity, so a file that `may_use_kms` passes.
    fn check_access(
        &mut self,
        subject: &str,
        file: &str,
        is_recipient: impl Fn(&str) -> bool,
        may_use_kms: bool,
    ) {
        let cluster = self.cluster;
        let name = &cluster.name;
        if self.folder.decryptor == Decryptor::Nobody {
            let remedy = "deliver it through `secrets`, or use `flux` with a `cluster.key`";
            self.warn(
                file,
                format!("{subject} is sealed, and {name} has no key to decrypt it"),
                remedy.to_owned(),
            );
        } else if let Some(newest) = self.keys.last()
            && !may_use_kms
            && !self.rekeyed.contains(file)
            && !self.keys.iter().any(|key| is_recipient(key))
        {
            if let Some(command) = self.rekey_command(file) {
                let cause =
                    format!("{subject} is not sealed to the key of every cluster that syncs it");
                let warning =
                    Diagnostic::warning(cause, format!("run `{command}` in the package's folder"));
                return self.diagnostics.push(warning.in_file(file).about(name));
            }
            let (owner, keys) = match self.folder.decryptor {
                Decryptor::Hub => ("the hub", self.keys.join(",")),
                _ => (name.as_str(), newest.clone()),
            };
            let remedy = format!(
                "run `sops rotate -i --add-age {keys} {}` in the package's folder",
                shell_word(file)
            );
            self.warn(
                file,
                format!("{subject} is not sealed to the key of {owner}, which cannot decrypt it"),
                remedy,
            );
        }
    }

    /// One command for all sealed files of a shared folder. It replaces their keys, so it is not
    /// for a folder outside the package, which other packages may share too.
    fn rekey_command(&mut self, file: &str) -> Option<String> {
        let sealed = self.package.below(&self.folder.path).filter(|item| item.marks.is_sealed);
        let files: IndexSet<&str> = sealed.map(|item| item.path.as_str()).collect();
        let rules = shell_word(self.rules.as_ref().filter(|_| files.contains(file))?);
        self.rekeyed = files;
        let files = Vec::from_iter(self.rekeyed.iter().copied().map(shell_word));
        Some(format!("sops --config {rules} updatekeys -y {}", files.join(" ")))
    }

    fn encrypt_command(&self) -> String {
        if let Some(rules) = &self.rules {
            return format!("sops --config {} encrypt -i", shell_word(rules));
        }
        match self.folder.decryptor {
            Decryptor::Controller => {
                format!("sops encrypt -i --encrypted-regex '{}'", sops::VALUES_REGEX)
            }
            Decryptor::Cluster if !self.cluster.layout.has_folders() => {
                let keys = self.keys.last().into_iter().chain(&self.cluster.hub.recipients);
                encrypt_to(&keys.map(String::as_str).collect::<Vec<_>>())
            }
            Decryptor::Cluster => {
                format!("sops --config {} encrypt -i", self.cluster.layout.sops_config_file())
            }
            Decryptor::Hub | Decryptor::Nobody => encrypt_to(&self.cluster.hub.recipients()),
        }
    }
}

/// We seal a secret source only to the hub's keys, so a cluster that syncs it cannot decrypt it.
fn synced_secret_sources(
    cluster: &Cluster,
    pending: &Pending,
    sources: &SecretSources<'_>,
) -> impl Iterator<Item = Diagnostic> {
    pending.items.iter().flat_map(used_by).filter_map(|(name, field)| {
        let source = sources.get(cluster, name)?;
        krm::annotation::get(&source.sealed, annotation::SEALED)?;
        let folder = pending.synced_folders.iter().find(|folder| {
            folder.decryptor != Decryptor::Hub && path::below(&source.file, &folder.path).is_some()
        })?;
        let cause = format!(
            "this secret source is in {}, which the cluster syncs but could not decrypt",
            folder.path
        );
        Some(
            Diagnostic::error(cause, "move it to the top of the package")
                .at(field)
                .in_file(&source.file),
        )
    })
}
