//! From configs to the clusters that they name.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::cluster::{self, Cluster};
use super::decode::{Mistakes, decode};
use super::discover::{self, Discovered, PLACEHOLDER};
use super::document::{Document, Place};
use super::types::{ClusterSpec, Flux, Spec, State};
use crate::krm::{Finding, Host, Package, did_you_mean, nearest};
use crate::model::{Part, checked};
use crate::yaml::Node;

const MOST_CLUSTERS: usize = 10_000;
/// Each cluster gets a copy of the sections, so a small config can ask for any amount of memory.
const MOST_BYTES_COPIED: usize = 512 << 20;

/// The clusters of a run. If there are mistakes, their fields may hold blanks.
#[derive(Default)]
pub struct Fleet {
    pub clusters: Vec<Cluster>,
    pub mistakes: Mistakes,
    /// The Secrets that the configs name as sources to seal.
    pub sealed_names: BTreeSet<String>,
}

pub fn read(documents: Vec<Document>, package: &Package<'_>) -> Fleet {
    let mut fleet = Fleet::default();
    for document in documents {
        collect_sealed_names(&document.spec, &mut fleet.sealed_names);
        Reader::new(document, package, &mut fleet.mistakes).read_into(&mut fleet);
    }
    let mut seen = HashSet::new();
    fleet.clusters.retain(|cluster| {
        let is_new = seen.insert(cluster.name.clone());
        if !is_new && !cluster.name.is_empty() {
            let cause = format!("the cluster `{}` is named twice", cluster.name);
            let finding =
                Finding::error("cluster.name", cause, "give each cluster a name of its own");
            fleet.mistakes.findings.push(cluster.locate(finding));
        }
        is_new || cluster.name.is_empty()
    });
    fleet
}

struct Reader<'p> {
    document: Arc<Document>,
    package: &'p Package<'p>,
    /// The fields that say which clusters there are.
    selection: Spec,
    /// The other fields, before any cluster's overrides.
    base: Node,
    /// Decoded once for all the clusters without overrides.
    shared: Option<Arc<Spec>>,
    part: Part,
    inline_secrets: Arc<[Node]>,
    package_name: Arc<str>,
}

impl<'p> Reader<'p> {
    fn new(document: Document, package: &'p Package<'p>, mistakes: &mut Mistakes) -> Self {
        let (mut selection, mut base) = (document.spec.clone(), Node::Map(Vec::new()));
        for field in Spec::SECTIONS.into_iter().chain(Spec::SHARED) {
            if let Some(value) = selection.remove(field) {
                base.set(field, value);
            }
        }
        switch_on_bare_sections(&mut base);
        let (selection, found): (Spec, Mistakes) = decode(&selection, package.host);
        mistakes.absorb(found, |finding| document.locate(finding));

        for (position, _) in
            selection.sealed.iter().enumerate().filter(|(_, secret)| is_in_clear(&secret.0))
        {
            mistakes.add(document.locate(Finding::error(
                format!("sealed[{position}]"),
                "this Secret has a value in clear, and a config never holds a secret",
                "encrypt it with sops first, or put it in a file of its own",
            )));
            mistakes.spoil(document.locate(Finding::error("sealed", "", "")).field);
        }

        let part = match (selection.part.as_deref(), package.host) {
            (Some("hub"), _) | (None, Host::Kustomize) => Part::Hub,
            (Some("cluster"), _) => Part::Cluster,
            (Some(part), _) if part.starts_with("step/") => {
                Part::Step(part["step/".len()..].to_owned())
            }
            (Some("all"), Host::Kustomize) => {
                mistakes.add(document.locate(Finding::error(
                    "part",
                    "kustomize emits one stream, for one folder",
                    "choose `hub`, `cluster` or `step/<name>`, or write all with `bootstrap-cluster render DIR`",
                )));
                Part::Hub
            }
            _ => Part::All,
        };
        let package_name =
            discover::package_name(package).filter(|name| checked::relative_path(name).is_ok());
        Reader {
            document: Arc::new(document),
            package,
            inline_secrets: selection.sealed.iter().map(|secret| secret.0.clone()).collect(),
            package_name: package_name.unwrap_or_default().into(),
            selection,
            base,
            shared: None,
            part,
        }
    }

    fn read_into(mut self, fleet: &mut Fleet) {
        let mistakes = &mut fleet.mistakes;
        let entries = self.entries(mistakes);
        let mut discovered = self.discovered(mistakes);
        let has_name = |name: &&String| discovered.contains_key(*name);
        let listed_too =
            entries.iter().filter_map(|(_, spec)| spec.name.as_ref()).filter(has_name).count();
        let count = entries.len() + discovered.len() - listed_too;
        let excess = if count > MOST_CLUSTERS {
            Some("a config may name at most 10,000 clusters")
        } else if count * self.base.measure().0 > MOST_BYTES_COPIED {
            Some("a copy of the sections for each cluster would pass the limit of 512 MiB")
        } else {
            None
        };
        if let Some(cause) = excess {
            mistakes.add(self.document.locate(Finding::error(
                "clusters",
                cause,
                "split them over several packages",
            )));
            return;
        }
        let known = fleet.clusters.len();
        for (entry, spec) in entries {
            let found = spec.name.as_ref().and_then(|name| discovered.swap_remove(name));
            fleet.clusters.extend(self.cluster(entry, spec, found, mistakes));
        }
        discovered.sort_keys();
        for (name, found) in discovered {
            let spec = ClusterSpec { name: Some(name), ..ClusterSpec::default() };
            fleet.clusters.extend(self.cluster("discover".to_owned(), spec, Some(found), mistakes));
        }
        if fleet.clusters.len() == known && self.shared.is_none() {
            self.config_for(&self.place("cluster".to_owned(), Node::Null), mistakes);
            mistakes.findings.push(Finding::info(
                "The config names no cluster, so nothing is generated.".to_owned(),
            ));
        }
    }

    /// The clusters that the config lists, each with its field.
    fn entries(&mut self, mistakes: &mut Mistakes) -> Vec<(String, ClusterSpec)> {
        let is_fleet = self.selection.clusters.is_some() || self.selection.discover.is_some();
        if !is_fleet {
            return vec![("cluster".to_owned(), self.selection.cluster.take().unwrap_or_default())];
        }
        if self.selection.cluster.is_some() {
            let cause = "`clusters` and `discover` take the place of `cluster`";
            mistakes.add(self.document.locate(Finding::error(
                "cluster",
                cause,
                "move it into `clusters`",
            )));
        }
        let listed = self.selection.clusters.take().into_iter().flatten().enumerate();
        listed.map(|(position, spec)| (format!("clusters[{position}]"), spec)).collect()
    }

    fn discovered(&self, mistakes: &mut Mistakes) -> IndexMap<String, Discovered> {
        let mut by_name: IndexMap<String, Discovered> = IndexMap::new();
        let rules = self.selection.discover.iter();
        for found in rules.flat_map(|rules| discover::discover(rules, self.package)) {
            let problem = match by_name.get(&found.name) {
                // Nephio declares one cluster as both a WorkloadCluster and a Cluster.
                Some(known) if known.convention == found.convention => continue,
                Some(known) => {
                    format!("{} declares another cluster named `{}`", known.file, found.name)
                }
                None if checked::cluster_name(&found.convention.namespace).is_err() => {
                    "this cluster's namespace is not valid".to_owned()
                }
                None => {
                    by_name.insert(found.name.clone(), found);
                    continue;
                }
            };
            let finding = Finding::error(
                "discover",
                problem,
                "rename it, or narrow `kinds` or `matchLabels`",
            );
            mistakes.findings.push(self.document.locate(finding.in_file(&found.file)));
        }
        by_name
    }

    fn place(&self, entry: String, overrides: Node) -> Place {
        Place { document: Arc::clone(&self.document), entry, overrides }
    }

    fn cluster(
        &mut self,
        entry: String,
        mut spec: ClusterSpec,
        discovered: Option<Discovered>,
        mistakes: &mut Mistakes,
    ) -> Option<Cluster> {
        let place =
            self.place(entry, spec.overrides.take().map_or(Node::Null, |overrides| overrides.0));
        let config = self.config_for(&place, mistakes);
        let name = self.name_of(&spec, &place, &config).unwrap_or_else(|finding| {
            let file = discovered.as_ref().map_or("", |found| &found.file);
            let finding = place.locate(finding.in_file(file));
            if discovered.is_some() {
                mistakes.findings.push(finding)
            } else {
                mistakes.add(finding)
            }
            String::new()
        });
        if spec.name_from.is_some() && name == PLACEHOLDER {
            mistakes.findings.push(Finding::info(format!(
                "Nothing is generated: the cluster's name is still the blueprint's placeholder \
                 `{PLACEHOLDER}`, and every clone would share a key made now."
            )));
            return None;
        }
        let convention = discovered.as_ref().map(|found| &found.convention);
        let (namespace, kubeconfig) = cluster::hub_access(&name, &spec, config.osm(), convention);
        let cluster = Cluster {
            name,
            namespace,
            kubeconfig,
            // A cluster is retired as a whole, or its steps would outlive their folders.
            part: match (spec.state, self.package.host) {
                (State::Absent, Host::Files) => Part::All,
                _ => self.part.clone(),
            },
            spec,
            config,
            inline_secrets: Arc::clone(&self.inline_secrets),
            package_name: Arc::clone(&self.package_name),
            place,
        };
        cluster::contradictions(&cluster).for_each(|finding| mistakes.add(cluster.locate(finding)));
        Some(cluster)
    }

    fn name_of(&self, spec: &ClusterSpec, place: &Place, config: &Spec) -> Result<String, Finding> {
        let own =
            spec.name.as_deref().or(self.document.name().filter(|_| place.entry == "cluster"));
        let (name, field) = match (spec.name_from, own) {
            (Some(from), _) => (discover::name_from(from, self.package)?, "cluster.nameFrom"),
            (None, Some(name)) => (name.trim().to_owned(), "cluster.name"),
            (None, None) => {
                let remedy = "give it a name; in the short form, `cluster=NAME`";
                return Err(Finding::error("cluster.name", "the cluster has no name", remedy));
            }
        };
        let name = match config.osm() {
            Some(_) => name.replace(['.', '/', '_', ' '], "-").to_lowercase(),
            None => name,
        };
        checked::cluster_name(&name).map_err(|flaw| Finding::error(field, flaw.cause, flaw.remedy))
    }

    /// The hub, the fleet and the sections as one cluster sees them.
    fn config_for(&mut self, place: &Place, mistakes: &mut Mistakes) -> Arc<Spec> {
        if let Some(shared) = self.shared.as_ref().filter(|_| place.overrides.is_null()) {
            return Arc::clone(shared);
        }
        let mut merged = self.base.clone();
        for (field, value) in place.overrides.entries() {
            if Spec::is_overridable(field) {
                merged.entry(field.clone()).merge(value);
            } else {
                let known = || Spec::SECTIONS.into_iter().chain(Spec::SHARED);
                let remedy = did_you_mean(field, known());
                let shown = if nearest(field, known()).is_some() {
                    format!(".{field}")
                } else {
                    String::new()
                };
                let finding = Finding::error(
                    format!("cluster.overrides{shown}"),
                    "only sections, `hub`, `fleet` and `secrets` can be overridden",
                    remedy,
                );
                mistakes.add(place.locate(finding));
            }
        }
        let (mut config, found): (Spec, Mistakes) = decode(&merged, self.package.host);
        mistakes.absorb(found, |finding| place.locate(finding));
        if Spec::SECTIONS.iter().all(|section| merged[section].is_null()) {
            config.flux = Some(Flux::default());
        }
        let config = Arc::new(config);
        if place.overrides.is_null() {
            self.shared = Some(Arc::clone(&config));
        }
        config
    }
}

fn is_in_clear(secret: &Node) -> bool {
    let mut values = secret["data"].entries().iter().chain(secret["stringData"].entries());
    !secret["sops"].is_map()
        || values.any(|(_, value)| value.as_str() != Some("") && !value.text().starts_with("ENC["))
}

/// The names of the Secrets that a config wants sealed, whether or not a run gets to them.
fn collect_sealed_names(node: &Node, names: &mut BTreeSet<String>) {
    for (key, value) in node.entries().iter().filter(|(key, _)| key != "values") {
        if ["seal", "caSecret", "certSecret"].contains(&key.as_ref()) {
            names.extend(value.as_str().map(str::to_owned));
        }
        collect_sealed_names(value, names);
    }
    node.items().iter().for_each(|item| collect_sealed_names(item, names));
}

/// `argocd:` with nothing after it means `argocd: {}`.
fn switch_on_bare_sections(spec: &mut Node) {
    for section in Spec::SECTIONS {
        if spec.get(section).is_some_and(Node::is_null) {
            let is_list = section == "kubeconfigs";
            spec.set(section, if is_list { Node::List(Vec::new()) } else { Node::Map(Vec::new()) });
        }
    }
    if spec["flux"].get("osm").is_some_and(Node::is_null) {
        spec.entry("flux").set("osm", Node::Map(Vec::new()));
    }
}
