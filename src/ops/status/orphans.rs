//! Generated objects that are still on the hub, although no config asks for them.

use std::collections::{HashMap, HashSet};

use super::hub::Hub;
use super::report::Orphan;
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::Spec;
use crate::krm::{Identity, ObjectExt};
use crate::layout::{ItemId, Role, annotation};
use crate::ops::live::origin::Name;
use crate::plan::PlannedCluster;
use crate::yaml::Node;

/// `names` are all clusters of the folder. An object of another folder's cluster is an orphan
/// only if the Kustomization that applied it is gone.
pub fn find(
    clusters: &[&PlannedCluster],
    names: &[&str],
    is_narrowed: bool,
    hub: &Hub,
) -> Vec<Orphan> {
    let wanted = |each: &PlannedCluster| {
        each.pending.items.iter().filter_map(|item| item.content.identity()).collect()
    };
    let wanted: HashMap<&str, HashSet<Identity>> =
        clusters.iter().map(|each| (&*each.plan.cluster.name, wanted(each))).collect();
    let names: HashSet<&str> = names.iter().copied().collect();
    let orphan = |object: &Node| {
        let identity = Identity::of(object);
        let cluster = object.annotation(annotation::CLUSTER)?;
        let is_orphan = match wanted.get(cluster) {
            Some(wanted) => !wanted.contains(&identity),
            None => !is_narrowed && !names.contains(cluster) && has_lost_its_step(object, hub),
        };
        is_orphan.then(|| Orphan {
            object: identity.to_string(),
            cluster: cluster.to_owned(),
            remedy: remedy(&identity),
        })
    };
    hub.objects.iter().filter_map(orphan).collect()
}

/// The hub may itself have been bootstrapped by another, whose steps are not here.
fn has_lost_its_step(object: &Node, hub: &Hub) -> bool {
    let id = ItemId::stored(object.annotation(annotation::ID).unwrap_or_default());
    let is_hubs_own = id.is_in_sync_step()
        || !matches!(id.role(), Role::StepObject { .. })
        || object.kind() == "Secret";
    !is_hubs_own && Name::of_parent(object).is_some() && hub.parent_of(object).is_none()
}

fn remedy(identity @ Identity { kind, namespace, name, .. }: &Identity) -> String {
    let delete = format!("kubectl -n {namespace} delete {} {name}", kind.to_lowercase());
    if HelmReleaseSpec::describes(identity) {
        format!(
            "to remove it and keep its release, run `flux -n {namespace} suspend helmrelease {name} && {delete}`"
        )
    } else {
        format!("if you no longer need it, run `{delete}`")
    }
}
