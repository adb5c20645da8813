//! Which folders are staged for a cluster.

use std::collections::{BTreeSet, HashMap};

use super::config::{Staged, StagedPackage};
use crate::api::flux::SourceReference;
use crate::api::names::{shorten, slug};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::{Header, Identity, path};
use crate::package::{Build, GroupKind, Item, Package};
use crate::plan::Contribution;
use crate::sections::kustomization_options::Options;
use crate::sections::repository::source_reference;
use crate::sections::section::Context;
use crate::yaml::Node;

const FIELD: &str = "packages.staged";

#[derive(Default)]
pub struct StagedFolder<'p> {
    pub name: String,
    pub field: FieldPath,
    pub path: String,
    pub source: Option<SourceReference>,
    pub after: Vec<String>,
    pub before: Vec<String>,
    /// Whether the config lists it, as opposed to `auto` finding it.
    pub is_listed: bool,
    pub options: Options<'p>,
    /// The objects that reach the cluster. Empty if the run cannot see the folder.
    pub objects: Vec<StagedObject>,
    /// Whether `path` is one file.
    pub is_file: bool,
}

/// What decides a folder's place among the steps.
pub struct StagedObject {
    pub identity: Identity,
    /// The kind that it defines, if it is a CRD.
    pub defines: Option<GroupKind>,
    pub is_sealed: bool,
}

impl StagedObject {
    fn of_item(item: &Item<'_>) -> StagedObject {
        StagedObject {
            identity: item.identity.clone(),
            defines: item.marks.defines.as_deref().cloned(),
            is_sealed: item.marks.is_sealed,
        }
    }

    pub fn of(object: &Node) -> StagedObject {
        StagedObject::of_item(&Item::in_file("", object, "", 0))
    }
}

pub fn folders<'p>(
    staged: &'p Staged,
    context: Context<'p>,
    contribution: &mut Contribution,
) -> Vec<StagedFolder<'p>> {
    let mut folders = match staged {
        Staged::List(entries) => FieldPath::from(FIELD).entries(entries).map(listed).collect(),
        Staged::Text(_) => annotated(context, contribution),
    };
    for folder in
        folders.iter_mut().filter(|folder| folder.source.is_none() && !folder.options.uninstall)
    {
        folder.path = context.cluster.layout.in_package(&folder.path);
        folder.is_file = context.package.is_file(&folder.path);
        if !folder.is_file {
            folder.objects = objects_in(&folder.path, context.package);
        }
        contribution
            .diagnostics
            .extend(check(&folder.path, context).map(|found| found.at(&folder.field)));
    }
    folders
}

fn objects_in(folder: &str, package: &Package<'_>) -> Vec<StagedObject> {
    let has_kustomization = package.below(folder).any(|item| path::is_kustomization(&item.path));
    let build = if has_kustomization || path::is_outside(folder) {
        package.build(folder)
    } else {
        Build::default()
    };
    let bases = build.items.into_iter().filter(|item| path::below(&item.path, folder).is_none());
    let items = package
        .below(folder)
        .chain(bases)
        .filter(|item| !item.is_local_config && is_manifest(item));
    let others = build
        .other_objects
        .iter()
        .map(|(_, object)| object)
        .filter(|object| !Header::of(object).is_local_config);
    items.map(StagedObject::of_item).chain(others.map(StagedObject::of)).collect()
}

/// Flux reads only YAML files, so never a Kptfile.
fn is_manifest(item: &Item<'_>) -> bool {
    path::is_yaml(&item.path) && !path::is_kustomization(&item.path)
}

fn listed<'p>((field, entry): (FieldPath, &'p StagedPackage)) -> StagedFolder<'p> {
    StagedFolder {
        name: entry.name.to_string(),
        field,
        path: entry.path.to_string(),
        source: entry.source.as_ref().map(source_reference),
        after: entry.depends_on.iter().map(ToString::to_string).collect(),
        before: entry.before.iter().map(ToString::to_string).collect(),
        is_listed: true,
        options: entry.options(),
        ..StagedFolder::default()
    }
}

fn annotated<'p>(
    Context { cluster, package, .. }: Context<'p>,
    contribution: &mut Contribution,
) -> Vec<StagedFolder<'p>> {
    if !package.host.has_files {
        contribution.error(
            FIELD,
            "kustomize does not say which folder an item is from",
            "list the packages",
        );
    }
    let staged = package
        .staged_for(&cluster.name)
        .filter_map(|(_, item)| package.subpackages_of(item).next());
    let paths: BTreeSet<&str> = staged.collect();
    if paths.is_empty() && package.host.has_files {
        let warning = Diagnostic::new(
            Code::NO_MATCH,
            format!("no subpackage has resources with `nephio.org/cluster-name: {}`", cluster.name),
            "check that name, and that each folder has a Kptfile",
        );
        contribution.diagnostics.push(warning.at(FIELD));
    }
    // A package includes the packages inside it.
    let outermost =
        paths.iter().filter(|inner| !path::ancestors(inner).any(|outer| paths.contains(outer)));
    let outermost: Vec<&str> = outermost.copied().collect();
    let short_name = |folder: &str| slug(path::file_name(folder));
    let mut counts: HashMap<String, usize> = HashMap::new();
    for folder in outermost.iter() {
        *counts.entry(short_name(folder)).or_default() += 1;
    }
    let folder_at = |folder: &&str| {
        let is_unique = counts[&short_name(folder)] == 1;
        let name = shorten(if is_unique { short_name(folder) } else { slug(folder) });
        if name.is_empty() || folder.contains("${") {
            contribution.error(
                FIELD,
                &format!("cannot make a step from the folder `{folder}`"),
                "rename the folder",
            );
            return None;
        }
        Some(StagedFolder {
            name,
            field: FIELD.into(),
            path: (*folder).to_owned(),
            ..StagedFolder::default()
        })
    };
    outermost.iter().filter_map(folder_at).collect()
}

fn check(folder: &str, Context { cluster, package, .. }: Context<'_>) -> Option<Diagnostic> {
    let named: BTreeSet<&str> =
        package.below(folder).filter_map(|item| item.marks.nephio_cluster.as_deref()).collect();
    if named.len() > 1 {
        return Some(Diagnostic::new(
            Code::TWO_OWNERS,
            format!(
                "the package `{folder}` names more than one cluster: {}",
                Vec::from_iter(named).join(", ")
            ),
            "give all its resources the same `nephio.org/cluster-name`",
        ));
    }
    let other = named.first().filter(|name| ***name != cluster.name)?;
    let cause = format!("the package `{folder}` says that it is for the cluster `{other}`");
    Some(Diagnostic::new(Code::OTHER_CLUSTER, cause, "check its `nephio.org/cluster-name`"))
}
