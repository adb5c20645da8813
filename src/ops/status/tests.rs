use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use super::asked::Asked;
use super::hub::Hub;
use super::steps::Steps;
use super::{Waiting, orphans, prerequisites};
use crate::api::flux::KUSTOMIZATION_CRD;
use crate::krm::ObjectExt;
use crate::ops::live::fault::Outlook;
use crate::ops::live::revision::Commits;
use crate::ops::live::wanted::Readings;
use crate::package::Package;
use crate::testing::{Files, render};
use crate::yaml::{self, Node};

const SPEC: &str = "
cluster: {key: none}
fleet: {url: 'https://example.com/fleet.git', auth: {copy: git}}";

/// The cluster `edge`, and a hub on which all of its objects are ready.
struct Scene {
    cluster: Asked,
    flux_version: &'static str,
    objects: Vec<Node>,
}

impl Scene {
    fn new() -> Scene {
        let mut rendered = render(SPEC, &Files::new());
        assert_eq!(rendered.errors, []);
        let cluster = rendered.fleet.clusters.remove(0);
        let objects = Vec::from_iter(
            yaml::documents(&rendered.files["hub/edge.yaml"])
                .unwrap()
                .into_iter()
                .map(|(_, object)| object),
        );
        let cluster = Asked::new(
            cluster,
            objects.clone(),
            Vec::new(),
            &mut Readings::new(&Package::of_files(&[])),
        );
        let mut scene = Scene { cluster, flux_version: "v2.8.0", objects: Vec::new() };
        for object in objects {
            scene.add(object);
        }
        scene
    }

    fn add(&mut self, mut object: Node) {
        object.merge(&ready("True", ""));
        self.objects.push(object);
    }

    fn add_secret(&mut self, name: &str, data: &str) {
        let text = format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: {name}, namespace: flux-system}}, data: {data}}}"
        );
        self.objects.retain(|object| object.name() != name);
        self.objects.push(yaml::parse(&text).unwrap());
    }

    fn object(&mut self, kind: &str, name: &str) -> &mut Node {
        self.objects
            .iter_mut()
            .find(|object| object.kind() == kind && object.name() == name)
            .unwrap()
    }

    fn fail(&mut self, kind: &str, name: &str, message: &str) {
        self.object(kind, name).merge(&ready("False", message));
    }

    fn hub(&self) -> Hub {
        let crds = HashMap::from([(KUSTOMIZATION_CRD.to_owned(), self.flux_version.to_owned())]);
        Hub::new(crds, self.objects.clone())
    }

    fn waiting(&self) -> Waiting {
        self.first_unready().expect("a step that is not ready")
    }

    fn first_unready(&self) -> Option<Waiting> {
        Steps { asked: &self.cluster, hub: &self.hub(), commits: &Commits::default() }
            .first_unready()
    }

    /// What is wrong with the prerequisite that has `words` in its description.
    fn fault_of(&self, words: &str) -> Option<String> {
        let all = prerequisites::check(&[&self.cluster.planned], &self.hub());
        let found = all.into_iter().find(|each| each.description.contains(words)).unwrap();
        found.fault.map(|fault| fault.message)
    }
}

fn ready(status: &str, message: &str) -> Node {
    let condition = Node::pairs([("type", "Ready"), ("status", status), ("message", message)]);
    Node::pairs([("status", Node::pairs([("conditions", Node::List(vec![condition]))]))])
}

#[test]
fn a_cluster_whose_steps_are_ready_waits_for_nothing() {
    let scene = Scene::new();
    assert!(scene.first_unready().is_none());
}

#[test]
fn the_earliest_step_is_blamed_and_not_one_that_waits_for_it() {
    let mut scene = Scene::new();
    scene.fail("Kustomization", "edge-sync", "dependency 'edge-flux' is not ready");
    scene.fail("Kustomization", "edge-flux", "dial tcp 192.0.2.1:6443: i/o timeout");
    let waiting = scene.waiting();
    assert_eq!(waiting.step.as_deref(), Some("flux"));
    assert!(waiting.fault.remedy.contains("can reach the cluster"));
}

#[test]
fn a_failed_source_is_blamed_for_its_step() {
    let mut scene = Scene::new();
    scene.fail("Kustomization", "edge-flux", "Source artifact not found");
    scene.fail("OCIRepository", "edge-flux", "manifest unknown");
    assert_eq!(
        scene.waiting().fault.message,
        "OCIRepository flux-system/edge-flux: manifest unknown"
    );
}

#[test]
fn a_step_that_is_missing_or_suspended_is_not_ready() {
    let mut scene = Scene::new();
    scene
        .object("Kustomization", "edge-sync")
        .merge(&yaml::parse("spec: {suspend: true}").unwrap());
    assert!(scene.waiting().fault.remedy.contains("resume kustomization edge-sync"));
    scene.objects.retain(|object| object.name() != "edge-sync");
    assert_eq!(scene.waiting().fault.message, "the hub has no Kustomization flux-system/edge-sync");
}

#[test]
fn a_controllers_message_does_not_show_a_copied_value() {
    let mut scene = Scene::new();
    scene.add_secret("git", "{password: aHVudGVyMg==}");
    let step =
        scene.cluster.planned.plan.steps.iter().find(|step| !step.secrets().is_empty()).unwrap();
    scene.fail("Kustomization", &format!("edge-{}", step.name), "post build failed near hunter2");
    let message = scene.waiting().fault.message;
    assert!(message.starts_with("post build failed") && !message.contains("hunter2"), "{message}");
}

#[test]
fn a_hub_whose_flux_is_too_old_is_told_apart_from_one_of_unknown_version() {
    let mut scene = Scene::new();
    for (version, expected) in
        [("v2.8.0", None), ("", None), ("v2.4.0", Some("the hub runs Flux v2.4.0"))]
    {
        scene.flux_version = version;
        assert_eq!(scene.fault_of("or later").as_deref(), expected);
    }
}

#[test]
fn a_copied_secret_needs_every_key_and_none_that_flux_cannot_substitute() {
    let mut scene = Scene::new();
    assert_eq!(scene.fault_of("flux-system/git").as_deref(), Some("it does not exist"));
    for (data, expected) in [
        ("{username: YQ==, password: ''}", Some("its key `password` is missing or empty")),
        (
            "{username: YQ==, password: YQ==, ca.crt: YQ==}",
            Some("its key `ca.crt` makes Flux's substitution fail"),
        ),
        ("{username: YQ==, password: YQ==}", None),
    ] {
        scene.add_secret("git", data);
        assert_eq!(scene.fault_of("flux-system/git").as_deref(), expected);
    }
}

#[test]
fn only_a_generated_object_that_the_config_no_longer_has_is_an_orphan() {
    let mut scene = Scene::new();
    scene.add_secret("git", "{}");
    let mut old = scene.object("Kustomization", "edge-sync").clone();
    old.entry("metadata").set("name", "edge-old");
    scene.add(old);
    let orphans = orphans::find(&[&scene.cluster.planned], &["edge"], false, &scene.hub());
    let objects: Vec<&str> = orphans.iter().map(|orphan| &*orphan.object).collect();
    assert_eq!(objects, ["Kustomization flux-system/edge-old"]);
}

#[test]
fn a_rejected_login_is_the_kubeconfigs_fault() {
    let mut scene = Scene::new();
    scene.fail(
        "Kustomization",
        "edge-flux",
        "dry-run failed: the server has asked for the client to provide credentials",
    );
    assert!(scene.waiting().fault.remedy.contains("renew its kubeconfig"));
}

#[test]
fn a_ready_step_is_not_ready_on_another_version_of_flux() {
    let change = |scene: &mut Scene, kind, text| {
        scene.object(kind, "edge-flux").merge(&yaml::parse(text).unwrap())
    };
    let mut scene = Scene::new();
    change(&mut scene, "OCIRepository", "spec: {ref: {tag: v2.8.7}}");
    assert!(scene.waiting().fault.message.ends_with("does not have the package's `spec.ref.tag`"));

    let mut scene = Scene::new();
    change(&mut scene, "OCIRepository", "status: {artifact: {revision: 'v2.8.8@sha256:b'}}");
    change(&mut scene, "Kustomization", "status: {lastAppliedRevision: 'v2.8.7@sha256:a'}");
    assert_eq!(scene.waiting().fault.message, "it runs v2.8.7@a, and its source has v2.8.8@b");
    for (age, outlook) in [(10, Outlook::Passing), (600, Outlook::Unknown)] {
        let fetched = humantime::format_rfc3339(SystemTime::now() - Duration::from_secs(age));
        let status = format!("status: {{artifact: {{lastUpdateTime: '{fetched}'}}}}");
        scene.object("OCIRepository", "edge-flux").merge(&yaml::parse(&status).unwrap());
        assert_eq!(scene.waiting().fault.outlook, outlook);
    }

    scene.fail("OCIRepository", "edge-flux", "manifest unknown");
    assert!(scene.waiting().fault.message.ends_with("manifest unknown"));
}
