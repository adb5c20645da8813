//! The user's Secrets that `seal` names. Each is read, and sealed if need be, once for all clusters.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::{IndexMap, IndexSet};

use super::sealer::{self, RECIPIENTS_FIELD, Sealer};
use super::sops::{self, Value};
use crate::config::Cluster;
use crate::krm::{Finding, Found, NewItem, Urgency, annotation, path};
use crate::model::{Origin, Output, Plaintext, checked};
use crate::yaml::Node;

/// Annotations in which other tools keep a copy of the whole object.
const COPIES_OF_OBJECT: [&str; 3] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "kapp.k14s.io/original",
    "objectset.rio.cattle.io/applied",
];

pub struct Source {
    pub sealed: Node,
    pub file: String,
    /// Its values, if it arrived in clear.
    pub fresh: Option<Vec<Value>>,
}

/// A name, and the address of the inline Secret if it means one: configs may differ in those.
type SourceId = (String, usize);

/// The first use of a source, and the recipients of all its uses.
struct Use<'c> {
    cluster: &'c Cluster,
    field: String,
    recipients: IndexSet<&'c str>,
}

pub struct Sources<'p> {
    pub(super) sealer: &'p Sealer<'p>,
    /// One that could not be read is reported and left out.
    sources: IndexMap<SourceId, Source>,
    pub(super) files: HashSet<String>,
    /// The items that were sealed in place.
    pub rewritten: Vec<(usize, NewItem)>,
}

fn inline<'c>(cluster: &'c Cluster, name: &str) -> Option<&'c Node> {
    cluster.inline_secrets.iter().find(|secret| secret["metadata"]["name"].text() == name)
}

fn source_id(cluster: &Cluster, name: &str) -> SourceId {
    (name.to_owned(), inline(cluster, name).map_or(0, |secret| std::ptr::from_ref(secret).addr()))
}

/// The name of each source that an output draws on, and the field that names it.
fn named_by(output: &Output) -> Vec<(&str, String)> {
    match output.body.secret().map(|secret| (&secret.origin, &secret.field)) {
        Some((Origin::Seal { from, .. }, field)) => vec![(from, format!("{field}.seal"))],
        Some((Origin::Build(recipe), _)) => {
            recipe.inputs.iter().map(|input| (&*input.secret, input.field.clone())).collect()
        }
        _ => Vec::new(),
    }
}

impl<'p> Sources<'p> {
    pub fn prepare<'c>(
        sealer: &'p Sealer<'p>,
        clusters: impl Iterator<Item = (&'c Cluster, &'c [Output])>,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let mut uses: IndexMap<SourceId, Use<'c>> = IndexMap::new();
        for (cluster, outputs) in clusters {
            for (name, field) in outputs.iter().flat_map(named_by) {
                let first = || Use { cluster, field, recipients: IndexSet::new() };
                uses.entry(source_id(cluster, name))
                    .or_insert_with(first)
                    .recipients
                    .extend(sealer::hub_recipients(cluster));
            }
        }
        let mut sources = Sources {
            sealer,
            sources: IndexMap::new(),
            files: HashSet::new(),
            rewritten: Vec::new(),
        };
        for (id, usage) in uses {
            let mut found = Vec::new();
            match sources.read(&id.0, &usage, &mut found) {
                Ok(source) => _ = sources.sources.insert(id, source),
                Err(error) => found.push(error),
            }
            findings.extend(found.into_iter().map(|finding| usage.cluster.locate(finding)));
        }
        sources
    }

    pub(super) fn get(&self, cluster: &Cluster, name: &str) -> Option<&Source> {
        self.sources.get(&source_id(cluster, name))
    }

    fn read(
        &mut self,
        name: &str,
        usage: &Use<'_>,
        warnings: &mut Vec<Finding>,
    ) -> Result<Source, Finding> {
        let recipients: Vec<&str> = usage.recipients.iter().copied().collect();
        let field = usage.field.as_str();
        if let Some(secret) = inline(usage.cluster, name) {
            if !secret["sops"].is_map() {
                let remedy = "encrypt it with sops first, or put it in a file of its own";
                return Err(Finding::error(
                    "sealed",
                    "this Secret is in clear, and a config never holds a secret",
                    remedy,
                ));
            }
            check_sealed(secret, field, "")?;
            warnings.extend(advice(secret, &recipients, field, "FILE"));
            return Ok(Source {
                sealed: secret.clone(),
                file: "spec.sealed".to_owned(),
                fresh: None,
            });
        }
        let found @ (_, item) = self.sealer.package.the_one("Secret", name, field)?;
        let (object, file) = (item.object(), item.place());
        self.files.insert(item.path.clone());
        if !item.is_sealed {
            let mut values = clear_values(&object, field, &item.path)?;
            let shell = self.shell_for_sealing(found, object, field)?;
            let sealed = self.sealer.seal(shell, &mut values, &recipients, field, &item.path)?;
            self.rewrite(found, &sealed);
            return Ok(Source { sealed, file, fresh: Some(values) });
        }
        check_sealed(&object, field, &item.path)?;
        if annotation::get(&object, annotation::SEALED).is_none() {
            warnings.extend(
                advice(&object, &recipients, field, &file)
                    .map(|warning| warning.in_file(&item.path)),
            );
            return Ok(Source { sealed: object, file, fresh: None });
        }
        let sealed = self.sealer.carry_over(
            &object,
            sealer::shell_of(object.clone()),
            &recipients,
            &file,
        )?;
        if sealed["sops"] != object["sops"] {
            self.rewrite(found, &sealed);
        }
        Ok(Source { sealed, file, fresh: None })
    }

    fn shell_for_sealing(
        &self,
        (_, item): Found<'_>,
        object: Node,
        field: &str,
    ) -> Result<Node, Finding> {
        let refuse = |cause: &str, remedy: &str| {
            Err(Finding::error(field, cause, remedy).in_file(&item.path))
        };
        if !item.path.is_empty() && self.sealer.package.in_file(&item.path).count() > 1 {
            return refuse(
                "the Secret shares its file, and sops keeps one MAC a file",
                "move it to a file of its own",
            );
        }
        let mut shell = sealer::shell_of(object);
        let known = ["apiVersion", "kind", "metadata", "type", "immutable"];
        if shell.entries().iter().any(|(key, _)| !known.contains(&key.as_ref())) {
            return refuse(
                "the Secret has an unknown field, which would stay in clear",
                "keep its values under `data` or `stringData`",
            );
        }
        shell.entry("metadata").remove("managedFields");
        annotation::all_mut(&mut shell).retain(|key, _| !COPIES_OF_OBJECT.contains(&key));
        annotation::set(&mut shell, annotation::SEALED, "true");
        if sops::SECTIONS.iter().any(|section| has_key(&shell, section)) {
            return refuse(
                "sops would take the label or annotation named `data` or `stringData` for a value",
                "rename it",
            );
        }
        Ok(shell)
    }

    fn rewrite(&mut self, (position, item): Found<'_>, sealed: &Node) {
        let text = self.sealer.package.emit(sealed, &item.path);
        let new = NewItem {
            path: item.path.clone(),
            index: item.index,
            text,
            is_secret: true,
            urgency: Urgency::Source,
        };
        self.rewritten.push((position, new));
    }
}

/// Whether any map in `node` has the key `wanted`.
pub fn has_key(node: &Node, wanted: &str) -> bool {
    node.entries().iter().any(|(key, value)| key == wanted || has_key(value, wanted))
        || node.items().iter().any(|item| has_key(item, wanted))
}

/// The bytes that a value stands for, unless it is broken base64.
pub fn decoded(value: &Value) -> Option<Plaintext> {
    if value.section != "data" {
        return Some(Plaintext::new(value.text.expose()));
    }
    let joined: Vec<u8> =
        value.text.expose().iter().copied().filter(|b| !b"\r\n".contains(b)).collect();
    BASE64_STANDARD.decode(joined).ok().map(Plaintext::new)
}

fn clear_values(secret: &Node, field: &str, file: &str) -> Result<Vec<Value>, Finding> {
    let refuse = |cause: &str, remedy: &str| Finding::error(field, cause, remedy).in_file(file);
    let is_misshapen = |section: &&str| !secret[section].is_null() && !secret[section].is_map();
    if sops::entries(secret).next().is_none() || sops::SECTIONS.iter().any(is_misshapen) {
        return Err(refuse(
            "the Secret has no map of values",
            "put `key: value` pairs under `stringData`",
        ));
    }
    let read = |(section, key, node): (&'static str, &str, &Node)| {
        checked::data_key(key)
            .map_err(|flaw| refuse("the Secret has a key that Kubernetes refuses", flaw.remedy))?;
        let value = Value { section, key: key.to_owned(), text: Plaintext::new(node.text()) };
        if sops::is_ciphertext(node) {
            Err(refuse(
                &format!("`{key}` is ciphertext, but the Secret has no `sops` block"),
                "restore the file from Git",
            ))
        } else if node.as_str().is_none() {
            Err(refuse(&format!("`{key}` is empty or no text"), "put its value in quotes"))
        } else if decoded(&value).is_none() {
            Err(refuse(&format!("`data.{key}` is no base64"), "move it to `stringData`"))
        } else {
            Ok(value)
        }
    };
    sops::entries(secret).map(read).collect()
}

fn check_sealed(secret: &Node, field: &str, file: &str) -> Result<(), Finding> {
    for (_, key, value) in sops::entries(secret).filter(|(.., value)| value.as_str() != Some("")) {
        let (cause, remedy) = match sops::is_ciphertext(value) {
            false => (
                "is in clear",
                "add values with `sops edit`, and encrypt all of `data` and `stringData`",
            ),
            true if !value.text().ends_with(",type:str]") => {
                ("is no string, so Kubernetes would refuse it", "quote it with `sops edit`")
            }
            true => continue,
        };
        return Err(Finding::error(
            field,
            format!("in this sealed Secret, `{key}` {cause}"),
            remedy,
        )
        .in_file(file));
    }
    Ok(())
}

/// Warnings about a source that the user sealed, and that is therefore never edited.
fn advice(
    secret: &Node,
    recipients: &[&str],
    field: &str,
    file: &str,
) -> impl Iterator<Item = Finding> {
    let has_age = !sops::recipients(secret).is_empty();
    let rekey = sealer::rekey_command(secret, recipients, file)
        .filter(|_| has_age && !recipients.is_empty());
    let rekey = rekey.map(|command| {
        let cause = format!("you sealed {} to other keys than these", described(secret));
        Finding::warning(
            RECIPIENTS_FIELD,
            cause,
            format!("if the hub's key is not among them or one is retired, run `{command}`"),
        )
    });
    let whole_mac = (secret["sops"]["mac_only_encrypted"].text() != "true").then(|| {
        let cause = format!("the MAC of {} covers its name, so sops opens its copies only with --ignore-mac (Flux does not mind)", described(secret));
        let remedy = format!("encrypt {} again with `mac_only_encrypted: true` in .sops.yaml", path::for_shell(file));
        Finding::warning(field, cause, remedy)
    });
    rekey.into_iter().chain(whole_mac)
}

fn described(secret: &Node) -> String {
    format!("the Secret {}", secret["metadata"]["name"].text())
}
