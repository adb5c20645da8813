//! What `check` builds, and what it says of a folder that it cannot build or see.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::builds::{APPS, kustomization};
use crate::support::fleet::{Fleet, URL};
use crate::support::objects::{config_map, object, workload};
use crate::support::tools::BINARY;

fn shop(kustomization: &str) -> Fleet {
    let fleet = Fleet::new("flux: {kustomizations: [{name: shop, path: shop}]}").in_checkout();
    fleet.put("fleet/shop/web.yaml", &workload("web"));
    fleet.write(
        "fleet/shop/kustomization.yaml",
        format!("resources: [web.yaml]\n{kustomization}\n"),
    );
    fleet
}

#[test]
fn clusters_that_share_a_folder_share_its_build_and_no_file_is_touched() {
    let fleet = shop("");
    fleet.set("{clusters: [a, b, c], flux: {substitute: true}}");
    fleet.put("fleet/shop/web.yaml", &workload("web-${cluster}")).render();
    let before = fleet.snapshot();
    let output = fleet.check().succeeds();
    assert_eq!(output.stdout, "No mistakes in 3 clusters, after 1 build with Flux.\n");
    assert_eq!(fleet.snapshot().changed_since(&before), [""; 0]);
}

#[test]
fn it_fails_if_a_render_would_change_a_file_or_flux_is_missing() {
    let fleet = shop("");
    fleet.check().fails_with("a render would change");
    fleet.after_render().check().env("PATH", "").fails_with("https://fluxcd.io/flux/installation/");
}

#[test]
fn a_failure_names_the_file_the_clusters_and_fluxs_reason() {
    for (line, words) in [
        ("helmCharts: [{name: a}]", "helm"),
        ("patches: [{target: {name: web}, patch: '- {op: remove, path: /spec}'}]", "/spec"),
        ("transformers: [gone.yaml]", "gone.yaml"),
        ("resorces: []", "resorces"),
        (
            "configMapGenerator: [{name: a, files: [../../../outside.txt]}]",
            "outside the repository",
        ),
        ("secretGenerator: [{name: a, literals: [hunter2]}]", "may quote a secret"),
    ] {
        let fleet = shop(line);
        fleet.write("fleet/prod/kustomization.yaml", "resources: [../shop]");
        fleet.set("{clusters: [a, b], flux: {kustomizations: [{name: shop, path: prod}]}}");
        fleet.command().run();
        let error = fleet.check().fails().only_error();
        assert_eq!(
            (&*error.code, &*error.file),
            ("broken-folder", "shop/kustomization.yaml"),
            "{error:?}"
        );
        assert!(error.message.contains(words) && !error.message.contains("/tmp"), "{error:?}");
        assert!(
            error.message.contains("(for a, b)") && !error.message.contains("hunter2"),
            "{error:?}"
        );
    }
}

#[test]
fn a_file_that_the_source_leaves_out_is_not_there() {
    let transformer = "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: a}, prefix: a-, fieldSpecs: [{path: metadata/name}]}";
    let hide: [fn(&Fleet) -> &Fleet; 4] = [
        |fleet| fleet.write(".gitignore", "prefix.yaml\n"),
        |fleet| fleet.write("fleet/shop/.sourceignore", "prefix.yaml\n"),
        |fleet| fleet.set("fleet: {ignore: [prefix.yaml]}"),
        |fleet| {
            fleet
                .write("prefix.txt", fleet.read("fleet/shop/prefix.yaml"))
                .remove("fleet/shop/prefix.yaml");
            symlink(fleet.path("prefix.txt"), fleet.path("fleet/shop/prefix.yaml")).unwrap();
            fleet
        },
    ];
    for hide in hide {
        let fleet = shop("transformers: [prefix.yaml]");
        hide(fleet.write("fleet/shop/prefix.yaml", transformer)).command().run();
        assert_eq!(fleet.check().fails().only_error().file, "shop/prefix.yaml");
    }
}

#[test]
fn the_users_kustomizations_are_followed_with_their_sources_and_variables() {
    let fleet = Fleet::new("{}").in_checkout();
    let mut source = object("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", "own");
    source["spec"] = json!({"url": URL.trim_end_matches(".git"), "ref": {"branch": "main"}});
    let mut settings = config_map("flux-system", "settings");
    settings["data"] = json!({"team": "shop"});
    let from = json!({"sourceRef": {"name": "own"}, "postBuild": {"substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]}});
    fleet
        .put(&format!("{APPS}/source.yaml"), &source)
        .put("fleet/profiles/edge-01/infra-configs/settings.yaml", &settings)
        .put(&format!("{APPS}/teams.yaml"), &kustomization("teams", "./teams", from))
        .put("teams/team.yaml", &kustomization("${team}", "./apps/${team}", json!({})))
        .render();
    let error = fleet.check().fails().only_error();
    assert!(
        error.file == "../teams/team.yaml" && error.message.contains("`apps/shop`"),
        "{error:?}"
    );

    let error = fleet.put("apps/shop/a.yaml", &config_map("", "a")).check().fails().only_error();
    assert_eq!((&*error.code, &*error.file), ("missing-namespace", "../apps/shop/a.yaml"));
    fleet.put("apps/shop/a.yaml", &workload("a")).check().succeeds();
}

#[test]
fn a_secret_that_is_not_yaml_is_not_quoted() {
    let fleet = Fleet::new("{}").in_checkout();
    fleet.put(&format!("{APPS}/team.yaml"), &kustomization("team", "./team", json!({})));
    fleet.write("team/db.yaml", "kind: Secret\nstringData:\n  password: *hunter2\n").render();
    let error = fleet.check().fails().only_error();
    assert!(error.file == "../team/db.yaml" && !error.message.contains("hunter2"), "{error:?}");
}

#[test]
fn the_hubs_own_resources_are_built() {
    let fleet = Fleet::new("hub: {resources: [extra.yaml]}");
    fleet.put("fleet/extra.yaml", &config_map("", "extra")).render();
    let error = fleet.check().fails().only_error();
    assert!(error.file == "extra.yaml" && error.message.contains("(for the hub)"), "{error:?}");
}

#[test]
fn it_says_what_it_could_not_see_and_fetches_nothing() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let base = format!("http://{}/base.yaml", listener.local_addr().unwrap());
    let fleet = shop("");
    let from = json!({"postBuild": {"substituteFrom": [{"kind": "Secret", "name": "manual"}]}});
    fleet
        .write("fleet/shop/kustomization.yaml", format!("resources: [web.yaml, '{base}']"))
        .put(
            &format!("{APPS}/a.yaml"),
            &kustomization("other", "./", json!({"sourceRef": {"name": "other"}})),
        )
        .put(&format!("{APPS}/b.yaml"), &kustomization("team", "./team", from))
        .put("team/a.yaml", &workload("a-${unknown}"))
        .write("patched/kustomization.yaml", format!("patches: [{{path: '{base}'}}]"))
        .put(&format!("{APPS}/c.yaml"), &kustomization("patched", "./patched", json!({})))
        .render();
    let output = fleet.check().succeeds();
    for words in [
        "Kustomization flux-system/other, since it is in the source other (for edge-01).",
        &format!("the remote base {base} in shop"),
        "the variables that Kustomization flux-system/team gets from Secret flux-system/manual",
        "Kustomization flux-system/patched, since",
    ] {
        output.assert_says(&format!("Not checked: {words}"));
    }
    assert!(listener.accept().is_err());
}

#[test]
fn a_kustomization_that_copies_itself_without_end_is_refused() {
    let fleet = Fleet::new("{}");
    let copy = |name, value| {
        kustomization(name, "./fleet/again", json!({"postBuild": {"substitute": {"n": value}}}))
    };
    fleet
        .put(&format!("{APPS}/a.yaml"), &copy("first", "a"))
        .put("fleet/again/a.yaml", &copy("${n}", "${n}a"));
    fleet.after_render().tool(BINARY).args(["check", "fleet"]).fails_with("[too-large]");
}
