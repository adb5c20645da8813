//! The `argocd` section's order, aws-auth, charts and Application.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::objects::{config_map, merge};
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
fn versions_can_be_set_and_prometheus_left_out() {
    let fleet = Fleet::new("argocd: {version: 9.0.0, prometheus: {version: 80.x}}");
    assert_eq!(release(fleet.after_render(), "argo-cd")["chart"]["spec"]["version"], "9.0.0");
    assert_eq!(release(&fleet, "kube-prometheus-stack")["chart"]["spec"]["version"], "80.x");

    fleet.configure("argocd: {prometheus: {enabled: false}}");
    let output = fleet.render();
    output.assert_says("The release kube-prometheus-stack stays");
    assert_eq!(release(&fleet, "kube-prometheus-stack")["suspend"], true);
    assert_eq!(fleet.steps(), ["namespaces", "argocd after namespaces", "removed-charts"]);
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
fn argo_cd_gets_each_oci_url_in_the_form_that_it_reads() {
    let url = "oci://registry.example.com/charts";
    let spec = |kind: &str, source: Value| {
        let mut application = json!({"repoURL": url, "targetRevision": "1.0.0"});
        merge(&mut application, source);
        json!({"argocd": {"repositories": [{"name": "a", "type": kind, "url": url, "auth": {"copy": "a"}}], "application": application}})
    };
    for (kind, source, written, enable_oci) in [
        ("helm", json!({"chart": "shop"}), "registry.example.com/charts", json!("true")),
        ("oci", json!({"path": "."}), url, Value::Null),
    ] {
        let fleet = Fleet::new(spec(kind, source)).rendered();
        let repository = &fleet.generated("Secret", "repo-a")["stringData"];
        assert_eq!([&repository["url"], &repository["enableOCI"]], [&json!(written), &enable_oci]);
        assert_eq!(
            fleet.generated("Application", "cluster-services")["spec"]["source"]["repoURL"],
            written
        );
    }
    Fleet::new(spec("oci", json!({"chart": "shop"})))
        .assert_refused(&[("application.chart", "`type: helm`")]);
    Fleet::new(spec("git", json!({"path": "."})))
        .assert_refused(&[("repositories[0].type", "not a Git repository")]);
}

#[test]
fn argo_cd_takes_mirrors_a_project_and_a_destination() {
    let fleet = Fleet::new("
        argocd:
          repo: oci://mirror.example.com/argo
          prometheus: {repo: 'https://mirror.example.com/prometheus'}
          application: {repoURL: 'https://example.com/a.git', path: a, project: infra, destination: {name: in-cluster, namespace: apps}}
    ").rendered();
    let repository = |name| fleet.generated("HelmRepository", name)["spec"].take();
    assert_eq!(
        repository("edge-01-argo-cd"),
        json!({"type": "oci", "interval": "1h", "url": "oci://mirror.example.com/argo"})
    );
    assert_eq!(
        repository("edge-01-kube-prometheus-stack")["url"],
        "https://mirror.example.com/prometheus"
    );
    let spec = fleet.generated("Application", "cluster-services")["spec"].take();
    assert_eq!(
        (&spec["project"], &spec["destination"]),
        (&json!("infra"), &json!({"name": "in-cluster", "namespace": "apps"}))
    );

    fleet.set("argocd: {application: {destination: {server: 'https://example.com'}}}");
    fleet.assert_refused(&[("destination.name", "keep one")]);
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
                "prometheus after aws-auth, namespaces, prometheus-copy-metrics",
                "argocd-secrets after namespaces",
                "argocd after argocd-secrets, namespaces, prometheus",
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
