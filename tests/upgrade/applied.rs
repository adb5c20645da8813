//! Facts about the objects that each Kustomization applies, as `flux build` finds them.

use serde_json::{Value, json};

use crate::support::files::Snapshot;
use crate::support::fleet::carried_by;
use crate::support::repo::Repo;
use crate::support::yaml::{self, text};
use crate::upgrade::cache::Cache;
use crate::upgrade::facts::{Document, Facts, Topic, group_kind, id};
use crate::upgrade::targets::{AZURE_CONFIGURATION, KUSTOMIZATION};

/// The fields of a Kustomization that can change which objects a folder yields.
const BUILD_FIELDS: [&str; 5] =
    ["patches", "components", "targetNamespace", "namePrefix", "nameSuffix"];

pub fn collect(documents: &[Document], files: &Snapshot, package: &str, facts: &mut Facts) {
    let mut add = |owner: String, spec: &Value| {
        for object in build(files, spec) {
            facts.add(Topic::Applied, format!("{object}, applied by {owner}"), Value::Null);
        }
    };
    add("the hub".to_owned(), &json!({"path": package}));
    for document in documents {
        let spec = &document.object["spec"];
        match group_kind(&document.object).as_str() {
            KUSTOMIZATION if spec["sourceRef"]["kind"] == "GitRepository" => {
                add(document.subject(), spec);
            }
            AZURE_CONFIGURATION => {
                for (name, spec) in spec["kustomizations"].as_object().into_iter().flatten() {
                    add(format!("{name} of {}", document.subject()), spec);
                }
            }
            _ => {}
        }
    }
    for document in documents {
        for object in carried_by(&document.object) {
            let subject = format!("{}, applied by {}", id(&object), document.subject());
            facts.add(Topic::Applied, subject, Value::Null);
        }
    }
}

/// Returns nothing for a folder that the repository lacks, such as one of another repository.
fn build(files: &Snapshot, spec: &Value) -> Vec<String> {
    static BUILT: Cache<Vec<String>> = Cache::new();
    let path = text(&spec["path"]).trim_start_matches("./");
    let prefix = if path == "." { String::new() } else { format!("{path}/") };
    let inside = files.0.iter().filter_map(|(file, content)| {
        Some((file.strip_prefix(&prefix)?.to_owned(), content.clone()))
    });
    let folder = Snapshot(inside.collect());
    if folder.0.is_empty() {
        return Vec::new();
    }
    // Only a kustomization.yaml can reach files outside the folder.
    let is_self_contained = !folder.0.keys().any(|file| file.ends_with("kustomization.yaml"));
    let (source, path) = if is_self_contained { (&folder, ".") } else { (files, path) };
    let fields = BUILD_FIELDS.iter().filter_map(|field| Some((*field, spec.get(field)?.clone())));
    let spec: Value = fields.collect();
    BUILT.get(format!("{path}\n{spec}\n{source:?}"), || flux_build(source, path, spec))
}

fn flux_build(source: &Snapshot, path: &str, spec: Value) -> Vec<String> {
    let kustomization = json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": "build", "namespace": "flux-system"},
        "spec": spec,
    });
    let scratch = Repo::empty();
    source.write_to(&scratch.path("source"));
    let flux = scratch.write("build.json", kustomization.to_string()).tool("flux");
    let built = flux
        .args(["build", "kustomization", "build", "--dry-run", "--kustomization-file=build.json"])
        .arg(format!("--path=source/{path}"))
        .succeeds();
    yaml::documents(&built.stdout).iter().map(id).collect()
}
