//! A repository, what its user has written, and the edits that they make.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::support::command::Cmd;
use crate::support::fleet::example_config;
use crate::support::keys::AgeKey;
use crate::support::objects::{object, secret, to_yaml, workload};
use crate::support::repo::Repo;

const CONFIG: &str = "fleet/configs/fleet.yaml";
pub const LISTING: &str = "fleet/kustomization.yaml";

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Folder(&'static str),
    Kpt,
}

pub struct Model {
    pub repo: Repo,
    pub config: Value,
    /// The current one is last.
    pub hub_keys: Vec<AgeKey>,
    pub user_files: BTreeMap<String, String>,
    pub comments: Vec<String>,
    pub passwords: Vec<String>,
    /// Each cluster's keys after the last render.
    pub cluster_keys: BTreeMap<String, Vec<String>>,
}

impl Model {
    pub fn new() -> Model {
        let key = AgeKey::generate();
        let spec = json!({"hub": {"resources": ["capi/*.yaml"]}, "flux": {}, "secrets": [], "clusters": [{"name": "c0"}]});
        let mut model = Model {
            repo: Repo::empty(),
            config: example_config(&key, spec),
            hub_keys: vec![key],
            user_files: BTreeMap::new(),
            comments: Vec::new(),
            passwords: Vec::new(),
            cluster_keys: BTreeMap::new(),
        };
        model.repo.write(".git/config", "").write_kptfile("fleet", Some("configs/fleet.yaml"));
        model.add_file(
            "fleet/capi/first.yaml",
            &object("cluster.x-k8s.io/v1beta1", "Cluster", "", "first"),
        );
        model.add_file("fleet/shared/a.yaml", &workload("shared"));
        model.save(&model.config);
        model.render_and_check(Place::Folder("fleet/configs"), Place::Folder("."));
        model
    }

    pub fn step(&mut self, edit: usize, argument: usize, first: Place, second: Place) {
        if edit.is_multiple_of(7) {
            self.make_mistake(argument, first);
        }
        self.edit(edit, argument);
        self.save(&self.config);
        if argument.is_multiple_of(5) {
            self.interrupt(edit);
        }
        self.render_and_check(first, second);
    }

    pub fn command(&self, place: Place) -> Cmd {
        match place {
            Place::Folder(folder) => self.repo.render(folder),
            Place::Kpt => self.repo.kpt_render("fleet"),
        }
    }

    pub fn command_with_keys(&self, place: Place) -> Cmd {
        let keys: Vec<&str> = self.hub_keys.iter().map(|key| key.identity.as_str()).collect();
        self.command(place).env("SOPS_AGE_KEY", keys.join("\n"))
    }

    fn save(&self, config: &Value) {
        self.repo.write(CONFIG, to_yaml(config));
    }

    fn add_file(&mut self, file: &str, object: &Value) {
        let text = format!("# The user's file\n{}", to_yaml(object));
        self.repo.write(file, &text);
        self.user_files.insert(file.to_owned(), text);
    }

    fn edit(&mut self, edit: usize, argument: usize) {
        let spec = &mut self.config["spec"];
        let count = spec["clusters"].as_array().unwrap().len();
        let index = argument % count;
        let unique = format!("n{}", self.user_files.len() + self.passwords.len());
        let cluster = &mut spec["clusters"][index];
        let toggle =
            |value: &mut Value, on: Value, off: Value| *value = if *value == on { off } else { on };
        match edit % 13 {
            0 | 1 => {
                spec["clusters"].as_array_mut().unwrap().push(json!({"name": format!("c{count}")}))
            }
            // The first cluster stays, so that every secret source is in use.
            2 if index > 0 => toggle(&mut cluster["state"], json!("absent"), json!("present")),
            2 | 3 => toggle(&mut cluster["state"], json!("suspended"), json!("present")),
            4 if cluster["keyGeneration"].is_null() => {
                toggle(&mut cluster["key"], json!("none"), json!("generate"))
            }
            4 | 5 => {
                cluster["keyGeneration"] =
                    (cluster["keyGeneration"].as_u64().unwrap_or(1) + 1).into();
                cluster["key"] = "generate".into();
            }
            6 => toggle(&mut cluster["overrides"], json!({"argocd": {}, "flux": false}), json!({})),
            7 => toggle(
                &mut spec["flux"],
                json!({"kustomizations": [{"name": "x", "path": "shared"}]}),
                json!({"owner": "cluster"}),
            ),
            8 => {
                let password = AgeKey::generate().recipient[4..24].to_owned();
                self.repo.write(
                    &format!("fleet/{unique}.yaml"),
                    to_yaml(&secret("", &unique, json!({"password": password}))),
                );
                self.passwords.push(password);
                let namespace = ["shop", "flux-system"][argument % 2];
                spec["secrets"].as_array_mut().unwrap().push(
                    json!({"name": unique, "namespace": namespace, "from": {"seal": unique}}),
                );
            }
            9 => {
                spec["secrets"].as_array_mut().unwrap().pop();
            }
            10 => {
                self.hub_keys.push(AgeKey::generate());
                spec["hub"]["recipients"] = json!([self.hub_keys.last().unwrap().recipient]);
            }
            11 => {
                let file =
                    format!("fleet/{}/{unique}.yaml", ["capi", "profiles/c0/apps"][argument % 2]);
                self.add_file(&file, &workload(&unique));
            }
            _ => {
                let comment = format!("# note {}", self.comments.len());
                self.repo.replace(LISTING, "resources:\n", &format!("resources:\n{comment}\n"));
                self.comments.push(comment);
            }
        }
    }

    fn make_mistake(&self, argument: usize, place: Place) {
        let (field, value) = [
            ("flux", json!({"version": "v2.3.0"})),
            ("fleet", json!({"url": "ftp://example.com"})),
            ("secrets", json!([{"name": "a", "namespace": "b", "from": {"seal": "missing"}}])),
            ("clusters", json!([{"name": "c0"}, {"name": "c0"}])),
        ][argument % 4]
            .clone();
        let mut config = self.config.clone();
        config["spec"]["clusters"].as_array_mut().unwrap().push(json!({"name": "new"}));
        config["spec"][field] = value;
        self.save(&config);
        self.check_refusal(place, field);
    }

    /// Stops a render at one of the files that it would write, as a kill would.
    fn interrupt(&self, choice: usize) {
        let before = self.repo.snapshot();
        self.command_with_keys(Place::Folder("fleet")).succeeds();
        let after = self.repo.snapshot();
        let written: Vec<String> = after
            .changed_since(&before)
            .into_iter()
            // The name of that step follows from a new key, and so differs between runs.
            .filter(|file| after.0.contains_key(file) && !file.contains("/key-check-"))
            .collect();
        self.repo.remove("fleet");
        before.write_to(self.repo.root());
        if let Some((folder, name)) =
            written.get(choice % written.len().max(1)).and_then(|file| file.rsplit_once('/'))
        {
            let obstacle = self.repo.path(&format!("{folder}/.{name}.bootstrap-cluster-tmp"));
            fs::create_dir_all(&obstacle).unwrap();
            self.command_with_keys(Place::Folder("fleet")).fails_with(name);
            fs::remove_dir(obstacle).unwrap();
        }
    }
}
