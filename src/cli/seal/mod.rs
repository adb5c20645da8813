//! `seal CONFIG [SECRET_FILE...]`: puts keys and Secrets into the config itself, sealed.

mod leaks;
mod overlay;
mod secret_files;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use super::config_file;
use super::console::{Console, Exit};
use super::folder::{self, Lock};
use super::folder::{Checkout, Folder, PackageDisk};
use super::progress::Progress;
use crate::check::Reseal;
use crate::config::ConfigInput;
use crate::diagnostic::{Code, Diagnostic, abbreviate, consolidate, has_error};
use crate::krm::Identity;
use crate::layout::ItemId;
use crate::package::is_config;
use crate::package::public_keys;
use crate::package::{Invocation, NewKeys, Purpose};
use crate::pipeline::{self, Environment};
use crate::plan::EmbeddedSecrets;
use crate::secrets::Embedding;
use crate::secrets::{Keyring, SecretFile};
use crate::yaml::{self, Node};

const MAX_LINES: usize = 40;

/// A config's file, with its Secrets up to date.
pub struct SealedConfig {
    pub file: PathBuf,
    /// `None` if it does not change.
    pub text: Option<String>,
    /// Whether it is a patch for another config.
    pub is_overlay: bool,
    /// Those that have a generated key in it.
    pub clusters: Vec<String>,
    /// For `rekey`: the files that its clusters sync, if no render looks after them.
    pub reseals: Vec<(PathBuf, Reseal)>,
    /// A line for each change.
    changes: Vec<String>,
}

pub fn run(target: &Path, files: &[PathBuf], console: &mut Console<'_>) -> Result<Exit> {
    let name = target.display().to_string();
    let real = target.canonicalize().with_context(|| format!("cannot open {name}"))?;
    ensure!(!real.is_dir(), "{name} is a folder; name the config's file");
    let _lock = real.parent().map(Lock::take);

    let invocation = Invocation::render_in(target.parent().unwrap_or(target));
    let mut diagnostics = Vec::new();
    let sealed =
        update(&real, &name, files, &invocation, &console.users_keyring(), &mut diagnostics)?;
    consolidate(&mut diagnostics);
    let code = console.report(&diagnostics);
    let Some(sealed) = sealed.filter(|_| !has_error(&diagnostics)) else { return Ok(code) };

    let mut lines = abbreviate(&sealed.changes, MAX_LINES);
    lines.extend(diagnostics.iter().filter(|note| note.is_note()).map(ToString::to_string));
    if let Some(text) = &sealed.text {
        folder::replace_file(&real, text).with_context(|| format!("cannot update {name}"))?;
        lines.push(format!("Updated {name}."));
    } else {
        lines.push("Nothing changed.".to_owned());
    }
    console.print(lines.into_iter().map(|line| line + "\n"))?;
    Ok(code)
}

/// Seals the Secrets in `files` and the clusters' keys into the configs in `file`, which is absolute
/// and is called `name` in messages. It writes nothing.
pub fn update(
    file: &Path,
    name: &str,
    files: &[PathBuf],
    invocation: &Invocation,
    keyring: &Keyring,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Option<SealedConfig>> {
    let original = config_file::read_text(file)?;
    let documents = match folder::documents_of(name, &original) {
        Ok(documents) => documents,
        Err(error) => {
            diagnostics.push(folder::invalid_yaml(error, "fix the file").in_file(name));
            return Ok(None);
        }
    };
    let mut configs: Vec<(usize, ConfigInput)> = documents.into_iter().enumerate().collect();
    configs.retain(|(_, each)| is_config(&Identity::of(&each.object)));
    ensure!(
        !configs.is_empty(),
        "{name} has no config of `kind: ClusterBootstrap`; name the config first, and then the Secrets"
    );

    let secrets = secret_files::read(files, diagnostics)?;
    let environment = Environment { keyring, now: SystemTime::now(), progress: &|_| {} };
    let mut text = original.clone();
    let mut sealed = SealedConfig {
        file: file.to_owned(),
        text: None,
        is_overlay: false,
        clusters: Vec::new(),
        reseals: Vec::new(),
        changes: Vec::new(),
    };
    let mut unnamed: Vec<_> = secrets.iter().collect();
    for (index, ConfigInput { mut object, source }) in configs {
        let (base, mut whole) = overlay::resolve(file, &object)?;
        whole.entry("spec").remove("part");
        let folder = config_file::related_package(file, &whole)?;
        let mut package = folder.package(&Progress::start(false), diagnostics);
        package.invocation = invocation.clone();
        let mut found = leaks::around(file, files);
        let config = ConfigInput { object: whole.clone(), source };
        let embedded = pipeline::embed(&package, config, &secrets, &environment, &mut found);
        diagnostics.append(&mut found);
        let Some(Embedding { secrets: embedded, unused }) = embedded else { continue };

        sealed.is_overlay |= !base.is_null();
        sealed.changes.extend(describe(&whole["spec"], &embedded, &base["spec"], &unused));
        let is_keyed = |name: &&String| embedded.generated_for(name, &ItemId::KEY).is_some();
        let keyed = embedded.generated.keys().filter(is_keyed);
        sealed.clusters.extend(keyed.filter(|name| !unused.contains(name)).cloned());
        diagnostics.extend(unused_entries(unused, &base["spec"]).map(|found| found.in_file(name)));
        unnamed.retain(|secret| !embedded.sources.contains_key(secret.name()));
        if invocation.purpose == Purpose::Rekey && package.clusters().next().is_none() {
            sealed.reseals.extend(synced_reseals(
                file,
                whole,
                &embedded,
                invocation,
                &environment,
            )?);
        }
        if store(embedded, &base["spec"], &mut object) {
            text = yaml::edit(&text, index, &object).with_context(|| {
                format!(
                    "cannot edit {name} and keep its layout; write the config and its `spec` in block style, without an anchor on `spec`"
                )
            })?;
        }
    }
    if !has_error(diagnostics) {
        diagnostics.extend(unnamed.into_iter().map(unnamed_secret));
    }
    sealed.text = (text != original).then_some(text);
    Ok(Some(sealed))
}

fn unused_entries(mut unused: Vec<String>, base: &Node) -> Option<Diagnostic> {
    unused.retain(|entry| base["generated"][entry].is_null());
    if unused.is_empty() {
        return None;
    }
    let cause = format!("no cluster uses {} in spec.generated", abbreviate(&unused, 20).join(", "));
    let remedy =
        "list it with `state: absent`, or remove the entry if nothing is sealed to that key";
    Some(Diagnostic::new(Code::FORGOTTEN_CLUSTER, cause, remedy))
}

fn unnamed_secret(secret: &SecretFile) -> Diagnostic {
    let cause = format!("the config does not use the Secret {}", secret.name());
    let remedy = format!("name it where it is needed, as in `auth: {{seal: {}}}`", secret.name());
    Diagnostic::new(Code::INVALID_SECRET, cause, remedy).in_file(&secret.file)
}

fn synced_reseals(
    file: &Path,
    mut config: Node,
    embedded: &EmbeddedSecrets,
    invocation: &Invocation,
    environment: &Environment<'_>,
) -> Result<Vec<(PathBuf, Reseal)>> {
    let root = config_file::package_of(file, &config)?;
    let (folder, checkout) = (Folder::read(&root)?, Checkout::around(&root));
    let disk = PackageDisk::new(&root, checkout.as_ref());
    let mut package = folder.package(&Progress::start(false), &mut Vec::new());
    package.disk = &disk;
    package.invocation = Invocation { new_keys: NewKeys::default(), ..invocation.clone() };
    let old_entries = config["spec"]["generated"].clone();
    store(embedded.clone(), &Node::Null, &mut config);
    let config = ConfigInput { object: config, source: None };
    let mut reseals = pipeline::synced_reseals(&package, config, environment);
    // The user's key may decrypt only the entries as they were.
    let old_keys = || old_entries.entries().iter().flat_map(|(_, secrets)| secrets.items());
    for reseal in &mut reseals {
        let opens_it =
            |key: &&Node| public_keys(key).iter().any(|own| reseal.present.contains(own));
        reseal.cluster_key = old_keys().find(opens_it).cloned();
    }
    Ok(reseals.into_iter().map(|reseal| (root.join(&reseal.file), reseal)).collect())
}

/// Writes into `config` whatever it does not inherit from `base`. Returns whether that changed it.
fn store(embedded: EmbeddedSecrets, base: &Node, config: &mut Node) -> bool {
    let before = config["spec"].clone();
    let sealed = Node::List(embedded.sources.into_values().collect());
    // kustomize replaces a list as a whole, and merges a map.
    if sealed.items() != base["sealed"].items() || !before["sealed"].is_null() {
        config.entry("spec").set("sealed", sealed);
    }
    let inherited = by_key(&base["generated"]);
    let own = embedded
        .generated
        .into_iter()
        .filter(|(key, secret)| inherited.get(&**key) != Some(&secret));
    match Node::pairs(own) {
        own if !own.entries().is_empty() => config.entry("spec").set("generated", own),
        _ if before["generated"].is_null() => {}
        _ => _ = config.entry("spec").remove("generated"),
    }
    config["spec"] != before
}

fn by_key(map: &Node) -> IndexMap<&str, &Node> {
    map.entries().iter().map(|(key, value)| (&**key, value)).collect()
}

fn describe(spec: &Node, new: &EmbeddedSecrets, base: &Node, unused: &[String]) -> Vec<String> {
    let sources =
        spec["sealed"].items().iter().map(|secret| (secret["metadata"]["name"].text(), secret));
    let mut lines = Vec::new();
    for (field, old, new) in [
        ("sealed", sources.collect(), &new.sources),
        ("generated", by_key(&spec["generated"]), &new.generated),
    ] {
        let changed = new.iter().filter(|(name, secret)| old.get(name.as_str()) != Some(secret));
        lines.extend(changed.map(|(name, _)| {
            format!(
                "{} {name} in spec.{field}",
                if old.contains_key(name.as_str()) { "updated" } else { "added" }
            )
        }));
        lines.extend(old.keys().filter(|name| !new.contains_key(**name)).map(|name| {
            match base[field][name].is_null() {
                true => format!("removed {name} from spec.{field}"),
                false => format!("{name} stays in spec.{field} of the base"),
            }
        }));
    }
    let inherited = base["generated"].entries().iter().filter(|(name, _)| {
        new.generated.contains_key(&**name) && !unused.iter().any(|other| other == name)
    });
    lines.extend(inherited.map(|(name, _)| {
        format!("{name} has its key from the base; give another cluster another name")
    }));
    lines
}
