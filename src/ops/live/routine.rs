//! Flux takes an object out of Ready for every pass, and while it waits for a dependency's. That is
//! no fault for as long as such a pass can take, if the last one succeeded.

use std::time::{Duration, SystemTime};

use crate::api::flux::is_flux_group;
use crate::api::health::condition;
use crate::krm::Identity;
use crate::yaml::Node;

const LONGEST_PASS: Duration = Duration::from_secs(30);
/// Each level of `dependsOn` adds 30 seconds.
pub const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// Gives an object in a routine pass the readiness that it had before.
pub fn look_past(object: &mut Node, now: SystemTime) {
    if is_routine(object, now) {
        let ready = Node::pairs([("type", "Ready"), ("status", "True")]);
        object.entry("status").set("conditions", Node::List(vec![ready]));
    }
}

/// Whether its Kustomizations may still be on their way to the revision that `source` has.
pub fn has_just_fetched(source: &Node, now: SystemTime) -> bool {
    let fetched = humantime::parse_rfc3339(source["status"]["artifact"]["lastUpdateTime"].text());
    fetched.is_ok_and(|fetched| now.duration_since(fetched).unwrap_or_default() <= LONGEST_WAIT)
}

fn is_routine(object: &Node, now: SystemTime) -> bool {
    let Some(ready) = condition(object, "Ready") else { return false };
    let limit = match (ready["status"].text(), ready["reason"].text()) {
        ("Unknown", "Progressing") => LONGEST_PASS,
        ("False", "DependencyNotReady") => LONGEST_WAIT,
        _ => return false,
    };
    let since = humantime::parse_rfc3339(ready["lastTransitionTime"].text()).unwrap_or(now);
    is_flux_group(&Identity::of(object).group)
        && now.duration_since(since).unwrap_or_default() <= limit
        && object["status"]["observedGeneration"] == object["metadata"]["generation"]
        && has_last_succeeded(object)
}

fn has_last_succeeded(object: &Node) -> bool {
    let status = &object["status"];
    let has = |kind: &str, value: &str| {
        condition(object, kind).is_some_and(|each| each["status"].text() == value)
    };
    if !status["artifact"].is_null() {
        return !has("FetchFailed", "True");
    }
    match status["history"].items().first() {
        Some(last) => last["lastReconciledStatus"].text() == "ReconciliationSucceeded",
        // Before Flux 2.7 there is no history.
        None => !status["lastAppliedRevision"].is_null() && !has("Healthy", "False"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_short_pass_after_a_success_is_routine() {
        let is = |ready: &str, seconds: u64, last: &str, generation: u32| {
            let text = format!(
                "{{apiVersion: kustomize.toolkit.fluxcd.io/v1, metadata: {{generation: {generation}}}, status: {{observedGeneration: 1,
                history: [{{lastReconciledStatus: {last}}}], conditions: [{{type: Ready, {ready}, lastTransitionTime: '1970-01-01T00:00:00Z'}}]}}}}"
            );
            is_routine(
                &crate::yaml::parse(&text).unwrap(),
                SystemTime::UNIX_EPOCH + Duration::from_secs(seconds),
            )
        };
        let pass = "status: Unknown, reason: Progressing";
        let wait = "status: 'False', reason: DependencyNotReady";
        let good = "ReconciliationSucceeded";
        assert!(is(pass, 5, good, 1) && is(wait, 65, good, 1));
        assert!(!is(pass, 65, good, 1) && !is(wait, 600, good, 1));
        assert!(!is(pass, 5, "HealthCheckFailed", 1) && !is(pass, 5, good, 2));
        assert!(!is("status: 'False', reason: BuildFailed", 5, good, 1));
    }
}
