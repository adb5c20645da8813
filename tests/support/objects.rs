//! Builds the Kubernetes objects that tests put in a package.

use serde_json::{Value, json};

use super::keys::AgeKey;
use super::yaml::{elements, text};

/// The password in `login`.
pub const PASSWORD: &str = "a #b'\"*";

/// `namespace` is "" for none.
pub fn object(api_version: &str, kind: &str, namespace: &str, name: &str) -> Value {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    if !namespace.is_empty() {
        object["metadata"]["namespace"] = namespace.into();
    }
    object
}

pub fn config_map(namespace: &str, name: &str) -> Value {
    object("v1", "ConfigMap", namespace, name)
}

/// A ConfigMap in the namespace `default`, in place of a user's workload.
pub fn workload(name: &str) -> Value {
    config_map("default", name)
}

pub fn namespace(name: &str) -> Value {
    object("v1", "Namespace", "", name)
}

pub fn kptfile(name: &str) -> Value {
    object("kpt.dev/v1", "Kptfile", "", name)
}

pub fn secret(namespace: &str, name: &str, values: Value) -> Value {
    let mut secret = object("v1", "Secret", namespace, name);
    secret["stringData"] = values;
    secret
}

/// The Secret `git`, with Git credentials.
pub fn login() -> Value {
    secret("", "git", json!({"password": PASSWORD, "username": "deploy-bot"}))
}

/// A random password, with the characters that YAML and substitution tend to corrupt.
pub fn password() -> String {
    format!("it's #{}: \"$HOME\" \\n", &AgeKey::generate().recipient[4..20])
}

pub fn annotated(mut object: Value, key: &str, value: &str) -> Value {
    object["metadata"]["annotations"][key] = value.into();
    object
}

pub fn local_config(object: Value) -> Value {
    annotated(object, "config.kubernetes.io/local-config", "true")
}

/// The names under `dependsOn` in a Kustomization's spec.
pub fn dependencies(spec: &Value) -> Vec<&str> {
    elements(&spec["dependsOn"]).iter().map(|entry| text(&entry["name"])).collect()
}

/// Maps merge, and null removes a field. A value that `base` lacks is added unchanged.
pub fn merge(base: &mut Value, changes: Value) {
    let (Some(fields), Value::Object(changed)) = (base.as_object_mut(), &changes) else {
        *base = changes;
        return;
    };
    for (key, change) in changed.clone() {
        match change {
            Value::Null => {
                fields.shift_remove(&key);
            }
            _ => merge(fields.entry(key).or_insert(Value::Null), change),
        }
    }
}

pub fn to_yaml(object: &Value) -> String {
    serde_yaml::to_string(object).unwrap()
}

/// Nobody has its private key.
pub const CERTIFICATE: &str = "\
-----BEGIN CERTIFICATE-----
MIIBOjCB7aADAgECAhQRmpDDB3Wyjb/vdUfMlHPRF57UVjAFBgMrZXAwEjEQMA4G
A1UEAwwHZXhhbXBsZTAgFw0yNjEyMjYwODIyNTNaGA8yMTI2MTIwMjA4MjI1M1ow
EjEQMA4GA1UEAwwHZXhhbXBsZTAqMAUGAytlcAMhAOVeU6P9+oSP5SS+D1bKHJVe
UBdPeO6QcF3/uPe3fzJto1MwUTAdBgNVHQ4EFgQUVCRIltR/sTNh3+GMXS53dZ9h
qeEwHwYDVR0jBBgwFoAUVCRIltR/sTNh3+GMXS53dZ9hqeEwDwYDVR0TAQH/BAUw
AwEB/zAFBgMrZXADQQDMDlYRr8lkWemSNHC966jv+VJx4kmfdOyHa2Okudb/Di2Z
iUzz//nQ9QdifvLTepak46feh0e9/wxQyhD0beMK
-----END CERTIFICATE-----
";
// Nothing reads what is between the markers.
pub const COSIGN_KEY: &str = "-----BEGIN PUBLIC KEY-----\nY29zaWdu\n-----END PUBLIC KEY-----\n";
pub const PGP_KEY: &str =
    "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\ncGdw\n=AAAA\n-----END PGP PUBLIC KEY BLOCK-----\n";
