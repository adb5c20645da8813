//! Private keys, as programs write them and as people save them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{fleet, utf16};
use crate::support::keys::AgeKey;
use crate::support::objects::{CERTIFICATE, workload};

#[test]
fn an_age_key_is_found_however_it_is_saved() {
    let key = AgeKey::generate();
    let text = format!("# created: 2026-01-01T00:00:00Z\n{}\n", key.identity);
    for content in [
        text.clone().into_bytes(),
        text.replace('\n', "\r\n").into_bytes(),
        utf16(&text),
        [b"# cl\xe9\n", text.as_bytes()].concat(),
        format!("export SOPS_AGE_KEY={}", key.identity).into_bytes(),
        BASE64_STANDARD.encode(&text).into_bytes(),
    ] {
        for (path, file) in [("fleet/.hub", ".hub"), ("apps/a/key.txt", "../apps/a/key.txt")] {
            let output = fleet().write(path, &content).assert_leak_in(file);
            assert!(!output.stderr.contains(&key.identity[16..]));
        }
    }
}

#[test]
fn a_key_is_found_in_a_manifest() {
    let mut map = workload("a");
    map["data"] = json!({"key": AgeKey::generate().identity});
    fleet().put("fleet/a.yaml", &map).assert_leak_in("a.yaml");
}

#[test]
fn a_text_that_only_mentions_a_key_passes() {
    let sample = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";
    let text = [
        "A key starts with AGE-SECRET-KEY-1, or with `-----BEGIN PRIVATE KEY-----`.".to_owned(),
        format!("AGE-SECRET-KEY-1{}", "X".repeat(58)),
        format!("-----BEGIN PRIVATE KEY-----\n{sample}\n...\n-----END PRIVATE KEY-----"),
        "-----BEGIN OPENSSH PRIVATE KEY-----\n<your key>\n-----END OPENSSH PRIVATE KEY-----".into(),
        format!("certificate-authority-data: {}", BASE64_STANDARD.encode(CERTIFICATE)),
        CERTIFICATE.to_owned(),
    ];
    assert_eq!(fleet().write("fleet/notes.txt", text.join("\n")).render().stderr, "");
}

#[test]
fn only_a_pattern_that_git_can_read_hides_a_key() {
    let fleet = fleet();
    fleet.write("fleet/node_modules/a/hub.agekey", AgeKey::generate().identity);
    for unread in [utf16("node_modules/\n"), b"  node_modules/\n".to_vec()] {
        fleet.write(".gitignore", unread).assert_leak_in("node_modules/a/hub.agekey");
    }
    fleet.write(".gitignore", "\u{feff}node_modules/\r\n").render();
}

mod with_tools {
    use super::*;
    use crate::support::fleet::Fleet;

    #[test]
    fn each_kind_of_key_is_found() {
        let pem = "openssl genpkey -algorithm ed25519";
        let kubeconfig = "kubectl --kubeconfig=fleet/key config set-credentials a --embed-certs";
        let fleet = fleet();
        for script in [
            "age-keygen -pq > fleet/key".to_owned(),
            format!("{pem} > fleet/key"),
            format!("{pem} | sed 's/$/\\r/; s/^/  # /' > fleet/key"),
            format!("{pem} | jq -Rs '{{private_key: .}}' > fleet/key"),
            format!("{pem} | tr '\\n' ' ' > fleet/key"),
            format!("{pem} -aes256 -pass pass:throw-away > fleet/key"),
            "openssl genrsa -traditional -aes256 -passout pass:throw-away 1024 > fleet/key".into(),
            "openssl ecparam -name prime256v1 -genkey > fleet/key".into(),
            "ssh-keygen -q -t ed25519 -N '' -f fleet/key".into(),
            format!("{pem} > a.key; {kubeconfig} --client-key=a.key"),
            // What gpg writes around a key. The rule does not read what is inside.
            format!("{pem} | sed 's/PRIVATE KEY/PGP & BLOCK/; 1a Comment: a-b\\n' > fleet/key"),
        ] {
            fleet.tool("bash").args(["-ec", &script]).succeeds();
            fleet.assert_leak_in("key");
            fleet.remove("fleet/key");
        }
    }

    #[test]
    fn a_key_that_was_added_before_it_was_ignored_is_still_found() {
        for (format, version) in [("sha1", "2"), ("sha1", "4"), ("sha256", "2")] {
            let fleet = Fleet::new(json!({}));
            let git = |command: &str| fleet.tool("git").args(command.split(' ')).succeeds();
            fleet.write("fleet/private/hub.agekey", AgeKey::generate().identity);
            git(&format!("init --object-format={format}"));
            git("add --intent-to-add fleet/Kptfile");
            git("add fleet/bootstrap.yaml fleet/private");
            git(&format!("update-index --index-version {version}"));
            fleet.write(".gitignore", "private/\n").assert_leak_in("private/hub.agekey");
            git("rm --cached fleet/private/hub.agekey");
            fleet.render();
        }
    }
}
