use super::Folders;
use crate::delivery::method::Delivery;
use crate::plan::{Capability, Chart, Content, Payload, Plan, Prerequisite, State, Step};
use crate::yaml::Node;

fn chart_after_empty_step() -> Plan {
    let text = || "cni".to_owned();
    let chart = Chart {
        repository: text(),
        name: text(),
        version: text(),
        release: text(),
        namespace: text(),
        wait: true,
        ..Chart::default()
    };
    Plan::example(vec![
        Step::new("first", "field", &[], Payload::Objects(Vec::new())),
        Step::new("chart", "field", &["first".into()], Payload::Chart(Box::new(chart))),
    ])
}

fn spec(plan: &Plan, id: &str) -> Node {
    let items = Folders.items(plan, &mut Vec::new());
    match &items.iter().find(|item| item.id.as_str() == id).unwrap().content {
        Content::Object(object) => object.to_node()["spec"].clone(),
        _ => panic!("{id} is a Secret"),
    }
}

#[test]
fn a_chart_reaches_the_cluster_through_its_release() {
    let plan = chart_after_empty_step();
    assert!(spec(&plan, "hub/Kustomization/chart")["kubeConfig"].is_null());
    assert!(spec(&plan, "step/chart/HelmRelease/flux-system/edge-cni")["kubeConfig"].is_map());
}

#[test]
fn a_suspended_cluster_suspends_a_release_instead_of_its_kustomization() {
    let mut plan = chart_after_empty_step();
    plan.cluster.state = State::Suspended;
    let ids = [
        "hub/Kustomization/first",
        "hub/Kustomization/chart",
        "step/chart/HelmRelease/flux-system/edge-cni",
    ];
    assert_eq!(ids.map(|id| spec(&plan, id)["suspend"].text() == "true"), [true, false, true]);
    assert!(spec(&plan, ids[1])["dependsOn"].is_null());
}

#[test]
fn only_the_first_step_waits_for_the_provisioner() {
    let mut plan = chart_after_empty_step();
    plan.cluster.hub.provisioners.push("capi".to_owned().into());
    for (id, name) in
        [("hub/Kustomization/first", "capi"), ("hub/Kustomization/chart", "edge-first")]
    {
        let spec = spec(&plan, id);
        assert_eq!(
            spec["dependsOn"].items().iter().map(|entry| entry["name"].text()).collect::<Vec<_>>(),
            [name]
        );
    }
}

#[test]
fn a_kubeconfig_is_a_prerequisite_unless_a_step_provides_it() {
    let mut plan = chart_after_empty_step();
    assert!(matches!(
        Folders.prerequisites(&plan)[..],
        [_, Prerequisite::KubeconfigSecret { .. }, _]
    ));
    plan.steps[0].provides.push(Capability::Kubeconfig);
    assert!(matches!(
        Folders.prerequisites(&plan)[..],
        [Prerequisite::Flux(_), Prerequisite::PackageSync { .. }]
    ));
}
