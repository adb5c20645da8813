//! What applies the user's folders to a cluster.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::workloads::Workloads;
use crate::api::flux::{KustomizationSpec, deletion_prunes};
use crate::api::kustomize;
use crate::api::meta::Spec;
use crate::krm::{Identity, path};
use crate::layout::FLEET_SOURCE;
use crate::package::Package;
use crate::plan::{Cluster, Destination, Payload, PendingItem, Plan, Target};
use crate::yaml::Node;

#[derive(Default)]
pub struct Sync {
    /// The repository, folder and target namespace.
    pub place: String,
    pub prunes: bool,
    /// Whether removing it deletes its workloads.
    pub is_uninstalled: bool,
    /// Whether a step applies it, and not the cluster's root.
    pub is_from_step: bool,
    /// Whether its file is missing, or is left out of the root's build.
    pub is_hidden: bool,
    /// `None` if the folder cannot be seen.
    pub workloads: Option<Arc<Workloads>>,
    namespace: String,
    substitutes: bool,
}

impl Sync {
    /// Its objects, as they are named on the cluster.
    pub fn objects(&self, cluster: &Cluster) -> IndexSet<Identity> {
        let fill = |text: &str| {
            let variables =
                cluster.variables.0.iter().filter(|_| self.substitutes && text.contains("${"));
            variables.fold(text.to_owned(), |text, (name, value)| {
                text.replace(&format!("${{{name}}}"), &value.text)
            })
        };
        let on_cluster = |object: &Identity| {
            let filled = Identity {
                namespace: fill(&object.namespace).into(),
                name: fill(&object.name).into(),
                ..object.clone()
            };
            kustomize::in_namespace(filled, &self.namespace)
        };
        self.workloads.iter().flat_map(|workloads| &workloads.objects).map(on_cluster).collect()
    }
}

pub struct Finder<'f> {
    pub plan: &'f Plan,
    pub package: &'f Package<'f>,
    /// Takes a folder of the package.
    pub workloads_of: &'f dyn Fn(String) -> Option<Arc<Workloads>>,
}

impl Finder<'_> {
    /// By name. `objects` are the generated ones.
    pub fn find(&self, objects: &[(&PendingItem, Node)]) -> IndexMap<String, Sync> {
        let (cluster, mut syncs) = (&self.plan.cluster, IndexMap::new());
        let on_cluster = || {
            objects.iter().filter(|(item, _)| item.destination.target() == Some(Target::Cluster))
        };
        let root = self.package.build(&cluster.layout.cluster_folder());
        for (item, object) in
            on_cluster().filter(|(_, object)| object["kind"].text() == KustomizationSpec::KIND)
        {
            let reference = &object["spec"]["sourceRef"];
            let source = on_cluster().find(|(_, other)| {
                other["kind"] == reference["kind"] && other["metadata"]["name"] == reference["name"]
            });
            let url = source.map_or("", |(_, source)| source["spec"]["url"].text());
            let is_hidden = item.destination == Destination::ClusterPart
                && (!root.files.contains(&item.path)
                    || self.package.disk.is_source_ignored(&item.path));
            let sync = self.of_kustomization(
                object,
                Some(url).filter(|url| cluster.fleet_url.as_deref() != Some(url)),
            );
            let name = object["metadata"]["name"].text();
            let name = name.strip_prefix(&cluster.layout.cluster_kustomization("")).unwrap_or(name);
            syncs.insert(
                name.to_owned(),
                Sync { is_from_step: item.id.is_in_sync_step(), is_hidden, ..sync },
            );
        }
        // A cloud's own Flux configuration has its Kustomizations inside it.
        for (name, entry) in
            objects.iter().flat_map(|(_, object)| object["spec"]["kustomizations"].entries())
        {
            let sync = self.of_spec(entry, None);
            syncs.insert(name.to_string(), Sync { is_uninstalled: sync.prunes, ..sync });
        }
        for step in &self.plan.steps {
            let Payload::Folder(folder) = &step.payload else { continue };
            let path = if folder.source.is_none() {
                cluster.layout.in_repository(&folder.path)
            } else {
                folder.path.clone()
            };
            let sync = self.of_spec(
                &Node::pairs([("path", path)]),
                folder.source.as_ref().map(|source| &*source.name),
            );
            syncs.insert(
                format!("the step {}", step.name),
                Sync {
                    prunes: cluster.layout.has_hub(),
                    substitutes: step.variables.is_some(),
                    ..sync
                },
            );
        }
        self.add_users_own(&mut syncs);
        syncs
    }

    /// Follows the Flux Kustomizations among the user's manifests, to any depth.
    fn add_users_own(&self, syncs: &mut IndexMap<String, Sync>) {
        let (fleet, mut position) = (self.plan.cluster.layout.source(FLEET_SOURCE), 0);
        while let Some((_, sync)) = syncs.get_index(position) {
            for object in
                sync.workloads.clone().iter().flat_map(|workloads| &workloads.kustomizations)
            {
                let (identity, source) =
                    (Identity::of(object), object["spec"]["sourceRef"]["name"].text());
                // A root's folder may contain the root itself.
                let is_root = identity.name == self.plan.cluster.layout.root();
                if !is_root {
                    syncs.entry(identity.to_string()).or_insert_with(|| {
                        self.of_kustomization(object, (source != fleet).then_some(source))
                    });
                }
            }
            position += 1;
        }
    }

    fn of_kustomization(&self, object: &Node, repository: Option<&str>) -> Sync {
        Sync {
            is_uninstalled: deletion_prunes(object),
            ..self.of_spec(&object["spec"], repository)
        }
    }

    /// `repository` is `None` for the fleet's.
    fn of_spec(&self, spec: &Node, repository: Option<&str>) -> Sync {
        let (cluster, folder, namespace) = (
            &self.plan.cluster,
            path::join("", spec["path"].text()),
            spec["targetNamespace"].text(),
        );
        let is_visible = repository.is_none() && cluster.is_in_fleet_repository(self.package);
        let mut place = if folder.is_empty() { "the root".to_owned() } else { folder.clone() };
        place.extend(repository.map(|repository| format!(" of {repository}")));
        place.extend((!namespace.is_empty()).then(|| format!(" (into {namespace})")));
        Sync {
            place,
            prunes: spec["prune"].text() == "true",
            workloads: is_visible
                .then(|| (self.workloads_of)(cluster.layout.in_package(&format!("/{folder}"))))
                .flatten(),
            namespace: namespace.to_owned(),
            substitutes: !spec["postBuild"].is_null(),
            ..Sync::default()
        }
    }
}
