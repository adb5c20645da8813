//! The ConfigMap in which `apply` records what it has done to a cluster.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::label;
use crate::api::flux::{CREATE_ONLY, has_marker};
use crate::api::meta::stub;
use crate::api::names::short_hash;
use crate::layout::APPLY_RECORD;
use crate::ops::live;
use crate::package::Package;
use crate::plan::{Cluster, Payload, PlannedCluster, Step};
use crate::tools::Kubectl;
use crate::yaml::{self, Node};

const CLUSTER: &str = "cluster";
const OWNER: &str = "owner";
/// The user sets it to the cluster's name, to accept Flux roots that are not the config's.
const SHARED: &str = "shared";

/// The ConfigMap's data, which is null if `apply` has never run.
#[derive(Clone)]
pub struct ApplyRecord(Node);

impl ApplyRecord {
    pub fn read(kubectl: &Kubectl) -> Result<ApplyRecord> {
        let object =
            kubectl.get(&[&stub("v1", "ConfigMap", APPLY_RECORD.0, APPLY_RECORD.1)])?.pop();
        Ok(ApplyRecord(object.and_then(|mut object| object.remove("data")).unwrap_or_default()))
    }

    pub fn cluster(&self) -> Option<&str> {
        self.0[CLUSTER].as_str()
    }

    pub fn owner(&self) -> Option<&str> {
        self.0[OWNER].as_str()
    }

    pub fn is_shared_with(&self, cluster: &str) -> bool {
        self.0[SHARED].text() == cluster
    }

    pub fn share_command(&self, cluster: &str) -> String {
        self.set_command(SHARED, cluster)
    }

    pub fn rename_command(&self, cluster: &str) -> String {
        self.set_command(CLUSTER, cluster)
    }

    fn set_command(&self, key: &str, value: &str) -> String {
        let (namespace, name) = APPLY_RECORD;
        if self.0.is_null() {
            return format!(
                "kubectl -n {namespace} create configmap {name} --from-literal={key}={value}"
            );
        }
        format!(
            r#"kubectl -n {namespace} patch configmap {name} -p '{{"data":{{"{key}":"{value}"}}}}'"#
        )
    }

    pub fn take(&mut self, cluster: &str, owner: &str, kubectl: &Kubectl) -> Result<()> {
        self.update([(CLUSTER.to_owned(), cluster), (OWNER.to_owned(), owner)], kubectl)
    }

    pub fn has_applied(&self, step: &Step, digest: &str) -> bool {
        self.0[&key_of(step)].text() == digest
    }

    /// Whether any version of the step has been applied.
    pub fn knows(&self, step: &Step) -> bool {
        !self.0[&key_of(step)].is_null()
    }

    pub fn note_applied(&mut self, step: &Step, digest: &str, kubectl: &Kubectl) -> Result<()> {
        self.update([(key_of(step), digest)], kubectl)
    }

    fn update<const N: usize>(
        &mut self,
        entries: [(String, &str); N],
        kubectl: &Kubectl,
    ) -> Result<()> {
        if entries.iter().all(|(key, value)| self.0[key].text() == *value) {
            return Ok(());
        }
        self.0.merge(&Node::pairs(entries));
        let mut object = stub("v1", "ConfigMap", APPLY_RECORD.0, APPLY_RECORD.1);
        object.set("data", self.0.clone());
        kubectl.apply(&[&object])
    }
}

fn key_of(step: &Step) -> String {
    format!("step.{}", step.name)
}

/// What tells a cluster from one with the same name in another package: its first key, or else its place.
pub fn owner(cluster: &Cluster, public_keys: &[String]) -> String {
    let place = || {
        format!(
            "{} ./{}",
            cluster.fleet_url.as_deref().unwrap_or_default(),
            cluster.layout.in_repository("")
        )
    };
    public_keys.first().cloned().unwrap_or_else(place)
}

/// A digest of a step as it is in Git. `None` for a chart, whose release has its own, and for what
/// is only created, and then kept up by the cluster.
pub fn digest(step: &Step, planned: &PlannedCluster, package: &Package<'_>) -> Option<String> {
    let cluster = planned.cluster();
    let mut objects: Vec<Node> = match &step.payload {
        Payload::Chart(chart) if !chart.is_only_crds => return None,
        Payload::Chart(chart) if chart.is_installed_once => Vec::new(),
        Payload::Chart(chart) => vec![label::digest(chart).into()],
        _ if step.create_only => return None,
        Payload::Artifact(artifact) => {
            vec![format!("{} {}", artifact.url, artifact.reference).into()]
        }
        Payload::Folder(folder) => {
            let build = package.build(&folder.path);
            let (files, mut objects): (HashSet<&str>, Vec<Node>) =
                build.objects().map(|(file, object)| (file, object.into_owned())).collect();
            // Kustomizations, patches and the inputs of generators.
            let others: BTreeSet<&str> = build
                .files
                .iter()
                .map(String::as_str)
                .filter(|file| !files.contains(file))
                .collect();
            objects.extend(others.into_iter().map(|file| package.content_of(file)));
            objects
        }
        _ => live::objects_of(step, planned, package),
    };
    objects.retain(|object| {
        !has_marker(object, CREATE_ONLY) || live::key::is_cluster_key(object, cluster)
    });
    Some(short_hash(&yaml::to_json(&Node::of(&(
        objects,
        &step.patches,
        &step.images,
        &step.variables,
    )))))
}
