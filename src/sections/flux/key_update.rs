//! The steps that bring a longer ring to a key Secret that exists already.
//!
//! Flux checks an object's health only after it has applied it. So one step applies nothing and
//! checks the live Secret, and the step that replaces the Secret waits for it.

use super::key::FIELD;
use crate::layout::{self, KEY_UPDATE_STEP};
use crate::plan::key::{Guard, Ring};
use crate::plan::{Cluster, Contribution, KeyEntries, Payload, Readiness, Secret, Step};

/// A routine pass would rely on a check that is minutes old. A new commit is checked first.
const ONLY_ON_CHANGE: &str = "8760h";

pub struct KeyUpdate {
    pub secret: Secret,
    pub entries: KeyEntries,
    pub guard: Guard,
    /// The step that creates the Secret.
    pub after: String,
}

impl KeyUpdate {
    /// There are no steps for a first key, which is only ever created, or without a hub, where
    /// `apply` compares the keys itself.
    pub fn plan(self, ring: &Ring, cluster: &Cluster, contribution: &mut Contribution) {
        if ring.public_keys.len() < 2 || !cluster.layout.delivery.has_hub {
            return;
        }
        let KeyUpdate { secret, entries, mut guard, after } = self;

        // A Kustomization sees a commit before its own spec is updated. Under one name, the check
        // for the last ring would pass, and let any ring through.
        let subject = format!(
            "{} {} {}",
            ring.public_keys.join(" "),
            secret.identity(),
            cluster.hub.kubeconfig.name()
        );
        let check_name = layout::key_check_step(&subject);
        let mut check = Step::new(&check_name, FIELD, &[after], Payload::Objects(Vec::new()));
        // The update would remove an entry that someone has added.
        guard.entries = Some(entries.names(ring.public_keys.len()));
        check.health_expressions = vec![guard.expression()];
        check.readiness = Readiness::Healthy(vec![guard.check]);
        check.timeout = "1m".into();
        let checked = contribution.add(check);

        let mut update = Step::new(KEY_UPDATE_STEP, FIELD, &checked, Payload::secrets([secret]));
        update.interval = Some(ONLY_ON_CHANGE.to_owned());
        contribution.add(update);
    }
}
