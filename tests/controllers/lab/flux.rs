//! The Flux of one server: tells it of a commit, and waits until it has done what it can.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::api::{Api, GIT_REPOSITORIES, HELM_RELEASES, KUSTOMIZATIONS, Resource, name};
use crate::support::servers::ApiServer;
use crate::support::yaml::{elements, text};

const POLL: Duration = Duration::from_millis(300);
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(240);

const REQUESTED_AT: &str = "reconcile.fluxcd.io/requestedAt";

/// The head of the fleet repository.
pub struct Commit {
    pub url: String,
    pub id: String,
}

pub struct Flux {
    pub api: Api,
}

impl Flux {
    pub fn of(server: &ApiServer) -> Self {
        Self { api: Api::of(server) }
    }

    /// Wakes the repository's sources, as a webhook would.
    pub fn notify(&self, commit: &Commit) {
        for source in self.sources_of(commit) {
            self.wake(&GIT_REPOSITORIES, &source);
        }
    }

    /// Also waits until they have the commit.
    pub fn fetch(&self, commit: &Commit) {
        self.notify(commit);
        self.wait_until("the sources have the commit", || {
            let has_commit = |source: &Value| {
                text(&source["status"]["artifact"]["revision"]).ends_with(&commit.id)
            };
            self.sources_of(commit).iter().all(has_commit)
        });
    }

    /// Suspends each Kustomization that applies others to this server, and returns them.
    pub fn hold_roots(&self) -> Vec<Value> {
        let mut roots = self.api.list(&KUSTOMIZATIONS);
        roots.retain(|kustomization| is_root(kustomization) && !is_suspended(kustomization));
        for root in &roots {
            self.api.patch(&KUSTOMIZATIONS, root, json!({"spec": {"suspend": true}}));
        }
        roots
    }

    pub fn release(&self, roots: &[Value]) {
        for root in roots {
            self.api.patch(&KUSTOMIZATIONS, root, json!({"spec": {"suspend": null}}));
        }
    }

    /// Waits until each Kustomization has applied the commit, or another try of all that have not
    /// changes nothing. Those are woken, which spares them their `retryInterval`.
    pub fn come_to_rest(&self, commit: &Commit) {
        let mut woken = BTreeSet::new();
        self.wait_until("the Kustomizations are at rest", || {
            let behind = self.behind(commit);
            if behind.iter().any(is_running) {
                return false;
            }
            let versions: BTreeSet<_> = behind.iter().map(version).collect();
            if versions.is_empty() || versions == woken {
                return true;
            }
            for kustomization in &behind {
                self.wake(&KUSTOMIZATIONS, kustomization);
            }
            woken = versions;
            false
        });
    }

    /// Whether all that is not suspended is ready, at this commit if it reads the repository.
    pub fn is_synced(&self, commit: &Commit) -> bool {
        let is_done = |release: &Value| {
            let is_uninstalling =
                release["metadata"]["annotations"]["bootstrap.fn.kpt.dev/uninstall"].is_string();
            if is_uninstalling {
                return release["status"]["history"].is_null()
                    && ready_condition(release)["reason"] == "DependencyNotReady";
            }
            is_suspended(release) || is_ready(release)
        };
        self.behind(commit).is_empty() && self.api.list(&HELM_RELEASES).iter().all(is_done)
    }

    /// One line for each source, Kustomization and HelmRelease.
    pub fn describe(&self) -> String {
        let mut lines = format!("On the {}:\n", self.api.name);
        for resource in [GIT_REPOSITORIES, KUSTOMIZATIONS, HELM_RELEASES] {
            for object in self.api.list(&resource) {
                let suspended = if is_suspended(&object) { " (suspended)" } else { "" };
                let ready = ready_condition(&object);
                let [kind, reason, message] =
                    [&object["kind"], &ready["reason"], &ready["message"]].map(text);
                lines += &format!("  {kind} {}{suspended}: {reason}: {message}\n", name(&object));
            }
        }
        lines
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, holds: impl FnMut() -> bool) {
        assert!(eventually(holds), "gave up waiting until {what}\n{}", self.describe());
    }

    fn sources_of(&self, commit: &Commit) -> Vec<Value> {
        let mut sources = self.api.list(&GIT_REPOSITORIES);
        sources.retain(|source| source["spec"]["url"] == commit.url && !is_suspended(source));
        sources
    }

    /// The Kustomizations that have work left.
    fn behind(&self, commit: &Commit) -> Vec<Value> {
        let sources = self.sources_of(commit);
        let lacks_commit = |kustomization: &Value| {
            let source = &kustomization["spec"]["sourceRef"];
            source["kind"] == "GitRepository"
                && sources.iter().any(|one| source["name"] == name(one))
                && !text(&kustomization["status"]["lastAppliedRevision"]).ends_with(&commit.id)
        };
        let mut kustomizations = self.api.list(&KUSTOMIZATIONS);
        kustomizations.retain(|one| !is_suspended(one) && (!is_ready(one) || lacks_commit(one)));
        kustomizations
    }

    fn wake(&self, resource: &Resource, object: &Value) {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let request = COUNT.fetch_add(1, Ordering::Relaxed).to_string();
        let patch = json!({"metadata": {"annotations": {REQUESTED_AT: request}}});
        self.api.patch(resource, object, patch);
    }
}

/// Polls until the condition holds. Returns false if it never does.
pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !holds() {
        if started.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(POLL);
    }
    true
}

/// Null if the object has none yet.
pub fn ready_condition(object: &Value) -> &Value {
    let conditions = elements(&object["status"]["conditions"]);
    conditions.iter().find(|condition| condition["type"] == "Ready").unwrap_or(&Value::Null)
}

fn is_ready(object: &Value) -> bool {
    ready_condition(object)["status"] == "True"
        && object["status"]["observedGeneration"] == object["metadata"]["generation"]
        && !is_being_deleted(object)
}

fn is_running(kustomization: &Value) -> bool {
    let request = &kustomization["metadata"]["annotations"][REQUESTED_AT];
    !matches!(text(&ready_condition(kustomization)["status"]), "True" | "False")
        || (request.is_string() && kustomization["status"]["lastHandledReconcileAt"] != *request)
        || is_being_deleted(kustomization)
}

fn is_suspended(object: &Value) -> bool {
    object["spec"]["suspend"] == true
}

fn is_being_deleted(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

fn is_root(kustomization: &Value) -> bool {
    let inventory = elements(&kustomization["status"]["inventory"]["entries"]);
    kustomization["spec"]["kubeConfig"].is_null()
        && inventory.iter().any(|entry| text(&entry["id"]).ends_with("_Kustomization"))
}

/// Changes when the object is recreated or gets another spec.
fn version(object: &Value) -> String {
    format!("{} {}", object["metadata"]["uid"], object["metadata"]["generation"])
}
