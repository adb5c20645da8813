//! Finds objects anywhere in the repository. Each cluster asks, and may add objects of its own.

use std::collections::{HashMap, HashSet};

use super::followed::{FollowedObject, kustomization_of};
use crate::api::flux::KustomizationSpec;
use crate::api::meta::Spec;
use crate::api::sops;
use crate::api::views::KustomizationView;
use crate::krm::ObjectExt;
use crate::yaml::Node;

/// The Namespaces, ConfigMaps, Secrets and Flux's objects, as their files have them.
#[derive(Default)]
pub struct RepositoryIndex {
    pub objects: Vec<FollowedObject>,
    /// Any Kustomization counts, since a parent's patch often turns substitution on for all below it.
    pub may_substitute: bool,
    by_name: HashMap<String, Vec<usize>>,
    appliers: HashMap<String, Vec<usize>>,
    by_variable: HashMap<String, usize>,
}

impl RepositoryIndex {
    pub(super) fn of(objects: Vec<FollowedObject>) -> Self {
        let specs = || objects.iter().map(|each| &each.object["spec"]);
        let references = specs().flat_map(|spec| spec["postBuild"]["substituteFrom"].items());
        let variable_sources: HashSet<(&str, &str)> =
            references.map(|each| (each["kind"].text(), each["name"].text())).collect();
        let mut index = Self { may_substitute: specs().any(may_substitute), ..Self::default() };
        let mut changes = HashSet::new();
        for (position, each) in objects.iter().enumerate() {
            let object = &each.object;
            index.by_name.entry(object.name().to_owned()).or_default().push(position);
            if let Some(folder) = applied_folder(each) {
                let change = kustomization_of(&object["spec"]);
                if changes.insert((folder.clone(), change.fingerprint(&|_| false))) {
                    index.appliers.entry(folder).or_default().push(position);
                }
            }
            if variable_sources.contains(&(object.kind(), object.name())) {
                for (_, key, _) in sops::entries(object) {
                    index.by_variable.entry(key.to_owned()).or_insert(position);
                }
            }
        }
        RepositoryIndex { objects, ..index }
    }

    pub fn named(&self, name: &str) -> Vec<&FollowedObject> {
        self.at(self.by_name.get(name))
    }

    /// The Flux Kustomizations for a folder of the repository. Of those that change its objects in
    /// the same way, only the first.
    pub(super) fn appliers_of(&self, folder: &str) -> Vec<&FollowedObject> {
        self.at(self.appliers.get(folder))
    }

    /// A ConfigMap or Secret that a Kustomization takes this variable from.
    pub fn source_of(&self, variable: &str) -> Option<&FollowedObject> {
        self.by_variable.get(variable).map(|&position| &self.objects[position])
    }

    fn at(&self, positions: Option<&Vec<usize>>) -> Vec<&FollowedObject> {
        positions.into_iter().flatten().map(|&position| &self.objects[position]).collect()
    }
}

/// The folder that a Flux Kustomization applies to its own cluster, from the repository's root.
pub(super) fn applied_folder(each: &FollowedObject) -> Option<String> {
    if !KustomizationSpec::describes(&each.identity()) {
        return None;
    }
    let view = KustomizationView::of(&each.object);
    view.kube_config.is_none().then(|| view.folder())
}

fn may_substitute(spec: &Node) -> bool {
    spec["postBuild"].is_map()
        || spec["patches"].items().iter().any(|patch| patch["patch"].text().contains("postBuild"))
}

#[cfg(test)]
mod tests {
    use super::{FollowedObject, RepositoryIndex};
    use crate::yaml;

    #[test]
    fn of_kustomizations_that_change_a_folder_alike_only_the_first_counts() {
        let specs = [
            "path: ./apps, interval: 1m",
            "path: apps/, interval: 2m",
            "path: apps, targetNamespace: shop",
            "path: apps, namePrefix: a, kubeConfig: {secretRef: {name: other}}",
            "path: other",
        ];
        let objects = (0..).zip(specs).map(|(number, spec)| {
            let text = format!(
                "{{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {{{spec}}}}}"
            );
            FollowedObject::new(yaml::parse(&text).unwrap(), &format!("{number}.yaml"))
        });
        let index = RepositoryIndex::of(objects.collect());
        let files = Vec::from_iter(index.appliers_of("apps").iter().map(|each| each.file.clone()));
        assert_eq!(files, ["0.yaml", "2.yaml"]);
    }
}
