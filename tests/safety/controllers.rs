//! The output follows what Flux, Helm and Argo CD really do.

use serde_json::{Value, json};

use crate::support::fleet::{CONFIG, Fleet, HUB_FILE, KEY_FILE, sealed_auth};
use crate::support::objects::{merge, object, password, secret};
use crate::support::yaml::{self, elements};

const PULL_SECRET: &str = "secrets: [{name: pull, namespace: flux-system, from: {copy: pull}}]";
const APP: [(&str, &str); 3] =
    [("githubAppID", "1"), ("githubAppInstallationID", "2"), ("githubAppPrivateKey", "k")];

fn post_quantum_recipient() -> String {
    age::pq::Identity::generate().to_public().to_string()
}

#[test]
fn a_listed_secret_waits_only_for_its_namespace_and_the_sync_for_everything() {
    let fleet = Fleet::new(
        "secrets:
        - {name: pull, namespace: flux-system, from: {copy: pull}}
        - {name: cloud, namespace: kube-system, from: {seal: cloud}}
        - {name: token, namespace: kube-system, from: {copy: token}}",
    );
    assert_eq!(
        fleet.put_secret("cloud", json!({"token": "a"})).after_render().steps(),
        [
            "flux",
            "namespaces",
            "secrets after namespaces",
            "copy-pull after namespaces",
            "copy-token",
            "sync after copy-pull, copy-token, flux, secrets"
        ]
    );
}

#[test]
fn a_staged_folder_before_flux_may_use_its_namespace_but_not_its_kinds() {
    let fleet = Fleet::new(&format!(
        "{PULL_SECRET}\nflux: {{}}\npackages: {{staged: [{{name: namespaces, path: cni, before: [flux]}}]}}"
    ));
    fleet.put("fleet/cni/a.yaml", &object("v1", "ConfigMap", "flux-system", "a"));
    let steps = fleet.after_render().steps();
    assert_eq!(
        steps[..3],
        ["create-namespaces", "namespaces after create-namespaces", "flux after namespaces"]
    );

    fleet.put(
        "fleet/cni/b.yaml",
        &object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "default", "b"),
    );
    fleet.assert_refused(&[("staged[0].before", "before Flux is installed")]);
    fleet.set("packages: {staged: [{name: namespaces, path: cni}]}");
    assert!(fleet.after_render().steps().contains(&"namespaces after flux".to_owned()));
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
fn a_range_is_written_as_one_and_an_invalid_one_is_refused() {
    for (version, expected) in [
        ("2.8.x", json!({"semver": "2.8.x"})),
        (">=2.7.0 <2.9.0", json!({"semver": ">=2.7.0 <2.9.0"})),
        ("2.8.7", json!({"tag": "v2.8.7"})),
        ("v2.8.8_fips", json!({"tag": "v2.8.8_fips"})),
    ] {
        let fleet = Fleet::new(json!({"flux": {"version": version}})).rendered();
        assert_eq!(fleet.spec("fleet/hub", "OCIRepository", "edge-01-flux")["ref"], expected);
    }
    for version in ["2.x.latest", ">=two", "1.x"] {
        Fleet::new(json!({"flux": {"version": version}}))
            .assert_refused(&[("flux.version", "range")]);
    }
    Fleet::new("fleet: {semver: 'release-1.*'}")
        .assert_refused(&[("fleet.semver", "invalid version range")]);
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

#[test]
fn a_github_app_secret_sets_the_provider_before_and_after_it_is_sealed() {
    let fleet = Fleet::example(sealed_auth());
    fleet.set("flux: {sources: [{name: b, url: 'https://example.com/b', auth: {seal: git}}]}");
    fleet.put_secret("git", Value::from_iter(APP)).after_render().assert_up_to_date();
    assert_eq!(fleet.generated("GitRepository", "fleet")["spec"]["provider"], "github");
    assert_eq!(fleet.spec("fleet/clusters", "GitRepository", "fleet-b")["provider"], "github");

    fleet
        .set("{flux: null, aks: {kustomizations: [{name: a, path: a}]}}")
        .refusal()
        .assert_stderr_has("GitHub Apps");
    fleet.configure(sealed_auth()).put_secret("git", Value::from_iter(APP[1..].to_vec()));
    fleet.refusal().assert_stderr_has("githubAppID");
}

#[test]
fn an_empty_credential_is_refused() {
    let fleet = Fleet::new(sealed_auth());
    fleet.put_secret("git", json!({"username": "git", "password": "", "note": ""}));
    fleet.assert_refused(&[("fleet.auth.seal", "`password` is empty in the Secret in git.yaml")]);
    fleet
        .put_secret("git", json!({"username": "git", "password": password(), "note": ""}))
        .render();
}

#[test]
fn an_empty_value_is_refused_only_if_the_secrets_type_needs_it() {
    let pull_secret = json!("kubernetes.io/dockerconfigjson");
    for (in_config, in_source, errors) in [
        (&Value::Null, &Value::Null, 0),
        (&pull_secret, &Value::Null, 1),
        (&Value::Null, &pull_secret, 1),
    ] {
        let entry =
            json!({"name": "a", "namespace": "b", "type": in_config, "from": {"seal": "a"}});
        let mut source = secret("", "a", json!({".dockerconfigjson": ""}));
        merge(&mut source, json!({"type": in_source}));
        let fleet = Fleet::new(json!({"secrets": [entry]}));
        let stderr = fleet.put("fleet/a.yaml", &source).command().run().stderr;
        assert_eq!(stderr.matches("is empty").count(), errors, "{stderr}");
    }
}

#[test]
fn the_clusters_kustomizations_retry_and_the_sync_watches_its_source() {
    let fleet = Fleet::new("flux: {interval: 1h, owner: cluster}").rendered();
    let own = fleet
        .objects("fleet/clusters")
        .into_iter()
        .chain([fleet.generated("Kustomization", "fleet")]);
    for object in own.filter(|object| object["kind"] == "Kustomization") {
        assert_eq!([&object["spec"]["retryInterval"], &object["spec"]["timeout"]], ["1m", "5m"]);
    }
    let kinds =
        |list: &Value| elements(list).iter().map(|entry| entry["kind"].clone()).collect::<Vec<_>>();
    for list in ["healthChecks", "healthCheckExprs"] {
        assert_eq!(kinds(&fleet.step("sync")[list]), ["GitRepository", "Kustomization"]);
    }
}

#[test]
fn the_secrets_that_flux_reads_have_its_watch_label() {
    let fleet = Fleet::example(PULL_SECRET).rendered();
    let label = |secret: Value| secret["metadata"]["labels"]["reconcile.fluxcd.io/watch"].clone();
    assert_eq!(
        [label(fleet.open(KEY_FILE)), label(fleet.generated("Secret", "fleet-auth"))],
        ["Enabled"; 2]
    );
    let commands = fleet.explain(CONFIG).succeeds().stdout;
    assert_eq!(
        commands.matches("create secret").count(),
        commands.matches("watch=Enabled").count()
    );
}

#[test]
fn a_chart_retries_without_uninstalling_and_a_renamed_cluster_has_one_active_helmrelease() {
    let fleet = Fleet::new("argocd: {}").rendered();
    let release = fleet.generated("HelmRelease", "edge-01-argo-cd");
    for action in ["install", "upgrade"] {
        assert_eq!(release["spec"][action]["strategy"], json!({"name": "RetryOnFailure"}));
        assert_eq!(release["spec"][action]["remediation"], Value::Null);
    }

    let renamed = |state: &str| json!({"clusters": [{"name": "edge-01", "state": state}, {"name": "b", "kubeconfigSecret": {"name": "edge-01-kubeconfig"}}]});
    fleet.set(renamed("present")).refusal().assert_stderr_has("the same Helm release");
    fleet.set(renamed("absent")).render();
    let suspended = |name: &str| fleet.generated("HelmRelease", name)["spec"]["suspend"] == true;
    assert!(suspended("edge-01-argo-cd") && !suspended("b-argo-cd"));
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
fn a_chart_may_have_the_name_of_the_namespace_step() {
    let chart = "repo: 'oci://example.com/a', version: 1.0.0, namespace: a";
    let fleet =
        Fleet::new(&format!("{PULL_SECRET}\ncharts: [{{name: namespaces, {chart}}}]")).rendered();
    fleet.assert_up_to_date();

    let osm = Fleet::example(&format!(
        "flux: {{osm: {{}}}}\ncharts: [{{name: ns, dependsOn: [flux], {chart}}}]"
    ));
    let steps = osm.explain(CONFIG).succeeds().stdout;
    assert!(steps.contains("create-ns"), "{steps}");
}

#[test]
fn a_staged_folder_before_flux_does_not_wait_for_the_provisioner() {
    let fleet = Fleet::new(
        "cluster: {dependsOn: [capi]}\nflux: {}\npackages: {staged: [{name: cni, path: cni, before: [flux]}]}",
    );
    fleet.put("fleet/cni/a.yaml", &object("v1", "ConfigMap", "kube-system", "a")).render();
    assert_eq!(fleet.step("cni")["dependsOn"], Value::Null);
    assert_eq!(fleet.step("flux")["dependsOn"], json!([{"name": "capi"}, {"name": "edge-01-cni"}]));
}

#[test]
fn what_a_controller_would_refuse_is_refused_in_every_section() {
    for (spec, field, words) in [
        ("argocd: {version: latest}", "argocd.version", "invalid chart version"),
        ("argocd: {prometheus: {version: latest}}", "prometheus.version", "invalid chart version"),
        (
            "flux: {installer: operator, operator: {version: no such}}",
            "operator.version",
            "invalid release",
        ),
        (
            "secrets: [{name: a, namespace: a, from: {copy: a, keys: [sq]}}]",
            "from.keys",
            "a variable that the copy needs",
        ),
        (
            "secrets: [{name: a, namespace: a, from: {copy: a, keys: {a: if_key_is_missing}}}]",
            "from.keys",
            "a variable that the copy needs",
        ),
        (
            "secrets: [{name: a, namespace: a, from: {copy: a}, annotations: {config.kubernetes.io/local-config: 'true'}}]",
            "annotations",
            "sets one of these",
        ),
        (
            "outputPatches: [{patch: \"kind: A\\nmetadata: {name: a}\\n---\\nspec: {timeout: 7m}\"}]",
            "[0].patch",
            "invalid patch",
        ),
        (
            "packages: {staged: [{name: a, path: a, source: {name: b}, substitute: true, patches: [{patch: '{kind: A, metadata: {name: a}, a: \"${nope}\"}'}]}]}",
            "patches[0]",
            "nope",
        ),
    ] {
        Fleet::new(spec).assert_refused(&[(field, words)]);
    }
    let fleet = Fleet::new("flux: {installer: operator, operator: {version: 0.58.1}}").rendered();
    assert_eq!(
        yaml::find(&fleet.documents(HUB_FILE), "OCIRepository", "edge-01-flux-operator")["spec"]["ref"]
            ["tag"],
        "v0.58.1"
    );
}

mod with_tools {
    use super::*;

    #[test]
    fn a_registry_replaces_the_images_of_the_docker_hub_artifact() {
        let fleet = Fleet::new("flux: {artifact: 'oci://docker.io/fluxcd/flux-manifests', registry: mirror.example.com/flux}").rendered();
        let manifests = fleet
            .tool("flux")
            .args(["install", "--export", "--registry=docker.io/fluxcd"])
            .succeeds()
            .stdout;
        let kustomization =
            json!({"resources": ["flux.yaml"], "images": fleet.step("flux")["images"]});
        fleet
            .put("artifact/kustomization.yaml", &kustomization)
            .write("artifact/flux.yaml", manifests);
        let built = fleet.kustomize_build("artifact").succeeds().stdout;
        assert!(
            built.contains("image: mirror.example.com/flux/source-controller:")
                && !built.contains("image: docker.io")
        );
    }

    #[test]
    fn flux_fails_the_build_if_any_copied_key_is_missing_or_empty() {
        let key =
            json!({"copy": "key", "recipient": crate::support::keys::AgeKey::generate().recipient});
        let fleet = Fleet::example(json!({"cluster": {"key": key}})).rendered();
        let substitute = |step: &str, variables: &[(&str, &str)]| {
            let mut flux = fleet.tool("flux").arg("envsubst").stdin(
                fleet.read(&format!("fleet/bootstrap/edge-01/{step}/secret.yaml")).replace('"', ""),
            );
            let fixed = fleet.step(step)["postBuild"]["substitute"].take();
            for (name, value) in fixed
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, value)| (&**name, yaml::text(value)))
                .chain(variables.iter().copied())
            {
                flux = flux.env(name, value);
            }
            serde_yaml::from_str::<Value>(&flux.succeeds().stdout)
                .map(|mut secret| secret["stringData"].take())
        };
        let both = [("username", "a"), ("password", "']")];
        assert_eq!(substitute("copy-fleet-git", &both).unwrap(), Value::from_iter(both));
        for variables in [&both[..1], &both[1..], &[], &[both[0], ("password", "")]] {
            assert!(substitute("copy-fleet-git", variables).is_err(), "{variables:?}");
        }
        assert!(substitute("copy-key", &[]).is_err());
    }

    #[test]
    fn the_command_that_syncs_the_package_names_the_hubs_service_account() {
        let fleet = Fleet::new(
            "{hub: {serviceAccountName: robot, sourceRef: {namespace: tenant}}, cluster: {namespace: tenant}}",
        );
        let explained = fleet.explain(CONFIG).succeeds().stdout;
        let command =
            explained.lines().find(|line| line.contains("flux create kustomization")).unwrap();
        let sync = yaml::document(
            &fleet.bash(&fleet.hub_key, &format!("{command} --export")).succeeds().stdout,
        );
        assert_eq!(
            [&sync["metadata"]["namespace"], &sync["spec"]["sourceRef"]["namespace"]],
            ["tenant"; 2]
        );
        assert_eq!(sync["spec"]["serviceAccountName"], "robot");
        assert_eq!(explained.matches("create clusterrolebinding tenant-robot").count(), 2);
    }
}

#[test]
fn a_flux_object_in_the_base_of_a_staged_package_counts() {
    let fleet =
        Fleet::new("{flux: {}, packages: {staged: [{name: cni, path: cni, before: [flux]}]}}");
    fleet.put(
        "fleet/base/a.yaml",
        &object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "default", "a"),
    );
    fleet
        .write("fleet/base/kustomization.yaml", "resources: [a.yaml]\n")
        .write("fleet/cni/kustomization.yaml", "resources: [../base]\n");
    fleet.assert_refused(&[("before", "before Flux is installed")]);
}

#[test]
fn a_mistyped_flux_version_is_not_taken_for_a_tag() {
    for version in ["2.8.y", "v2.8.8.1"] {
        Fleet::new(json!({"flux": {"version": version}}))
            .assert_refused(&[("flux.version", "invalid")]);
    }
}

#[test]
fn renaming_the_aks_extension_is_reported() {
    let fleet = Fleet::new("aks: {kustomizations: [{name: a, path: a}]}").rendered();
    fleet.set("aks: {extensionName: other}").render().assert_says("`aks-edge-01-fluxcd`");
}
