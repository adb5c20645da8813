//! A render refuses exactly the values of a Secret that the API server refuses.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::support::fleet::Fleet;
use crate::support::objects::object;
use crate::support::servers::Servers;

#[test]
fn a_render_and_the_server_agree_on_sizes_and_base64() {
    let servers = Servers::start();
    let text = |bytes: usize| "a".repeat(bytes);
    let encoded = |bytes: usize| BASE64_STANDARD.encode(text(bytes));
    let limit = 1 << 20;
    let cases = [
        (true, json!({}), json!({"a-long-key": text(limit)})),
        (false, json!({}), json!({"a": text(limit), "b": "c"})),
        (true, json!({"a": encoded(limit)}), json!({})),
        (false, json!({"a": encoded(limit + 1)}), json!({})),
        (true, json!({"a": encoded(limit)}), json!({"a": "replaces it"})),
        (true, json!({"a": "b25l\r\nb25l\n"}), json!({})),
        (true, json!({"a": "YR=="}), json!({})),
        (false, json!({"a": "YQ"}), json!({})),
        (false, json!({"a": "b25l b25l"}), json!({})),
        (false, json!({"a": "-_-_"}), json!({})),
    ];
    for (number, (is_valid, data, string_data)) in cases.into_iter().enumerate() {
        let mut secret = object("v1", "Secret", "default", "db");
        secret["data"] = data;
        secret["stringData"] = string_data;
        let create = servers.hub.kubectl(&["create", "--filename=-", "--dry-run=server"]);
        assert_eq!(create.stdin(secret.to_string()).run().success(), is_valid, "case {number}");

        let entry = json!({"name": "db", "namespace": "default", "from": {"seal": "db"}});
        let fleet = Fleet::at_root(json!({"secrets": [entry]}));
        assert_eq!(
            fleet.put("db.yaml", &secret).command().run().success(),
            is_valid,
            "case {number}"
        );
    }
}
