//! The user's Secrets that `seal` names. Each is read, and sealed if need be, once for all clusters.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::inspect::{advice, check_sealed, clear_values, has_key};
use super::sealer::{self, Sealer};
use super::sops::{self, Value};
use crate::config::{Cluster, recipients_elsewhere};
use crate::krm::{Finding, Found, Host, Item, NewItem, Severity, Urgency, annotation};
use crate::model::{Origin, Output};
use crate::yaml::{self, Node};

/// Annotations in which other tools keep a copy of the whole object.
const COPIES_OF_OBJECT: [&str; 3] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "kapp.k14s.io/original",
    "objectset.rio.cattle.io/applied",
];

pub struct Source {
    pub sealed: Node,
    pub file: String,
    pub arrived: Arrived,
}

/// How a source came in. The key of whoever runs us may not open what we have made of it since.
pub enum Arrived {
    Clear(Vec<Value>),
    Sealed(Node),
}

/// A name, and the address of the inline Secret if it means one: configs may differ in those.
type SourceId = (String, usize);

/// The first use of a source, and the recipients of all its uses.
struct Use<'c> {
    cluster: &'c Cluster,
    field: String,
    recipients: IndexSet<&'c str>,
}

pub struct Sources<'p> {
    pub(super) sealer: &'p Sealer<'p>,
    /// One that could not be read is reported and left out.
    sources: IndexMap<SourceId, Source>,
    /// Of the sources that are in use.
    files: HashSet<String>,
    /// The items that were sealed in place.
    pub rewritten: Vec<(usize, NewItem)>,
}

fn inline<'c>(cluster: &'c Cluster, name: &str) -> Option<&'c Node> {
    cluster.inline_secrets.iter().find(|secret| secret["metadata"]["name"].text() == name)
}

fn source_id(cluster: &Cluster, name: &str) -> SourceId {
    (name.to_owned(), inline(cluster, name).map_or(0, |secret| std::ptr::from_ref(secret).addr()))
}

/// The name of each source that an output draws on, and the field that names it.
pub fn named_by(output: &Output) -> Vec<(&str, String)> {
    match output.body.secret().map(|secret| (&secret.origin, &secret.field)) {
        Some((Origin::Seal { from, .. }, field)) => vec![(from, format!("{field}.seal"))],
        Some((Origin::Build(recipe), _)) => {
            recipe.inputs.iter().map(|input| (&*input.secret, input.field.clone())).collect()
        }
        _ => Vec::new(),
    }
}

impl<'p> Sources<'p> {
    pub fn new(sealer: &'p Sealer<'p>) -> Self {
        Sources { sealer, sources: IndexMap::new(), files: HashSet::new(), rewritten: Vec::new() }
    }

    pub fn are_named_by(outputs: &[Output]) -> bool {
        outputs.iter().any(|output| !named_by(output).is_empty())
    }

    /// Whether this is a warning about a file that has been sealed since.
    pub fn has_outdated(&self, finding: &Finding) -> bool {
        finding.severity == Severity::Warning
            && self
                .rewritten
                .iter()
                .any(|(_, item)| item.path == finding.file && !item.path.is_empty())
    }

    /// Reads the sources that the clusters' outputs name, and seals those that need it.
    pub fn prepare<'c>(
        &mut self,
        clusters: impl Iterator<Item = (&'c Cluster, &'c [Output])>,
        findings: &mut Vec<Finding>,
    ) {
        let mut uses: IndexMap<SourceId, Use<'_>> = IndexMap::new();
        let mut all = Vec::new();
        for (cluster, outputs) in clusters {
            all.push(cluster);
            for (name, field) in outputs.iter().flat_map(named_by) {
                let first = || Use { cluster, field, recipients: IndexSet::new() };
                uses.entry(source_id(cluster, name))
                    .or_insert_with(first)
                    .recipients
                    .extend(sealer::hub_recipients(cluster));
            }
        }

        // Each run of a pipeline has to seal a shared source to the same keys, or they would never settle.
        let names: HashSet<&str> = all.iter().map(|cluster| cluster.name.as_str()).collect();
        let elsewhere = if uses.is_empty() {
            HashMap::new()
        } else {
            recipients_elsewhere(self.sealer.package, &names)
        };
        for (id, mut usage) in uses {
            usage.recipients.extend(elsewhere.get(&id.0).into_iter().flatten().map(String::as_str));
            let mut found = Vec::new();
            match self.read(&id.0, &usage, &mut found) {
                Ok(source) => _ = self.sources.insert(id, source),
                Err(error) => found.push(error),
            }
            findings.extend(found.into_iter().map(|finding| usage.cluster.locate(finding)));
        }
        if self.sealer.package.clusters().all(|name| names.contains(name)) {
            self.reseal_unused(&all, findings);
        }
    }

    /// A source that we sealed follows the hub's keys even while nothing uses it, if it is clear
    /// which keys those are: the run has all the package's clusters, and they agree.
    fn reseal_unused(&mut self, clusters: &[&Cluster], findings: &mut Vec<Finding>) {
        let package = self.sealer.package;
        let is_unused = |item: &Item<'_>| {
            item.is_sealed
                && item.owner.is_none()
                && package.is_own(item)
                && !self.files.contains(&item.path)
        };
        let unused: Vec<Found<'_>> = package
            .items
            .iter()
            .enumerate()
            .filter(|(_, item)| is_unused(item) && item.0.text.contains(annotation::SEALED))
            .collect();
        let Some(first) =
            clusters.first().filter(|_| !unused.is_empty() && package.host == Host::Files)
        else {
            return;
        };
        let recipients = sealer::hub_recipients(first);
        if clusters.iter().any(|cluster| sealer::hub_recipients(cluster) != recipients) {
            return;
        }
        for found in unused {
            findings.extend(
                self.follow_recipients(found, &recipients).err().map(|error| first.locate(error)),
            );
        }
    }

    fn follow_recipients(
        &mut self,
        found @ (_, item): Found<'_>,
        recipients: &[&str],
    ) -> Result<Node, Finding> {
        let object = item.object();
        let sealed = self.sealer.carry_over(
            &object,
            sealer::shell_of(object.clone()),
            recipients,
            &item.place(),
        )?;
        if sealed["sops"] != object["sops"] {
            self.rewrite(found, &sealed);
        }
        Ok(sealed)
    }

    pub(super) fn get(&self, cluster: &Cluster, name: &str) -> Option<&Source> {
        self.sources.get(&source_id(cluster, name))
    }

    fn read(
        &mut self,
        name: &str,
        usage: &Use<'_>,
        warnings: &mut Vec<Finding>,
    ) -> Result<Source, Finding> {
        let recipients: Vec<&str> = usage.recipients.iter().copied().collect();
        let field = usage.field.as_str();
        if let Some(secret) = inline(usage.cluster, name) {
            check_sealed(secret, "sealed", "")?;
            warnings.extend(advice(secret, &recipients, field, "FILE"));
            return Ok(Source {
                sealed: secret.clone(),
                file: "spec.sealed".to_owned(),
                arrived: Arrived::Sealed(secret.clone()),
            });
        }
        let found @ (_, item) = self.sealer.package.the_one("Secret", name, field)?;
        let (object, file) = (item.object(), item.place());
        self.files.insert(item.path.clone());
        if !item.is_sealed {
            let mut values = clear_values(&object, field, &item.path)?;
            let shell = self.shell_for_sealing(found, object, field)?;
            let sealed = self.sealer.seal(shell, &mut values, &recipients, field, &item.path)?;
            self.rewrite(found, &sealed);
            return Ok(Source { sealed, file, arrived: Arrived::Clear(values) });
        }
        check_sealed(&object, field, &item.path)?;
        if annotation::get(&object, annotation::SEALED).is_none() {
            warnings.extend(
                advice(&object, &recipients, field, &file)
                    .map(|warning| warning.in_file(&item.path)),
            );
            return Ok(Source { sealed: object.clone(), file, arrived: Arrived::Sealed(object) });
        }
        Ok(Source {
            sealed: self.follow_recipients(found, &recipients)?,
            file,
            arrived: Arrived::Sealed(object),
        })
    }

    fn shell_for_sealing(
        &self,
        (_, item): Found<'_>,
        object: Node,
        field: &str,
    ) -> Result<Node, Finding> {
        let refuse = |cause: &str, remedy: &str| {
            Err(Finding::error(field, cause, remedy).in_file(&item.path))
        };
        if !item.path.is_empty() && self.sealer.package.in_file(&item.path).count() > 1 {
            return refuse(
                "the Secret shares its file, and sops keeps one MAC a file",
                "move it to a file of its own",
            );
        }
        if yaml::has_local_tag(item.0.text) {
            return refuse(
                "a value starts with `!`, which YAML takes for a tag and drops",
                "put it in quotes",
            );
        }
        let mut shell = sealer::shell_of(object);
        let known = ["apiVersion", "kind", "metadata", "type", "immutable"];
        if shell.entries().iter().any(|(key, _)| !known.contains(&key.as_ref())) {
            return refuse(
                "the Secret has an unknown field, which would stay in clear",
                "keep its values under `data` or `stringData`",
            );
        }
        shell.entry("metadata").remove("managedFields");
        annotation::all_mut(&mut shell).retain(|key, _| !COPIES_OF_OBJECT.contains(&key));
        annotation::set(&mut shell, annotation::SEALED, "true");
        if sops::SECTIONS.iter().any(|section| has_key(&shell, section)) {
            return refuse(
                "sops would take the label or annotation named `data` or `stringData` for a value",
                "rename it",
            );
        }
        Ok(shell)
    }

    fn rewrite(&mut self, (position, item): Found<'_>, sealed: &Node) {
        let text = self.sealer.package.emit(sealed, &item.path);
        let new = NewItem {
            path: item.path.clone(),
            index: item.index,
            text,
            is_secret: true,
            urgency: Urgency::Source,
        };
        self.rewritten.push((position, new));
    }
}
