//! From a source's files to objects, in the controller's order: kustomize, decrypt, substitute.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::kustomization::Key;
use super::objects::{self, FLUX_GROUP};
use crate::support::files::{self, Snapshot};
use crate::support::servers::ApiServer;
use crate::support::tools::tool;
use crate::support::yaml::{self, text};

/// Unlike the controller, `flux build` masks a sealed Secret and strips the quotes from any
/// Secret's `stringData`. So Secrets go through it under this kind.
const DISGUISED_SECRET: &str = "DisguisedSecret";

/// Equal inputs build equal objects.
#[derive(PartialEq)]
pub struct BuildInputs {
    pub spec: Value,
    pub files: Snapshot,
    /// `None` without `decryption`.
    pub age_keys: Option<Vec<String>>,
    /// Only to notice a change: flux reads them from the server itself.
    pub variables: Vec<Value>,
}

/// The controller expands a List last, so it decrypts nothing inside one.
pub fn build(host: &ApiServer, key: &Key, inputs: &BuildInputs) -> Result<Vec<Value>> {
    let expand = |object: Value| {
        if object["kind"] == "List" {
            yaml::elements(&object["items"]).to_vec()
        } else {
            vec![object]
        }
    };
    let objects: Vec<Value> =
        build_and_decrypt(host, key, inputs)?.into_iter().flat_map(expand).collect();
    if let Some(sealed) = objects.iter().find(|object| is_sealed(object)) {
        bail!("{} is sealed, and there is no decryption", objects::id(sealed));
    }
    Ok(objects)
}

fn build_and_decrypt(host: &ApiServer, key: &Key, inputs: &BuildInputs) -> Result<Vec<Value>> {
    let mut spec = inputs.spec.clone();
    let path = text(&inputs.spec["path"]).trim_start_matches('/');
    let Some(age_keys) = &inputs.age_keys else {
        return flux_build(host, key, spec, &inputs.files, path);
    };

    let post_build = spec.as_object_mut().unwrap().remove("postBuild");
    let opened = flux_build(host, key, spec, &inputs.files, path)?
        .into_iter()
        .map(|object| decrypt(object, age_keys))
        .collect::<Result<Vec<_>>>()?;
    match post_build {
        Some(post_build) if !opened.is_empty() => {
            let files = Snapshot([("opened.yaml".into(), yaml::stream(&opened).into())].into());
            flux_build(host, key, json!({"postBuild": post_build}), &files, "")
        }
        _ => Ok(opened),
    }
}

fn flux_build(
    host: &ApiServer,
    key: &Key,
    mut spec: Value,
    source: &Snapshot,
    path: &str,
) -> Result<Vec<Value>> {
    let scratch = TempDir::new()?;
    let root = scratch.path().join("source");
    fs::create_dir(&root)?;
    source.write_to(&root);
    ensure!(root.join(path).is_dir(), "path {path} not found in the source");

    let disguise = json!([{"op": "replace", "path": "/kind", "value": DISGUISED_SECRET}]);
    let mut patches = yaml::elements(&spec["patches"]).to_vec();
    patches.push(
        json!({"target": {"version": "v1", "kind": "Secret"}, "patch": disguise.to_string()}),
    );
    spec["patches"] = patches.into();
    // A dry run is faster, but passes over `substituteFrom`.
    let dry_run = spec["postBuild"]["substituteFrom"].is_null();
    let file = scratch.path().join("kustomization.json");
    write_kustomization(&file, key, spec);

    let printed = host
        .admin
        .connect("flux")
        .args(["build", "kustomization", &key.name, "--namespace", &key.namespace])
        .arg("--kustomization-file")
        .arg(file)
        .arg("--path")
        .arg(root.join(path))
        .args(dry_run.then_some("--dry-run"))
        .try_stdout()
        .context("build failed")?;
    let mut built = yaml::documents(&printed);
    for secret in built.iter_mut().filter(|object| object["kind"] == DISGUISED_SECRET) {
        secret["kind"] = "Secret".into();
    }
    Ok(built)
}

fn write_kustomization(file: &Path, key: &Key, spec: Value) {
    let object = json!({
        "apiVersion": format!("{FLUX_GROUP}/v1"),
        "kind": "Kustomization",
        "metadata": {"name": key.name, "namespace": key.namespace},
        "spec": spec,
    });
    files::write(file, object.to_string());
}

fn is_sealed(object: &Value) -> bool {
    object["sops"]["mac"].is_string()
}

fn decrypt(object: Value, age_keys: &[String]) -> Result<Value> {
    if !is_sealed(&object) {
        return Ok(object);
    }
    let opened = tool("sops")
        .env("SOPS_AGE_KEY", age_keys.join("\n"))
        // The controller does not check the MAC either.
        .args(["decrypt", "--ignore-mac", "--filename-override", "object.json"])
        .stdin(object.to_string())
        .try_stdout()
        .with_context(|| format!("cannot decrypt {}", objects::id(&object)))?;
    Ok(serde_json::from_str(&opened)?)
}
