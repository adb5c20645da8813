//! The Secrets in a config are sealed to its hub's keys. Only `seal` and `rekey` write them.

use std::collections::BTreeSet;

use crate::api::sops;
use crate::check::run::{ClusterView, Run};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::ObjectExt;
use crate::layout::annotation;
use crate::plan::key::{Withdrawals, is_example};
use crate::yaml::Node;

pub fn check(run: &Run<'_>, withdrawals: &Withdrawals<'_>) -> Vec<Diagnostic> {
    let mut in_use: BTreeSet<&str> = BTreeSet::new();
    in_use.extend(run.clusters.iter().flat_map(|view| view.cluster.hub.recipients()));
    let mut found = Vec::new();
    for view in &run.clusters {
        let cluster = view.cluster;
        for (field, secret) in secrets_of(view) {
            // This function seals to nothing but the hub's keys.
            let is_ours = field == "generated" || secret.annotation(annotation::SEALED).is_some();
            let present = sops::recipients(secret);
            let is_withdrawn = |key: &&str| {
                withdrawals.successors(key, &[cluster]).is_some()
                    || (is_ours && !in_use.is_empty() && !in_use.contains(key) && !is_example(key))
            };
            let remedy = if is_ours {
                format!("run `{}`", run.package.invocation.rekey_command())
            } else {
                "change its keys with `sops rotate`, and give its file to `bootstrap-cluster seal` again"
                    .to_owned()
            };
            let subject = match field {
                "generated" => "a Secret in `spec.generated`".to_owned(),
                _ => format!("the Secret {} in `spec.sealed`", secret.name()),
            };
            let lacks = |key: &&str| !present.is_empty() && !present.contains(key);
            let diagnostic = if let Some(key) = present.iter().copied().find(is_withdrawn) {
                let cause = format!("{subject} is still sealed to the withdrawn key {key}");
                Diagnostic::new(Code::WITHDRAWN_KEY, cause, remedy)
            } else if let Some(key) = cluster.hub.recipients().into_iter().find(lacks) {
                let cause = format!("{subject} is not sealed to {key}");
                Diagnostic::new(Code::UNREADABLE_FILE, cause, remedy)
            } else {
                continue;
            };
            found.push(cluster.locate(diagnostic.at("hub.recipients")));
        }
    }
    found
}

/// What the cluster uses of its config's Secrets, each with the field that has it.
fn secrets_of<'r>(view: &ClusterView<'r>) -> Vec<(&'static str, &'r Node)> {
    let embedded = &view.cluster.embedded;
    let mut secrets = Vec::new();
    for name in &view.secret_sources {
        secrets.extend(embedded.sources.get(*name).map(|secret| ("sealed", secret)));
    }
    if let Some(generated) = embedded.generated.get(&view.cluster.name) {
        secrets.extend(generated.items().iter().map(|secret| ("generated", secret)));
    }
    secrets
}
