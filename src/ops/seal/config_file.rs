//! Brings the Secrets of the configs in one file up to date. It writes nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use super::entries::{self, EntryChange};
use super::leaks;
use super::overlay::{self, Overlay};
use crate::check::Reseal;
use crate::config::ConfigInput;
use crate::diagnostic::{Code, Diagnostic, Severity, abbreviate, has_error};
use crate::krm::Identity;
use crate::layout::ItemId;
use crate::ops::evaluate::{Evaluation, evaluate};
use crate::ops::kustomize::{Kustomize, Resources};
use crate::package::{
    Invocation, NewKeys, Package, PackageSource, Purpose, is_config, public_keys,
};
use crate::plan::{EmbeddedSecrets, Fleet};
use crate::secrets::{self, Embedding, Keyring, Sealer, SecretFile};
use crate::workspace::{self, Plugin, Workspace, text};
use crate::yaml::{self, Node};

pub struct Sealing<'s> {
    /// It is absolute.
    pub file: &'s Path,
    /// What messages call the file.
    pub name: &'s str,
    /// The entry of a kustomization that leads to it.
    pub plugin: Option<&'s Plugin>,
    pub kustomize: Kustomize,
    /// The Secrets to add.
    pub secrets: &'s [SecretFile],
    pub invocation: &'s Invocation,
    pub keyring: &'s Keyring,
}

/// A config's file, with its Secrets up to date.
#[derive(Default)]
pub struct SealedConfig {
    pub file: PathBuf,
    /// `None` if it does not change.
    pub text: Option<String>,
    /// For a patch, the files that it builds on.
    pub base_files: BTreeSet<PathBuf>,
    /// Those that have a generated key in it.
    pub clusters: Vec<String>,
    /// For `rekey`: the files that its clusters sync, if no render looks after them.
    pub reseals: Vec<(PathBuf, Reseal)>,
    pub changes: Vec<EntryChange>,
}

impl Sealing<'_> {
    pub fn run(&self, diagnostics: &mut Vec<Diagnostic>) -> Result<SealedConfig> {
        let name = self.name;
        let mut sealed = SealedConfig { file: self.file.to_owned(), ..SealedConfig::default() };
        let original = text::read_file(self.file)?;
        let documents = match workspace::documents_of(name, &original) {
            Ok(documents) => documents,
            Err(error) => {
                diagnostics.push(workspace::invalid_yaml(error, "fix the file").in_file(name));
                return Ok(sealed);
            }
        };
        let mut configs: Vec<(usize, ConfigInput)> = documents.into_iter().enumerate().collect();
        configs.retain(|(_, each)| is_config(&Identity::of(&each.object)));
        ensure!(
            !configs.is_empty(),
            "{name} has no config of `kind: ClusterBootstrap`; name the config first, and then the Secrets"
        );
        let mut leaks = leaks::around(self.file, self.secrets);

        let mut text = original.clone();
        let mut unnamed: Vec<_> = self.secrets.iter().collect();
        for (index, mut config) in configs {
            let Some((embedded, base)) =
                self.seal_config(&config, &mut sealed, &mut leaks, diagnostics)?
            else {
                continue;
            };
            unnamed.retain(|secret| !embedded.sources.contains_key(secret.name()));
            if entries::store(embedded, &base["spec"], &mut config.object) {
                text = yaml::edit(&text, index, &config.object).with_context(|| {
                    format!("cannot edit {name} and keep its layout; write the config and its `spec` in block style, without an anchor on `spec`")
                })?;
            }
        }
        diagnostics.append(&mut leaks);
        if !has_error(diagnostics) {
            diagnostics.extend(unnamed.into_iter().map(unnamed_secret));
        }
        if text != original {
            sealed.text = Some(text);
        }
        Ok(sealed)
    }

    /// Returns the Secrets that the config should have, and the config that it is a patch for.
    /// It drops the `leaks` that the config allows.
    fn seal_config(
        &self,
        config: &ConfigInput,
        sealed: &mut SealedConfig,
        leaks: &mut Vec<Diagnostic>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Option<(EmbeddedSecrets, Node)>> {
        let Overlay { base, base_files, mut whole } =
            overlay::resolve(self.file, &config.object, self.plugin, self.kustomize, diagnostics)?;
        sealed.base_files.extend(base_files);
        if self.invocation.purpose != Purpose::Rekey && overlay::has_withdrawn_recipient(&base) {
            // Each overlay would give the base's clusters another new key.
            let cause = "the base's keys are still sealed to a withdrawn key";
            let remedy = "run `bootstrap-cluster rekey` at the top of the repository";
            diagnostics
                .push(Diagnostic::new(Code::WITHDRAWN_KEY, cause, remedy).in_file(self.name));
            return Ok(None);
        }
        let transformer = self.plugin.filter(|plugin| plugin.transformer.is_some());
        let resources =
            transformer.map(|plugin| self.kustomize.resources(plugin, diagnostics)).transpose()?;
        whole.entry("spec").remove("part");
        let folder = Workspace::folder_of_config(self.file, &whole)?;
        let package = |invocation: &Invocation, diagnostics: &mut Vec<Diagnostic>| {
            let source = match &folder {
                Some((folder, locator)) if resources.is_none() => {
                    return folder.package(
                        locator.checkout.as_ref(),
                        invocation,
                        &|_, _| {},
                        diagnostics,
                    );
                }
                Some((folder, locator)) => folder.around(locator.checkout.as_ref()),
                None => PackageSource::default(),
            };
            let items = resources.as_ref().map_or(Vec::new(), Resources::items);
            Package::new(items, PackageSource { invocation: invocation.clone(), ..source })
        };

        let own_package = package(self.invocation, diagnostics);
        let input = ConfigInput { object: whole.clone(), source: config.source.clone() };
        let Evaluation { fleet, verdict, .. } = evaluate(&own_package, vec![input], None);
        // The warnings are about files, and the config may be for a host that has none.
        diagnostics.extend(
            verdict.diagnostics.into_iter().filter(|each| each.severity() != Severity::Warning),
        );
        let Some(fleet) = fleet else { return Ok(None) };
        leaks.retain(|leak| !fleet.overrules(leak));
        if has_error(diagnostics) {
            return Ok(None);
        }
        let Some(embedding) = self.embed(&fleet, &own_package, self.secrets, diagnostics) else {
            return Ok(None);
        };
        sealed.changes.extend(entries::changes(&whole["spec"], &embedding, &base["spec"]));

        let Embedding { secrets: embedded, unused } = embedding;
        for name in embedded.generated.keys().filter(|name| !unused.contains(name)) {
            if embedded.generated_for(name, &ItemId::KEY).is_some() {
                sealed.clusters.push(name.clone());
            }
        }
        diagnostics
            .extend(unused_entries(unused, &base["spec"]).map(|found| found.in_file(self.name)));

        let is_rendered = own_package.clusters().next().is_some();
        if let Some((folder, _)) = &folder
            && self.invocation.purpose == Purpose::Rekey
            && !is_rendered
        {
            // The clusters have got their new keys above.
            let invocation = Invocation { new_keys: NewKeys::default(), ..self.invocation.clone() };
            for reseal in
                self.synced_reseals(&package(&invocation, &mut Vec::new()), whole, &embedded)
            {
                sealed.reseals.push((folder.root.join(&reseal.file), reseal));
            }
        }
        Ok(Some((embedded, base)))
    }

    /// Of `files`, it takes those that the config names.
    fn embed(
        &self,
        fleet: &Fleet,
        package: &Package<'_>,
        files: &[SecretFile],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Embedding> {
        let files: Vec<&SecretFile> =
            files.iter().filter(|file| fleet.secret_sources.contains(file.name())).collect();
        let sealer = Sealer::new(package, self.keyring, SystemTime::now());
        secrets::embed(fleet, &files, &sealer, diagnostics)
    }

    /// The synced files that `rekey` has to seal again, for a config that only kustomize renders.
    fn synced_reseals(
        &self,
        package: &Package<'_>,
        mut config: Node,
        embedded: &EmbeddedSecrets,
    ) -> Vec<Reseal> {
        let old_entries = config["spec"]["generated"].clone();
        entries::store(embedded.clone(), &Node::Null, &mut config);
        // Its verdict is about files that such a config never writes.
        let evaluation = evaluate(
            package,
            vec![ConfigInput { object: config, source: None }],
            Some(self.keyring),
        );
        let mut reseals = evaluation.rendered.map_or(Vec::new(), |rendered| rendered.reseals);
        // Other files may belong to another overlay, whose keys this run does not know.
        reseals.retain(|reseal| reseal.has_reader);

        // The user's key may decrypt only the entries as they were.
        let old_keys = || old_entries.entries().iter().flat_map(|(_, secrets)| secrets.items());
        for reseal in &mut reseals {
            let opens_it =
                |key: &&Node| public_keys(key).iter().any(|own| reseal.present.contains(own));
            reseal.cluster_key = old_keys().find(opens_it).cloned();
        }
        reseals
    }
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
