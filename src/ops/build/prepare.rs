//! Finds the files that a build needs, as far as a Flux source would have them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use memchr::memmem;
use sha2::{Digest as _, Sha256};

use crate::api::kustomization_file::{FileOrText, KustomizationFile, is_remote};
use crate::api::meta::stub;
use crate::api::source::is_left_out_of_sources;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::path;
use crate::layout::{LISTING, annotation};
use crate::package::{Build, CONFIG_API_VERSION, Package, PackageSource};
use crate::plan::applied::{Digest, Inputs, Outcome, REMOTE_BASE};
use crate::workspace::{Checkout, Ignore, PackageDisk};
use crate::yaml::{self, Node};

const FLUX_KUSTOMIZATION: &str = "kustomize.toolkit.fluxcd.io/v";

/// A folder to build.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    /// Absolute. Every other path starts here, and nothing outside it is read.
    pub root: PathBuf,
    /// Whether `root` is the top of a Git checkout.
    pub is_checkout: bool,
    pub folder: String,
    /// What to build in place of the folder's own kustomization, relative to the folder.
    pub resources: Option<Vec<String>>,
    pub components: Vec<String>,
    /// The source's own patterns.
    pub ignore: Vec<String>,
    /// Only `apply` needs what they have.
    pub fetches_remote_bases: bool,
}

#[derive(Default)]
pub struct Prepared {
    pub root: PathBuf,
    pub folder: String,
    pub inputs: Arc<Inputs>,
    /// The file of the folder's kustomization, which is among `rewritten`.
    pub kustomization: String,
    /// The files that the build gets with this content, whatever the repository has.
    pub rewritten: BTreeMap<String, Node>,
    /// The files that the build reads and the disk has, but a Flux source would not.
    pub left_out: Vec<String>,
    pub fetches_remote_bases: bool,
    /// What is known without a build.
    pub outcome: Option<Outcome>,
    /// The same for any two folders that build alike.
    pub digest: Digest,
}

struct Reader<'r> {
    selection: &'r Selection,
    /// It has no items, and so reads every file from disk.
    package: Package<'r>,
    ignore: Ignore,
}

pub fn prepare(selection: &Selection) -> Prepared {
    let checkout = if selection.is_checkout { Checkout::around(&selection.root) } else { None };
    let disk = Box::new(PackageDisk::new(&selection.root, checkout.as_ref()));
    let reader = Reader {
        selection,
        package: Package::new(Vec::new(), PackageSource { disk, ..PackageSource::default() }),
        ignore: Ignore::parse("", &selection.ignore.join("\n")),
    };
    let mut prepared = Prepared {
        root: selection.root.clone(),
        folder: selection.folder.clone(),
        fetches_remote_bases: selection.fetches_remote_bases,
        ..Prepared::default()
    };
    prepared.outcome = reader.fill(&mut prepared).err();
    prepared
}

impl Reader<'_> {
    fn fill(&self, prepared: &mut Prepared) -> Result<(), Outcome> {
        let Selection { folder, resources, components, .. } = self.selection;
        let names = path::KUSTOMIZATION_NAMES.map(|name| path::join(folder, name));
        let own = names.into_iter().find(|file| resources.is_none() && self.is_in_source(file));
        let listed = match (&own, resources) {
            (Some(_), _) => vec![String::new()],
            (None, Some(resources)) => resources.clone(),
            (None, None) => self.scan()?,
        };
        let entries = listed.iter().chain(components).map(|entry| path::join(folder, entry));
        let build = self.package.build_of(Vec::from_iter(entries).iter().map(String::as_str));
        prepared.inputs = Arc::new(self.inputs_of(&build, &mut prepared.left_out));
        self.check_limits(&build)?;

        let kustomization = match &own {
            Some(file) => self.parse(file)?,
            None => Node::pairs([("resources", Node::of(&listed))]),
        };
        prepared.kustomization = own.unwrap_or_else(|| path::join(folder, LISTING));
        prepared.rewritten.insert(prepared.kustomization.clone(), kustomization);
        for (file, _) in &prepared.inputs.remote {
            if !prepared.fetches_remote_bases && self.is_in_source(file) {
                replace_remote_bases(file, self.parse(file)?, &mut prepared.rewritten);
            }
        }
        prepared.digest = digest_of(prepared);
        Ok(())
    }

    /// What Flux lists for a folder that has no kustomization, relative to that folder.
    fn scan(&self) -> Result<Vec<String>, Outcome> {
        let folder = &self.selection.folder;
        let mut all = self.package.disk.unignored_files_below(folder);
        all.retain(|file| self.is_in_source(file));
        if all.is_empty() {
            return Err(Outcome::Missing);
        }
        let (files, folders) =
            self.package.scan_among(all.iter().map(String::as_str).collect(), folder);
        let entries: BTreeSet<&str> = files.into_iter().chain(folders).collect();
        // The prefix keeps kustomize from taking a name for a URL.
        Ok(entries
            .into_iter()
            .map(|entry| format!("./{}", path::relative(folder, entry)))
            .collect())
    }

    fn is_in_source(&self, file: &str) -> bool {
        let disk = &self.package.disk;
        let on_disk = self.selection.root.join(file);
        // A source has no symbolic links, and so no files behind one.
        let is_regular =
            on_disk.is_file() && on_disk.canonicalize().is_ok_and(|real| real == on_disk);
        is_regular
            && !is_left_out_of_sources(file)
            && !disk.is_git_ignored(file)
            && !disk.is_source_ignored(file)
            && !self.ignore.covers(file, false)
            && !path::ancestors(file)
                .any(|folder| !folder.is_empty() && self.ignore.covers(folder, true))
    }

    fn inputs_of(&self, build: &Build<'_>, left_out: &mut Vec<String>) -> Inputs {
        let mut files = BTreeSet::from_iter(build.files.iter().cloned());
        let mut inputs = Inputs::default();
        for (file, kustomization) in &build.kustomizations {
            // kustomize fails if a folder has two.
            files
                .extend(path::KUSTOMIZATION_NAMES.map(|name| path::join(path::folder(file), name)));
            let urls = named_by(kustomization).into_iter().filter(|entry| is_remote(entry));
            inputs.remote.extend(urls.map(|url| (file.clone(), url.to_owned())));
        }
        for file in files.into_iter().filter(|file| !path::is_outside(file)) {
            let on_disk = self.selection.root.join(&file);
            if !self.is_in_source(&file) {
                if on_disk.is_file() {
                    left_out.push(file);
                }
            } else if let Ok(bytes) = fs::read(on_disk) {
                let has = |text: &str| memmem::find(&bytes, text.as_bytes()).is_some();
                inputs.may_have_flux_kustomizations |= has(FLUX_KUSTOMIZATION);
                if has(annotation::ID) {
                    inputs.generated_files.insert(file.clone());
                } else {
                    inputs.may_have_charts |= has("oci://") || has("kind: HelmChart");
                }
                inputs.files.insert(file, Sha256::digest(bytes).into());
            }
        }
        inputs
    }

    /// kustomize would fetch any URL, read any file of this machine, and expand bases without end.
    fn check_limits(&self, build: &Build<'_>) -> Result<(), Outcome> {
        if let Some(refusal) = build.refusal() {
            return Err(Outcome::Failed(refusal.clone()));
        }
        let is_outside = build.files.iter().any(|file| path::is_outside(file));
        if is_outside && !self.selection.is_checkout {
            let reason = "it reads files outside the package, which is in no Git checkout";
            return Err(Outcome::Unseen(reason.to_owned()));
        }
        let mut inputs = build.kustomizations.iter().flat_map(|(_, each)| each.inputs());
        let mut plugins = build.kustomizations.iter().flat_map(|(_, each)| &each.plugins);
        let needs_remote_file = inputs.any(is_remote)
            || plugins.any(|plugin| matches!(plugin, FileOrText::File(entry) if is_remote(entry)));
        if needs_remote_file && !self.selection.fetches_remote_bases {
            return Err(Outcome::Unseen("it reads a patch or another input from a URL".to_owned()));
        }
        let escapes = |(file, kustomization): &&(String, KustomizationFile)| {
            named_by(kustomization).into_iter().any(|entry| {
                entry.starts_with('/') || path::is_outside(&path::join(path::folder(file), entry))
            })
        };
        let file = match build.kustomizations.iter().find(escapes) {
            Some((file, _)) => file,
            None if is_outside => &self.selection.folder,
            None => return Ok(()),
        };
        let cause = "this names a file outside the repository, so Flux cannot build the folder";
        let error = Diagnostic::new(Code::BROKEN_FOLDER, cause, "use a relative path inside it");
        Err(Outcome::Failed(error.in_file(file)))
    }

    fn parse(&self, file: &str) -> Result<Node, Outcome> {
        match yaml::parse(&self.package.text_of(file).into_text()) {
            Ok(kustomization @ (Node::Map(_) | Node::Null)) => Ok(kustomization),
            _ => {
                let cause = "this kustomization is not a YAML map, so Flux cannot build the folder";
                Err(Outcome::Failed(
                    Diagnostic::new(Code::BROKEN_FOLDER, cause, "fix it").in_file(file),
                ))
            }
        }
    }
}

/// Every file, folder and URL that it names.
fn named_by(kustomization: &KustomizationFile) -> Vec<&str> {
    let mut all = Vec::from_iter(kustomization.entries().chain(kustomization.inputs()));
    for plugin in &kustomization.plugins {
        if let FileOrText::File(entry) = plugin {
            all.push(entry);
        }
    }
    all
}

/// Nothing is fetched. One object stands for each remote base, so that `diff` sees it go or move.
fn replace_remote_bases(
    file: &str,
    mut kustomization: Node,
    rewritten: &mut BTreeMap<String, Node>,
) {
    for field in ["resources", "bases", "components"] {
        let Some(entries) = kustomization.remove(field) else { continue };
        let mut kept = Vec::new();
        for (number, entry) in entries.into_items().into_iter().enumerate() {
            if !is_remote(entry.text()) {
                kept.push(entry);
            } else if field != "components" {
                let name = format!(".remote-{field}-{number}.yaml");
                let url = entry.text().split('?').next().unwrap_or_default();
                let stand_in = stub(CONFIG_API_VERSION, REMOTE_BASE, "", url);
                rewritten.insert(path::join(path::folder(file), &name), stand_in);
                kept.push(name.into());
            }
        }
        kustomization.set(field, Node::List(kept));
    }
    rewritten.insert(file.to_owned(), kustomization);
}

fn digest_of(prepared: &Prepared) -> Digest {
    let mut hasher = Sha256::new();
    hasher.update(yaml::to_json(&Node::of(&(&prepared.folder, &prepared.rewritten))));
    for (file, digest) in &prepared.inputs.files {
        hasher.update([file.as_bytes(), b"\0", digest].concat());
    }
    hasher.finalize().into()
}
