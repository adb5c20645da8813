use crate::plan::Payload;
use crate::sections::testing::{error_fields, object_of, order_of, plan_with, valid_plan};
use crate::yaml::to_yaml;

#[test]
fn argo_cd_waits_for_prometheus_and_its_repositories() {
    let spec = "argocd: {repositories: [{name: a, url: 'https://example.com/a'}]}";
    let expected = [
        "namespaces",
        "prometheus<namespaces",
        "argocd-secrets<namespaces",
        "argocd<prometheus,argocd-secrets,namespaces",
    ];
    assert_eq!(order_of(spec), expected);
}

#[test]
fn values_in_the_config_win_and_keep_their_form() {
    let file =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: v}, data: {x: 'a: {b: 1, c: 0755}'}}";
    let spec =
        "argocd: {prometheus: {enabled: false}, valuesFrom: [v], values: {a: {b: 1.10, d: null}}}";
    let (plan, _) = plan_with(spec, &[("v.yaml", file)]);
    let Payload::Chart(chart) = &plan.steps[1].payload else { panic!("not a chart") };
    assert_eq!(to_yaml(chart.values.as_ref().unwrap()), "a:\n  b: 1.10\n  c: 0755\n  d: null\n");
}

#[test]
fn the_path_of_a_role_is_removed() {
    let plan =
        valid_plan("argocd: {awsAuth: {nodeRoles: ['arn:aws:iam::111122223333:role/a/b/nodes']}}");
    assert!(object_of(&plan, "aws-auth")["data"]["mapRoles"].text().contains(":role/nodes\n"));
}

#[test]
fn an_application_needs_a_chart_or_a_path() {
    let spec = "argocd: {application: {repoURL: 'https://example.com/a'}}";
    assert_eq!(error_fields(spec), ["spec.argocd.application.chart"]);
}
