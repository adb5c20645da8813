//! The sections against the CRDs, schemas and packages of the projects that they serve.

use serde_json::{Value, json};

use crate::data;
use crate::support::files::{self, Snapshot};
use crate::support::fleet::Fleet;
use crate::support::objects::{annotated, namespace};
use crate::support::repo::Repo;
use crate::support::servers::{ApiServer, Servers};
use crate::support::yaml::{self, text};

const HUB: &str = "flux-system";

#[test]
fn applications_and_helm_releases_pass_their_upstream_crds() {
    let servers = Servers::start();
    let Servers { hub, cluster, .. } = &servers;
    cluster.apply(&files::read(&data("crds/argocd/application-crd.yaml")));
    hub.apply(&files::read(&data("crds/flux/helm.toolkit.fluxcd.io_helmreleases.yaml")));
    hub.apply(&files::read(&data("crds/flux/kustomize.toolkit.fluxcd.io_kustomizations.yaml")));
    let with = |application: Value| {
        let repositories = json!([{"name": "apps", "url": "https://example.com/a"}]);
        let argocd = json!({"repositories": repositories, "application": application});
        json!({"argocd": argocd, "allow": {"prune": ["/platform"]}}).to_string()
    };
    let values = json!({"rule": "${x}", "nested": {"list": [1, "2"]}});
    let fleet = Fleet::new(&with(json!({
        "repoURL": "https://example.com/a",
        "chart": "platform",
        "targetRevision": "1.10",
        "values": values,
    })));
    let mut driver = fleet.after_render().connect(&servers);
    driver.reconcile().assert_ok();
    assert!(hub.has("helmrelease", HUB, "edge-01-kube-prometheus-stack"));
    assert!(hub.has("helmrelease", HUB, "edge-01-argo-cd"));
    let live = || cluster.get("application", "argo-cd", "cluster-services")["spec"].take();
    assert_eq!(live()["source"]["helm"]["valuesObject"], values);
    assert_eq!(live()["syncPolicy"]["automated"], json!({}));

    let policy = json!({
        "automated": {"enabled": true, "prune": true, "selfHeal": true, "allowEmpty": false},
        "syncOptions": ["CreateNamespace=true"],
        "retry": {
            "limit": -1,
            "refresh": true,
            "backoff": {"duration": "5s", "factor": 2, "maxDuration": "3m"},
        },
        "managedNamespaceMetadata": {"labels": {"a": "b"}, "annotations": {"c": "d"}},
    });
    fleet.configure(&with(json!({
        "repoURL": "https://example.com/a",
        "path": "platform",
        "releaseName": "platform",
        "values": "a: 1\n",
        "syncPolicy": policy,
    })));
    fleet.render();
    driver.reconcile().assert_ok();
    assert_eq!(live()["syncPolicy"], policy);
    assert_eq!(live()["source"]["helm"], json!({"releaseName": "platform", "values": "a: 1\n"}));
}

fn azure_schema_errors(object: &Value) -> Option<String> {
    let (_, version) = text(&object["apiVersion"]).split_once('/').unwrap();
    let kind = text(&object["kind"]).to_lowercase();
    let file = files::read(&data(&format!("crds/aso-jsonschema/{kind}_{version}.json")));
    let mut compiler = boon::Compiler::new();
    let mut schemas = boon::Schemas::new();
    // These are Go's patterns, and JSON Schema's dialect has no flag for case.
    let schema = serde_json::from_str(&file.replace("(?i)", "").replace("groups/", "[gG]roups/"));
    compiler.add_resource("urn:azure", schema.unwrap()).unwrap();
    let index = compiler.compile("urn:azure", &mut schemas).unwrap();
    schemas.validate(object, index).err().map(|error| format!("{error:#}"))
}

#[test]
fn azure_objects_match_the_operators_schemas() {
    let example = Repo::empty();
    example.copy_testdata("aks", "fleet").render("fleet").succeeds();
    let from_example =
        |step| example.document(&format!("fleet/bootstrap/aks-01/{step}/{step}.yaml"));
    let fleet = Fleet::new(
        "
        fleet: {semver: '>=1.0.0'}
        aks:
          owner:
            armId: /subscriptions/s/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/c
          scope: namespace
          suspend: true
          settings: {multiTenancy.enforce: false, replicas: 2}
          kustomizations: [{name: a, path: a, interval: 1h, prune: false, wait: false}]",
    );
    fleet.render();
    for mut object in [
        from_example("aks-extension"),
        from_example("aks-config"),
        fleet.generated("Extension", "edge-01-flux"),
        fleet.generated("FluxConfiguration", "edge-01-fleet"),
    ] {
        assert_eq!(azure_schema_errors(&object), None);
        object["spec"]["misspelt"] = true.into();
        assert!(azure_schema_errors(&object).is_some(), "the schema lets anything pass");
    }
}

/// Azure's CRDs are not available, so these accept any content. The schemas above check that.
fn open_azure_crd(kind: &str) -> Value {
    let group = "kubernetesconfiguration.azure.com";
    let plural = kind.to_lowercase() + "s";
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{
                "name": "v1api20241101",
                "served": true,
                "storage": true,
                "schema": {"openAPIV3Schema": schema},
            }],
        },
    })
}

#[test]
fn the_aks_example_reaches_the_hub_and_its_secret_the_cluster() {
    let fleet = Fleet::new("aks: {}");
    fleet.copy_testdata("aks", "fleet");
    let servers = Servers::start();
    let Servers { hub, cluster, .. } = &servers;
    hub.apply_objects(&["Extension", "FluxConfiguration"].map(open_azure_crd));
    hub.put_secret(HUB, "aks-01-kubeconfig", &[("value", &cluster.kubeconfig)]);
    hub.put_secret(HUB, "fleet-git", &[("username", "robot"), ("password", "throw-away")]);
    // On AKS, the extension creates this namespace.
    cluster.apply_objects(&[namespace("flux-system")]);
    fleet.after_render().connect_without_kubeconfig(&servers).reconcile().assert_ok();

    assert!(hub.has("extension", HUB, "aks-01-flux"));
    let spec = &hub.get("fluxconfiguration", HUB, "aks-01-store")["spec"];
    let secret = text(&spec["gitRepository"]["localAuthRef"]);
    assert_eq!(cluster.secret_text(text(&spec["namespace"]), secret, "password"), "throw-away");
}

/// Copies a Nephio package and marks one file for `cluster`. Returns the objects to be applied.
fn stage(fleet: &Fleet, name: &str, cluster: &str) -> Vec<Value> {
    let from = data(&format!("packages/nephio-{name}"));
    let to = format!("fleet/{cluster}/{name}");
    let context = format!("{to}/package-context.yaml");
    fleet.copy_folder(&from, &to);
    let marked = annotated(fleet.document(&context), "nephio.org/cluster-name", cluster);
    fleet.write(&context, serde_yaml::to_string(&marked).unwrap());
    let package = Snapshot::of(&from);
    let manifests = package.paths().into_iter();
    manifests
        .filter(|path| !["Kptfile", "package-context.yaml"].contains(path))
        .flat_map(|path| yaml::documents(&files::read(&from.join(path))))
        .collect()
}

/// Whether `live` has every field of `wanted`. The server adds defaults and drops what is empty.
fn covers(live: &Value, wanted: &Value) -> bool {
    match wanted {
        Value::Object(fields) => fields.iter().all(|(key, value)| covers(&live[key], value)),
        Value::Array(items) => {
            yaml::elements(live).len() == items.len()
                && items.iter().enumerate().all(|(at, item)| covers(&live[at], item))
        }
        Value::Null => true,
        _ => live == wanted || (live.is_null() && (wanted == false || wanted == "")),
    }
}

fn assert_arrived(cluster: &ApiServer, objects: &[Value]) {
    let live = cluster.admin.get(objects).unwrap();
    for wanted in objects {
        let mut wanted = wanted.clone();
        wanted.as_object_mut().unwrap().remove("status");
        let found = yaml::find(&live, text(&wanted["kind"]), text(&wanted["metadata"]["name"]));
        assert!(covers(found, &wanted), "wanted {wanted}\nfound {found}");
    }
}

#[test]
fn nephios_packages_arrive_unchanged_and_the_root_sync_follows_config_sync() {
    let fleet = Fleet::new(
        "
        packages:
          staged: auto
          rootSync: {repo: 'https://git.example.com/{cluster}.git', dir: a, auth: {copy: git}}",
    );
    let packages = ["kindnet", "multus", "configsync"].map(|name| stage(&fleet, name, "edge-01"));
    assert_eq!(packages.each_ref().map(Vec::len), [4, 6, 9]);
    stage(&fleet, "kindnet", "edge-010");
    fleet.kpt_render("fleet").succeeds();
    assert_eq!(fleet.changes_by(fleet.kpt_render("fleet")), [""; 0]);
    assert_eq!(
        fleet.steps(),
        [
            "configsync",
            "kindnet",
            "multus",
            "root-sync-copy-git after configsync",
            "root-sync after root-sync-copy-git",
        ]
    );
    let built = ["kindnet", "multus", "configsync"].map(|step| fleet.flux_build(step, &[]).len());
    assert_eq!(built, [4, 6, 9], "no Kptfile and no local config");

    let servers = Servers::start();
    servers.hub.put_secret(HUB, "git", &[("username", "robot"), ("token", "throw-away")]);
    fleet.connect(&servers).reconcile().assert_ok();
    assert_arrived(&servers.cluster, &packages.concat());

    // It is the RootSync of Nephio's own package, with our repository.
    let sample = files::read(&data("samples/nephio/rootsync.yaml"));
    let mut wanted = yaml::document(&sample.replace("example-cluster-name", "edge-01"));
    wanted["spec"]["git"]["repo"] = "https://git.example.com/edge-01.git".into();
    let secret = text(&wanted["spec"]["git"]["secretRef"]["name"]);
    let token = servers.cluster.secret_text("config-management-system", secret, "token");
    assert_eq!(token, "throw-away");
    assert_arrived(&servers.cluster, &[wanted]);
}

#[test]
fn the_flux_section_passes_the_crds_of_flux_2_9() {
    let servers = Servers::start();
    let crd = files::read(&data("crds/flux/kustomize.toolkit.fluxcd.io_kustomizations.yaml"));
    let fleet = Fleet::example("flux: {owner: cluster, version: 2.9.x}").rendered();
    servers.hub.apply(&crd);
    let all = ["fleet/hub", "fleet/clusters", "fleet/bootstrap/edge-01/sync"]
        .map(|folder| fleet.objects(folder));
    let objects = all.concat();
    servers.hub.apply_objects(&objects);
    let stored = servers.hub.get("kustomization", HUB, "edge-01-sync");
    assert_eq!(stored["spec"]["healthCheckExprs"], fleet.step("sync")["healthCheckExprs"]);
}
