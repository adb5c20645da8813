//! The same steps under the names and paths of ETSI OSM.

use super::cluster_part::{ClusterPart, Names};
use super::{install, key, other_secrets, sync_step};
use crate::config::types::{Flux, Osm, Source};
use crate::config::{Cluster, Repository, Usage};
use crate::krm::{Finding, path};
use crate::model::flux::{self, NAMESPACE};
use crate::model::{
    Body, Content, KEY_FIELD, KeyEntries, Layout, Origin, Output, Plan, Secret, Step, Target, k8s,
};
use crate::yaml::map;

const FIELD: &str = "flux.osm";
const ROOT: &str = "flux-system";
const FLEET: &str = "fleet-repo";
const CATALOGS: &str = "sw-catalogs";
const KEY_SECRET: &str = "sops-age";
/// Each step's suffix, and the Secret that it brings.
const GIT_SECRETS: [(&str, &str); 3] = [("flux", ROOT), ("fleet", FLEET), ("catalogs", CATALOGS)];
const PROFILE_FOLDERS: [&str; 4] =
    ["infra-controller-profiles", "infra-config-profiles", "managed-resources", "app-profiles"];
/// The hub substitutes these, and a variable's name has no dot.
const HUB_KEY_ENTRIES: KeyEntries = KeyEntries { stem: "agekey", ending: "" };

pub fn plan(osm: &Osm, section: &Flux, fleet: &Repository<'_>, cluster: &Cluster, plan: &mut Plan) {
    let name = &cluster.name;
    let project = cluster.expand(&osm.project);
    let hub_folder = path::join(
        &project,
        &format!("managed-resources/{}/{name}", cluster.expand(&osm.management_cluster)),
    );
    if *osm.management_cluster == **name {
        let cause = "the cluster would sync the management cluster's folder";
        plan.error(format!("{FIELD}.managementCluster"), cause, "give the two different names");
    }
    plan.layout = Layout {
        step_prefix: format!("{name}-bstrp-"),
        hub_file: format!("{hub_folder}/cluster-bootstrap-{name}.yaml"),
        interval: "5m",
        labels: vec![("cluster", name.clone())],
        namespace_step: "ns",
    };
    let last_step = format!("{}fluxctrl", plan.layout.step_prefix);
    if k8s::derived_name(last_step.clone()) != last_step {
        let cause =
            "the name of the step `fluxctrl` has to be cut, so OSM will not see that it is done";
        plan.findings.push(Finding::warning("cluster.name", cause, "use at most 48 characters"));
    }
    plan.provisioned_by =
        (!osm.imported).then(|| (name.clone(), osm.cluster_namespace.to_string()));
    let names = Names {
        root: ROOT,
        fleet_source: FLEET,
        other_sources: &[CATALOGS],
        key_secret: KEY_SECRET,
        kustomization_prefix: "",
        profile_folders: PROFILE_FOLDERS
            .map(|folder| path::join(&project, &format!("{folder}/{name}"))),
    };
    let part = ClusterPart { section, cluster, names: &names };
    add_sources(osm, fleet, &part, plan);

    let first_step = plan.steps.len();
    let secret_namespace = osm.secret_namespace.as_deref().unwrap_or(&cluster.namespace);
    let namespaces = [plan.create_namespace(NAMESPACE)];
    if !k8s::is_builtin_namespace(secret_namespace) {
        plan.create_namespace(secret_namespace);
    }
    add_git_secrets("secret", NAMESPACE, &namespaces, fleet, plan);
    if secret_namespace != NAMESPACE {
        add_git_secrets("secret-managedresources", secret_namespace, &namespaces, fleet, plan);
    }
    if let Some(secret) = cluster_key(&hub_folder, cluster, plan) {
        add_secret_step("secret-sops", &namespaces, secret, plan);
    }
    let others = other_secrets(&part, plan);
    plan.add_secrets("", &namespaces, Some(NAMESPACE), others);
    install::add_step("install", &namespaces, section, cluster, plan);
    let all_above: Vec<String> =
        plan.steps[first_step..].iter().map(|step| step.name.clone()).collect();
    plan.add(sync_step("fluxctrl", &all_above, fleet, Some(ROOT), &part));
}

fn add_sources(osm: &Osm, fleet: &Repository<'_>, part: &ClusterPart<'_>, plan: &mut Plan) {
    let fleet_url = part.cluster.expand(&fleet.url);
    let catalogs_url = match &osm.catalogs.url {
        Some(url) => part.cluster.expand(url),
        None => format!("{}/sw-catalogs-osm.git", path::folder(fleet_url.trim_end_matches('/'))),
    };
    if catalogs_url.starts_with("ssh://") {
        let cause = "the hub copies the catalogs' user name and password, which SSH cannot use";
        plan.error(format!("{FIELD}.catalogs.url"), cause, "give an HTTPS URL");
    }
    let main = map! {"branch" => "main"};
    for (name, url, reference) in
        [(FLEET, fleet_url, fleet.reference.clone()), (CATALOGS, catalogs_url, main)]
    {
        part.add_object(name, FIELD, flux::git_repository(name, &url, reference, Some(name)), plan);
    }
}

/// `fleet.auth`, if given, stands in for the hub's two Secrets of the fleet repository.
fn add_git_secrets(
    prefix: &str,
    namespace: &str,
    after: &[String],
    fleet: &Repository<'_>,
    plan: &mut Plan,
) {
    for (suffix, name) in GIT_SECRETS {
        let given = (name != CATALOGS).then(|| fleet.secret(name, namespace, &mut plan.findings));
        let secret = given.flatten().unwrap_or_else(|| {
            let source = Source { copy: Some(name.into()), ..Source::default() };
            Secret::new(
                name,
                namespace,
                source.origin(Usage::LOGIN, FIELD, &mut plan.findings),
                FIELD,
            )
        });
        add_secret_step(&format!("{prefix}-{suffix}"), after, secret, plan);
    }
}

fn add_secret_step(name: &str, after: &[String], secret: Secret, plan: &mut Plan) {
    let field = secret.field.clone();
    plan.add(Step {
        force: true,
        ..Step::new(name, &field, after, Content::Manifests(vec![secret.into()]))
    });
}

/// OSM keeps a generated key in a Secret on the hub, which the hub copies to the cluster.
fn cluster_key(hub_folder: &str, cluster: &Cluster, plan: &mut Plan) -> Option<Secret> {
    let secret = key::secret(KEY_SECRET, HUB_KEY_ENTRIES, cluster, plan)?;
    if !matches!(secret.origin, Origin::Generate(_)) {
        return Some(secret);
    }
    let name = format!("{KEY_SECRET}-{}", cluster.name);
    plan.outputs.push(Output {
        id: "hub/Secret/key".to_owned(),
        path: format!("{hub_folder}/{name}.yaml"),
        target: Some(Target::Hub),
        field: KEY_FIELD.to_owned(),
        body: Body::Secret(Box::new(Secret {
            name: name.clone(),
            namespace: cluster.namespace.clone(),
            ..secret
        })),
    });
    let pair =
        |generation: u32| (KeyEntries::FLUX.name(generation), HUB_KEY_ENTRIES.name(generation));
    let keys = (1..=cluster.key_generation()).map(pair).collect();
    Some(key::from_origin(KEY_SECRET, Origin::Copy { from: name, keys }))
}
