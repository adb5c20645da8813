//! The first stage: Flux's build of one folder, without substitution.

use std::sync::Arc;

use anyhow::Result;

use super::failure;
use super::prepare::Prepared;
use super::sandbox::Sandbox;
use crate::api::flux::OWNER_LABELS;
use crate::krm::{ObjectExt, path};
use crate::plan::applied::{Manifest, Outcome};
use crate::tools::BuildOptions;
use crate::yaml::{self, Node};

const ORIGINS: &str = "originAnnotations";
const ORIGIN: &str = "config.kubernetes.io/origin";
const DISGUISED_SECRET: &str = "DisguisedSecret";
/// `flux build` masks a sealed Secret, and strips quotes from `stringData`. So this last transformer
/// gives Secrets another kind. One whose name is yet to get a hash has to stay a Secret for that.
const DISGUISE: &str = r#"
apiVersion: builtin
kind: PatchTransformer
metadata: {name: disguise-secrets}
target:
  version: v1
  kind: Secret
  annotationSelector: internal.config.kubernetes.io/needsHashSuffix!=enabled
patch: '[{"op": "replace", "path": "/kind", "value": "DisguisedSecret"}]'
"#;
const HASH_LENGTH: usize = 10;
const HASH_ALPHABET: &str = "2456789bcdfghkmt";

/// `settings` are the Kustomization's fields for kustomize.
pub fn run(prepared: &Prepared, settings: &Node) -> Result<Outcome> {
    let sandbox = Sandbox::new()?;
    for file in prepared.inputs.files.keys().filter(|file| !prepared.rewritten.contains_key(*file))
    {
        sandbox.link(file, &prepared.root.join(file))?;
    }
    for (file, content) in &prepared.rewritten {
        sandbox.write(file, content)?;
    }
    let mut kustomization = prepared.rewritten[&prepared.kustomization].clone();
    let keeps_origins = kustomization["buildMetadata"].items().contains(&ORIGINS.into());
    append(&mut kustomization, "buildMetadata", ORIGINS);
    append(&mut kustomization, "transformers", DISGUISE);
    sandbox.write(&prepared.kustomization, &kustomization)?;

    let has_remote = !prepared.inputs.remote.is_empty();
    let options = BuildOptions {
        may_fetch: has_remote && prepared.fetches_remote_bases,
        ..BuildOptions::default()
    };
    Ok(match sandbox.build(&prepared.folder, settings.clone(), options)? {
        Ok(objects) => {
            let read = |object| Arc::new(manifest(object, &prepared.folder, keeps_origins));
            Outcome::Built(Arc::new(objects.into_iter().map(read).collect()))
        }
        // A patch may be for an object of the remote base.
        Err(_) if has_remote && !options.may_fetch => {
            Outcome::Unseen("it does not build without its remote bases".to_owned())
        }
        Err(reason) => Outcome::Failed(failure::of_folder(&reason, prepared)),
    })
}

fn append(kustomization: &mut Node, field: &str, entry: &str) {
    match kustomization.entry(field) {
        Node::List(entries) => entries.push(entry.into()),
        list @ Node::Null => *list = Node::List(vec![entry.into()]),
        // kustomize reports it.
        _ => {}
    }
}

/// Takes from a built object all that only this build has added.
fn manifest(mut object: Node, folder: &str, keeps_origin: bool) -> Manifest {
    let origin = yaml::parse(object.annotation(ORIGIN).unwrap_or_default()).unwrap_or_default();
    let file = origin["path"].as_str().unwrap_or(origin["configuredIn"].text());
    let suffix = object.name().rsplit_once('-').unwrap_or_default().1;
    let has_hash = origin["configuredBy"].is_map()
        && suffix.len() == HASH_LENGTH
        && suffix.chars().all(|c| HASH_ALPHABET.contains(c));

    if object.kind() == DISGUISED_SECRET {
        object.set("kind", "Secret");
    }
    let metadata = object.entry("metadata");
    metadata.entry("labels").retain(|key, _| !OWNER_LABELS.contains(&key));
    metadata.entry("annotations").retain(|key, _| keeps_origin || key != ORIGIN);
    metadata
        .retain(|key, map| !["labels", "annotations"].contains(&key) || !map.entries().is_empty());
    Manifest::new(object, path::join(folder, file), has_hash)
}
