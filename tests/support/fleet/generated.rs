//! Reads the objects that a render has generated.

use serde_json::{Value, json};

use super::Fleet;
use super::carried_by;
use crate::support::objects::{dependencies, object};
use crate::support::repo::Repo;
use crate::support::yaml::{self, elements, text};

impl Fleet {
    /// Every object below a folder.
    pub fn objects(&self, folder: &str) -> Vec<Value> {
        let files = self.snapshot().0;
        let below = files.iter().filter(|(path, _)| path.starts_with(&format!("{folder}/")));
        below.flat_map(|(_, content)| yaml::documents(str::from_utf8(content).unwrap())).collect()
    }

    /// The `spec` of the one object of this kind and name below a folder.
    #[track_caller]
    pub fn spec(&self, folder: &str, kind: &str, name: &str) -> Value {
        yaml::find(&self.objects(folder), kind, name)["spec"].clone()
    }

    #[track_caller]
    fn hub_part(&self, cluster: &str) -> Vec<Value> {
        self.documents(&self.in_package(&format!("hub/{cluster}.yaml")))
    }

    /// The hub's Kustomization for a step of any cluster.
    #[track_caller]
    pub fn step_object(&self, cluster: &str, step: &str) -> Value {
        yaml::find(&self.hub_part(cluster), "Kustomization", &format!("{cluster}-{step}")).clone()
    }

    /// The `spec` of the hub's Kustomization for a step.
    #[track_caller]
    pub fn step(&self, name: &str) -> Value {
        self.step_object(self.cluster(), name)["spec"].take()
    }

    /// Each step as `name`, or as `name after one, another`, in the order of the hub's file.
    pub fn steps(&self) -> Vec<String> {
        let prefix = format!("{}-", self.cluster());
        let short = |name: &str| name.trim_start_matches(&prefix).to_owned();
        let describe = |step: &Value| {
            let mut earlier: Vec<_> = dependencies(&step["spec"]).into_iter().map(short).collect();
            earlier.sort();
            let after = if earlier.is_empty() { "" } else { " after " };
            format!("{}{after}{}", short(text(&step["metadata"]["name"])), earlier.join(", "))
        };
        let objects = self.hub_part(self.cluster());
        objects.iter().filter(|one| one["kind"] == "Kustomization").map(describe).collect()
    }

    /// The `spec` of one of the Kustomizations that the cluster itself runs.
    #[track_caller]
    pub fn synced(&self, name: &str) -> Value {
        self.spec(&self.in_package(&format!("clusters/{}", self.cluster())), "Kustomization", name)
    }

    /// The one file of a step that has an object of this kind and name.
    #[track_caller]
    pub fn file_of(&self, kind: &str, name: &str) -> String {
        let snapshot = self.snapshot();
        let steps = self.in_package("bootstrap/");
        let has_object = |path: &&str| {
            let matches = |one: &Value| one["kind"] == kind && one["metadata"]["name"] == name;
            path.starts_with(&steps) && self.documents(path).iter().any(matches)
        };
        let files: Vec<_> = snapshot.paths().into_iter().filter(has_object).collect();
        assert_eq!(files.len(), 1, "expected one {kind} {name} in {:#?}", snapshot.paths());
        files[0].to_owned()
    }

    /// The one object of this kind and name that a step applies, from its folder or inline.
    #[track_caller]
    pub fn generated(&self, kind: &str, name: &str) -> Value {
        let mut objects = self.objects(&self.in_package("bootstrap"));
        objects.extend(self.objects(&self.in_package("hub")).iter().flat_map(carried_by));
        yaml::find(&objects, kind, name).clone()
    }

    /// What Flux builds for a step, with `variables` in place of the hub Secret that it copies.
    #[track_caller]
    pub fn flux_build(&self, step: &str, variables: &[(&str, &str)]) -> Vec<Value> {
        let mut kustomization =
            object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", step);
        let mut spec = self.step(step);
        for (name, value) in variables {
            spec["postBuild"]["substitute"][name] = (*value).into();
        }
        // `flux build` masks and rewrites the values of a Secret, which the controller does not.
        let disguise = json!([{"op": "replace", "path": "/kind", "value": "DisguisedSecret"}]);
        let mut patches = elements(&spec["patches"]).to_vec();
        patches.push(json!({"target": {"kind": "Secret"}, "patch": disguise.to_string()}));
        spec["patches"] = patches.into();
        kustomization["spec"] = spec;
        let scratch = Repo::empty();
        scratch.copy_folder(self.root(), "").write("step.json", kustomization.to_string());
        let build = scratch
            .tool("flux")
            .args(["build", "kustomization", step, "--dry-run", "--kustomization-file=step.json"])
            .args(["--path", text(&kustomization["spec"]["path"])]);
        yaml::documents(&build.succeeds().stdout)
    }
}
