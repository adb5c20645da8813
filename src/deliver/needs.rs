//! What must exist before the hub can apply the steps.

use indexmap::{IndexMap, IndexSet};

use super::hub;
use crate::config::{Cluster, Kubeconfig};
use crate::krm::{Finding, path, shortened};
use crate::model::{Content, Origin, Plan, Step, Target, flux};
use crate::yaml::Node;

/// A summary of a large fleet stays readable; `explain` lists all.
const MOST_LINES: usize = 30;

#[derive(PartialEq, Eq, Hash)]
pub struct Need {
    pub what: String,
    /// A command that creates it, where one does.
    pub command: Option<String>,
}

pub fn needs(cluster: &Cluster, plan: &Plan) -> Vec<Need> {
    if plan.steps.is_empty() {
        return Vec::new();
    }
    let mut needs = Vec::new();
    let (namespace, hub) = (&cluster.namespace, &cluster.config.hub);
    let secret = |name: &str, detail: String, flags: String| Need {
        what: format!("Secret {namespace}/{name} with {detail}"),
        command: Some(format!("kubectl -n {namespace} create secret generic {name} {flags}")),
    };
    let described = |what: String| Need { what, command: None };

    match &cluster.kubeconfig {
        _ if !plan.steps.iter().any(hub::uses_kubeconfig) || plan.kubeconfig_step.is_some() => {}
        Kubeconfig::Secret { name, key } => needs.push(secret(
            name,
            format!("key {key}: the kubeconfig of {}", cluster.name),
            format!("--from-file={key}={}.kubeconfig", cluster.name),
        )),
        Kubeconfig::ConfigMap(name) => needs.push(described(format!(
            "ConfigMap {namespace}/{name} with keys provider and cluster or address: the workload identity for {}",
            cluster.name
        ))),
    }
    if let Some(name) = hub.key_secret().filter(|_| plan.steps.iter().any(hub::decrypts)) {
        let detail = "a key that ends in .agekey: the hub's age key".to_owned();
        needs.push(secret(name, detail, "--from-file=age.agekey=hub.agekey".to_owned()));
    }
    for (name, keys) in copied_keys(plan) {
        let flag = |key: &&str| format!("--from-literal={key}=\"${}\"", variable(name, key));
        let listed: Vec<&str> = keys.iter().copied().collect();
        let noun = if listed.len() == 1 { "key" } else { "keys" };
        let detail = format!("{noun} {}, and no key with `.` or `-`: to copy", listed.join(", "));
        needs.push(secret(name, detail, keys.iter().map(flag).collect::<Vec<_>>().join(" ")));
    }
    if let Some(account) = &hub.service_account_name {
        needs.extend(service_account(account, cluster, plan));
    }
    let waits = plan.steps.iter().any(|step| step.needs_cluster);
    for (name, own_namespace) in hub::provisioners(cluster, plan).filter(|_| waits) {
        let namespace = own_namespace.unwrap_or(namespace);
        needs.push(described(format!(
            "Kustomization {namespace}/{name}: provisions {}",
            cluster.name
        )));
    }
    needs.extend(plan.hub_operators.iter().map(|operator| described((*operator).to_owned())));
    needs.extend(
        plan.steps.iter().filter_map(other_source).map(|source| described(describe_source(source))),
    );
    needs.push(sync(cluster, plan));
    needs
}

fn seals_hub_part(plan: &Plan) -> bool {
    plan.outputs
        .iter()
        .any(|output| output.target == Some(Target::Hub) && output.body.secret().is_some())
}

/// The shell variable that stands for a value in a command.
fn variable(secret: &str, key: &str) -> String {
    let name = format!("{secret}_{key}").replace(['-', '.'], "_").to_ascii_uppercase();
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("_{name}") } else { name }
}

/// The hub Secrets that steps copy, but for those that the hub part itself brings.
fn copied_keys(plan: &Plan) -> IndexMap<&str, IndexSet<&str>> {
    let mut copied: IndexMap<&str, IndexSet<&str>> = IndexMap::new();
    for secret in plan.steps.iter().flat_map(Step::secrets) {
        if let Origin::Copy { from, keys } = &secret.origin {
            copied.entry(from).or_default().extend(keys.iter().map(|(_, old)| old.as_str()));
        }
    }
    for secret in plan.outputs.iter().filter_map(|output| output.body.secret()) {
        copied.shift_remove(secret.name.as_str());
    }
    copied
}

/// Flux impersonates the account wherever a step applies, so that is where it needs its rights.
fn service_account(account: &str, cluster: &Cluster, plan: &Plan) -> Vec<Need> {
    let namespace = &cluster.namespace;
    let grant = |place: &str, flags: String| Need {
        what: format!(
            "ServiceAccount {namespace}/{account} bound to cluster-admin on {place}, where Flux impersonates it"
        ),
        command: Some(format!(
            "kubectl {flags}create clusterrolebinding {account} --clusterrole=cluster-admin --serviceaccount={namespace}:{account}"
        )),
    };
    let mut grants = Vec::new();
    if plan.steps.iter().any(hub::uses_kubeconfig) {
        grants.push(grant(
            &format!("{} itself", cluster.name),
            format!("--kubeconfig={}.kubeconfig ", cluster.name),
        ));
    }
    if plan.steps.iter().any(|step| step.target == Target::Hub) {
        grants.push(grant("the hub", String::new()));
    }
    grants
}

fn other_source(step: &Step) -> Option<&Node> {
    match &step.content {
        Content::Folder { source, .. } => source.as_ref(),
        _ => None,
    }
}

fn describe_source(source: &Node) -> String {
    format!("{} {}/{}", source["kind"].text(), source["namespace"].text(), source["name"].text())
}

fn sync(cluster: &Cluster, plan: &Plan) -> Need {
    let hub = &cluster.config.hub;
    let source = Node::from(&hub.source_ref);
    let folder = flux::source_path(&cluster.in_repository(""));
    let mut what = format!(
        "a Kustomization that syncs {folder}, or a folder above it, from {}",
        describe_source(&source)
    );
    let mut command = format!(
        "flux create kustomization fleet-bootstrap --namespace={} --source={}/{}.{} --path={} --prune",
        cluster.namespace,
        source["kind"].text(),
        hub.source_ref.name,
        hub.source_ref.namespace,
        path::for_shell(&folder),
    );
    if seals_hub_part(plan) {
        what += ", and decrypts with the hub's age key";
        command += " --decryption-provider=sops";
        command.extend(hub.key_secret().map(|name| format!(" --decryption-secret={name}")));
    }
    Need { what, command: Some(command) }
}

/// The one result of a run that went well. It is the same on every run, as kpt may store it.
pub fn summary(clusters: &[Cluster], needs: &[Need]) -> Option<Finding> {
    let mut users: IndexMap<&str, usize> = IndexMap::new();
    needs.iter().for_each(|need| *users.entry(&need.what).or_default() += 1);
    // What all clusters share comes before the list is cut.
    users.sort_by(|_, a, _, b| b.cmp(a));
    let present: Vec<&Cluster> = clusters.iter().filter(|cluster| !cluster.is_absent()).collect();
    let subject = match present[..] {
        [] => return None,
        _ if users.is_empty() => {
            return Some(Finding::info("The config asks for no step.".to_owned()));
        }
        [only] => format!("The cluster {} is", only.name),
        _ => format!("{} clusters are", present.len()),
    };
    let lines = shortened(&users.into_keys().collect::<Vec<_>>(), MOST_LINES);
    let list: String = lines.iter().map(|line| format!("\n- {line}")).collect();
    Some(Finding::info(format!(
        "{subject} rendered. The hub must already have (`bootstrap-cluster explain` has the commands):{list}"
    )))
}
