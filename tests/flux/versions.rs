//! `flux.version`, and the versions of Flux that each feature needs.

use serde_json::json;

use crate::support::fleet::Fleet;

fn post_quantum_recipient() -> String {
    age::pq::Identity::generate().to_public().to_string()
}

#[test]
fn each_feature_is_checked_against_the_version_or_range() {
    let key = json!({"key": {"copy": "key", "recipient": post_quantum_recipient()}});
    for (spec, too_old, enough, needed) in [
        (json!({}), "v2.4.0", "2.5.0", "2.5"),
        (json!({"flux": {"owner": "cluster"}}), "2.5.x", ">=2.3", "2.6"),
        (json!({"cluster": key}), "~2.8", "2.x", "2.9"),
    ] {
        let fleet = Fleet::new(spec);
        fleet
            .set(json!({"flux": {"version": too_old}}))
            .assert_refused(&[("flux.version", &format!("Flux {needed} or later"))]);
        assert_eq!(fleet.set(json!({"flux": {"version": enough}})).render().stderr, "");
    }
}

#[test]
fn the_summary_states_the_version_that_the_hub_needs() {
    for (spec, version) in [
        (json!({"flux": {"owner": "none"}}), "2.5"),
        (json!({}), "2.6"),
        (json!({"argocd": {}}), "2.7"),
        (json!({"hub": {"recipients": [post_quantum_recipient()]}}), "2.9"),
    ] {
        let summary = Fleet::new(spec).render().stdout;
        assert!(summary.contains(&format!("- Flux {version} or later")), "{summary}");
    }
}
