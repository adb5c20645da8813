//! No secret in clear passes, and nothing harmless is taken for one.

mod hosts;
mod private_keys;
mod secrets;

use serde_json::json;

use crate::support::command::Output;
use crate::support::fleet::Fleet;
use crate::support::objects::{secret, to_yaml};

const VALUE: &str = "hunter2";

/// A package in a checkout. Its cluster also syncs the folder `apps`, which is outside the package.
fn fleet() -> Fleet {
    let fleet = Fleet::new(json!({
        "hub": {"resources": []},
        "flux": {"kustomizations": [{"name": "shop", "path": "/apps"}]},
    }));
    fleet.write("apps/kustomization.yaml", "resources: []\n");
    fleet.in_checkout()
}

fn clear_secret() -> String {
    to_yaml(&secret("shop", "db", json!({"password": VALUE})))
}

impl Fleet {
    /// A render fails for this one file alone, which is named from the package.
    #[track_caller]
    fn assert_leak_in(&self, file: &str) -> Output {
        let output = self.refusal();
        assert_eq!(output.codes(), ["clear-secret"], "{file}: {}", output.stderr);
        output.assert_stderr_has(&format!("error: {file}:"));
        output.assert_stderr_has(&format!("allow: {{clear-secret: [\"{file}\"]}}"));
        assert!(!output.stderr.contains(VALUE), "{}", output.stderr);
        output
    }
}

/// As PowerShell's `>` writes it.
fn utf16(text: &str) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}
