//! Facts about keys and sealed Secrets, as the sops program sees them.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::keys::AgeKey;
use crate::support::yaml::{self, elements, text};
use crate::upgrade::cache::Cache;
use crate::upgrade::facts::{Document, Facts, Topic};
use crate::upgrade::fixture::HUB_KEY;

pub fn collect(documents: &[Document], facts: &mut Facts) {
    let secrets: Vec<_> = documents.iter().filter(|one| one.object["sops"].is_object()).collect();
    let keys: Vec<_> = secrets.iter().flat_map(|secret| collect_values(secret, facts)).collect();
    for secret in secrets {
        let entries = elements(&secret.object["sops"]["age"]).iter();
        let recipients: BTreeSet<_> = entries.map(|entry| text(&entry["recipient"])).collect();
        facts.add(Topic::Recipients, secret.subject(), json!(recipients));
        for key in keys.iter().filter(|key| recipients.contains(key.recipient.as_str())) {
            if open(secret, key).is_some() {
                let subject = format!("{} opens {}", key.recipient, secret.subject());
                facts.add(Topic::Access, subject, Value::Null);
            }
        }
    }
    for document in documents {
        if let Some(list) = document.object["creation_rules"][0]["age"].as_str() {
            let recipients: BTreeSet<_> = list.split(',').map(str::trim).collect();
            facts.add(Topic::Recipients, document.subject(), json!(recipients));
        }
    }
}

/// Returns the age keys among the values.
fn collect_values(secret: &Document, facts: &mut Facts) -> Vec<AgeKey> {
    static KEYS: Cache<AgeKey> = Cache::new();
    let subject = |name| format!("{name} of {}", secret.subject());
    for (_, name, value) in entries(&secret.object).filter(|(.., value)| value.starts_with("ENC["))
    {
        facts.add(Topic::Ciphertext, subject(name), value.into());
    }
    let Some(opened) = open(secret, &HUB_KEY) else {
        return Vec::new();
    };
    if opened.has_valid_mac {
        facts.add(Topic::Mac, secret.subject(), Value::Null);
    }
    let mut keys = Vec::new();
    for (field, name, value) in entries(&opened.object) {
        let value = match field {
            "data" => String::from_utf8(BASE64_STANDARD.decode(value).unwrap()).unwrap(),
            _ => value.to_owned(),
        };
        if value.contains("AGE-SECRET-KEY-1") {
            let key = KEYS.get(value.clone(), || AgeKey::parse(&value));
            facts.add(Topic::Key, subject(name), key.recipient.as_str().into());
            keys.push(key);
        }
        facts.add(Topic::Plaintext, subject(name), value.into());
    }
    keys
}

/// The field, name and value of each entry of a Secret.
fn entries(secret: &Value) -> impl Iterator<Item = (&str, &str, &str)> {
    ["data", "stringData"].into_iter().flat_map(move |field| {
        let entries = secret[field].as_object().into_iter().flatten();
        entries.map(move |(name, value)| (field, name.as_str(), text(value)))
    })
}

#[derive(Clone)]
struct Opened {
    object: Value,
    /// False for the copy of a secret source whose MAC covers its name. Flux ignores the MAC.
    has_valid_mac: bool,
}

fn open(secret: &Document, key: &AgeKey) -> Option<Opened> {
    static OPENED: Cache<Option<Opened>> = Cache::new();
    let decrypt = |has_valid_mac: bool| {
        let sops = key.sops().args(["decrypt", "--filename-override", "secret.yaml"]);
        let sops = sops.args((!has_valid_mac).then_some("--ignore-mac")).stdin(&secret.text);
        Some(Opened { object: yaml::document(&sops.try_stdout().ok()?), has_valid_mac })
    };
    let input = format!("{}\n{}", key.recipient, secret.text);
    OPENED.get(input, || decrypt(true).or_else(|| decrypt(false)))
}
