//! Groups, and the `.sops.yaml` of a shared folder.

use serde_json::json;

use crate::support::files;
use crate::support::fleet::{CONFIG, Fleet};
use crate::support::objects::{object, secret, workload};
use crate::support::tools::checkout;

fn forty() -> Fleet {
    Fleet::from_text(files::read(&checkout("fn-config/forty-clusters.yaml"))).rendered()
}

fn clusters_in(files: &[String]) -> Vec<&str> {
    let names = files.iter().filter_map(|file| {
        file.split(['/', '.']).find(|part| part.contains("-eu-") || part.contains("-us-"))
    });
    let mut environments: Vec<&str> = names.map(|name| name.split('-').next().unwrap()).collect();
    environments.sort();
    environments.dedup();
    environments
}

#[test]
fn matched_groups_come_first_then_listed_ones_the_entry_and_its_overrides() {
    let fleet = Fleet::new("
        discover: {}
        vars: {a: spec, b: spec, c: spec, d: spec}
        groups:
          listed: {vars: {c: listed, d: listed}, labels: {tier: gold}, flux: {kustomizations: [{name: x, path: /x}]}}
          eu: {matchLabels: {region: eu}, vars: {b: matched, c: matched}, platform: openshift}
          gold: {matchLabels: {tier: gold}, vars: {e: by-label-of-group}}
          us: {matchLabels: {region: us}, vars: {a: wrong}}
        clusters:
        - {name: edge-01, groups: [listed], vars: {d: entry}, overrides: {flux: {kustomizations: [{name: z, path: /z}]}}}
    ");
    let mut declared = object("cluster.x-k8s.io/v1beta1", "Cluster", "default", "edge-01");
    declared["metadata"]["labels"] = json!({"region": "eu"});
    fleet.set("hub: {resources: [cluster.yaml]}").put("fleet/cluster.yaml", &declared).render();

    let expected = json!({"a": "spec", "b": "matched", "c": "listed", "cluster": "edge-01", "d": "entry", "e": "by-label-of-group"});
    assert_eq!(fleet.document("fleet/clusters/edge-01/fleet-vars.yaml")["data"], expected);
    assert!(
        fleet.exists("fleet/clusters/edge-01/z.yaml")
            && !fleet.exists("fleet/clusters/edge-01/x.yaml")
    );
    assert_eq!(fleet.step_object("edge-01", "flux")["metadata"]["labels"]["tier"], "gold");
    assert!(fleet.step("flux")["patches"].is_array());
}

#[test]
fn a_mistake_in_a_group_is_reported_once_with_or_without_members() {
    for (group, field, words) in [
        ("flux: {verison: v2.8.7}", "flux.verison", "did you mean `version`"),
        ("hub: {serviceAccountName: A_b}", "hub.serviceAccountName", "invalid Kubernetes name"),
        ("fleet: {auth: hunter2}", "fleet.auth", "secret source"),
        ("platform: openshfit", "platform", "did you mean `openshift`"),
        ("vars: [a]", "vars", "a map"),
        (
            "flux: {kustomizations: [{name: a, remove: true}, {name: b, path: /b, timeout: soon}]}",
            "flux.kustomizations[1].timeout",
            "duration",
        ),
    ] {
        for clusters in ["[a]", "[{name: a, groups: [prod]}]", "[]"] {
            let spec =
                format!("flux: {{kustomizations: [{{name: a, path: /a}}]}}, clusters: {clusters}");
            Fleet::new(&format!("{{{spec}, groups: {{prod: {{{group}}}}}}}"))
                .assert_refused(&[(&format!("groups.prod.{field}"), words)]);
        }
    }
}

#[test]
fn a_group_without_members_may_leave_fields_and_variables_to_other_layers() {
    let fleet = Fleet::new("{}").rendered();
    fleet.configure(
        "
        groups:
          later:
            namespace: '{vars.team}'
            labels: {tier: null}
            fleet: {branch: '{vars.env}'}
            charts: [{name: cilium, version: 1.20.1}]
            secrets: [{name: registry, labels: {a: b}}]
            flux: {kustomizations: [{name: shop, timeout: 5m}]}
    ",
    );
    assert_eq!(fleet.changes(), [""; 0]);
}

const RULES: &str = "fleet/profiles/_shared/shop/.sops.yaml";

fn sharing(clusters: &str) -> Fleet {
    let fleet = Fleet::new(&format!(
        "{{clusters: [{clusters}], flux: {{profiles: {{apps: [{{name: shop, path: shop}}]}}}}}}"
    ));
    fleet.put("fleet/shop/app.yaml", &workload("app")).render();
    fleet
}

#[test]
fn the_shared_rules_follow_the_clusters_of_every_config() {
    let fleet = sharing("a, b");
    let members =
        || Vec::from_iter(fleet.document(RULES)["clusters"].as_object().unwrap().keys().cloned());
    fleet.set("clusters: [c]").render();
    assert_eq!(members(), ["a", "b", "c"]);
    fleet.set("clusters: [{name: a, state: absent}, {name: b, overrides: {flux: {profiles: null}}}, c]").render();
    assert_eq!(members(), ["c"]);
    fleet.set("flux: {profiles: null}").render();
    assert!(!fleet.exists(RULES));
}

#[test]
fn a_placeholder_is_refused_only_in_a_label_that_groups_match_on() {
    let groups = "groups: {eu: {matchLabels: {region: eu}}}";
    Fleet::new(&format!("{groups}\nclusters: [{{name: a, labels: {{site: '{{cluster}}'}}}}]"))
        .render();
    Fleet::new(&format!(
        "{groups}\nclusters: [{{name: a, vars: {{r: eu}}, labels: {{region: '{{vars.r}}'}}}}]"
    ))
    .assert_refused(&[("clusters[0].labels.region", "before placeholders are expanded")]);
    Fleet::new("vars: {r: eu}\ngroups: {eu: {matchLabels: {region: '{vars.r}'}}}")
        .assert_refused(&[("matchLabels.region", "before placeholders are expanded")]);
}

mod with_tools {
    use super::*;
    use crate::support::fleet::Host;
    use crate::support::keys::{self, AgeKey};

    #[test]
    fn one_command_rekeys_a_shared_profile_for_a_new_cluster() {
        let fleet = sharing("a, b");
        let files = ["fleet/shop/one.yaml", "fleet/shop/two.yaml"];
        for (name, file) in ["one", "two"].into_iter().zip(files) {
            let clear = secret("shop", name, json!({"token": name})).to_string();
            fleet.write(file, keys::encrypt_with_config(&clear, &fleet.path(RULES)));
        }
        fleet.assert_up_to_date();

        let output = fleet.set("clusters: [a, b, c, d]").render();
        assert!(
            output.stderr.lines().count() == 1 && output.stderr.contains("by c, d,"),
            "{output:?}"
        );
        fleet.rekey().succeeds();
        fleet.assert_up_to_date();
        for cluster in ["a", "d"] {
            let key: AgeKey = fleet
                .cluster_keys(&format!("fleet/bootstrap/{cluster}/secrets/fleet-age.yaml"))
                .remove(0);
            assert!(files.iter().all(|file| fleet.can_open(file, &key)));
        }
        fleet.under(Host::Kpt).succeeds();
        fleet.assert_up_to_date();
    }
}

mod slow {
    use super::*;

    #[test]
    fn a_change_to_one_environment_of_forty_clusters_reaches_only_that_one() {
        let fleet = forty();
        assert_eq!(
            fleet.document("fleet/kustomization.yaml")["resources"].as_array().unwrap().len(),
            40
        );
        let changed = fleet.replace(CONFIG, "version: v2.8.8", "version: v2.9.4").changes();
        assert_eq!((changed.len(), clusters_in(&changed)), (6, vec!["dev"]));

        let removal = "          - {name: test-data, remove: true}\n";
        fleet.replace(
            CONFIG,
            removal,
            &format!("{removal}          - {{name: fraud, path: /apps/fraud}}\n"),
        );
        let before = fleet.snapshot();
        assert!(!fleet.render().stderr.contains("deleted"));
        assert_eq!(clusters_in(&fleet.snapshot().changed_since(&before)), ["prod"]);
        let has = |name: &str| fleet.exists(&format!("fleet/clusters/prod-eu-01/apps-{name}.yaml"));
        assert_eq!(["shop", "payments", "fraud", "test-data"].map(has), [true, true, true, false]);
    }

    #[test]
    fn explain_shows_a_clusters_groups_and_final_variables() {
        let fleet = forty();
        let text = fleet.explain(CONFIG).args(["--cluster", "prod-us-01"]).succeeds().stdout;
        let expected = "Groups, in order: prod, us\nVariables:\n  cluster = prod-us-01\n  domain = prod-us-01.us.example.com\n  env = prod\n  region = us\n  replicas = 6\n";
        assert!(text.starts_with(expected) && !text.contains("dev-eu"), "{text}");
        fleet
            .explain(CONFIG)
            .args(["--cluster", "prod-us-1"])
            .fails_with("did you mean `prod-us-01`");
    }
}
