//! The `aks` section.

use serde_json::{Value, json};

use crate::support::fleet::{Fleet, URL};
use crate::support::repo::Repo;

const APP: &str = "kustomizations: [{name: app, path: app}]";
const ARM_ID: &str = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg\
                      /providers/Microsoft.ContainerService/managedClusters";

fn extension(fleet: &Fleet) -> Value {
    fleet.generated("Extension", "edge-01-flux")["spec"].take()
}

fn configuration(fleet: &Fleet, name: &str) -> Value {
    fleet.generated("FluxConfiguration", &format!("edge-01-{name}"))["spec"].take()
}

#[test]
fn the_extension_comes_first_then_the_secret_then_the_configuration() {
    let fleet = Fleet::new(&format!("fleet: {{auth: {{copy: git}}}}\naks: {{name: shop, {APP}}}"));
    assert!(fleet.render().stdout.contains("- Azure Service Operator"));
    assert_eq!(
        fleet.steps(),
        [
            "aks-extension",
            "aks-copy-git after aks-extension",
            "aks-config after aks-copy-git, aks-extension"
        ]
    );
    let is_on_hub = |step| fleet.step(step)["kubeConfig"].is_null();
    assert_eq!(["aks-extension", "aks-copy-git", "aks-config"].map(is_on_hub), [true, false, true]);

    let owner =
        json!({"group": "containerservice.azure.com", "kind": "ManagedCluster", "name": "edge-01"});
    assert_eq!(
        extension(&fleet),
        json!({
            "azureName": "aks-edge-01-fluxcd",
            "owner": owner,
            "extensionType": "microsoft.flux",
            "autoUpgradeMinorVersion": true,
            "scope": {"cluster": {"releaseNamespace": "flux-system"}},
            "configurationSettings": {
                "image-automation-controller.enabled": "true",
                "image-reflector-controller.enabled": "true",
                "notification-controller.enabled": "true",
            },
        })
    );
    let secret = fleet.generated("Secret", "shop-repo-secrets");
    assert_eq!(secret["metadata"]["namespace"], "flux-system");
    assert_eq!(
        configuration(&fleet, "shop"),
        json!({
            "azureName": "shop",
            "owner": owner,
            "namespace": "flux-system",
            "scope": "cluster",
            "suspend": false,
            "sourceKind": "GitRepository",
            "gitRepository": {
                "url": URL,
                "repositoryRef": {"branch": "main"},
                "localAuthRef": "shop-repo-secrets",
                "syncIntervalInSeconds": 60,
            },
            "kustomizations": {"app": {
                "path": "./fleet/app",
                "prune": true,
                "force": false,
                "wait": true,
                "syncIntervalInSeconds": 60,
            }},
        })
    );
}

#[test]
fn every_setting_reaches_azure_and_a_sealed_secret_follows_its_namespace() {
    let fleet = Fleet::new(&format!(
        "
        fleet: {{tag: v1, auth: {{seal: git}}}}
        aks:
          owner: {{armId: '{ARM_ID}/{{cluster}}'}}
          extensionName: flux
          namespace: team
          releaseNamespace: gitops
          scope: namespace
          suspend: true
          interval: 1h30m
          settings: {{notification-controller.enabled: false, multiTenancy.enforce: false, n: 2}}
          kustomizations:
          - {{name: a, path: 'sites/{{cluster}}', interval: 45s, prune: false, wait: false}}
          - {{name: b, path: ./b}}"
    ));
    let login = json!({"username": "robot", "password": "throw-away"});
    fleet.put_secret("git", login.clone()).render();

    let extension = extension(&fleet);
    assert_eq!(extension["owner"], json!({"armId": format!("{ARM_ID}/edge-01")}));
    assert_eq!(extension["azureName"], "flux");
    assert_eq!(extension["scope"]["cluster"]["releaseNamespace"], "gitops");
    assert_eq!(
        extension["configurationSettings"],
        json!({
            "image-automation-controller.enabled": "true",
            "image-reflector-controller.enabled": "true",
            "notification-controller.enabled": "false",
            "multiTenancy.enforce": "false",
            "n": "2",
        })
    );
    let spec = configuration(&fleet, "fleet");
    assert_eq!([&spec["namespace"], &spec["scope"]], ["team", "namespace"]);
    assert_eq!(spec["suspend"], true);
    assert_eq!(spec["gitRepository"]["repositoryRef"], json!({"tag": "v1"}));
    let [a, b] = ["a", "b"].map(|name| &spec["kustomizations"][name]);
    assert_eq!([&a["path"], &b["path"]], ["./fleet/sites/edge-01", "./fleet/b"]);
    assert_eq!([&a["syncIntervalInSeconds"], &b["syncIntervalInSeconds"]], [45, 5400]);
    assert_eq!([&a["prune"], &a["wait"]], [false, false]);

    let secret = fleet.open_secret("fleet-repo-secrets");
    assert_eq!(secret["metadata"]["namespace"], "team");
    assert_eq!(secret["stringData"], login);
    assert!(fleet.steps().contains(&"aks-secrets after namespaces".to_owned()));
}

#[test]
fn the_example_has_its_graph_of_four() {
    let repo = Repo::empty();
    repo.copy_testdata("aks", "fleet").remove("fleet/bootstrap").render("fleet").succeeds();
    let configuration = repo.document("fleet/bootstrap/aks-01/aks-config/aks-config.yaml");
    let mut graph = json!({});
    for (name, entry) in configuration["spec"]["kustomizations"].as_object().unwrap() {
        assert!(repo.exists(entry["path"].as_str().unwrap()), "{name} has no folder");
        assert_eq!([&entry["prune"], &entry["force"]], [true, true]);
        graph[name] = entry["dependsOn"].clone();
    }
    assert_eq!(
        graph,
        json!({
            "dev-app": null,
            "dev-image": ["dev-app"],
            "dev-flagger": ["dev-app"],
            "dev-canary-store-front": ["dev-app", "dev-flagger"],
        })
    );
}

#[test]
fn a_renamed_configuration_stays_in_azure_unless_it_is_from_before_the_annotation() {
    let renamed = format!("aks: {{name: renamed, {APP}}}");
    let fleet = Fleet::new(&format!("aks: {{{APP}}}")).rendered();
    for (kind, name) in [("Extension", "edge-01-flux"), ("FluxConfiguration", "edge-01-fleet")] {
        let annotations = &fleet.generated(kind, name)["metadata"]["annotations"];
        assert_eq!(annotations["serviceoperator.azure.com/reconcile-policy"], "detach-on-delete");
    }
    fleet.configure(&renamed).render().assert_says("az k8s-configuration flux delete --name fleet");

    let old = Fleet::new(&format!("aks: {{{APP}}}")).rendered();
    old.replace(&old.file_of("FluxConfiguration", "edge-01-fleet"), "detach-on-delete", "manage");
    assert_eq!(old.configure(&renamed).refusal().codes(), ["prune"]);
}

#[test]
fn a_removed_section_gives_the_commands_that_keep_the_azure_resources() {
    let fleet = Fleet::new(&format!("aks: {{{APP}}}")).rendered();
    fleet.replace(&fleet.file_of("Extension", "edge-01-flux"), "detach-on-delete", "manage");
    fleet
        .configure("kubeconfigs: []")
        .render()
        .assert_says("`kubectl -n flux-system delete fluxconfiguration.kubernetesconfiguration.azure.com edge-01-fleet`")
        .assert_says("annotate --overwrite extension.kubernetesconfiguration.azure.com edge-01-flux");
}

#[test]
fn renaming_the_aks_extension_is_reported() {
    let fleet = Fleet::new("aks: {kustomizations: [{name: a, path: a}]}").rendered();
    fleet.set("aks: {extensionName: other}").render().assert_says("`aks-edge-01-fluxcd`");
}

#[test]
fn aks_can_sync_another_repository() {
    let source = "source: {url: 'https://example.com/app.git', branch: dev, auth: {copy: app}}";
    let fleet = Fleet::new(&format!(
        "{{fleet: {{url: null}}, aks: {{{source}, kustomizations: [{{name: a, path: overlays/dev}}]}}}}"
    ));
    assert_eq!(fleet.render().stderr, "");
    let spec = fleet.generated("FluxConfiguration", "edge-01-fleet")["spec"].take();
    assert_eq!(spec["gitRepository"]["url"], "https://example.com/app.git");
    assert_eq!(spec["gitRepository"]["repositoryRef"], json!({"branch": "dev"}));
    assert_eq!(spec["kustomizations"]["a"]["path"], "./overlays/dev");
    fleet.generated("Secret", spec["gitRepository"]["localAuthRef"].as_str().unwrap());
}

#[test]
fn the_hub_needs_the_managed_cluster_unless_an_id_names_the_owner() {
    let fleet = Fleet::new(&format!("aks: {{{APP}}}"));
    assert!(fleet.render().stdout.contains("- ManagedCluster flux-system/edge-01"));
    fleet.set(&format!("aks: {{owner: {{armId: {ARM_ID}/edge}}}}"));
    assert!(!fleet.explain("fleet").succeeds().stdout.contains("ManagedCluster "));
}
