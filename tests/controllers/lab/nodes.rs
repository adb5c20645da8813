//! Stands in for a cluster's nodes: binds claims, marks Deployments available, and runs the
//! controllers whose Deployments have arrived.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::api::{Api, CLAIMS, DEPLOYMENTS, name};
use super::controller::{self, Pace};
use crate::support::servers::ApiServer;
use crate::support::servers::daemon::Daemon;
use crate::support::yaml::{elements, text};

const POLL: Duration = Duration::from_millis(500);
const POD_START: Duration = Duration::from_secs(10);

type Controllers = BTreeMap<String, Daemon>;

pub struct Nodes {
    stop: Sender<()>,
    thread: Option<JoinHandle<Controllers>>,
}

impl Nodes {
    /// `programs` are the controllers to run, once their Deployments are there.
    pub fn start(server: &ApiServer, programs: &'static [&str], pace: Pace) -> Self {
        let api = Api::of(server);
        let kubeconfig = server.kubeconfig.clone();
        let (stop, stopped) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut controllers = Controllers::new();
            let mut first_seen = BTreeMap::new();
            while stopped.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                for deployment in api.list(&DEPLOYMENTS) {
                    let seen =
                        first_seen.entry(name(&deployment).to_owned()).or_insert_with(Instant::now);
                    if pace == Pace::Real && seen.elapsed() < POD_START {
                        continue;
                    }
                    if programs.contains(&name(&deployment)) {
                        start_controller(&deployment, &kubeconfig, pace, &mut controllers);
                    }
                    mark_available(&api, &deployment);
                }
                bind_claims(&api);
            }
            controllers
        });
        Self { stop, thread: Some(thread) }
    }
}

impl Drop for Nodes {
    fn drop(&mut self) {
        self.stop.send(()).ok();
        let controllers = self.thread.take().unwrap().join().unwrap_or_default();
        for (name, daemon) in &controllers {
            controller::print_log_on_failure(&format!("the cluster's {name}"), daemon);
        }
    }
}

fn start_controller(deployment: &Value, kubeconfig: &str, pace: Pace, running: &mut Controllers) {
    let name = name(deployment);
    if running.contains_key(name) {
        return;
    }
    let container = &deployment["spec"]["template"]["spec"]["containers"][0];
    let args: Vec<_> = elements(&container["args"]).iter().map(text).collect();
    running.insert(name.to_owned(), controller::start(name, kubeconfig, &args, pace));
}

fn mark_available(api: &Api, deployment: &Value) {
    let generation = &deployment["metadata"]["generation"];
    if deployment["status"]["observedGeneration"] == *generation {
        return;
    }
    let replicas = &deployment["spec"]["replicas"];
    let status = json!({
        "observedGeneration": generation,
        "replicas": replicas,
        "updatedReplicas": replicas,
        "readyReplicas": replicas,
        "availableReplicas": replicas,
        "conditions": [
            {"type": "Available", "status": "True"},
            {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"},
        ],
    });
    api.patch_status(&DEPLOYMENTS, deployment, status);
}

fn bind_claims(api: &Api) {
    for claim in api.list(&CLAIMS) {
        if claim["status"]["phase"] != "Bound" && claim["spec"]["storageClassName"] != "missing" {
            api.patch_status(&CLAIMS, &claim, json!({"phase": "Bound"}));
        }
    }
}
