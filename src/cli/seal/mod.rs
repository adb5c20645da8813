//! `seal CONFIG [SECRET_FILE...]`: puts keys and Secrets into the config itself, sealed.

mod overlay;
mod secret_files;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;

use super::config_file;
use super::console::{Console, Exit};
use super::folder::{self, Lock};
use crate::config::ConfigInput;
use crate::diagnostic::{Diagnostic, Severity, abbreviate, consolidate, has_error};
use crate::krm::Identity;
use crate::package::is_config;
use crate::pipeline::{self, Environment};
use crate::plan::EmbeddedSecrets;
use crate::secrets::Embedding;
use crate::yaml::{self, Node};

const MAX_LINES: usize = 40;

pub fn run(target: &Path, files: &[PathBuf], console: &mut Console<'_>) -> Result<Exit> {
    let name = target.display().to_string();
    let real = target.canonicalize().with_context(|| format!("cannot open {name}"))?;
    ensure!(!real.is_dir(), "{name} is a folder; name the config's file");
    let _lock = real.parent().map(Lock::take);
    let original = config_file::read_text(target)?;
    let documents = match folder::documents_of(&name, &original) {
        Ok(documents) => documents,
        Err(error) => {
            return Ok(
                console.report(&[folder::invalid_yaml(error, "fix the file").in_file(&name)])
            );
        }
    };
    let configs = documents
        .into_iter()
        .enumerate()
        .filter(|(_, each)| is_config(&Identity::of(&each.object)));
    let configs: Vec<(usize, ConfigInput)> = configs.collect();
    ensure!(
        !configs.is_empty(),
        "{name} has no config of `kind: ClusterBootstrap`; name the config first, and then the Secrets"
    );

    let mut diagnostics = Vec::new();
    let secrets = secret_files::read(files, &mut diagnostics)?;
    let environment = Environment {
        keyring: &console.users_keyring(),
        now: SystemTime::now(),
        progress: &|_| {},
    };
    let (mut text, mut lines) = (original.clone(), Vec::new());
    let mut unnamed: Vec<_> = secrets.iter().collect();
    for (index, ConfigInput { mut object, source }) in configs {
        let (base, mut whole) = overlay::resolve(&real, &object)?;
        whole.entry("spec").remove("part");
        let folder = config_file::related_package(target, &whole)?;
        let (package, mut found) =
            (folder.package(&console.progress(), &mut diagnostics), Vec::new());
        let config = ConfigInput { object: whole.clone(), source };
        let embedded = pipeline::embed(&package, config, &secrets, &environment, &mut found);
        diagnostics.append(&mut found);
        let Some(Embedding { secrets: embedded, mut unused }) = embedded else { continue };
        lines.extend(describe(&whole["spec"], &embedded, &base["spec"], &unused));
        unused.retain(|entry| base["spec"]["generated"][entry].is_null());
        diagnostics.extend((!unused.is_empty()).then(|| {
            let cause =
                format!("no cluster uses {} in spec.generated", abbreviate(&unused, 20).join(", "));
            Diagnostic::warning(
                cause,
                "name it again to keep its key in step with `hub.recipients`, or list it once with `state: absent` to remove its key",
            )
            .in_file(&name)
        }));
        unnamed.retain(|secret| !embedded.sources.contains_key(secret.name()));
        if store(embedded, &base["spec"], &mut object) {
            let Some(edited) = yaml::edit(&text, index, &object) else {
                bail!(
                    "cannot edit {name} and keep its layout; write the config and its `spec` in block style, without an anchor on `spec`"
                );
            };
            text = edited;
        }
    }
    if !has_error(&diagnostics) {
        diagnostics.extend(unnamed.into_iter().map(|secret| {
            let cause = format!("the config does not use the Secret {}", secret.name());
            Diagnostic::error(
                cause,
                format!("name it where it is needed, as in `auth: {{seal: {}}}`", secret.name()),
            )
            .in_file(&secret.file)
        }));
    }
    consolidate(&mut diagnostics);
    let code = console.report(&diagnostics);
    if has_error(&diagnostics) {
        return Ok(code);
    }
    let mut lines = abbreviate(&lines, MAX_LINES);
    lines.extend(
        diagnostics.iter().filter(|note| note.severity == Severity::Info).map(ToString::to_string),
    );
    if text == original {
        lines.push("Nothing changed.".to_owned());
    } else {
        folder::replace_file(&real, &text).with_context(|| format!("cannot update {name}"))?;
        lines.push(format!("Updated {name}."));
    }
    console.print(lines.into_iter().map(|line| line + "\n"))?;
    Ok(code)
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
