//! A package in Git, a hub that runs Flux's controllers, and a cluster that gets them from it.

pub mod api;
mod controller;
mod flux;
mod nodes;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::Location;
use std::{fs, thread};

use api::{CLAIMS, KUSTOMIZATIONS, name};
use flux::{Commit, Flux, eventually};
use nodes::Nodes;
use serde_json::{Value, json};

use crate::support::command::{Cmd, Output};
use crate::support::fleet::{CONFIG, Changes, Fleet};
use crate::support::objects::object;
use crate::support::servers::daemon::Daemon;
use crate::support::servers::forge::{FORGE, PRIVATE, PUBLIC, Repository, USER};
use crate::support::servers::{ApiServer, Servers};
use crate::support::tools::BINARY;
use crate::support::yaml::text;

pub use controller::{CONTROLLERS, Pace};
pub use flux::ready_condition;

pub const FLUX: &str = "flux-system";
pub const FLUX_VERSION: &str = "v2.8.8";

/// The UID of each PersistentVolumeClaim, by name. A claim that was deleted and applied again has
/// another UID, and has lost its data.
pub type Claims = BTreeMap<String, String>;

/// Who acts on a commit first. In a real fleet that is left to chance.
#[derive(Clone, Copy)]
pub enum Order {
    /// The cluster's Kustomizations, their root, the hub's steps, and last the hub's root. So each
    /// sees the commit while it still has the spec of the commit before.
    BottomUp,
    /// The hub, while the cluster still has the files of the commit before.
    HubFirst,
}

pub struct Lab {
    /// The package `fleet`, for the cluster `edge-01`.
    pub fleet: Fleet,
    pub repository: Repository,
    on_hub: Flux,
    on_cluster: Flux,
    // Fields are dropped in this order, and the controllers must stop before the servers are reset.
    pub hub_controllers: [Daemon; 3],
    nodes: RefCell<Option<Nodes>>,
    servers: Servers,
}

impl Lab {
    /// The hub has all the Secrets that the package needs, and syncs nothing yet.
    pub fn new(changes: impl Changes) -> Self {
        Lab::start(changes, &CONTROLLERS, Pace::Quick)
    }

    /// The cluster runs only the controllers in `on_cluster`.
    pub fn start(changes: impl Changes, on_cluster: &'static [&str], pace: Pace) -> Self {
        let servers = Servers::start();
        let repository = Repository::create(PRIVATE);
        let fleet = Fleet::example(json!({
            "fleet": {"url": repository.url},
            "flux": {"artifact": flux_artifact(), "version": FLUX_VERSION},
        }));
        fleet.set(changes).remove("fleet/Kptfile");
        let Servers { hub, cluster, .. } = &servers;
        hub.put_secret(FLUX, "edge-01-kubeconfig", &[("value", &cluster.kubeconfig)]);
        hub.put_secret(FLUX, "sops-age", &[("age.agekey", &fleet.hub_key.identity)]);
        put_git_login(hub, "fleet-git");
        Self {
            fleet,
            repository,
            on_hub: Flux::of(hub),
            on_cluster: Flux::of(cluster),
            hub_controllers: CONTROLLERS
                .map(|name| controller::start(name, &hub.kubeconfig, &[], pace)),
            nodes: RefCell::new(Some(Nodes::start(cluster, on_cluster, pace))),
            servers,
        }
    }

    pub fn hub(&self) -> &ApiServer {
        &self.servers.hub
    }

    /// For a test in which the hub's server plays a cluster.
    pub fn give_hub_nodes(&self) -> impl Drop {
        Nodes::start(self.hub(), &[], Pace::Quick)
    }

    pub fn cluster(&self) -> &ApiServer {
        &self.servers.cluster
    }

    /// Stops the cluster's controllers, and leaves it as empty as a new one.
    pub fn rebuild_cluster(&self) {
        drop(self.nodes.take());
        self.servers.empty(self.cluster());
        self.nodes.replace(Some(Nodes::start(self.cluster(), &CONTROLLERS, Pace::Quick)));
    }

    /// Writes the manifest of a claim to `<folder>/<name>.yaml` in the package.
    pub fn put_claim(&self, folder: &str, name: &str) -> &Self {
        self.fleet.put(&format!("fleet/{folder}/{name}.yaml"), &claim(name));
        self
    }

    /// `put_claim`, next to a README. So the folder stays in Git when the manifest leaves it.
    pub fn put_claim_and_readme(&self, folder: &str, name: &str) -> &Self {
        self.fleet.write(&format!("fleet/{folder}/README.md"), "Ask before you change this.\n");
        self.put_claim(folder, name)
    }

    /// Moves a file or a folder of the package.
    pub fn move_path(&self, from: &str, to: &str) -> &Self {
        let [from, to] = [from, to].map(|path| self.fleet.path(&format!("fleet/{path}")));
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::rename(from, to).unwrap();
        self
    }

    /// Renders, has the hub sync the package, and waits until the cluster is up.
    #[track_caller]
    pub fn bring_up(&self) -> Claims {
        self.render();
        self.connect_hub();
        self.wait_until_synced();
        self.claims()
    }

    /// Pushes the package as it is, and gives the hub a root Kustomization for it.
    pub fn connect_hub(&self) {
        self.repository.push(&self.fleet);
        // An inline package has no kustomization.yaml to keep the other files from the hub.
        let is_listed = self.fleet.exists("fleet/kustomization.yaml");
        let path = if is_listed { "./fleet" } else { "./fleet/hub" };
        self.hub().apply_objects(&root(&self.repository.url, "fleet-git", path));
    }

    /// Renders and pushes one commit, waits until all is ready, and returns the claims.
    #[track_caller]
    pub fn deliver(&self) -> Claims {
        self.deliver_in(Order::BottomUp)
    }

    #[track_caller]
    pub fn deliver_in(&self, order: Order) -> Claims {
        self.render();
        self.push(order);
        self.wait_until_synced();
        self.claims()
    }

    /// A render with the hub's key, which must succeed.
    #[track_caller]
    pub fn render(&self) -> Output {
        let output = self.command("render").succeeds();
        eprint!("{}: render\n{}", Location::caller(), output.stderr);
        output
    }

    /// A render that must stop and change nothing.
    #[track_caller]
    pub fn refusal(&self) -> Output {
        let output = self.fleet.refusal_of(self.command("render"));
        eprint!("{}: refusal\n{}", Location::caller(), output.stderr);
        output
    }

    /// `refusal` of a config with these changes, which are then undone.
    #[track_caller]
    pub fn refusal_of(&self, changes: impl Changes) -> Output {
        let config = self.fleet.read(CONFIG);
        self.fleet.set(changes);
        let output = self.refusal();
        self.fleet.write(CONFIG, config);
        output
    }

    /// Pushes the package as it is. Returns when the hub and the cluster have done what they can.
    pub fn push(&self, order: Order) {
        match order {
            Order::BottomUp => {
                let held = [&self.on_cluster, &self.on_hub].map(|flux| (flux, flux.hold_roots()));
                self.repository.push(&self.fleet);
                let commit = self.head();
                for (flux, roots) in held {
                    flux.fetch(&commit);
                    flux.come_to_rest(&commit);
                    flux.release(&roots);
                    flux.come_to_rest(&commit);
                }
            }
            Order::HubFirst => {
                self.repository.push(&self.fleet);
                let commit = self.head();
                for flux in [&self.on_hub, &self.on_cluster] {
                    flux.fetch(&commit);
                    flux.come_to_rest(&commit);
                }
            }
        }
    }

    /// Pushes the package as it is, and does only what a webhook would. Returns the commit.
    pub fn push_with_webhook(&self) -> String {
        self.repository.push(&self.fleet);
        let commit = self.head();
        self.on_hub.notify(&commit);
        self.on_cluster.notify(&commit);
        commit.id
    }

    #[track_caller]
    pub fn wait_until_synced(&self) {
        let commit = self.head();
        let both = [&self.on_hub, &self.on_cluster];
        self.wait_until("the hub and the cluster are synced", || {
            for flux in both {
                flux.come_to_rest(&commit);
            }
            both.iter().all(|flux| flux.is_synced(&commit))
        });
    }

    /// Waits until one of the hub's steps has run, for better or worse, and returns it.
    #[track_caller]
    pub fn wait_for_attempt(&self, step: &str) -> Value {
        let commit = self.head();
        let mut attempted = None;
        self.wait_until(&format!("the hub has run {step}"), || {
            self.on_hub.come_to_rest(&commit);
            attempted = self.on_hub.api.list(&KUSTOMIZATIONS).into_iter().find(|one| {
                name(one) == step
                    && ready_condition(one)["status"] != "Unknown"
                    && one["status"]["lastAttemptedRevision"].is_string()
            });
            attempted.is_some()
        });
        attempted.unwrap()
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, holds: impl FnMut() -> bool) {
        assert!(eventually(holds), "gave up waiting until {what}");
    }

    pub fn claims(&self) -> Claims {
        let mut claims = Claims::new();
        for claim in self.on_cluster.api.list(&CLAIMS) {
            claims.insert(name(&claim).to_owned(), text(&claim["metadata"]["uid"]).to_owned());
        }
        claims
    }

    /// What `diff` says of the last commit.
    #[track_caller]
    pub fn last_diff(&self) -> String {
        let report = self.command("diff").args(["--base", "HEAD~"]).succeeds().stdout;
        eprint!("{}: diff\n{report}", Location::caller());
        report
    }

    /// The name of the Kustomization that applied this claim last.
    #[track_caller]
    pub fn owner_of(&self, claim: &str) -> String {
        let claims = self.on_cluster.api.list(&CLAIMS);
        let claim = claims.iter().find(|one| name(one) == claim).expect("no such claim");
        text(&claim["metadata"]["labels"]["kustomize.toolkit.fluxcd.io/name"]).to_owned()
    }

    /// A command of the product on the package, with the hub's key.
    pub fn command(&self, name: &str) -> Cmd {
        let command = FORGE.trusted_by(self.fleet.tool(BINARY)).args([name, "fleet"]);
        command.env("SOPS_AGE_KEY", &self.fleet.hub_key.identity)
    }

    /// `command`, with the kubeconfig of this server.
    pub fn command_on(&self, server: &ApiServer, name: &str) -> Cmd {
        let kubeconfig = format!(".git/{}.kubeconfig", server.name);
        self.fleet.write(&kubeconfig, &server.kubeconfig);
        self.command(name).args(["--kubeconfig", &kubeconfig])
    }

    fn head(&self) -> Commit {
        let head = self.fleet.tool("git").args(["rev-parse", "HEAD"]).succeeds();
        Commit { url: self.repository.url.clone(), id: head.stdout.trim().to_owned() }
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        if thread::panicking() {
            eprint!("{}{}", self.on_hub.describe(), self.on_cluster.describe());
        }
        for (name, daemon) in CONTROLLERS.iter().zip(&self.hub_controllers) {
            controller::print_log_on_failure(&format!("the hub's {name}"), daemon);
        }
    }
}

/// The URL of Flux's manifests on the forge.
pub fn flux_artifact() -> String {
    FORGE.push_flux(PUBLIC, FLUX_VERSION)
}

pub fn put_git_login(server: &ApiServer, secret: &str) {
    server.put_secret(FLUX, secret, &[("username", USER), ("password", &FORGE.password)]);
}

/// The source and the root Kustomization that `flux bootstrap` creates.
pub fn root(url: &str, secret: &str, path: &str) -> [Value; 2] {
    let mut source = object("source.toolkit.fluxcd.io/v1", "GitRepository", FLUX, FLUX);
    source["spec"] = json!({
        "interval": "10m",
        "url": url,
        "ref": {"branch": "main"},
        "secretRef": {"name": secret},
    });
    let mut root = object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", FLUX, FLUX);
    root["spec"] = json!({
        "interval": "10m",
        "path": path,
        "prune": true,
        "sourceRef": {"kind": "GitRepository", "name": FLUX},
    });
    [source, root]
}

pub fn claim(name: &str) -> Value {
    let mut claim = object("v1", "PersistentVolumeClaim", "default", name);
    claim["spec"] =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    claim
}

/// An entry of `charts` whose release has a claim of the same name.
pub fn chart(name: &str) -> Value {
    json!({
        "name": name,
        "repo": FORGE.push_chart("https", PUBLIC, name, "1.0.0"),
        "version": "1.0.0",
        "namespace": name,
        "values": {"claim": name},
    })
}

/// The names of the claims, in order.
pub fn names(claims: &Claims) -> Vec<&str> {
    claims.keys().map(String::as_str).collect()
}

/// What stays of these claims if exactly the named ones are deleted.
#[track_caller]
pub fn without(claims: &Claims, deleted: &[&str]) -> Claims {
    let mut rest = claims.clone();
    for name in deleted {
        assert!(rest.remove(*name).is_some(), "there was no claim {name}");
    }
    rest
}
