//! The options of OSM's script, the Terraform module and the Pulumi program.

use serde_json::json;

use crate::support::fleet::Fleet;

#[test]
fn osm_takes_its_catalogs_profile_paths_and_key_name() {
    let catalogs = "catalogs: {url: 'https://example.com/c.git', tag: v1, auth: {copy: catalogs}}";
    let osm = format!(
        "flux: {{osm: {{{catalogs}, profilePaths: {{apps: 'apps/{{cluster}}'}}, ageSecretName: 'age-{{cluster}}'}}}}"
    );
    let fleet = Fleet::new("flux: {osm: {}}").rendered();
    let folder = "fleet/osm_admin/managed-resources/_management/edge-01";
    let key = fleet.document(&format!("{folder}/sops-age-edge-01.yaml"))["stringData"].take();

    fleet.set(&osm).render();
    assert_eq!(
        fleet.spec("fleet/clusters", "GitRepository", "sw-catalogs")["ref"],
        json!({"tag": "v1"})
    );
    let copies = |step: &str| {
        fleet.spec(folder, "Kustomization", step)["postBuild"]["substituteFrom"][0]["name"].take()
    };
    assert_eq!(copies("edge-01-bstrp-secret-catalogs"), "catalogs");
    assert_eq!(copies("edge-01-bstrp-secret-sops"), "age-edge-01");
    assert_eq!(fleet.document(&format!("{folder}/age-edge-01.yaml"))["stringData"], key);
    assert_eq!(fleet.synced("apps")["path"], "./fleet/apps/edge-01");
    assert!(fleet.exists("fleet/apps/edge-01/profile.yaml"));
    fleet.assert_up_to_date();

    fleet.set("flux: {osm: {profilePaths: {infra-configs: apps}}}");
    fleet.assert_refused(&[
        ("profilePaths.apps", "overlaps"),
        ("profilePaths.infra-configs", "overlaps"),
    ]);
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
