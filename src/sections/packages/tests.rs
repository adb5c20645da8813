use crate::sections::testing::{FLEET, order, plan_with};

const CRD: &str = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, \
    metadata: {name: widgets.example.com}, spec: {group: example.com, names: {kind: Widget}}}";
const WIDGET: &str =
    "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a, namespace: flux-system}}";
const CONFIG_SYNC: &str =
    "{apiVersion: v1, kind: Namespace, metadata: {name: config-management-system}}";

#[test]
fn a_folder_waits_for_the_steps_that_provide_its_namespaces_and_kinds() {
    let spec = format!(
        "{FLEET}flux: {{}}\npackages: {{staged: [{{name: a, path: a}}, {{name: b, path: b}}]}}"
    );
    let (plan, diagnostics) = plan_with(&spec, &[("a/a.yaml", WIDGET), ("b/b.yaml", CRD)]);
    assert_eq!(diagnostics, []);
    assert_eq!(order(&plan)[3..], ["b", "a<flux,b"]);
}

#[test]
fn the_root_sync_waits_for_config_sync_or_else_for_every_unknown_folder() {
    let spec = "packages:
      staged: [{name: a, path: a}, {name: b, path: b, source: other}]
      rootSync: {repo: 'https://example.com/edge'}";
    for (manifest, expected) in [(CONFIG_SYNC, "root-sync<a"), (CRD, "root-sync<b")] {
        assert_eq!(order(&plan_with(spec, &[("a/a.yaml", manifest)]).0)[2], expected);
    }
}
