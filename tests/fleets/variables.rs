//! Variables in the config, and in the manifests that Flux fills in.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::yaml::{self, text};

const MANIFEST: &str = "fleet/shared/app.yaml";

fn substituting(value: Value, body: &str) -> Fleet {
    let fleet = Fleet::new(
        json!({"vars": {"v": value}, "flux": {"kustomizations": [{"name": "a", "path": "shared", "substitute": true}]}}),
    );
    fleet.write(
        MANIFEST,
        format!("apiVersion: example.com/v1\nkind: Thing\nmetadata: {{name: a}}\n{body}\n"),
    );
    fleet
}

#[test]
fn variables_work_in_names_paths_urls_refs_values_and_patches() {
    let fleet = Fleet::new(r#"
        vars: {env: prod, host: "{vars.env}.example.com", awkward: 'a", b: "c'}
        cluster: {namespace: "{vars.env}"}
        fleet: {url: "https://git.{vars.host}/fleet.git", branch: "env/{vars.env}"}
        flux:
          kustomizations:
          - name: "{vars.env}"
            path: "/{vars.env}/{vars.cluster}"
            patches: [{target: {kind: A, name: "{vars.env}-.*"}, patch: '[{op: add, path: /a, value: "{vars.awkward}"}]'}]
        charts: [{name: a, repo: "https://{vars.host}", version: 1.0.0, namespace: a, values: {a: "{vars.awkward}", b: "{cluster}"}}]
    "#).rendered();
    let source = fleet.generated("GitRepository", "fleet")["spec"].take();
    assert_eq!(
        [&source["url"], &source["ref"]["branch"]],
        ["https://git.prod.example.com/fleet.git", "env/prod"]
    );
    assert_eq!(fleet.step_object("edge-01", "sync")["metadata"]["namespace"], "prod");
    let member = fleet.synced("fleet-prod");
    assert_eq!(
        [&member["path"], &member["patches"][0]["target"]["name"]],
        ["./prod/edge-01", "prod-.*"]
    );
    let awkward = r#"a", b: "c"#;
    assert_eq!(
        yaml::document(text(&member["patches"][0]["patch"])),
        json!([{"op": "add", "path": "/a", "value": awkward}])
    );
    assert_eq!(
        fleet.generated("HelmRelease", "edge-01-a")["spec"]["values"],
        json!({"a": awkward, "b": "edge-01"})
    );
    assert!(member["postBuild"].is_null());
}

#[test]
fn a_reference_without_a_variable_or_a_default_stops_the_run() {
    let fleet = substituting(
        "x".into(),
        "spec: {a: '${missing}', b: '${other:=1}', c: '$${escaped}', d: '${v}-${cluster}'}",
    );
    let error = fleet.set("clusters: [a, b, {name: c, vars: {missing: x}}]").refusal().only_error();
    assert_eq!(error.file, "shared/app.yaml");
    assert!(
        error.message.starts_with("`${missing}` has no variable and no default (for a, b)"),
        "{error:?}"
    );

    let exempt = "{name: a, annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}}";
    assert_eq!(fleet.replace(MANIFEST, "{name: a}", exempt).render().stderr, "");
}

/// A value, where it is used, and the severity of the finding.
fn cases() -> Vec<(Value, &'static str, &'static str)> {
    vec![
        ("text".into(), "data: {k: '${v}'}", ""),
        ("0123".into(), "data: {k: 'x-${v}'}", ""),
        ("0123".into(), "data: {k: '${v}'}", "error"),
        ("0123".into(), "spec:\n  k: ${v}", "error"),
        ("true".into(), "spec:\n  k: ${v}", "error"),
        (true.into(), "data:\n  k: ${v}", "error"),
        ("a #b".into(), "data: {k: '${v}'}", "error"),
        ("a: b".into(), "data: {k: '${v}'}", "error"),
        ("{injected: key}".into(), "data: {k: '${v}'}", "error"),
        ("0123".into(), "data: {k: '${quote}${v}${quote}'}", ""),
        ("{injected: key}".into(), "data: {k: '${quote}${v}${quote}'}", ""),
    ]
}

#[test]
fn a_value_that_would_not_arrive_as_text_is_reported() {
    for (value, body, severity) in cases().into_iter().chain([
        (3.into(), "spec:\n  replicas: ${v}", ""),
        (true.into(), "spec: {k: \"${v}\"}", ""),
    ]) {
        let output = substituting(value.clone(), body).set("vars: {quote: \"'\"}").command().run();
        assert_eq!(
            output.findings().first().map_or("", |found| &found.severity),
            severity,
            "{value} in {body}: {output:?}"
        );
    }
}

#[test]
fn for_a_folder_of_another_repository_the_value_itself_gets_the_warning() {
    let fleet = Fleet::new(
        "{vars: {zip: '0123', replicas: 3}, flux: {substitute: true, sources: [{name: o, url: 'https://example.com/o'}], kustomizations: [{name: a, source: o, path: a}]}}",
    );
    let output = fleet.render();
    output
        .finding("warning", "bootstrap.yaml", "spec.vars.zip")
        .assert_remedy_has("${quote}${zip}${quote}");
    assert_eq!(output.findings().len(), 1);
}

mod with_tools {
    use super::*;
    use crate::support::objects::object;

    /// Flux's own build is the reference for the check.
    #[test]
    fn exactly_the_values_without_a_finding_arrive_as_text() {
        for (value, body, severity) in cases() {
            let value = value.as_str().map_or(value.to_string(), str::to_owned);
            let fleet = substituting("".into(), body);
            let mut kustomization =
                object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", "a");
            kustomization["spec"] =
                json!({"postBuild": {"substitute": {"v": value, "quote": "'"}}});
            fleet.put("k.yaml", &kustomization);
            let build = fleet.tool("flux").args([
                "build",
                "kustomization",
                "a",
                "--dry-run",
                "--kustomization-file=k.yaml",
                "--path=fleet/shared",
            ]);
            let built =
                build.try_stdout().map(|printed| yaml::document(&printed)).unwrap_or_default();
            let arrived = [&built["data"]["k"], &built["spec"]["k"]]
                .iter()
                .any(|k| k.as_str().is_some_and(|k| k.ends_with(&value)));
            assert_eq!(arrived, severity.is_empty(), "{value} in {body}: {built}");
        }
    }
}
