//! Random edits, several renders to a commit: no workload whose manifest still exists is deleted,
//! and the cluster keeps its first key. An edit that the render refuses is taken back.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use super::flux::Flux;
use crate::support::fleet::{CONFIG, Fleet, URL};
use crate::support::objects::object;
use crate::support::yaml::text;

const CLAIM: &str = "PersistentVolumeClaim";

/// Where in the config an entry can be.
const LISTS: [&str; 4] = [
    "/flux/profiles/apps",
    "/flux/kustomizations",
    "/packages/staged",
    "/groups/gold/flux/profiles/apps",
];

const START: &str = "
hub: {resources: ['sites/*.yaml']}
flux: {profiles: {apps: []}, kustomizations: []}
packages: {staged: []}
groups: {gold: {matchLabels: {tier: gold}, flux: {profiles: {apps: []}}}}
clusters: [{name: edge-01, labels: {tier: gold}, kubeconfigSecret: {name: admin}}]";

struct Machine {
    fleet: Fleet,
    flux: Flux,
    random: TestRng,
    /// The number of claims and folders so far.
    count: usize,
    first_key: Option<String>,
    /// The edits so far, for a failure's message.
    log: Vec<String>,
}

impl Machine {
    fn new(seed: u8, changes: &str) -> Machine {
        let fleet = Fleet::new(START);
        fleet.set(changes).write(".git/config", format!("[remote \"origin\"]\nurl = {URL}\n"));
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut machine = Machine {
            fleet,
            flux: Flux::new(),
            random,
            count: 0,
            first_key: None,
            log: Vec::new(),
        };
        for folder in ["sites", "sites", "profiles/edge-01/apps"] {
            machine.add_claim(folder);
        }
        let mut config = machine.fleet.document(CONFIG);
        for (number, list) in LISTS.into_iter().enumerate() {
            machine.add_entry(
                config["spec"].pointer_mut(list).unwrap(),
                format!("entry-{number}").into(),
            );
        }
        machine.fleet.put(CONFIG, &config).render();
        machine.commit().unwrap();
        assert_eq!(machine.flux.on_cluster(CLAIM).count(), 5);
        machine
    }

    fn choose(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    fn add_claim(&mut self, folder: &str) {
        self.count += 1;
        let name = format!("claim-{}", self.count);
        self.fleet
            .put(&format!("fleet/{folder}/{name}.yaml"), &object("v1", CLAIM, "default", &name));
    }

    /// Half of the folders have a README, which keeps them in Git when their manifests leave.
    fn new_folder(&mut self) -> String {
        self.count += 1;
        let folder = format!("shared/folder-{}", self.count);
        if self.choose(2) == 0 {
            self.fleet.write(&format!("fleet/{folder}/README.md"), "");
        }
        folder
    }

    /// There are few names, so that they are often used again.
    fn any_name(&mut self) -> Value {
        format!("entry-{}", self.choose(6)).into()
    }

    fn add_entry(&mut self, list: &mut Value, name: Value) {
        let folder = self.new_folder();
        self.add_claim(&folder);

        list.as_array_mut().unwrap().push(json!({"name": name, "path": folder}));
    }

    fn move_claims(&self, from: &str, to: &str) {
        for (file, content) in self.fleet.snapshot().0 {
            if let Some(name) = file.strip_prefix(&format!("fleet/{from}/claim-")) {
                self.fleet.remove(&file).write(&format!("fleet/{to}/claim-{name}"), content);
            }
        }
    }

    fn edit_entry(&mut self, list: &mut Value) -> &'static str {
        let length = list.as_array().unwrap().len();
        if length == 0 || self.choose(5) == 0 {
            let name = self.any_name();
            self.add_entry(list, name);
            return "add an entry";
        }
        let index = self.choose(length);
        let entry = &mut list[index];
        let old_folder = text(&entry["path"]).to_owned();
        match self.choose(7) {
            0 | 1 => {
                list.as_array_mut().unwrap().remove(index);
                "remove an entry"
            }
            2 => {
                entry["name"] = self.any_name();
                "rename an entry"
            }
            choice @ (3 | 4) => {
                let folder = self.new_folder();
                self.move_claims(&old_folder, &folder);
                entry["path"] = folder.into();
                if choice == 4 {
                    entry["name"] = self.any_name();
                }
                "move an entry's manifests"
            }
            5 => {
                let folder = self.new_folder();
                self.add_claim(&folder);
                entry["path"] = folder.into();
                "point an entry at other manifests"
            }
            _ => {
                entry["targetNamespace"] = "other".into();
                "give an entry a namespace"
            }
        }
    }

    fn edit_cluster(&mut self, spec: &mut Value) -> &'static str {
        let toggle = |value: &mut Value, on: &str, off: &str| {
            *value = if *value == on { off } else { on }.into();
        };
        let cluster = &mut spec["clusters"][0];
        match self.choose(8) {
            0 => {
                toggle(&mut cluster["labels"]["tier"], "glod", "gold");
                "change a label"
            }
            1 => {
                toggle(&mut cluster["state"], "absent", "present");
                "retire the cluster, or bring it back"
            }
            2 => {
                toggle(&mut cluster["state"], "suspended", "present");
                "suspend or resume the cluster"
            }
            3 => {
                cluster["keyGeneration"] =
                    (cluster["keyGeneration"].as_u64().unwrap_or(1) + 1).into();
                "add a key"
            }
            4 => {
                let mut old = cluster.clone();
                self.count += 1;
                let name = format!("edge-{}", self.count);
                if self.choose(3) > 0 {
                    let from = format!("profiles/{}/apps", text(&old["name"]));
                    self.move_claims(&from, &format!("profiles/{name}/apps"));
                }
                cluster["name"] = name.into();
                old["state"] = "absent".into();
                spec["clusters"].as_array_mut().unwrap().push(old);
                "rename the cluster"
            }
            5 => {
                spec["clusters"].as_array_mut().unwrap().truncate(1);
                "drop the old names"
            }
            6 => {
                toggle(&mut spec["delivery"], "inline", "folders");
                "change the delivery"
            }
            _ => {
                toggle(&mut spec["hub"]["resources"][0], "sites/*-1.yaml", "sites/*.yaml");
                "change the hub's pattern"
            }
        }
    }

    /// Returns whether the render accepted the edit.
    fn edit_and_render(&mut self) -> bool {
        let before = self.fleet.package();
        let mut config = self.fleet.document(CONFIG);
        let what = match LISTS.get(self.choose(LISTS.len() + 3)) {
            Some(list) => self.edit_entry(config["spec"].pointer_mut(list).unwrap()),
            None => self.edit_cluster(&mut config["spec"]),
        };
        self.fleet.put(CONFIG, &config);
        let command =
            if what == "add a key" { self.fleet.command_with_key() } else { self.fleet.command() };
        let output = command.run();
        if output.success() {
            self.log.push(format!("{what}: {}", config["spec"]));
            return true;
        }
        assert_eq!(output.code, Some(1), "{output:?}");
        before.write_to(&self.fleet.remove("fleet").path("fleet"));
        false
    }

    fn commit(&mut self) -> Result<(), String> {
        self.log.push("commit".to_owned());
        self.flux.sync(&self.fleet.snapshot());
        // No edit here deletes a manifest.
        if let Some(lost) = self.flux.deleted.iter().find(|id| id.kind == CLAIM) {
            return Err(format!("{} was deleted after:\n{}", lost.name, self.log.join("\n")));
        }
        let mut secrets = self.flux.on_cluster("Secret");
        let ring = secrets.find(|secret| secret["metadata"]["name"] == "fleet-age").unwrap();
        let opened = self.fleet.hub_key.decrypt(&ring.to_string());
        let key = text(&opened["stringData"]["age.agekey"]);
        if self.first_key.get_or_insert_with(|| key.to_owned()) != key {
            return Err(format!("the first key was replaced after:\n{}", self.log.join("\n")));
        }
        Ok(())
    }

    /// Returns how many edits the render accepted.
    fn explore(mut self, commits: usize) -> Result<usize, String> {
        let mut accepted = 0;
        for _ in 0..commits {
            for _ in 0..=self.choose(3) {
                accepted += usize::from(self.edit_and_render());
            }
            self.commit()?;
        }
        Ok(accepted)
    }
}

#[test]
fn no_edit_deletes_a_workload_or_replaces_the_key() {
    let seeds = std::env::var("SEEDS").map_or(4, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let accepted = Machine::new(seed, "{}")
            .explore(10)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(accepted >= 4, "seed {seed} had only {accepted} edits that were not refused");
    }
}

#[test]
fn the_model_loses_a_claim_once_a_safeguard_is_patched_out() {
    let patch = "outputPatches:
- {target: {kind: Kustomization, name: fleet-apps-.*}, patch: 'spec: {dependsOn: null}'}";
    let mut machine = Machine::new(0, patch);
    let mut config = machine.fleet.document(CONFIG);
    let entry = config["spec"].pointer_mut("/flux/profiles/apps/0").unwrap();
    let old = text(&entry["path"]).to_owned();
    entry["path"] = "shared/new".into();
    machine.move_claims(&old, "shared/new");
    machine.fleet.write(&format!("fleet/{old}/README.md"), "").put(CONFIG, &config);

    assert_eq!(machine.fleet.refusal().codes(), ["prune"]);
    machine.fleet.set(json!({"allow": {"prune": [old]}})).render();
    assert!(machine.commit().unwrap_err().contains("was deleted"));
}
