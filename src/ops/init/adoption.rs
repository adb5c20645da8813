//! Finds out how a repository that has Flux already installs it on one cluster.

use std::collections::BTreeSet;
use std::path::Path;

use indexmap::IndexSet;

use super::options::Options;
use crate::api::flux::KustomizationSpec;
use crate::api::flux_operator;
use crate::api::meta::Spec;
use crate::api::views::KustomizationView;
use crate::krm::{ObjectExt, path};
use crate::layout::Layout;
use crate::package::{FluxForm, FollowedObject, FoundFlux, FoundRoot, Package, PackageSource};
use crate::workspace::{Checkout, PackageDisk};

/// The charts without which no pod of Flux gets an address.
const NETWORK_CHARTS: [&str; 3] = ["cilium", "tigera-operator", "flannel"];

/// Every path starts at the repository's root.
pub struct Adoption {
    pub from: String,
    pub root: Option<FoundRoot>,
    /// The Secret that the cluster's Kustomizations decrypt with.
    pub key_secret: Option<String>,
    pub charts: Vec<FirstChart>,
}

/// A HelmRelease that has to run before Flux can install it.
pub struct FirstChart {
    pub name: String,
    pub from: String,
    pub is_network: bool,
}

/// `None` if the checkout at `root` has no definition of Flux for the cluster. `passed_over` then gets its others.
pub fn find(root: &Path, options: &Options, passed_over: &mut Vec<String>) -> Option<Adoption> {
    let checkout = Checkout::around(root)?;
    let disk = Box::new(PackageDisk::new(root, Some(&checkout)));
    let package = Package::new(Vec::new(), PackageSource { disk, ..PackageSource::default() });
    let all = candidates(&package);
    let places = Vec::from_iter(all.iter().map(|each| each.from.clone()));
    let Some(mut adoption) = choose(all, options) else {
        *passed_over = places;
        return None;
    };
    if let Some(root) = &adoption.root {
        let applied = applied_by(root, &package);
        let mut kustomizations =
            [&root.kustomization].into_iter().chain(applied.iter().map(|(_, each)| each));
        adoption.key_secret = kustomizations
            .find_map(|each| KustomizationView::of(&each.object).decryption_secret)
            .map(str::to_owned);
        adoption.charts = first_charts(&applied);
    }
    Some(adoption)
}

fn candidates(package: &Package<'_>) -> Vec<Adoption> {
    let objects = &package.repository().objects;
    // An overlay may have only the root, and take Flux from a base.
    let roots = objects.iter().filter(|each| {
        KustomizationSpec::describes(&each.identity())
            && each.object.name() == each.object.namespace()
    });
    let files = FoundFlux::among(objects)
        .map(|flux| flux.found)
        .chain(roots)
        .map(|each| each.file.as_str());
    let mut all: Vec<Adoption> = Vec::new();
    for file in BTreeSet::from_iter(files) {
        let found =
            [path::folder(file), file].into_iter().find_map(|place| definition_at(place, package));
        all.extend(found.filter(|new| all.iter().all(|known| known.from != new.from)));
    }
    all
}

fn definition_at(place: &str, package: &Package<'_>) -> Option<Adoption> {
    let followed = package.follow(place).ok()?;
    let [flux] = Vec::from_iter(FoundFlux::among(&followed.objects))[..] else { return None };
    let mut root =
        FoundRoot::of_instance(flux.instance_spec(), flux.namespace(), &flux.found.file, package)
            .ok()?;
    if root.is_none() && flux.form != FluxForm::InstanceRelease {
        root = FoundRoot::among(&followed.objects, &Layout::of_package(""));
    }
    Some(Adoption { from: place.to_owned(), root, key_secret: None, charts: Vec::new() })
}

/// The definition that has the cluster's name in its path, or else the only one of a repository
/// that is about one cluster.
fn choose(mut all: Vec<Adoption>, options: &Options) -> Option<Adoption> {
    let paths = |each: &Adoption| {
        format!(
            "/{}/{}/",
            each.from,
            each.root.as_ref().map_or("", |root| root.kustomization().path)
        )
    };
    all.sort_by_key(|each| each.root.is_none());
    if let Some(position) =
        all.iter().position(|each| paths(each).contains(&format!("/{}/", options.cluster)))
    {
        return Some(all.swap_remove(position));
    }
    all.retain(|each| each.root.is_some());
    let [only] = <[Adoption; 1]>::try_from(all).ok()?;
    (!options.delivery().has_hub && !paths(&only).contains("/clusters/")).then_some(only)
}

/// Each object that the root reaches through its Kustomizations, with the folder that is built for it.
fn applied_by(root: &FoundRoot, package: &Package<'_>) -> Vec<(String, FollowedObject)> {
    let mut folders = IndexSet::from([root.kustomization().folder()]);
    let mut all = Vec::new();
    let mut position = 0;
    while let Some(folder) = folders.get_index(position).cloned() {
        position += 1;
        // `check` reports a folder that cannot be read.
        let Ok(followed) = package.follow(&folder) else { continue };
        for each in &followed.objects {
            let view = KustomizationView::of(&each.object);
            if view.kube_config.is_some() {
                continue;
            }
            if KustomizationSpec::describes(&each.identity()) {
                folders.insert(view.folder());
            }
            all.push((folder.clone(), each.clone()));
        }
    }
    all
}

fn first_charts(applied: &[(String, FollowedObject)]) -> Vec<FirstChart> {
    let objects = Vec::from_iter(applied.iter().map(|(_, each)| each.clone()));
    let mut charts = Vec::new();
    for (folder, each) in applied {
        let Some(chart) = each.chart_name(&objects) else { continue };
        let is_network = NETWORK_CHARTS.contains(&chart);
        if is_network || chart == flux_operator::NAME {
            // Its Kustomization may patch it, or have its variables.
            let is_applier = |other: &&FollowedObject| {
                KustomizationSpec::describes(&other.identity())
                    && KustomizationView::of(&other.object).folder() == *folder
            };
            let applier = objects.iter().find(is_applier).filter(|applier| {
                ["patches", "postBuild"].iter().any(|key| applier.object["spec"].get(key).is_some())
            });
            let from = applier.map_or(folder, |applier| &applier.file).clone();
            charts.push(FirstChart { name: each.object.name().to_owned(), from, is_network });
        }
    }
    charts.sort_by_key(|chart| !chart.is_network);
    charts
}
