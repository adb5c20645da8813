//! For seeded kustomize trees and edits, `diff` agrees with plain `flux build` of both sides.

use std::collections::{BTreeMap, BTreeSet};

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::builds::plain_build;
use crate::support::fleet::Fleet;
use crate::support::random;
use crate::support::tools::BINARY;
use crate::support::yaml::{self, elements, text};

const TREES: usize = 4;
const EDITS: usize = 12;

/// Each file is its first part, and one choice from each of its other parts.
const FILES: [(&str, &str, &[&[&str]]); 11] = [
    (
        "shop/kustomization.yaml",
        "resources: [../base, extra.yaml]",
        &[
            &["", "namespace: prod", "namespace: live"],
            &["", "nameSuffix: -a", "# a comment"],
            &["", "components: [../component]", "components: [../component]"],
            &["", "transformers: [../plugins/transformer.yaml]", "transformers: [../plugins]"],
            &[
                "",
                "generators: [generator.yaml]",
                "configMapGenerator: [{name: env, namespace: shop, behavior: merge, literals: [b=2]}]",
            ],
            &[
                "",
                "replacements: [{path: replacement.yaml}]",
                "replacements: [{path: replacement.yaml}]",
            ],
            &["", "patches: [{path: patch.yaml, target: {kind: PersistentVolumeClaim}}]"],
        ],
    ),
    (
        "shop/extra.yaml",
        "apiVersion: v1\nkind: Service",
        &[
            &[
                "metadata: {name: web, namespace: shop}",
                "metadata: {name: web, namespace: shop, annotations: {config.kubernetes.io/local-config: 'true'}}",
                "metadata: {name: site, namespace: shop}",
            ],
            &["spec: {externalName: one}", "spec: {externalName: two}"],
        ],
    ),
    (
        "shop/generator.yaml",
        "apiVersion: builtin\nkind: ConfigMapGenerator\nenvs: [more.env]",
        &[&["metadata: {name: more, namespace: shop}", "metadata: {name: most, namespace: shop}"]],
    ),
    ("shop/more.env", "", &[&["a=1", "a=2"]]),
    (
        "shop/replacement.yaml",
        "source: {kind: Service, fieldPath: spec.externalName}",
        &[&[
            "targets: [{select: {kind: Deployment}, fieldPaths: [metadata.name]}]",
            "targets: [{select: {kind: PersistentVolumeClaim}, fieldPaths: [metadata.namespace]}]",
            "targets: [{select: {kind: Secret}, fieldPaths: [stringData.host]}]",
        ]],
    ),
    (
        "shop/patch.yaml",
        "",
        &[&[
            "{$patch: delete, apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: any}}",
            "- {op: replace, path: /metadata/name, value: disk}",
            "- {op: add, path: /spec, value: {}}",
            "- {op: remove, path: /spec/missing}",
        ]],
    ),
    (
        "base/kustomization.yaml",
        "",
        &[
            &["resources: [objects.yaml]", "resources: [objects.yaml]\nnamePrefix: old-"],
            &[
                "configMapGenerator: [{name: env, namespace: shop, literals: [a=1]}]",
                "configMapGenerator: [{name: env, namespace: shop, literals: [a=2]}]",
            ],
            &[
                "",
                "secretGenerator: [{name: login, namespace: shop, literals: [user=a]}]",
                "secretGenerator: [{name: login, namespace: shop, literals: [user=b]}]",
            ],
            &["", "generatorOptions: {disableNameSuffixHash: true}"],
        ],
    ),
    (
        "base/objects.yaml",
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {template: {spec: {volumes: [{name: a, secret: {secretName: db}}]}}}}\n---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}}",
        &[
            &["", "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"],
            &[
                "",
                "---\n{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, stringData: {host: db}}",
            ],
        ],
    ),
    (
        "component/kustomization.yaml",
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component",
        &[&["namespace: one", "namespace: two", "namePrefix: c-", "labels: [{pairs: {a: b}}]"]],
    ),
    ("plugins/kustomization.yaml", "resources: [transformer.yaml]", &[]),
    (
        "plugins/transformer.yaml",
        "apiVersion: builtin",
        &[&[
            "kind: NamespaceTransformer\nmetadata: {name: a, namespace: moved}\nfieldSpecs: [{path: metadata/namespace}]",
            "kind: PrefixTransformer\nmetadata: {name: a}\nprefix: t-\nfieldSpecs: [{kind: Secret, path: metadata/name}]",
            "kind: PatchTransformer\nmetadata: {name: a}\npath: patch.yaml\ntarget: {kind: PersistentVolumeClaim}",
        ]],
    ),
];
const CHOICES: usize = 21;

fn write(fleet: &Fleet, choices: &[usize; CHOICES]) {
    let mut choices = choices.iter();
    for (file, start, parts) in FILES {
        let chosen = parts.iter().map(|part| part[choices.next().unwrap() % part.len()]);
        fleet.write(
            &format!("fleet/{file}"),
            format!("{start}\n{}\n", Vec::from_iter(chosen).join("\n")),
        );
    }
    assert!(choices.next().is_none());
}

/// The objects by name, as `diff` writes it.
fn reference(fleet: &Fleet) -> Option<BTreeMap<String, Value>> {
    let printed = plain_build(fleet, "fleet/shop", json!({})).try_stdout().ok()?;
    let name = |object: &Value| match object["metadata"]["namespace"].as_str() {
        Some(namespace) => {
            format!("{} {namespace}/{}", text(&object["kind"]), text(&object["metadata"]["name"]))
        }
        None => format!("{} {}", text(&object["kind"]), text(&object["metadata"]["name"])),
    };
    Some(yaml::documents(&printed).into_iter().map(|object| (name(&object), object)).collect())
}

#[test]
fn diff_agrees_with_flux_build() {
    let hash = Regex::new("-[2456789bcdfghkmt]{10}$").unwrap();
    let fleet = Fleet::new("flux: {kustomizations: [{name: shop, path: shop}]}");
    let mut edits = random::rows::<4>(TREES * EDITS).into_iter();
    let mut seen: BTreeMap<&str, usize> = BTreeMap::new();
    for mut choices in random::rows::<CHOICES>(TREES) {
        write(&fleet, &choices);
        let mut old = reference(fleet.after_render());
        for [first, step, second, other_step] in edits.by_ref().take(EDITS) {
            fleet
                .write("old/.keep", "")
                .remove("old")
                .copy_folder(fleet.path("fleet"), "old/fleet");
            let before = choices;
            choices[first % CHOICES] += 1 + step % 2;
            choices[second % CHOICES] += other_step % 3;
            write(&fleet, &choices);
            let new = reference(&fleet);
            let printed = fleet
                .tool(BINARY)
                .args(["diff", "--output=json", "old/fleet", "fleet"])
                .succeeds()
                .stdout;
            let report: Value = serde_json::from_str(&printed).unwrap();
            let changes = elements(&report["changes"]);
            let deleted = changes.iter().flat_map(|change| elements(&change["objects"]));
            let deleted: BTreeSet<&str> = deleted.map(text).collect();
            let context = format!("from {before:?} to {choices:?}: {printed}");

            let outcome = match (&old, &new) {
                (Some(old), Some(new)) => {
                    let is_regenerated = |name: &str| {
                        hash.is_match(name)
                            && new
                                .keys()
                                .any(|each| hash.replace(each, "#") == hash.replace(name, "#"))
                    };
                    let gone =
                        old.keys().filter(|name| !new.contains_key(*name) && !is_regenerated(name));
                    assert_eq!(deleted, gone.map(String::as_str).collect(), "{context}");
                    assert_eq!(changes.is_empty(), old == new, "{context}");
                    if old == new {
                        "same"
                    } else if deleted.is_empty() {
                        "changed"
                    } else {
                        "deleted"
                    }
                }
                (Some(_), None) => {
                    assert!(printed.contains("makes shop fail") && deleted.is_empty(), "{context}");
                    "broken"
                }
                (None, _) => "was broken",
            };
            *seen.entry(outcome).or_default() += 1;
            // An edit that breaks the build is taken back, as its author would.
            if new.is_none() && old.is_some() {
                choices = before;
                write(&fleet, &choices);
            } else {
                old = new;
            }
        }
    }
    println!("{seen:?}");
    assert!(
        ["same", "changed", "deleted"].iter().all(|outcome| seen.contains_key(outcome)),
        "{seen:?}"
    );
}
