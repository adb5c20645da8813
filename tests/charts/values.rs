//! Helm values: Secrets in `valuesFrom`, passwords in clear, placeholders, and uninstalling.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::fleet::text::{items_from, resource_list};
use crate::support::objects::{dependencies, object};
use crate::support::yaml::{self, text};

const PASSWORD: &str = r#"'1,2\3 {"four"} #$5"#;
const ONE_ITEM: &str = "\n- {apiVersion: v1, kind: Any, metadata: {name: a, annotations: {config.kubernetes.io/path: a.yaml}}}";

fn chart(fields: &str) -> String {
    format!(
        "charts: [{{name: db, repo: 'oci://example.com/charts', version: 1.0.0, namespace: db, {fields}}}]"
    )
}

fn put_values(fleet: &Fleet, name: &str, values: &str) {
    let mut map = object("v1", "ConfigMap", "default", name);
    map["metadata"]["annotations"] = json!({"config.kubernetes.io/local-config": "true"});
    map["data"] = json!({"values.yaml": values});
    fleet.put(&format!("fleet/{name}.yaml"), &map);
}

fn release(fleet: &Fleet) -> Value {
    fleet.generated("HelmRelease", "edge-01-db")["spec"].take()
}

#[test]
fn values_reach_the_release_in_order_and_a_placed_one_last() {
    for delivery in ["folders", "inline"] {
        let entries = "[{seal: db, key: password, targetPath: auth.password}, base, {seal: db, key: file}, {copy: shared}, site]";
        let values = "{auth: {password: '', user: shop}}";
        let fleet = Fleet::new(&chart(&format!("valuesFrom: {entries}, values: {values}")));
        fleet.set(json!({"delivery": delivery, "hub": {"resources": []}}));
        put_values(&fleet, "base", "a: base");
        put_values(&fleet, "site", "b: site");
        fleet.put_secret("db", json!({"password": PASSWORD, "file": "a: sealed-value"}));
        let output = fleet.render();
        fleet.assert_not_leaked("sealed-value", &output);
        fleet.assert_not_leaked("four", &output);
        fleet.assert_up_to_date();

        let release = release(&fleet);
        let reference = |kind, name, key| json!({"kind": kind, "name": name, "valuesKey": key});
        let expected = [
            reference("ConfigMap", "edge-01-db-values", "values-1.yaml"),
            reference("Secret", "edge-01-db-values-db", "file"),
            reference("Secret", "shared", "values.yaml"),
            reference("Secret", "edge-01-db-paths-db", "values.yaml"),
        ];
        assert_eq!(release["valuesFrom"], json!(expected));
        assert_eq!(release["values"], json!({"b": "site", "auth": {"user": "shop"}}));
        let earlier = fleet.generated("ConfigMap", "edge-01-db-values");
        assert_eq!(earlier["data"]["values-1.yaml"], "a: base\n");
        for name in ["edge-01-db-values-db", "edge-01-db-paths-db"] {
            let labels = &fleet.generated("Secret", name)["metadata"]["labels"];
            assert_eq!(labels["reconcile.fluxcd.io/watch"], "Enabled");
        }
        assert_eq!(dependencies(&fleet.step("db")).len(), 3);
        assert!(output.stdout.contains("shared") || output.stderr.contains("shared"));
    }
}

#[test]
fn both_charts_of_argocd_take_secrets() {
    let fleet = Fleet::new(
        "argocd: {valuesFrom: [{copy: argo}], prometheus: {valuesFrom: [{copy: grafana, key: password, targetPath: grafana.adminPassword}]}}",
    )
    .rendered();
    let first = |name| fleet.generated("HelmRelease", name)["spec"]["valuesFrom"][0]["name"].take();
    assert_eq!(first("edge-01-argo-cd"), "argo");
    assert_eq!(first("edge-01-kube-prometheus-stack"), "edge-01-prometheus-paths-grafana");
}

#[test]
fn a_group_adds_to_a_list_that_has_a_secret() {
    let fleet = Fleet::new(&chart("valuesFrom: [{copy: base}]"));
    fleet.set(
        "{cluster: {groups: [a]}, groups: {a: {charts: [{name: db, valuesFrom: [{copy: more}]}]}}}",
    );
    fleet.render();
    let sources = release(&fleet)["valuesFrom"].take();
    assert_eq!([&sources[0]["name"], &sources[1]["name"]], ["base", "more"]);
}

#[test]
fn without_a_hub_a_secret_source_is_sealed_and_nothing_is_copied() {
    let fleet = Fleet::new(&chart("valuesFrom: [{seal: db, targetPath: tls.key}]"));
    fleet.set("{delivery: direct, fleet: {auth: null}}");
    let output = fleet.put_secret("db", json!({"tls.key": "first-line\nsecond\n"})).render();
    fleet.assert_not_leaked("first-line", &output);
    fleet.assert_up_to_date();
    assert_eq!(fleet.set(&chart("valuesFrom: [{copy: db}]")).refusal().codes(), ["unsupported"]);
}

#[test]
fn a_password_in_clear_is_one_error_until_its_field_is_allowed() {
    let application = "argocd: {application: {repoURL: 'https://example.com/a', path: a, values:";
    for (section, subject) in [
        (chart("values: {auth: {password: hunter2}}"), "spec.charts[0].values.auth.password"),
        (chart("values: {token: '{vars.t}'}"), "spec.charts[0].values.token"),
        (chart("valuesFrom: [v]"), "spec.charts[0].valuesFrom[0].env[0].value"),
        (format!("{application} {{a: 'x://u:hunter2@h'}}}}}}"), "spec.argocd.application.values.a"),
        (format!("{application} 'pass: hunter2'}}}}"), "spec.argocd.application.values.pass"),
    ] {
        let fleet = Fleet::new(&section);
        fleet.set("{clusters: [a, b], vars: {t: hunter2}}");
        put_values(&fleet, "v", "env: [{name: DB_PASSWORD, value: hunter2}]");
        let output = fleet.refusal();
        assert_eq!(output.codes(), ["clear-secret"], "{section}");
        output.assert_stderr_has(&format!("[\"{subject}\"]")).assert_stderr_has("seal: NAME");
        assert!(!output.stderr.contains("hunter2"));
        fleet.set(json!({"allow": {"clear-secret": [subject]}})).render();
    }
}

#[test]
fn placeholders_are_filled_in_wherever_helm_values_are() {
    let values = "{name: '{cluster}', legend: '{{cluster}} ${cluster}', ui: '{vars.ui}', same: '{vars.same}', text: '{vars.text}', count: '{vars.count}', tag: '{vars.tag}'}";
    let expected = json!({"name": "edge-01", "legend": "{{cluster}} ${cluster}", "ui": false, "same": false, "text": "false", "count": 3, "tag": "1.10"});
    let configured = |section: &str| {
        let fleet = Fleet::new(section);
        fleet.set("vars: {ui: false, same: '{vars.ui}', text: 'false', count: 3, tag: TAG}");
        put_values(fleet.replace("fleet/bootstrap.yaml", "TAG", "1.10"), "v", values);
        fleet.rendered()
    };
    for fields in [format!("values: {values}"), "valuesFrom: [v]".to_owned()] {
        assert_eq!(release(&configured(&chart(&fields)))["values"], expected);
    }
    let helm = |values: Value| {
        let application =
            json!({"repoURL": "https://example.com/a", "path": "a", "values": values});
        let fleet = configured(&json!({"argocd": {"application": application}}).to_string());
        fleet.generated("Application", "cluster-services")["spec"]["source"]["helm"].take()
    };
    assert_eq!(helm(yaml::document(values))["valuesObject"], expected);
    assert_eq!(yaml::document(text(&helm(values.into())["values"])), expected);
}

#[test]
fn the_short_form_gives_its_variables_types_too() {
    let config = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {
        "cluster": "edge-01", "vars.ui": "false", "vars.count": "3", "vars.zip": "0123",
        "argocd.values.ui": "{vars.ui}", "argocd.values.count": "{vars.count}",
        "argocd.values.zip": "{vars.zip}"}});
    let list = items_from(resource_list(ONE_ITEM, &config.to_string()));
    let values = &yaml::find(&list, "HelmRelease", "edge-01-argo-cd")["spec"]["values"];
    assert_eq!(*values, json!({"ui": false, "count": 3, "zip": "0123"}));
}

#[test]
fn uninstalling_changes_the_release_of_the_same_helmrelease_and_leaves_nothing() {
    for delivery in ["delivery: folders", "delivery: inline"] {
        let fleet = Fleet::new(&chart("values: {a: b}"));
        fleet.set(delivery).render();
        let installed = fleet.generated("HelmRelease", "edge-01-db");

        fleet.set(&chart("values: {a: b}, uninstall: true")).render();
        let uninstalling = fleet.generated("HelmRelease", "edge-01-db");
        let annotations = &uninstalling["metadata"]["annotations"];
        assert_eq!(annotations["bootstrap.fn.kpt.dev/uninstall"], "true");
        assert!(annotations["kustomize.toolkit.fluxcd.io/prune"].is_null());
        assert_ne!(uninstalling["spec"]["releaseName"], "db");
        assert_eq!(uninstalling["spec"]["dependsOn"][0]["name"], "edge-01-db");
        let step = fleet.step("db-uninstall");
        assert!(
            step["deletionPolicy"].is_null() && step["wait"].is_null() && step["prune"] == true
        );

        fleet.set(&chart("values: {a: b}")).render();
        assert_eq!(fleet.generated("HelmRelease", "edge-01-db"), installed);

        fleet.set(&chart("uninstall: true")).render();
        fleet.set("charts: []").render();
        assert!(fleet.objects("fleet").iter().all(|object| object["kind"] != "HelmRelease"));
    }
}

mod with_tools {
    use super::*;

    /// The file is what helm-controller reads, and helm reads it the same way.
    #[test]
    fn flux_and_helm_leave_a_placed_value_unchanged() {
        let entry = r"{copy: db, key: password, targetPath: 'auth.a\.b'}";
        let fleet = Fleet::new(&chart(&format!("valuesFrom: [{entry}]"))).rendered();
        fleet.write("chart/Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}");
        fleet.write("chart/templates/a.yaml", "auth: {{ toJson .Values.auth }}");
        // Flux's build hides the values of a Secret.
        fleet.replace(
            "fleet/bootstrap/edge-01/db-paths-db/secret.yaml",
            "kind: Secret",
            "kind: Any",
        );
        let arrived = |password: &str| {
            let built = fleet.flux_build("db-paths-db", &[("password", password)]);
            let helm = fleet.tool("helm").args(["template", "chart", "--values=-"]);
            let printed = helm.stdin(text(&built[0]["stringData"]["values.yaml"])).try_stdout();
            printed.ok().map(|printed| yaml::document(&printed)["auth"]["a.b"].take())
        };
        for password in [PASSWORD, "007", "true", "null", " a ", "\"a\"", "{a,b}", "${a}$$", "é\t"]
        {
            assert_eq!(arrived(password), Some(password.into()));
        }
        assert_eq!(arrived(""), None);
    }
}
