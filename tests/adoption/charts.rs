//! Charts that are read from the repository's HelmReleases, and installed once.

use serde_json::{Value, json};

use crate::support::definitions::put_release;
use crate::support::fleet::{Fleet, Host};
use crate::support::objects::{namespace, object};

const CHARTS: &str = "https://charts.example.com";
const RELEASE: &str = "apps/cni/app/release.yaml";

fn with_cni(values: Value) -> Fleet {
    let fleet = Fleet::new("{}").in_checkout();
    let from = put_release(&fleet, "cni", "net", CHARTS, values);
    fleet.set(json!({"charts": [{"name": "cni", "from": from, "before": ["flux"]}]}));
    fleet
}

fn on_hub(fleet: &Fleet) -> Value {
    fleet.after_render().generated("HelmRelease", "edge-01-net-cni-once")
}

#[test]
fn the_hub_only_creates_the_release_with_a_record_of_its_own() {
    let fleet = with_cni(json!({"mtu": 1400}));
    fleet.render().assert_says("The hub will install cni once");
    let release = on_hub(&fleet);
    assert_eq!(
        release["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/ssa"],
        "IfNotPresent"
    );
    let spec = &release["spec"];
    assert_eq!(spec["chart"]["spec"]["version"], "1.0.0");
    assert_eq!(spec["values"], json!({"mtu": 1400}));
    assert_eq!([&spec["targetNamespace"], &spec["storageNamespace"]], ["net", "bootstrap-cluster"]);
    assert_eq!(fleet.generated("HelmRepository", "edge-01-net-cni-once")["spec"]["url"], CHARTS);
    assert_eq!(fleet.step("cni")["healthChecks"][0]["name"], "edge-01-net-cni-once");
    assert!(!fleet.render().stdout.contains("once"));
}

#[test]
fn every_way_to_name_the_release_gives_the_same() {
    let fleet = with_cni(json!({"mtu": 1400}));
    fleet.render();
    for from in ["/apps/cni/ks.yaml", "/apps/cni/app", "/apps"] {
        fleet.set(json!({"charts": [{"name": "cni", "from": from, "before": ["flux"]}]}));
        assert_eq!(fleet.changes(), [""; 0], "{from}");
    }
}

#[test]
fn a_new_version_needs_no_edit_of_the_config_and_without_a_hub_no_render() {
    let fleet = with_cni(json!({}));
    fleet.replace(RELEASE, "1.0.0", "1.1.0");
    assert_eq!(on_hub(&fleet)["spec"]["chart"]["spec"]["version"], "1.1.0");

    let fleet = with_cni(json!({}));
    fleet.set("delivery: direct").render();
    fleet.replace(RELEASE, "1.0.0", "1.2.0").assert_up_to_date();
    fleet
        .explain("fleet")
        .succeeds()
        .assert_says("the chart cni 1.2.0 from https://charts.example.com, once");
}

#[test]
fn values_are_merged_and_filled_in_as_the_cluster_will() {
    let fleet = with_cni(
        json!({"a": "map", "b": "map", "nodes": "${nodes}", "zone": "${zone:=any}", "kept": "$${x}", "token": "${TOKEN}"}),
    );
    fleet.replace(
        RELEASE,
        r#""valuesFrom":"#,
        r#""values": {"b": "release", "c": "release", "d": "release"}, "valuesFrom":"#,
    );
    fleet.write("values/cni.yaml", "\u{feff}c: file\r\nd: file\r\nname: '{cluster}'\r\n");
    let entry = json!({"name": "cni", "from": "/apps/cni", "valuesFrom": [{"file": "/values/cni.yaml"}], "values": {"d": "config", "token": ""}});
    fleet.set(json!({"vars": {"nodes": 3}, "charts": [entry]}));
    let wanted = json!({"a": "map", "b": "release", "c": "file", "d": "config", "name": "edge-01", "nodes": 3, "zone": "any", "kept": "${x}", "token": ""});
    assert_eq!(on_hub(&fleet)["spec"]["values"], wanted);
}

#[test]
fn a_repository_that_never_substitutes_keeps_its_dollars() {
    let fleet = with_cni(json!({"source": "${DS_PROMETHEUS}"}));
    assert_eq!(on_hub(&fleet)["spec"]["values"]["source"], "${DS_PROMETHEUS}");
}

#[test]
fn the_patches_of_a_kustomization_apply_only_if_it_is_named() {
    let fleet = with_cni(json!({}));
    let mut kustomization = fleet.document("apps/cni/ks.yaml");
    let patch = r#"[{"op": "replace", "path": "/spec/chart/spec/version", "value": "2.0.0"}]"#;
    kustomization["spec"]["patches"] = json!([{"target": {"kind": "HelmRelease"}, "patch": patch}]);
    fleet.put("apps/cni/ks.yaml", &kustomization);
    assert_eq!(on_hub(&fleet)["spec"]["chart"]["spec"]["version"], "2.0.0");

    fleet.set("charts: [{name: cni, from: /apps/cni/app}]");
    fleet.refusal().only_error().assert_remedy_has("/apps/cni/ks.yaml");
}

#[test]
fn a_source_and_a_namespace_are_found_anywhere_in_the_repository() {
    let fleet = with_cni(json!({}));
    let mut release = fleet.documents(RELEASE).remove(1);
    release["spec"] = json!({"chartRef": {"kind": "OCIRepository", "name": "network"}});
    let mut source = object("source.toolkit.fluxcd.io/v1", "OCIRepository", "net", "network");
    source["spec"] =
        json!({"url": "oci://registry.example.com/charts/cilium", "ref": {"tag": "1.20.1"}});
    let mut labelled = namespace("net");
    labelled["metadata"]["labels"] =
        json!({"pod-security.kubernetes.io/enforce": "privileged", "team": "a"});
    fleet
        .put(RELEASE, &release)
        .put("sources/network.yaml", &source)
        .put("namespaces/net.yaml", &labelled);
    let chart = on_hub(&fleet)["spec"]["chart"]["spec"].take();
    assert_eq!([&chart["chart"], &chart["version"]], ["cilium", "1.20.1"]);
    assert_eq!(
        fleet.generated("Namespace", "net")["metadata"]["labels"],
        json!({"pod-security.kubernetes.io/enforce": "privileged"})
    );

    source["spec"]["ref"]["tag"] = "1.19.0".into();
    fleet.put("sources/old.yaml", &source);
    assert_eq!(fleet.refusal().codes(), ["duplicate-name"]);
}

#[test]
fn a_change_of_owner_suspends_the_earlier_release_and_uninstalls_nothing() {
    let entry = |owner| json!({"charts": [{"name": "cni", "repo": CHARTS, "version": "1.0.0", "namespace": "net", "owner": owner}]});
    let fleet = Fleet::new(entry("hub")).rendered();
    fleet.set(entry("cluster")).render();
    assert_eq!(fleet.generated("HelmRelease", "edge-01-net-cni")["spec"]["suspend"], true);
    fleet.set(entry("hub")).render();
    let handed_over = fleet.generated("HelmRelease", "edge-01-net-cni-once");
    assert_eq!(handed_over["spec"]["suspend"], true);
    assert!(handed_over["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/ssa"].is_null());
}

#[test]
fn the_labels_of_a_namespace_are_kept_applied_for_a_chart_that_the_hub_owns() {
    let labels = json!({"pod-security.kubernetes.io/enforce": "baseline"});
    let entry = json!({"name": "db", "repo": CHARTS, "version": "1.0.0", "namespace": "db", "namespaceLabels": labels});
    let metadata =
        Fleet::new(json!({"charts": [entry]})).rendered().generated("Namespace", "db")["metadata"]
            .take();
    assert_eq!(metadata["labels"], labels);
    assert!(metadata["annotations"]["kustomize.toolkit.fluxcd.io/ssa"].is_null());
}

#[test]
fn argo_cd_moves_with_all_that_is_its_own() {
    let fleet = Fleet::new(
        "argocd:
           namespace: argocd
           repositories: [{name: apps, url: 'https://git.example.com/apps.git'}]
           application: {name: root, repoURL: 'https://git.example.com/apps.git', path: apps}",
    )
    .rendered();
    assert_eq!(
        fleet.generated("HelmRelease", "edge-01-argocd-argo-cd")["spec"]["targetNamespace"],
        "argocd"
    );
    for (kind, name) in [("Secret", "repo-apps"), ("Application", "root")] {
        assert_eq!(fleet.generated(kind, name)["metadata"]["namespace"], "argocd");
    }
}

#[test]
fn one_staged_file_is_copied_with_its_patches_and_variables() {
    let fleet = with_cni(json!({}));
    let mut service = object("v1", "Service", "", "api");
    service["spec"] = json!({"loadBalancerIP": "${address}"});
    fleet.put("apps/cni/app/service.yaml", &service).set(
        "vars: {address: 192.0.2.1}
packages:
  staged:
  - {name: api, path: /apps/cni/app/service.yaml, substitute: true, patches: [{target: {kind: Service}, patch: '[{op: add, path: /spec/type, value: LoadBalancer}]'}]}
flux: {}",
    );
    let copy = fleet.after_render().generated("Service", "api");
    assert_eq!(copy["metadata"]["namespace"], "net");
    assert_eq!(copy["spec"], json!({"loadBalancerIP": "192.0.2.1", "type": "LoadBalancer"}));
    assert_eq!(copy["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/prune"], "disabled");
}

mod with_tools {
    use super::*;

    #[test]
    fn kpt_reads_a_release_in_its_package_and_names_the_way_out_for_another() {
        let fleet = with_cni(json!({}));
        fleet.refusal_under(Host::Kpt).assert_says("bootstrap-cluster render");

        let mut objects = fleet.documents(RELEASE);
        for (file, object) in ["source", "release"].into_iter().zip(&mut objects) {
            object["metadata"]["namespace"] = "net".into();
            object["spec"].as_object_mut().unwrap().remove("valuesFrom");
            fleet.put(&format!("fleet/cni/{file}.yaml"), object);
        }
        fleet.set("charts: [{name: cni, from: cni}]").under(Host::Kpt).succeeds();
        assert_eq!(
            fleet.generated("HelmRepository", "edge-01-net-cni-once")["spec"]["url"],
            CHARTS
        );
        fleet.assert_up_to_date();
    }

    #[test]
    fn kustomize_names_the_way_out() {
        let fleet = with_cni(json!({}));
        let mut config = fleet.set("delivery: inline").document("fleet/bootstrap.yaml");
        config["metadata"]["annotations"]["config.kubernetes.io/function"] =
            "exec: {path: bootstrap-cluster}".into();
        fleet
            .put("fleet/bootstrap.yaml", &config)
            .write("fleet/kustomization.yaml", "generators: [bootstrap.yaml]\n");
        fleet.kustomize_build("fleet").fails_with("kustomize shows a function no files");
    }
}

fn with_values_file(text: &str) -> Fleet {
    let fleet = with_cni(json!({}));
    let mut release = fleet.documents(RELEASE);
    let position = release.iter().position(|each| each["kind"] == "HelmRelease").unwrap();
    release[position]["spec"]["valuesFrom"] = json!([{"kind": "ConfigMap", "name": "more"}]);
    let mut values = object("v1", "ConfigMap", "net", "more");
    values["data"] = json!({"values.yaml": text});
    release.push(values);
    fleet.write(RELEASE, Vec::from_iter(release.iter().map(Value::to_string)).join("\n---\n"));
    fleet
}

#[test]
fn quotes_in_a_config_maps_values_keep_a_variable_text() {
    let fleet = with_values_file("id: \"${id}\"\ntag: '${tag}'\nport: ${port}\nours: ${unknown}\n");
    fleet.set(json!({"vars": {"id": "0123", "tag": "1.10", "port": 80}}));
    fleet.set("charts: [{name: cni, from: /apps/cni, values: {ours: mine}}]");
    assert_eq!(
        on_hub(&fleet)["spec"]["values"],
        json!({"id": "0123", "tag": "1.10", "port": 80, "ours": "mine"})
    );
}

#[test]
fn a_default_does_not_hide_the_value_that_the_cluster_would_get() {
    let fleet = with_values_file("port: ${PORT:=6443}\n");
    let mut applier =
        object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", "all");
    applier["spec"] = json!({"path": "./other", "postBuild": {"substituteFrom": [{"kind": "ConfigMap", "name": "site"}]}});
    let mut site = object("v1", "ConfigMap", "flux-system", "site");
    site["data"] = json!({"PORT": "7445"});
    fleet
        .put("site/all.yaml", &applier)
        .put("site/vars.yaml", &site)
        .refusal()
        .assert_says("has its value from ConfigMap");
    fleet.set("varsFrom: [{file: /site/vars.yaml}]");
    assert_eq!(on_hub(&fleet)["spec"]["values"]["port"], 7445);
}

#[test]
fn no_password_is_copied_from_a_release_or_from_a_file_that_git_ignores() {
    assert_eq!(
        with_cni(json!({"adminPassword": "hunter2-hunter2"})).refusal().codes(),
        ["clear-secret"]
    );
    let fleet = Fleet::new("varsFrom: [{file: out.json}]").in_checkout();
    fleet
        .write(".gitignore", "out.json")
        .write("fleet/out.json", r#"{"db_password": "hunter2-hunter2"}"#);
    assert_eq!(fleet.refusal().codes(), ["clear-secret"]);
    fleet.set("allow: {clear-secret: [vars.db_password]}").render();
}

#[test]
fn values_that_may_be_another_clusters_or_that_a_component_may_change_are_refused() {
    let fleet = with_values_file("");
    let mut objects = fleet.documents(RELEASE);
    let mut values = objects.pop().unwrap();
    fleet.write(RELEASE, Vec::from_iter(objects.iter().map(Value::to_string)).join("\n---\n"));
    for site in ["prod", "staging"] {
        values["data"]["values.yaml"] = format!("site: {site}").into();
        fleet.put(&format!("{site}/values.yaml"), &values);
    }
    assert_eq!(fleet.refusal().codes(), ["duplicate-name"]);

    let fleet = with_cni(json!({}));
    let mut applier = fleet.document("apps/cni/ks.yaml");
    applier["spec"]["components"] = json!(["../tuning"]);
    fleet.put("apps/cni/ks.yaml", &applier).refusal().assert_says("has `components`");
}
