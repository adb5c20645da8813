//! The `argocd` section's order, aws-auth, charts and Application.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::objects::config_map;
use crate::support::yaml::{self, text};

fn release(fleet: &Fleet, chart: &str) -> Value {
    fleet.generated("HelmRelease", &format!("edge-01-{chart}"))["spec"].clone()
}

fn values_file(fleet: &Fleet, name: &str, data: Value) {
    let mut values = config_map("", name);
    values["data"] = data;
    fleet.put(&format!("fleet/{name}.yaml"), &values);
}

fn application(fields: &str) -> Fleet {
    Fleet::new(&format!("argocd: {{application: {{repoURL: 'https://example.com/r', {fields}}}}}"))
}

#[test]
fn an_empty_section_installs_both_pinned_charts_from_the_hub_and_no_flux() {
    let fleet = Fleet::new("argocd: {}");
    assert_eq!(fleet.after_render().steps(), ["prometheus", "argocd after prometheus"]);
    assert!(!fleet.exists("fleet/clusters"));
    for (step, chart, version, url) in [
        ("argocd", "argo-cd", "10.1.1", "https://argoproj.github.io/argo-helm"),
        (
            "prometheus",
            "kube-prometheus-stack",
            "88.5.3",
            "https://prometheus-community.github.io/helm-charts",
        ),
    ] {
        assert!(fleet.step(step)["kubeConfig"].is_null(), "{step} applies to the hub");
        let release = release(&fleet, chart);
        let source = &release["chart"]["spec"];
        assert_eq!([&source["chart"], &source["version"]], [chart, version]);
        let repository = fleet.generated("HelmRepository", text(&source["sourceRef"]["name"]));
        assert_eq!(repository["spec"]["url"], url);
        let kubeconfig = json!({"secretRef": {"name": "edge-01-kubeconfig", "key": "value"}});
        assert_eq!(release["kubeConfig"], kubeconfig);
        for field in ["releaseName", "targetNamespace", "storageNamespace"] {
            assert_eq!(release[field], chart, "{field}");
        }
        assert_eq!(release["install"]["createNamespace"], true);
    }
}

#[test]
fn versions_can_be_set_and_prometheus_left_out() {
    let fleet = Fleet::new("argocd: {version: 9.0.0, prometheus: {version: 80.x}}");
    assert_eq!(release(fleet.after_render(), "argo-cd")["chart"]["spec"]["version"], "9.0.0");
    assert_eq!(release(&fleet, "kube-prometheus-stack")["chart"]["spec"]["version"], "80.x");

    fleet.configure("argocd: {prometheus: {enabled: false}}");
    let output = fleet.render();
    output.assert_says("The release kube-prometheus-stack stays");
    assert_eq!(release(&fleet, "kube-prometheus-stack")["suspend"], true);
    assert_eq!(fleet.steps(), ["argocd", "removed-charts"]);
}

#[test]
fn aws_auth_lists_the_nodes_first_and_strips_paths_from_roles_only() {
    let fleet = Fleet::new(
        "
        argocd:
          awsAuth:
            nodeRoles: ['arn:aws:iam::111122223333:role/eks/groups/nodes']
            roles:
            - arn: arn:aws-cn:iam::111122223333:role/aws-reserved/sso.amazonaws.com/Admin
              username: 'admin:{{SessionName}}'
              groups: ['system:masters']
            users: [{arn: 'arn:aws:iam::111122223333:user/robots/ci', groups: [deployers]}]",
    );
    let map = fleet.after_render().generated("ConfigMap", "aws-auth");
    assert_eq!(map["metadata"]["namespace"], "kube-system");
    assert_eq!(
        yaml::document(text(&map["data"]["mapRoles"])),
        json!([
            {
                "rolearn": "arn:aws:iam::111122223333:role/nodes",
                "username": "system:node:{{EC2PrivateDNSName}}",
                "groups": ["system:bootstrappers", "system:nodes"],
            },
            {
                "rolearn": "arn:aws-cn:iam::111122223333:role/Admin",
                "username": "admin:{{SessionName}}",
                "groups": ["system:masters"],
            },
        ])
    );
    let user = "arn:aws:iam::111122223333:user/robots/ci";
    assert_eq!(
        yaml::document(text(&map["data"]["mapUsers"])),
        json!([{"userarn": user, "username": "ci", "groups": ["deployers"]}])
    );
}

#[test]
fn aws_auth_without_node_roles_or_with_the_wrong_kind_of_arn_is_refused() {
    Fleet::new(
        "
        argocd:
          awsAuth:
            roles: [{arn: 'arn:aws:iam::111122223333:user/ci'}]
            users: [{arn: 'arn:aws:iam::111122223333:role/admin'}]",
    )
    .assert_refused(&[
        ("argocd.awsAuth.roles[0].arn", "must be the ARN of a role"),
        ("argocd.awsAuth.users[0].arn", "move it to `roles`"),
    ]);
    Fleet::new("argocd: {awsAuth: {}}")
        .assert_refused(&[("argocd.awsAuth.nodeRoles", "cuts the nodes off")]);
}

#[test]
fn values_files_merge_in_order_under_the_inline_values() {
    let fleet = Fleet::new(
        "
        argocd:
          valuesFrom: [{name: base}, {name: sites, key: edge.yaml}]
          values: {server: {replicas: 3}, dex: null}
          prometheus: {valuesFrom: [{name: sites}]}",
    );
    let base = "server: {replicas: 1, name: base, args: [a, b], port: 80}\ndex: {enabled: true}";
    values_file(&fleet, "base", json!({"any-name.yaml": base}));
    let edge = "server: {replicas: 2, name: edge, args: [c]}";
    values_file(&fleet, "sites", json!({"edge.yaml": edge, "values.yaml": "retention: 7d"}));
    // To Helm a null means "drop the chart's default", so it has to stay.
    assert_eq!(
        release(fleet.after_render(), "argo-cd")["values"],
        json!({"server": {"replicas": 3, "name": "edge", "args": ["c"], "port": 80}, "dex": null})
    );
    assert_eq!(release(&fleet, "kube-prometheus-stack")["values"], json!({"retention": "7d"}));

    fleet.replace("fleet/base.yaml", "port: 80", "port: 81");
    assert_eq!(fleet.changes(), ["fleet/bootstrap/edge-01/argocd/argocd.yaml"]);
}

#[test]
fn a_values_file_keeps_its_meaning_with_anchors_and_merge_keys() {
    let fleet = Fleet::new("argocd: {valuesFrom: [{name: base}]}");
    let file = "---\n# sizes\na: &small {cpu: 1, tag: '1.10'}\nb:\n  <<: *small\n  cpu: 2\n";
    values_file(&fleet, "base", json!({"values.yaml": file}));
    assert_eq!(
        release(fleet.after_render(), "argo-cd")["values"],
        json!({"a": {"cpu": 1, "tag": "1.10"}, "b": {"cpu": 2, "tag": "1.10"}})
    );
}

#[test]
fn a_values_file_that_is_missing_or_no_map_is_refused() {
    let fleet = Fleet::new(
        "
        argocd:
          valuesFrom:
          - {name: absent}
          - {name: files, key: lst.yaml}
          - {name: files, key: list.yaml}
          - {name: files, key: broken.yaml}",
    );
    values_file(&fleet, "files", json!({"list.yaml": "[a]", "broken.yaml": "a: [b"}));
    fleet.assert_refused(&[
        ("argocd.valuesFrom[0]", "ConfigMap"),
        ("argocd.valuesFrom[1]", "did you mean `list.yaml`?"),
        ("argocd.valuesFrom[2]", "a YAML map"),
        ("argocd.valuesFrom[3]", "invalid YAML"),
    ]);
}

#[test]
fn the_application_has_a_default_name_and_syncs_by_itself() {
    let fleet = application("chart: platform, targetRevision: 1.2.3, values: {a: 1}");
    let application = fleet.after_render().generated("Application", "cluster-services");
    assert_eq!(application["metadata"]["namespace"], "argo-cd");
    assert_eq!(
        application["spec"],
        json!({
            "project": "default",
            "source": {
                "repoURL": "https://example.com/r",
                "chart": "platform",
                "targetRevision": "1.2.3",
                "helm": {"valuesObject": {"a": 1}},
            },
            "destination": {"server": "https://kubernetes.default.svc", "namespace": "argo-cd"},
            "syncPolicy": {
                "automated": {},
                "syncOptions": ["CreateNamespace=true", "ServerSideApply=true"],
            },
        })
    );
}

/// Argo CD calls an Application `Healthy` also when it cannot read its repository.
#[test]
fn the_application_step_is_ready_only_once_argo_cd_has_read_the_source() {
    let checks =
        &application("path: platform").after_render().step("application")["healthCheckExprs"];
    let current = "status.health.status == 'Healthy' && status.sync.status != 'Unknown'";
    assert_eq!([&checks[0]["kind"], &checks[0]["current"]], ["Application", current]);
}

#[test]
fn the_application_takes_a_path_values_as_text_and_its_own_sync_policy() {
    let policy = json!({
        "automated": {"prune": true, "selfHeal": false, "allowEmpty": true},
        "syncOptions": ["Validate=false"],
        "retry": {"limit": -1, "backoff": {"duration": "5s", "factor": 2, "maxDuration": "3m"}},
    });
    let fleet = application(&format!(
        "name: root, path: 'sites/{{cluster}}', releaseName: platform, values: 'a: 1', \
         syncPolicy: {policy}"
    ));
    let spec = &fleet.after_render().generated("Application", "root")["spec"];
    assert_eq!(spec["syncPolicy"], policy);
    assert_eq!(
        spec["source"],
        json!({
            "repoURL": "https://example.com/r",
            "path": "sites/edge-01",
            "targetRevision": "HEAD",
            "helm": {"releaseName": "platform", "values": "a: 1"},
        })
    );

    let manual = application("path: ., syncPolicy: {}");
    let spec = &manual.after_render().generated("Application", "cluster-services")["spec"];
    assert!(spec["syncPolicy"]["automated"].is_null());
    assert_eq!(spec["source"]["path"], ".");
}

#[test]
fn an_application_needs_one_source_a_charts_version_and_a_map_of_values() {
    for (fields, field, words) in [
        ("name: root", "chart", "either `chart` or `path`"),
        ("chart: a, path: b", "chart", "either `chart` or `path`"),
        ("chart: a", "targetRevision", "needs a version"),
        ("path: a, values: just words", "values", "must be a YAML map"),
    ] {
        application(fields).assert_refused(&[(&format!("argocd.application.{field}"), words)]);
    }
}

mod with_tools {
    use super::*;

    #[test]
    fn each_chart_waits_for_the_one_before_and_secrets_only_for_their_namespace() {
        let fleet = Fleet::new(
            "
            cluster: {dependsOn: [{name: provision}]}
            argocd:
              awsAuth: {nodeRoles: ['arn:aws:iam::111122223333:role/nodes']}
              prometheus: {remoteWrite: {password: {copy: metrics}}}
              repositories: [{name: apps, url: 'https://git.example.com/apps.git'}]
              certManager: {cloudflareToken: {copy: dns}}
              application: {repoURL: 'https://git.example.com/apps.git', path: platform}",
        );
        assert_eq!(
            fleet.after_render().steps(),
            [
                "aws-auth after provision",
                "namespaces after provision",
                "prometheus-copy-metrics after namespaces",
                "prometheus after aws-auth, prometheus-copy-metrics",
                "argocd-secrets after namespaces",
                "argocd after argocd-secrets, prometheus",
                "cert-manager-copy-dns after namespaces",
                "application after argocd, cert-manager-copy-dns",
            ]
        );
        for step in ["prometheus", "argocd", "application"] {
            assert_eq!(fleet.step(step)["wait"], true, "{step}");
        }
        let created = fleet.flux_build("namespaces", &[]);
        for name in ["kube-prometheus-stack", "argo-cd", "cert-manager"] {
            let annotations = &yaml::find(&created, "Namespace", name)["metadata"]["annotations"];
            assert_eq!(annotations["kustomize.toolkit.fluxcd.io/prune"], "disabled");
        }
    }

    #[test]
    fn dollars_in_helm_values_stay_text_through_flux() {
        let values = json!({
            "secret": "$oidc.clientSecret",
            "rule": "{{ $labels.pod }} ${x} ${x:=y} $$ $",
            "script": "echo ${HOME}\nexit $?\n",
            "words": ["0755", "1e3", "true", ""],
        });
        let fleet = Fleet::new(&format!(
            "
            argocd:
              values: {values}
              prometheus: {{values: {values}, remoteWrite: {{password: {{copy: metrics}}}}}}
              application: {{repoURL: 'https://example.com/r', path: chart, values: {values}}}"
        ));
        fleet.render();
        for (step, chart) in [("argocd", "argo-cd"), ("prometheus", "kube-prometheus-stack")] {
            let built = fleet.flux_build(step, &[]);
            let release = yaml::find(&built, "HelmRelease", &format!("edge-01-{chart}"));
            assert_eq!(release["spec"]["values"], values);
        }
        let built = fleet.flux_build("application", &[]);
        assert_eq!(built[0]["spec"]["source"]["helm"]["valuesObject"], values);
    }
}
