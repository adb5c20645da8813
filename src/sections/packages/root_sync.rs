//! Points Config Sync at the cluster's repository.

use crate::config::types::RootSync;
use crate::config::{Cluster, Usage};
use crate::model::{Needs, Plan, Secret, Step, flux, k8s};
use crate::yaml::map;

pub const NAMESPACE: &str = "config-management-system";
const FIELD: &str = "packages.rootSync";
/// The CRD takes a longer one, but Config Sync then syncs nothing.
const LONGEST_NAME: usize = 38;

pub fn plan(section: &RootSync, after: &[String], cluster: &Cluster, plan: &mut Plan) {
    let (usage, method) = match section.repo.is_ssh() {
        true => (Usage::sealed_only(Needs(&[&["ssh"]])), "ssh"),
        false => {
            let default_keys = &[("username", "username"), ("token", "token")];
            (Usage { default_keys, needs: Needs(&[&["username", "token"]]) }, "token")
        }
    };
    let field = format!("{FIELD}.auth");
    if section.repo.is_ssh() && section.auth.is_none() {
        plan.error(
            &field,
            "an SSH URL needs a key",
            "add `auth: {seal: NAME}`, for a Secret with `ssh`",
        );
    }
    let secret_name = k8s::derived_name(format!("{}-access-token-configsync", cluster.name));
    let origin = section.auth.as_ref().map(|auth| auth.origin(usage, &field, &mut plan.findings));
    let secret = origin.map(|origin| Secret::new(&secret_name, NAMESPACE, origin, &field));
    let git = map! {
        "repo" => cluster.expand(&section.repo),
        "branch" => section.branch.as_deref().unwrap_or("main"),
        "dir" => section.dir.as_deref().map(|dir| cluster.expand(dir)),
        "auth" => if secret.is_some() { method } else { "none" },
        "secretRef" => secret.is_some().then(|| flux::named(&secret_name)),
        "period" => "15s",
    };
    let spec = map! {"sourceFormat" => "unstructured", "git" => git};
    let object = k8s::object(
        "configsync.gke.io/v1beta1",
        "RootSync",
        k8s::meta(&k8s::cut_to(LONGEST_NAME, cluster.name.clone()), NAMESPACE),
        spec,
    );
    let after = plan.add_secrets("root-sync-", after, Some(NAMESPACE), Vec::from_iter(secret));
    plan.add(Step::applying("root-sync", FIELD, &after, vec![object]));
}
