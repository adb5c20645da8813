//! The sections in one config.

use serde_json::json;

use crate::kubeconfigs::with_tools::built::{SERVER, issued};
use crate::support::fleet::{CONFIG, Fleet};
use crate::support::objects::{config_map, namespace};

fn all_sections() -> Fleet {
    let (fleet, ..) = issued("");
    fleet.configure(&format!(
        "
        fleet: {{auth: {{seal: login}}}}
        flux: {{}}
        kubeconfigs: [{{style: capi, {SERVER}}}]
        argocd:
          awsAuth: {{nodeRoles: ['arn:aws:iam::111122223333:role/nodes']}}
          prometheus: {{remoteWrite: {{password: {{seal: login}}}}}}
          values: {{replicas: 1, rule: '${{x}}', off: null, list: [], script: \"a\\nb\\n\"}}
          repositories: [{{name: apps, url: 'https://example.com/a', auth: {{seal: login}}}}]
          certManager: {{cloudflareToken: {{copy: dns}}}}
          application: {{repoURL: 'https://example.com/a', path: platform}}
        packages:
          staged: [{{name: cni, path: cni, before: [flux, prometheus]}}, {{name: cs, path: cs}}]
          rootSync: {{repo: 'https://example.com/b', auth: {{copy: git}}}}"
    ));
    fleet
        .put_secret("login", json!({"username": "robot", "password": "throw-away"}))
        .put_subpackage("cni", &[config_map("kube-system", "cni")])
        .put_subpackage("cs", &[namespace("config-management-system")]);
    fleet
}

#[test]
fn four_sections_render_twice_under_kpt_with_no_change() {
    let fleet = all_sections();
    fleet.kpt_render("fleet").succeeds();
    for again in [fleet.kpt_render("fleet"), fleet.command(), fleet.command_with_key()] {
        assert_eq!(fleet.changes_by(again), [""; 0]);
    }

    let files = fleet.snapshot();
    let sealed = files.files_containing("ENC[AES256_GCM");
    assert_eq!(sealed.len(), 8, "three sources, three copies, a key and a kubeconfig: {sealed:#?}");
    for file in sealed {
        assert_eq!(fleet.hub_key.decrypt(&fleet.read(file))["kind"], "Secret");
    }
    assert_eq!(files.files_containing("throw-away"), [""; 0]);
}

#[test]
fn every_step_comes_after_the_kubeconfig_that_it_uses() {
    let steps = all_sections().after_render().steps();
    let first: Vec<_> = steps.iter().filter(|step| !step.contains(" after ")).collect();
    assert_eq!(first, ["kubeconfigs"]);
}

#[test]
fn a_change_in_one_section_touches_one_file() {
    let fleet = all_sections();
    fleet.after_render().replace(CONFIG, "replicas: 1", "replicas: 2");
    assert_eq!(fleet.changes(), ["fleet/bootstrap/edge-01/argocd/argocd.yaml"]);
}
