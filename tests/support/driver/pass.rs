//! One run of the driver, which tries each Kustomization once.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};

use super::inputs::{self, Inputs, Target};
use super::kustomization::{Key, Kustomization};
use super::objects::{self, is_among, is_enforced, is_kustomization};
use super::schedule::{self, Candidate};
use super::{Applied, Driver, Report, apply, build, helm};
use crate::support::servers::ApiServer;
use crate::support::yaml::{elements, text};

pub struct Pass<'d, 'a> {
    driver: &'d mut Driver<'a>,
    /// What each server held when it was last read; dropped on every write to it.
    server_objects: BTreeMap<&'static str, Rc<[Value]>>,
    started: BTreeSet<Key>,
    /// In the order that they became ready.
    ready: Vec<Key>,
    report: Report,
}

impl<'d, 'a> Pass<'d, 'a> {
    pub fn new(driver: &'d mut Driver<'a>) -> Self {
        Self {
            driver,
            server_objects: BTreeMap::new(),
            started: BTreeSet::new(),
            ready: Vec::new(),
            report: Report::default(),
        }
    }

    pub fn into_report(self) -> Report {
        self.report
    }

    pub fn reconcile_all(&mut self, host: &'a ApiServer) {
        while self.finalize_one(host) || self.advance(host, None) {}

        for blocked in self.waiting(host) {
            let mut unready = blocked.dependencies();
            unready.retain(|dependency| !self.ready.contains(dependency));
            let names: Vec<_> = unready.iter().map(Key::to_string).collect();
            self.fail(
                &blocked.key,
                anyhow!("dependency missing or not ready: {}", names.join(", ")),
            );
        }
    }

    /// Finishes at least one Kustomization, if any can run. With `goals`, only one they need.
    fn advance(&mut self, host: &'a ApiServer, goals: Option<&[Key]>) -> bool {
        let mut waiting = self.waiting(host);
        if let Some(goals) = goals {
            waiting = needed_for(goals, waiting);
        }
        let settled_before = self.started.len();
        let mut candidates = Vec::new();
        for kustomization in self.runnable(&waiting) {
            let key = &kustomization.key;
            if kustomization.is("suspend") {
                self.skip_suspended(kustomization);
                continue;
            }
            match self.prepare(host, kustomization, &waiting) {
                Ok(candidate) => candidates.push(candidate),
                Err(error) => self.fail(key, error),
            }
        }
        if let Some(candidate) = schedule::worst_choice(candidates) {
            let key = candidate.kustomization.key.clone();
            self.started.insert(key.clone());
            match self.apply(&candidate).and_then(|()| self.check_health(&candidate)) {
                Ok(()) => {
                    self.report.ready.push(key.to_string());
                    self.driver.last_seen_ready.insert(key.clone());
                    self.ready.push(key);
                }
                Err(error) => self.fail(&key, error),
            }
        }
        self.started.len() > settled_before
    }

    fn runnable<'k>(&self, waiting: &'k [Kustomization]) -> Vec<&'k Kustomization> {
        let unblocked: Vec<_> = waiting
            .iter()
            .filter(|one| {
                one.is("suspend") || one.dependencies().iter().all(|key| self.ready.contains(key))
            })
            .collect();
        // A parent goes first, or its children would run with their old spec on the new files.
        let has_parent_to_come = |one: &Kustomization| {
            one.parent != one.key && waiting.iter().any(|other| other.key == one.parent)
        };
        let up_to_date: Vec<_> =
            unblocked.iter().copied().filter(|one| !has_parent_to_come(one)).collect();
        if up_to_date.is_empty() { unblocked } else { up_to_date }
    }

    /// It keeps the status that it had.
    fn skip_suspended(&mut self, kustomization: &Kustomization) {
        let key = &kustomization.key;
        self.started.insert(key.clone());
        self.report.suspended.push(key.to_string());
        if self.driver.last_seen_ready.contains(key) {
            self.ready.push(key.clone());
        }
    }

    fn prepare(
        &mut self,
        host: &ApiServer,
        kustomization: &Kustomization,
        waiting: &[Kustomization],
    ) -> Result<Candidate> {
        let key = &kustomization.key;
        let host_objects = self.objects_on(host);
        let Driver { servers, surroundings, builds, .. } = &mut *self.driver;
        let inputs = Inputs { kustomization, host, host_objects: &host_objects, surroundings };
        let target = inputs.target(servers)?;
        let build_inputs = inputs.for_build()?;
        if builds.get(key).is_none_or(|(earlier, _)| *earlier != build_inputs) {
            let built = build::build(host, key, &build_inputs)?;
            builds.insert(key.clone(), (build_inputs, built));
        }
        let dependencies = kustomization.dependencies();
        let last_dependency = self.ready.iter().rposition(|other| dependencies.contains(other));
        Ok(Candidate {
            kustomization: kustomization.clone(),
            target,
            objects: builds[key].1.clone(),
            unblocked_at: last_dependency.map_or(0, |position| position + 1),
            has_dependents: waiting.iter().any(|other| other.dependencies().contains(key)),
        })
    }

    fn apply(&mut self, candidate: &Candidate) -> Result<()> {
        let Candidate { kustomization, target, objects, .. } = candidate;
        let key = &kustomization.key;
        let earlier = self.driver.applied.get(key);
        let unchanged = earlier.is_some_and(|earlier| {
            !earlier.may_have_drifted && earlier.target == *target && earlier.objects == *objects
        });
        if !unchanged {
            let mut stale = earlier.map_or(Vec::new(), |earlier| earlier.objects.clone());
            stale.retain(|object| kustomization.is("prune") && !is_among(object, objects));
            let client = target.client(self.driver.servers)?;
            self.server_objects.remove(target.server);
            apply::apply(&client, kustomization, objects)?;
            self.report.applied.push(key.to_string());
            self.prune(key, target, &stale)?;
            self.install_charts(candidate)?;
        }
        let applied = Applied {
            kustomization: kustomization.clone(),
            target: target.clone(),
            objects: objects.clone(),
            may_have_drifted: false,
        };
        self.driver.applied.insert(key.clone(), applied);
        Ok(())
    }

    fn install_charts(
        &mut self,
        Candidate { kustomization, objects, .. }: &Candidate,
    ) -> Result<()> {
        let servers = self.driver.servers;
        for release in objects.iter().filter(|object| helm::is_remote_release(object)) {
            let host_objects = self.objects_on(&servers.hub);
            let inputs = Inputs {
                kustomization,
                host: &servers.hub,
                host_objects: &host_objects,
                surroundings: &self.driver.surroundings,
            };
            let kubeconfig = inputs.kubeconfig(&release["spec"])?;
            // This refuses a server that is not on loopback.
            servers.hub.client(&kubeconfig)?;
            helm::install(release, &kubeconfig, servers)?;
            self.server_objects.remove(servers.cluster.name);
        }
        Ok(())
    }

    fn prune(&mut self, owner: &Key, target: &Target, stale: &[Value]) -> Result<()> {
        self.server_objects.remove(target.server);
        let deleted = apply::prune(&target.client(self.driver.servers)?, owner, stale)?;
        self.report.deleted.extend(deleted.iter().map(|id| format!("{}:{id}", target.server)));
        Ok(())
    }

    fn check_health(&mut self, candidate: &Candidate) -> Result<()> {
        let Candidate { kustomization, target, objects, .. } = candidate;
        // `wait` replaces `healthChecks`.
        let checked: Vec<_> = if kustomization.is("wait") {
            objects
                .iter()
                .filter(|object| is_kustomization(object) && is_enforced(object))
                .cloned()
                .collect()
        } else {
            let named: Vec<_> =
                elements(&kustomization.spec["healthChecks"]).iter().map(object_stub).collect();
            let live = target.client(self.driver.servers)?.get(&named)?;
            for object in &named {
                ensure!(is_among(object, &live), "health check: {} not found", objects::id(object));
            }
            named
        };

        let awaited: Vec<_> = checked
            .iter()
            .filter(|object| is_kustomization(object))
            .map(|object| Key::new(target.server, &object["metadata"], ""))
            .filter(|key| *key != kustomization.key)
            .collect();
        let server = self.driver.servers.named(target.server);
        while !awaited.is_empty() && self.advance(server, Some(&awaited)) {}
        for key in awaited {
            let cause = self
                .report
                .failures
                .get(&key.to_string())
                .map_or("it cannot start", String::as_str);
            ensure!(self.ready.contains(&key), "health check: {key} is not ready: {cause}");
        }
        Ok(())
    }

    /// Acts on the deletion of one Kustomization, if one has been deleted.
    fn finalize_one(&mut self, host: &ApiServer) -> bool {
        let live = self.kustomizations(host);
        for kustomization in &live {
            // The deletion follows the last spec seen, also one that was never applied.
            if let Some(applied) = self.driver.applied.get_mut(&kustomization.key) {
                applied.kustomization = kustomization.clone();
            }
        }
        let is_gone =
            |key: &&Key| key.server == host.name && live.iter().all(|one| one.key != **key);
        let Some(key) = self.driver.applied.keys().find(is_gone).cloned() else {
            return false;
        };
        let applied = self.driver.applied.remove(&key).unwrap();
        self.driver.last_seen_ready.remove(&key);
        if applied.kustomization.deletes_its_objects()
            && let Err(error) = self.prune(&key, &applied.target, &applied.objects)
        {
            self.fail(&key, error);
        }
        true
    }

    fn fail(&mut self, key: &Key, error: anyhow::Error) {
        self.started.insert(key.clone());
        self.driver.last_seen_ready.remove(key);
        self.report.failures.insert(key.to_string(), format!("{error:#}"));
    }

    fn waiting(&mut self, host: &ApiServer) -> Vec<Kustomization> {
        let mut all = self.kustomizations(host);
        all.retain(|kustomization| !self.started.contains(&kustomization.key));
        all
    }

    fn kustomizations(&mut self, host: &ApiServer) -> Vec<Kustomization> {
        let all = self.objects_on(host);
        let found = all.iter().filter(|object| is_kustomization(object));
        found.map(|object| Kustomization::new(host.name, object)).collect()
    }

    fn objects_on(&mut self, host: &ApiServer) -> Rc<[Value]> {
        let read = || host.admin.list(inputs::RESOURCES).unwrap().into();
        self.server_objects.entry(host.name).or_insert_with(read).clone()
    }
}

/// The goals, and everything that they depend on.
fn needed_for(goals: &[Key], mut waiting: Vec<Kustomization>) -> Vec<Kustomization> {
    let mut wanted = goals.to_vec();
    let mut needed = Vec::new();
    while let Some(key) = wanted.pop() {
        if let Some(position) = waiting.iter().position(|one| one.key == key) {
            let kustomization = waiting.remove(position);
            wanted.extend(kustomization.dependencies());
            needed.push(kustomization);
        }
    }
    needed
}

fn object_stub(reference: &Value) -> Value {
    json!({
        "apiVersion": reference["apiVersion"],
        "kind": reference["kind"],
        "metadata": {"name": reference["name"], "namespace": text(&reference["namespace"])},
    })
}
