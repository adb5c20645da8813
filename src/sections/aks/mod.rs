//! Azure's Flux extension, through Azure Service Operator on the hub.

use crate::config::types::{Aks, KustomizationEntry};
use crate::config::{Cluster, Repository};
use crate::model::flux::{self, Health};
use crate::model::graph::{self, Vertex};
use crate::model::{Opener, Plan, Step, SyncedFolder, Target, checked, k8s};
use crate::yaml::{Node, map};

const API_VERSION: &str = "kubernetesconfiguration.azure.com/v1api20241101";
const LONGEST_NAME: usize = 30;
const LONGEST_INTERVAL: f64 = 35_791_394.0;
const CONTROLLER_SWITCHES: [&str; 3] = [
    "image-automation-controller.enabled",
    "image-reflector-controller.enabled",
    "notification-controller.enabled",
];

pub fn plan(section: &Aks, cluster: &Cluster, plan: &mut Plan) {
    plan.hub_operators
        .push("Azure Service Operator, with the CRDs of kubernetesconfiguration.azure.com");
    let owner = owner(section, cluster, plan);
    let extension = extension(section, owner.clone(), cluster);
    let installed =
        plan.add(azure_step("aks-extension", &[], "Extension", extension, "flux", cluster));

    let fleet = cluster.config.fleet.repository(&mut plan.findings);
    let secret_name = format!("{}-repo-secrets", section.name);
    let secret = fleet.secret(&secret_name, &section.namespace, &mut plan.findings);
    let auth = secret.is_some().then_some(secret_name.as_str());
    let delivered = plan.add_secrets(
        "aks-",
        &installed,
        Some(&section.release_namespace),
        Vec::from_iter(secret),
    );

    let configuration = configuration(section, owner, &fleet, auth, cluster, plan);
    plan.add(azure_step(
        "aks-config",
        &delivered,
        "FluxConfiguration",
        configuration,
        &section.name,
        cluster,
    ));
}

fn azure_step(
    name: &str,
    after: &[String],
    kind: &'static str,
    spec: Node,
    suffix: &str,
    cluster: &Cluster,
) -> Step {
    let metadata = cluster.hub_metadata(&k8s::derived_name(format!("{}-{suffix}", cluster.name)));
    // Flux takes an object without a status for ready, and knows no generation in a condition.
    let current = "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' \
        && c.observedGeneration == metadata.generation)";
    Step {
        target: Target::Hub,
        health: Health::Expression { api_version: API_VERSION, kind, current },
        timeout: "30m",
        ..Step::applying(name, "aks", after, vec![k8s::object(API_VERSION, kind, metadata, spec)])
    }
}

fn owner(section: &Aks, cluster: &Cluster, plan: &mut Plan) -> Node {
    let Some(arm_id) = &section.owner.arm_id else {
        let name = section.owner.name.as_deref().unwrap_or(&cluster.name);
        return map! {"group" => "containerservice.azure.com", "kind" => "ManagedCluster", "name" => name};
    };
    if section.owner.name.is_some() {
        plan.error("aks.owner.armId", "`name` is given as well", "keep one of them");
    }
    map! {"armId" => cluster.expand(arm_id)}
}

fn extension(section: &Aks, owner: Node, cluster: &Cluster) -> Node {
    let mut settings = Node::pairs(CONTROLLER_SWITCHES.map(|switch| (switch, "true")));
    for (key, value) in &section.settings {
        settings.set(key.to_string(), value);
    }
    map! {
        "azureName" => cluster.expand(section.extension_name.as_deref().unwrap_or("aks-{cluster}-fluxcd")),
        "owner" => owner,
        "extensionType" => "microsoft.flux",
        "autoUpgradeMinorVersion" => true,
        "scope" => map! {"cluster" => map! {"releaseNamespace" => &section.release_namespace}},
        "configurationSettings" => settings,
    }
}

fn configuration(
    section: &Aks,
    owner: Node,
    fleet: &Repository<'_>,
    auth: Option<&str>,
    cluster: &Cluster,
    plan: &mut Plan,
) -> Node {
    check_name(&section.name, "aks", plan);
    if section.kustomizations.is_empty() {
        plan.error(
            "aks.kustomizations",
            "the cluster would sync nothing",
            "add an entry with `name` and `path`",
        );
    }
    let interval = seconds(&section.interval, "aks", plan);
    let fields: Vec<String> =
        (0..section.kustomizations.len()).map(|at| format!("aks.kustomizations[{at}]")).collect();
    let entries = || section.kustomizations.iter().zip(&fields);
    let vertices: Vec<Vertex<'_>> = entries().map(|(entry, field)| entry.vertex(field)).collect();
    graph::order(&vertices, "Kustomization", &mut plan.findings);
    let kustomizations = entries()
        .map(|(entry, field)| (&entry.name, kustomization(entry, field, interval, cluster, plan)));
    map! {
        "azureName" => &section.name,
        "owner" => owner,
        "namespace" => &section.namespace,
        "scope" => Node::of(&section.scope),
        "suspend" => section.suspend,
        "sourceKind" => "GitRepository",
        "gitRepository" => map! {
            "url" => cluster.expand(&fleet.url),
            "repositoryRef" => fleet.reference.clone(),
            "localAuthRef" => auth,
            "syncIntervalInSeconds" => interval,
        },
        "kustomizations" => Node::pairs(kustomizations),
    }
}

fn kustomization(
    entry: &KustomizationEntry,
    field: &str,
    interval: u64,
    cluster: &Cluster,
    plan: &mut Plan,
) -> Node {
    check_name(&entry.name, field, plan);
    if entry.source.as_deref().is_some_and(|source| source != "fleet") {
        plan.error(
            format!("{field}.source"),
            "an Azure Flux configuration has one repository",
            "remove it",
        );
    }
    if entry.target_namespace.is_some() {
        let remedy = "set `namespace` in the folder's kustomization.yaml";
        plan.error(format!("{field}.targetNamespace"), "Azure has no such setting", remedy);
    }
    let folder = cluster.expand(&entry.path);

    let path = flux::source_path(&cluster.in_repository(&folder));
    plan.synced_folders.push(SyncedFolder {
        path: folder,
        opener: Opener::Nobody,
        named_by: Some(field.to_owned()),
    });
    map! {
        "path" => path,
        "dependsOn" => Node::list(&entry.depends_on),
        "prune" => entry.prune,
        "force" => entry.force,
        "wait" => entry.wait,
        "syncIntervalInSeconds" => entry.interval.as_deref().map_or(interval, |own| seconds(own, field, plan)),
    }
}

fn check_name(name: &str, field: &str, plan: &mut Plan) {
    if name.len() > LONGEST_NAME {
        plan.error(format!("{field}.name"), "Azure allows this name 30 characters", "shorten it");
    }
}

fn seconds(interval: &str, field: &str, plan: &mut Plan) -> u64 {
    let seconds = checked::seconds(interval).unwrap_or_default();
    if seconds.fract() != 0.0 || !(1.0..=LONGEST_INTERVAL).contains(&seconds) {
        let cause = "Azure takes whole seconds, from 1 to 35,791,394";
        plan.error(format!("{field}.interval"), cause, "write it like `60s` or `10m`");
    }
    seconds as u64
}
