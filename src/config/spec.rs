//! Reads one spec into a config for each of its clusters.

use std::sync::Arc;

use indexmap::IndexMap;

use super::blueprint::{Blueprint, Candidate};
use super::checked::{LabelKey, LabelValue, RelativePath};
use super::cluster::{Cluster, ClusterConfig};
use super::decode::{Errors, fields_of};
use super::document::Document;
use super::groups::{self, MATCH_LABELS, Selectors};
use super::layer::Layer;
use super::location::{Entry, Location, VARS_FROM};
use super::naming::Naming;
use super::output_patches::PatchLayer;
use super::placeholders::Scope;
use super::reader::{Reader, overridable_fields, spec_fields};
use super::section_table::SectionTable;
use super::selection::{Selected, select};
use super::types::{Allow, ClusterList, ClusterSpec, NameFrom, Options, Settings, State, Tree};
use super::variable_sources::VariableSources;
use super::{discover, embedded, rules, variables};
use crate::diagnostic::{Code, Diagnostic, FieldPath, Locate, did_you_mean, nearest};
use crate::krm::Host;
use crate::layout::{Layout, Part};
use crate::package::{BLUEPRINT_NAME, Item, Package};
use crate::plan::budget::{Budget, Expense};
use crate::plan::{EmbeddedSecrets, Variables};
use crate::yaml::Node;

const MAX_CLUSTERS: usize = 10_000;
/// For fields that are checked although there is no valid cluster.
pub const NO_CLUSTER: Scope<'static> = Scope { cluster: BLUEPRINT_NAME, variables: None };

/// Returns the valid clusters. The errors of the others go to `reader`.
pub fn read_spec<S: SectionTable>(
    document: &Arc<Document>,
    package: &Package<'_>,
    naming: &Naming<'_>,
    reader: &mut Reader<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<ClusterConfig<S>> {
    let spec = &document.spec;
    let top = FieldPath::default();
    let location = &**document;
    let unknown_fields = reader.check_fields(spec, top.clone(), &spec_fields::<S>());
    let list = reader.decode(&fields_of::<ClusterList<Tree>>(spec), &top, NO_CLUSTER);
    let list: Option<ClusterList<Tree>> = reader.accept(list.result, location);
    let no_variables = Scope { variables: Some(&Variables::default()), ..NO_CLUSTER };
    let mut options = fields_of::<Options>(spec);
    // Each cluster reads it with its own name.
    options.remove(VARS_FROM);
    let options = reader.decode(&options, &top, no_variables);
    let options: Option<Options> = reader.accept(options.result, location);

    let mut sections = fields_of::<S>(spec);
    S::expand_shorthand(&mut sections);
    let mut errors = Vec::new();
    let mut loader = Loader {
        document,
        package,
        naming,
        blueprint: Blueprint::of(package, naming),
        settings: Layer::new(fields_of::<Settings>(spec), |_| {}),
        sections: Layer::new(sections, S::add_default),
        output_patches: PatchLayer::new(spec),
        selectors: Selectors::of(document),
        part: options.as_ref().and_then(|options| part(options, package.host, &mut errors)),
        embedded: Arc::new(
            options
                .as_ref()
                .map(|options| embedded::read(options, reader.new_id(), &mut errors))
                .unwrap_or_default(),
        ),
        has_default_part: spec["part"].is_null(),
        is_name_misspelt: unknown_fields.covers(&"cluster.name".into()),
    };
    reader.record(unknown_fields, location);
    // Its errors are reported with the other settings.
    if let Ok(Some(allow)) = reader.decode::<Option<Allow>>(&spec["allow"], &top, NO_CLUSTER).result
    {
        reader.allowances.extend(allow.allowances());
    }
    check_groups::<S>(document, reader);
    diagnostics.extend(groups::idle_removals(spec).into_iter().map(|found| document.locate(found)));

    // If `discover` is invalid, it is unknown whether the config needs a `cluster`.
    let list = list
        .filter(|list| options.is_some() || spec["discover"].is_null() || list.clusters.is_some());
    let discover = options.as_ref().and_then(|options| options.discover.as_ref());
    let mut conflicts = Vec::new();
    let layout = package_layout(spec, NO_CLUSTER, reader);
    let discovered =
        discover.map(|rules| discover::discover(rules, &layout, package, &mut conflicts));
    let mut selected = list.map_or(Vec::new(), |list| select(list, discovered, &mut conflicts));
    diagnostics.extend(conflicts.into_iter().map(|error| document.locate(error)));
    if selected.len() > MAX_CLUSTERS {
        let cause = "a config may name at most 10,000 clusters";
        let remedy = "split them over several packages to stay within that limit";
        errors.push(Diagnostic::new(Code::TOO_LARGE, cause, remedy).at("clusters"));
        selected.clear();
    }
    let mut selected: Vec<(Location, Selected)> =
        selected.into_iter().map(|one| (loader.locate(&one, reader), one)).collect();
    if let Err(error) = loader.reserve(&selected, &reader.budget) {
        errors.push(error.at("clusters"));
        selected.clear();
    }
    reader.errors.extend(errors.into_iter().map(|error| document.locate(error)));

    if selected.is_empty() {
        loader.settings.check(NO_CLUSTER, location, reader);
        loader.sections.check(NO_CLUSTER, location, reader);
        loader.output_patches.check(NO_CLUSTER, location, reader);
        diagnostics.push(Diagnostic::note("The config names no cluster, so nothing is generated."));
    }
    let mut clusters = Vec::new();
    for (location, one) in selected {
        clusters.extend(loader.cluster(one, location, reader, diagnostics));
        if reader.budget.check().is_err() {
            break;
        }
    }
    loader.settings.note_unused_secret_sources(reader);
    loader.sections.note_unused_secret_sources(reader);
    clusters
}

fn check_groups<S: SectionTable>(document: &Document, reader: &mut Reader<'_>) {
    for (name, group) in
        document.spec["groups"].entries().iter().filter(|(_, group)| !group.is_null())
    {
        let field = FieldPath::from("groups").key(name.clone());
        reader.report(groups::placeholders_in_selector(group, &field), document);
        let labels = reader.decode(&group[MATCH_LABELS], &field.key(MATCH_LABELS), NO_CLUSTER);
        reader.accept::<Option<IndexMap<LabelKey, LabelValue>>>(labels.result, document);
        let invalid = groups::invalid_values::<S>(group, &field, reader);
        reader.report(invalid, document);
        reader.record(reader.check_fields(group, field, &groups::fields::<S>()), document);
    }
}

struct Loader<'p, S> {
    document: &'p Arc<Document>,
    package: &'p Package<'p>,
    naming: &'p Naming<'p>,
    blueprint: Blueprint<'p>,
    settings: Layer<Settings>,
    sections: Layer<S>,
    output_patches: PatchLayer,
    selectors: Selectors<'p>,
    /// `None` if it is invalid.
    part: Option<Part>,
    embedded: Arc<EmbeddedSecrets>,
    has_default_part: bool,
    is_name_misspelt: bool,
}

impl<S: SectionTable> Loader<'_, S> {
    /// Counts a copy of the sections for each cluster, before any is made.
    fn reserve(
        &self,
        clusters: &[(Location, Selected)],
        budget: &Budget,
    ) -> Result<(), Diagnostic> {
        let shared = [&self.settings.base, &self.sections.base, &self.document.spec["vars"]];
        let size: usize = shared.iter().map(|tree| tree.measure().0).sum();
        budget.spend(Expense::Config, clusters.len().saturating_mul(size))?;
        for group in clusters.iter().flat_map(|(location, _)| location.group_trees()) {
            budget.spend(Expense::Config, group.measure().0)?;
        }
        Ok(())
    }

    fn locate(&self, selected: &Selected, reader: &mut Reader<'_>) -> Location {
        let document = Arc::clone(self.document);
        let tree = selected.tree.clone();
        let mut location = Location { document, entry: selected.entry, tree, groups: Vec::new() };
        let listed = reader.decode::<Option<Vec<String>>>(
            &selected.tree["groups"],
            &FieldPath::default(),
            NO_CLUSTER,
        );
        let listed = listed.result.unwrap_or_default().unwrap_or_default();
        let mut errors = Vec::new();
        let declaration = match name_from(selected, reader) {
            Some(NameFrom::WorkloadCluster) => {
                self.naming.workload_cluster().ok().map(Item::object)
            }
            _ => None,
        };
        let declared = declaration.as_ref().map(|object| &object["metadata"]["labels"]);
        let discovered = declared.or(selected.discovered.as_ref().map(|found| &found.labels));
        let groups = groups::of_cluster(
            self.document,
            &self.selectors,
            &listed,
            &selected.tree["labels"],
            discovered,
            &mut errors,
        );
        reader.report(errors, &location);
        location.groups = groups;
        location
    }

    fn cluster(
        &mut self,
        selected: Selected,
        location: Location,
        reader: &mut Reader<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<ClusterConfig<S>> {
        reader.errors.extend(
            check_overrides::<S>(&selected.tree["overrides"]).map(|error| location.locate(error)),
        );
        let settings = self.settings.overridden(&location);
        let sections = self.sections.overridden(&location);

        let name_from = name_from(&selected, reader);
        let name =
            self.name(&selected, name_from, sections.as_ref().unwrap_or(&self.sections.base));
        let is_found = name_from.is_some() || selected.discovered.is_some();
        let checked_name = name.as_deref().unwrap_or(BLUEPRINT_NAME);
        let sources = VariableSources::read(checked_name, &location, reader);
        let config_maps = &sources.config_maps();
        let candidate = Candidate { name: checked_name, is_found, config_maps };
        let skip_reason = name.as_ref().ok().and_then(|_| self.blueprint.skip_reason(&candidate));
        // Only a clone that has its values has all its variables.
        let variables = match skip_reason {
            None => {
                let scope = Scope { cluster: checked_name, variables: None };
                let layout =
                    package_layout(settings.as_ref().unwrap_or(&self.settings.base), scope, reader);
                variables::read(checked_name, &sources, &layout, self.package, &location, reader)
            }
            Some(_) => None,
        };
        let cluster_tree = location.cluster_tree();
        let trees = [
            &cluster_tree,
            settings.as_ref().unwrap_or(&self.settings.base),
            sections.as_ref().unwrap_or(&self.sections.base),
        ];
        if let Some(variables) = &variables
            && let Err(refusal) =
                trees.iter().try_for_each(|tree| variables.reserve(tree, reader.package_name()))
        {
            reader.report(vec![refusal], &location);
            return None;
        }
        let scope = Scope { cluster: checked_name, variables: variables.as_ref() };
        let spec = reader.decode::<ClusterSpec>(&cluster_tree, &"cluster".into(), scope).result;
        let settings = self.settings.read(settings, scope, &location, reader);
        let sections = self.sections.read(sections, scope, &location, reader);
        let output_patches = self.output_patches.read(scope, &location, reader, diagnostics);

        let name = name.map_err(|error| {
            let covers_name = |errors: &Errors| {
                errors.covers(&"cluster.name".into()) || errors.covers(&"cluster.nameFrom".into())
            };
            if !self.is_name_misspelt && !spec.as_ref().is_err_and(covers_name) {
                let file = selected.discovered.as_ref().map_or("", |found| &found.file);
                reader.errors.push(location.locate(error.in_file(file)));
            }
        });
        let spec = reader.accept(spec, &location)?;
        let name = name.ok()?;
        if let Some(skip_reason) = skip_reason {
            reader.has_placeholder = true;
            diagnostics.push(skip_reason);
            return None;
        }
        let settings = settings?;
        if is_found && let Some(warning) = self.blueprint.check_recipients(&name, &settings) {
            diagnostics.push(location.locate(warning));
            return None;
        }
        if !self.package.host.has_files && self.has_default_part && settings.delivery.is_none() {
            diagnostics.push(self.document.locate(missing_folders()));
        }
        let cluster = Cluster {
            name,
            package: self.naming.clone_name().map(str::to_owned),
            groups: location.groups.clone(),
            variables: Arc::new(variables?),
            settings,
            output_patches: output_patches?,
            discovered_port: selected.discovered.as_ref().and_then(|found| found.port),
            discovered_kubeconfig: selected.discovered.map(|found| found.kubeconfig),
            // A cluster is retired as a whole, or its steps would outlive their folders.
            part: if spec.state == State::Absent && self.package.host.has_files {
                Part::All
            } else {
                self.part.clone()?
            },
            spec,
            embedded: Arc::clone(&self.embedded),
            location: Arc::new(location),
        };
        Some(ClusterConfig { cluster, sections: sections? })
    }

    fn name(
        &self,
        selected: &Selected,
        name_from: Option<NameFrom>,
        sections: &Node,
    ) -> Result<String, Diagnostic> {
        let default = if selected.entry == Entry::Single { self.document.name() } else { None };
        let (name, field) = match (name_from, selected.typed_name().or(default)) {
            (Some(from), _) => (self.naming.cluster_name(from)?, "cluster.nameFrom"),
            (None, Some(name)) => (self.naming.expand(name.trim())?, "cluster.name"),
            (None, None) => {
                let remedy = "give it one; in the short form, `cluster=NAME`";
                return Err(Diagnostic::new(
                    Code::INVALID_FIELD,
                    "the cluster has no name",
                    remedy,
                )
                .at("cluster.name"));
            }
        };
        rules::cluster_name(&S::cluster_name(sections, name))
            .map_err(|problem| Diagnostic::from(problem).at(field))
    }
}

/// For the paths that are needed before the settings are decoded, which reports their errors.
fn package_layout(settings: &Node, scope: Scope<'_>, reader: &mut Reader<'_>) -> Layout {
    let decoded = reader.decode::<Option<RelativePath>>(
        &settings["fleet"]["path"],
        &FieldPath::default(),
        scope,
    );
    Layout::of_package(decoded.result.unwrap_or_default().as_deref().unwrap_or_default())
}

/// Its errors are reported with the cluster's other fields.
fn name_from(selected: &Selected, reader: &mut Reader<'_>) -> Option<NameFrom> {
    let decoded = reader.decode(&selected.tree["nameFrom"], &FieldPath::default(), NO_CLUSTER);
    decoded.result.unwrap_or_default()
}

fn check_overrides<S: SectionTable>(overrides: &Node) -> impl Iterator<Item = Diagnostic> {
    overrides.entries().iter().filter_map(|(key, _)| {
        let known = overridable_fields::<S>();
        let mut field = FieldPath::from("cluster.overrides");
        // A key that is not close to a known one could be anything, so it is not repeated.
        match nearest(key, known.iter().copied()) {
            Some(meant) if meant == key => return None,
            Some(_) => field = field.key(key.clone()),
            None => {}
        }
        let cause = "only sections, `delivery`, `hub`, `fleet`, `secrets`, `outputPatches` and `allow` can be overridden";
        Some(Diagnostic::new(Code::UNKNOWN_FIELD, cause, did_you_mean(key, known)).at(field))
    })
}

fn part(options: &Options, host: Host, errors: &mut Vec<Diagnostic>) -> Option<Part> {
    match (options.part.as_deref().and_then(Part::parse), host.has_files) {
        (None, true) => Some(Part::All),
        (None, false) => Some(Part::Hub),
        (Some(Part::All), false) => {
            let error = Diagnostic::new(
                Code::UNSUPPORTED,
                "kustomize emits one stream, for one folder",
                "remove it and set `delivery: inline`, choose `hub`, `cluster` or `step/<name>`, or write all parts with `bootstrap-cluster render DIR`",
            );
            errors.push(error.at("part"));
            None
        }
        (part, _) => part,
    }
}

fn missing_folders() -> Diagnostic {
    Diagnostic::new(Code::MISSING_FOLDER,
        "these steps point at folders that only `bootstrap-cluster render DIR` writes",
        "set `delivery: inline` for a build that is complete, or `delivery: folders` if you commit them",
    )
    .at("delivery")
}
