//! Why the pods of a workload are not all current and ready.

use crate::yaml::Node;

pub fn is_observed(object: &Node) -> bool {
    count(&object["status"]["observedGeneration"]) >= count(&object["metadata"]["generation"])
}

pub fn of_deployment(object: &Node) -> Option<String> {
    let mut conditions = object["status"]["conditions"].items().iter();
    let stuck = conditions.find(|each| each["reason"].text() == "ProgressDeadlineExceeded");
    if let Some(stuck) = stuck
        && is_observed(object)
    {
        return Some(format!("its rollout is stuck: {}", stuck["message"].text()));
    }
    let fields = ["updatedReplicas", "readyReplicas", "availableReplicas"];
    too_few(object, replicas(object), &fields).or_else(|| too_many(object))
}

pub fn of_stateful_set(object: &Node) -> Option<String> {
    let strategy = &object["spec"]["updateStrategy"];
    if strategy["type"].text() == "OnDelete" {
        return None;
    }
    let wanted = replicas(object);
    let updated = wanted - count(&strategy["rollingUpdate"]["partition"]);
    too_few(object, wanted, &["readyReplicas"])
        .or_else(|| too_few(object, updated, &["updatedReplicas"]))
        .or_else(|| too_many(object))
}

pub fn of_daemon_set(object: &Node) -> Option<String> {
    let wanted = count(&object["status"]["desiredNumberScheduled"]);
    too_few(object, wanted, &["updatedNumberScheduled", "numberReady", "numberAvailable"])
}

fn too_few(object: &Node, wanted: i64, fields: &[&str]) -> Option<String> {
    let ready = fields.iter().map(|field| count(&object["status"][field])).min().unwrap_or(0);
    if ready < wanted {
        return Some(format!("{ready} of {wanted} pods are ready"));
    }
    (!is_observed(object)).then(|| "its rollout has not started".to_owned())
}

/// The other counts may then be of different pods.
fn too_many(object: &Node) -> Option<String> {
    (count(&object["status"]["replicas"]) > replicas(object))
        .then(|| "an old pod still runs".to_owned())
}

fn replicas(object: &Node) -> i64 {
    object["spec"]["replicas"].text().parse().unwrap_or(1)
}

fn count(node: &Node) -> i64 {
    node.text().parse().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::parse;

    #[test]
    fn a_deployment_whose_new_pod_does_not_start_is_not_ready() {
        let with = |more: &str| {
            let counts = "updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1";
            of_deployment(&parse(&format!("status: {{{counts}, {more}}}")).unwrap())
        };
        assert_eq!(with("replicas: 1"), None);
        assert_eq!(with("replicas: 2").unwrap(), "an old pod still runs");
        assert!(
            with("conditions: [{reason: ProgressDeadlineExceeded}]").unwrap().contains("stuck")
        );
    }

    #[test]
    fn a_stateful_set_needs_only_the_pods_that_its_strategy_updates() {
        for (strategy, is_ready) in
            [("{}", false), ("{type: OnDelete}", true), ("{rollingUpdate: {partition: 2}}", true)]
        {
            let text = format!(
                "{{spec: {{replicas: 3, updateStrategy: {strategy}}}, status: {{readyReplicas: 3, updatedReplicas: 1}}}}"
            );
            assert_eq!(of_stateful_set(&parse(&text).unwrap()).is_none(), is_ready, "{strategy}");
        }
    }
}
