//! `schema --crd` on a real API server.

use crate::support::schema_examples as examples;

use serde_json::{Value, json};

use crate::support::servers::Servers;
use crate::support::tools::bootstrap_cluster;
use crate::support::yaml;

#[test]
fn a_server_accepts_the_crd_stores_every_example_unchanged_and_refuses_mistakes() {
    let servers = Servers::start();
    servers.hub.apply(&bootstrap_cluster().args(["schema", "--crd"]).succeeds().stdout);
    let create = |config: &Value| {
        let create = ["create", "--filename=-", "--validate=strict", "--output=json"];
        servers.hub.kubectl(&create).stdin(config.to_string())
    };

    for (number, (file, mut config)) in examples::configs().into_iter().enumerate() {
        config["metadata"]["name"] = format!("example-{number}").into();
        config["metadata"]["namespace"] = "flux-system".into();
        let stored = create(&config).try_stdout().unwrap_or_else(|error| panic!("{file}: {error}"));
        assert_eq!(yaml::document(&stored)["spec"], config["spec"], "{file}");
    }

    for (spec, words) in [
        (json!({"flx": {}}), "unknown field \"spec.flx\""),
        (json!({"cluster": {"state": "gone"}}), "spec.cluster.state: Unsupported value"),
        (json!({"secrets": [{"name": "a"}]}), "spec.secrets[0].from: Required value"),
    ] {
        let config = json!({
            "apiVersion": "fn.kpt.dev/v1alpha1",
            "kind": "ClusterBootstrap",
            "metadata": {"name": "wrong", "namespace": "flux-system"},
            "spec": spec,
        });
        create(&config).fails().assert_stderr_has(words);
    }
}
