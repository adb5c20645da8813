//! What the cluster's own Kustomizations sync, and what Flux Operator installs.

use crate::api::flux::{CREATE_ONLY, KustomizationSpec, has_marker, is_prunable};
use crate::api::flux_operator::{self, FluxInstanceSpec};
use crate::api::meta::Spec;
use crate::api::source::{self, OciRepositorySpec};
use crate::api::views::{KustomizationView, SourceView};
use crate::krm::ObjectExt;
use crate::layout::{FLEET_SOURCE, ItemId, Role};
use crate::plan::{Cluster, FluxRelease, Generated, Holder, Inventory, Repository, Sync, Update};
use crate::yaml::Node;

pub fn take(objects: &[Generated], cluster: &Cluster, inventory: &mut Inventory) {
    let is_on_cluster =
        |each: &&Generated| each.id.role() == Role::ClusterObject || each.id.is_in_sync_step();
    let own: Vec<&Generated> = objects.iter().filter(is_on_cluster).collect();
    let sources: Vec<&Node> = own
        .iter()
        .map(|each| &each.object)
        .filter(|each| each.api_version() == source::API_VERSION)
        .collect();
    inventory
        .urls
        .extend(sources.iter().filter_map(|source| SourceView::of(source).url).map(str::to_owned));

    let kustomizations = own.iter().filter(|each| KustomizationSpec::describes(&each.identity));
    // The sync step has the root first.
    let root = kustomizations.clone().find(|each| each.id.is_in_sync_step());
    for each in kustomizations {
        if each.is_uninstalling() {
            inventory.uninstalled.push(each.identity.to_string());
            continue;
        }
        let name = each.identity.name.as_str();
        let is_in_folder = each.id.role() == Role::ClusterObject;
        let mut sync =
            Sync::of_kustomization(&each.object, repository_of(&each.object, &sources, cluster));
        sync.name =
            name.strip_prefix(&cluster.layout.cluster_kustomization("")).unwrap_or(name).to_owned();
        sync.kustomization = Some(name.to_owned());
        sync.file = is_in_folder.then(|| each.file.clone());
        sync.field = each.field.clone();
        if root.is_some_and(|root| root.identity == each.identity) {
            sync.field = "flux.sync".into();
        }
        // Flux compares the revisions of a Kustomization and its dependency only if they have one source.
        let root_name = root.map_or(cluster.layout.root(), |root| &root.identity.name);
        let waits_for_root =
            sync.after.iter().any(|name| name == root_name) && sync.repository.source == root_name;
        sync.prunes_on_removal &= is_prunable(&each.object);
        if has_marker(&each.object, CREATE_ONLY) {
            sync.update = Update::Never;
        } else if is_in_folder && waits_for_root {
            sync.update = Update::BeforeManifests;
        }
        inventory.syncs.push(sync);
    }
    inventory.holders.extend(
        objects.iter().find(|each| FluxInstanceSpec::describes(&each.identity)).map(components),
    );
    inventory.flux = flux_release(objects, cluster);
}

fn flux_release(objects: &[Generated], cluster: &Cluster) -> Option<FluxRelease> {
    if let Some(instance) = objects.iter().find(|each| FluxInstanceSpec::describes(&each.identity))
    {
        let version = instance.object["spec"]["distribution"]["version"].text().to_owned();
        return Some(FluxRelease { version, is_from_operator: true });
    }
    let layout = &cluster.layout;
    let on_hub = ItemId::hub(OciRepositorySpec::KIND, layout.flux_step());
    let source = objects.iter().find(|each| {
        each.id == on_hub
            || (OciRepositorySpec::describes(&each.identity)
                && each.identity.name == layout.self_managed_flux())
    })?;
    Some(FluxRelease { version: SourceView::of(&source.object).revision, is_from_operator: false })
}

/// The root that Flux Operator makes, which is in no generated object.
pub fn implied_root([source, root]: &[Node; 2], cluster: &Cluster) -> Sync {
    Sync {
        name: root.name().to_owned(),
        kustomization: Some(root.name().to_owned()),
        field: "flux.from".into(),
        update: Update::Never,
        prunes_on_removal: false,
        ..Sync::of_kustomization(root, repository_of(root, &[source], cluster))
    }
}

fn repository_of(kustomization: &Node, sources: &[&Node], cluster: &Cluster) -> Repository {
    let reference = KustomizationView::of(kustomization).source;
    let name = reference.name;
    let source =
        sources.iter().find(|source| source.name() == name && source.kind() == reference.kind);
    let Some(source) = source else {
        // A run that generates only the cluster's folder does not see the root's source.
        let is_fleet = name == cluster.layout.source(FLEET_SOURCE);
        return Repository { source: name.to_owned(), is_fleet, ..Repository::default() };
    };
    let source = SourceView::of(source);
    let defaults = source::ignore_rules([].into_iter());
    let ignore = source.ignore.strip_prefix(&defaults).unwrap_or_default();
    Repository {
        source: name.to_owned(),
        ignore: ignore.lines().map(str::to_owned).collect(),
        ..Repository::at(
            source.url.unwrap_or_default(),
            &source.revision,
            cluster.fleet_url.as_deref(),
        )
    }
}

fn components(instance: &Generated) -> Holder {
    let spec = &instance.object["spec"];
    let mut patches = spec["kustomize"]["patches"].items().iter();
    Holder {
        id: instance.identity.to_string(),
        members: spec["components"].items().iter().map(|each| each.text().to_owned()).collect(),
        // The operator never sees a change to an instance that is only created.
        is_protected: has_marker(&instance.object, CREATE_ONLY)
            || patches.any(|patch| patch["patch"].text().contains(flux_operator::NEVER_PRUNE.0)),
        effect: "Flux Operator would delete its CRDs, and so all their objects",
        remedy: "first render, commit and roll out the upgrade by itself, which protects the CRDs",
        field: "flux.components".into(),
    }
}
