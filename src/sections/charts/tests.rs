use crate::sections::testing::{FLEET, error_fields, order_of, valid_plan};

const CHART: &str = "repo: 'oci://example.com/charts', version: 1.0.0, namespace: kube-system";

#[test]
fn a_chart_keeps_the_default_section_and_can_come_before_or_after_flux() {
    let charts = format!(
        "{FLEET}charts: [{{name: cni, {CHART}, before: [flux]}}, {{name: late, {CHART}, dependsOn: [flux]}}]"
    );
    let order = order_of(&charts);
    assert_eq!(
        [&order[1], &order[2], &order[5]],
        ["cni<namespaces", "flux<cni", "late<flux,namespaces"]
    );
    assert_eq!(
        order_of(&format!("{charts}\nflux: {{installer: operator}}"))[1..4],
        ["cni<namespaces", "flux-operator<cni", "flux<flux-operator"]
    );
}

#[test]
fn a_chart_before_flux_and_its_secrets_do_not_wait_for_the_provisioner() {
    let plan = valid_plan(&format!(
        "{FLEET}secrets: [{{name: token, namespace: kube-system, from: {{copy: token}}}}]\ncharts: [{{name: cloud, {CHART}, before: [flux]}}]"
    ));
    let early = plan.steps.iter().filter(|step| !step.waits_for_provisioners());
    assert_eq!(
        early.map(|step| &step.name).collect::<Vec<_>>(),
        ["namespaces", "copy-token", "cloud"]
    );
}

#[test]
fn mistakes_name_their_field() {
    let chart = "{name: a, repo: 'https://example.com/index.yaml', chart: a/b, version: latest, namespace: a}";
    let fields = ["chart", "version", "repo"].map(|key| format!("spec.charts[0].{key}"));
    assert_eq!(error_fields(&format!("{FLEET}charts: [{chart}]")), fields);
}
