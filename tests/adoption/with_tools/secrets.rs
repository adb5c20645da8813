//! The secrets that `apply` gets from outside Git, or through sops.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread;

use serde_json::{Value, json};

use crate::support::command::Cmd;
use crate::support::fleet::Fleet;
use crate::support::keys::AgeKey;
use crate::support::objects::password;
use crate::support::servers::ApiServer;
use crate::support::servers::Servers;
use crate::support::tools::BINARY;

const KEY_ARN: &str = "arn:aws:kms:eu-west-1:111122223333:key/example";

fn apply(fleet: &Fleet, server: &ApiServer) -> Cmd {
    fleet.write("kubeconfig", &server.kubeconfig);
    fleet.tool(BINARY).args(["apply", "fleet", "--kubeconfig=kubeconfig", "--no-wait"])
}

/// Answers sops as AWS KMS would, with a ciphertext that is the plaintext. Returns its address.
fn start_kms() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let headers: Vec<String> = reader
                .by_ref()
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let length =
                headers.iter().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap();
            let request: Value =
                serde_json::from_reader(reader.take(length.parse().unwrap())).unwrap();
            let body = json!({"CiphertextBlob": request["Plaintext"], "Plaintext": request["CiphertextBlob"]}).to_string();
            write!(
                stream,
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
        }
    });
    address
}

#[test]
fn a_file_with_only_a_kms_key_is_opened_through_sops() {
    let servers = Servers::start();
    let kms = start_kms();
    let logged_in = |command: Cmd| {
        let command =
            command.env("AWS_ENDPOINT_URL", &kms).env("AWS_EC2_METADATA_DISABLED", "true");
        command.env("AWS_ACCESS_KEY_ID", "test").env("AWS_SECRET_ACCESS_KEY", "test")
    };
    let value = password();
    let fleet = Fleet::new(
        "{delivery: direct, hub: null, flux: false, secrets: [{name: db, namespace: shop, from: {seal: db}}]}",
    );
    fleet.put_secret("db", json!({"password": value}));
    fleet.write(".sops.yaml", format!("creation_rules: [{{kms: '{KEY_ARN}', encrypted_regex: '^stringData$', mac_only_encrypted: true}}]"));
    logged_in(fleet.tool("sops")).args(["encrypt", "--in-place", "fleet/db.yaml"]).succeeds();
    fleet.render();

    let error = apply(&fleet, &servers.cluster)
        .env("AWS_EC2_METADATA_DISABLED", "true")
        .fails()
        .only_error();
    assert_eq!(error.code, "needs-private-key");
    logged_in(apply(&fleet, &servers.cluster)).succeeds();
    assert_eq!(servers.cluster.secret_text("shop", "db", "password"), value);
}

#[test]
fn a_key_from_the_environment_has_to_be_the_right_one() {
    let servers = Servers::start();
    let hub = &servers.hub;
    let [key, other] = [AgeKey::generate(), AgeKey::generate()];
    let source = json!({"env": {"age.agekey": "CLUSTER_KEY"}, "recipient": key.recipient});
    let fleet = Fleet::new(json!({"delivery": "direct", "hub": null, "flux": {"owner": "none"}, "cluster": {"key": source}})).rendered();
    for (value, code) in [
        (&*other.identity, "invalid-secret"),
        ("text", "invalid-secret"),
        ("op://vault/item/key", "missing-variable"),
    ] {
        let output = apply(&fleet, hub).env("CLUSTER_KEY", value).fails();
        assert_eq!(output.codes(), [code]);
        assert!(
            !output.stderr.contains("AGE-SECRET-KEY")
                && !hub.has("secret", "flux-system", "fleet-age")
        );
    }
    apply(&fleet, hub).env("CLUSTER_KEY", &key.identity).succeeds();
    assert_eq!(hub.secret_text("flux-system", "fleet-age", "age.agekey"), key.identity);

    fleet.set("cluster: {key: {recipient: null}}").render();
    apply(&fleet, hub).env("CLUSTER_KEY", &other.identity).fails_with("[foreign-key]");
}
