use crate::api::flux::Kustomization;
use crate::plan::Content;
use crate::sections::testing::{FLEET, error_fields, object_of, order_of, valid_plan};

#[test]
fn a_config_without_sections_installs_flux() {
    assert_eq!(order_of(FLEET), ["flux", "secrets<flux", "sync<flux,secrets"]);
    assert_eq!(
        order_of(&format!("{FLEET}flux: {{owner: none}}\ncluster: {{key: none}}")),
        ["sync"]
    );
}

#[test]
fn placeholders_work_in_urls_refs_and_paths() {
    let plan = valid_plan(
        "fleet: {url: 'https://example.com/{cluster}', branch: 'env/{cluster}', path: '{cluster}'}",
    );
    let source = object_of(&plan, "sync");
    assert_eq!(source["spec"]["url"].text(), "https://example.com/edge");
    assert_eq!(source["spec"]["ref"]["branch"].text(), "env/edge");
    assert_eq!(plan.cluster.layout.in_repository("a"), "edge/a");
}

#[test]
fn a_kind_of_profile_waits_for_all_of_the_kind_before() {
    let plan = valid_plan(&format!(
        "{FLEET}flux: {{profiles: {{managed-resources: [{{name: db, path: db}}]}}}}"
    ));
    let item = plan.items.iter().find(|item| item.path == "clusters/edge/apps.yaml").unwrap();
    let Content::Object(object) = &item.content else { panic!("not an object") };
    let after = object.downcast::<Kustomization>().unwrap().spec.depends_on.iter();
    let after: Vec<_> = after.map(|dependency| dependency.name.as_str()).collect();
    assert_eq!(after, ["fleet", "fleet-managed-resources", "fleet-managed-resources-db"]);
}

#[test]
fn osm_sets_the_name_the_namespace_and_the_provisioner() {
    let cluster = valid_plan(&format!("{FLEET}cluster: My_Edge\nflux: {{osm: }}")).cluster;
    assert_eq!((&*cluster.name, &*cluster.hub.namespace), ("my-edge", "managed-resources"));
    assert_eq!(cluster.hub.provisioners[0].name, "my-edge");
}

#[test]
fn errors_between_fields_come_together() {
    let spec = "flux: {kustomizations: [{name: a, path: a, source: b, dependsOn: [c]}, {name: d, path: hub}]}";
    let entry = |field| format!("spec.flux.kustomizations{field}");
    let expected = [
        "spec.fleet.url".to_owned(),
        entry("[0].dependsOn"),
        entry("[0].source"),
        entry("[1].path"),
    ];
    assert_eq!(error_fields(spec), expected);
}
