//! A cluster's copy of a secret source's ciphertext. Copying needs no key, since the MAC covers
//! only the values.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::inspect::{COPIES_OF_OBJECT, decoded, has_key};
use super::secret_sources::{Original, SecretSource, SecretSources};
use super::{keyring, sops};
use crate::api::meta::{ObjectMeta, Resource};
use crate::diagnostic::Diagnostic;
use crate::krm;
use crate::layout::annotation;
use crate::package::STAGED_FOR;
use crate::plan::{Cluster, Origin, PublicField, RequiredKeys, Secret};
use crate::yaml::Node;

/// The other ways in which a `sops` block can say what is encrypted. Only one may be set.
const SELECTORS: [&str; 5] = [
    "unencrypted_suffix",
    "encrypted_suffix",
    "unencrypted_regex",
    "unencrypted_comment_regex",
    "encrypted_comment_regex",
];
/// Labels and annotations that say how the secret source itself is stored or managed.
const NOT_INHERITED: [&str; 9] = [
    annotation::PREFIX,
    "config.kubernetes.io/",
    "kpt.dev/",
    STAGED_FOR,
    "kustomize.toolkit.fluxcd.io/",
    "helm.toolkit.fluxcd.io/",
    "meta.helm.sh/",
    "config.k8s.io/",
    "kubernetes.io/service-account.uid",
];
const TOKEN_TYPE: &str = "kubernetes.io/service-account-token";
const TOKEN_ACCOUNT: &str = "kubernetes.io/service-account.name";

pub fn object(
    secret: &Secret,
    cluster: &Cluster,
    sources: &SecretSources<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Node, Vec<Diagnostic>> {
    let Origin::Seal { from, required, keeps_type, public_key } = &secret.origin else {
        unreachable!("a delivery turns the Secrets that are not sealed into objects");
    };
    // A missing secret source has already been reported.
    let source = sources.get(cluster, from).ok_or(Vec::new())?;
    let error = |cause: String, remedy: &str| {
        vec![Diagnostic::error(cause, remedy).at(secret.field.key("seal"))]
    };
    let keys: Vec<&str> = sops::entries(&source.sealed).map(|(_, key, _)| key).collect();
    if !required.are_in(&keys) {
        let cause = format!("the Secret in {} needs {required}", source.file);
        return Err(error(
            cause,
            "add or rename its keys, since a sealed value cannot be renamed when it is copied",
        ));
    }
    warnings.extend(empty_values(source, *required, secret));
    if public_key.as_ref().is_some_and(|key| lacks_key(source, key)) {
        let cause = format!("this is not the public key of any key in {}", source.file);
        let error = Diagnostic::error(cause, "paste what `age-keygen -y KEYFILE` prints");
        return Err(vec![error.at(secret.field.key("recipient"))]);
    }
    let public_fields = secret
        .public_fields(&keys, |field| may_equal(source, field))
        .map_err(|error| vec![error])?;

    let mut copy = secret.without_values();
    inherit(&mut copy.metadata, &source.sealed["metadata"]);
    copy.metadata = copy.metadata.annotated((annotation::SOURCE, from));
    let source_type = &source.sealed["type"];
    if let Some(kind) =
        source_type.as_str().filter(|_| *keeps_type && !sops::is_ciphertext(source_type))
    {
        let required = RequiredKeys::of_type(kind);
        if !required.are_in(&keys) {
            return Err(error(
                format!("a Secret of type {kind} needs {required}"),
                "add that, or change its type",
            ));
        }
        warnings.extend(empty_values(source, required, secret));
        copy.secret_type = Some(kind.to_owned());
    }
    if copy.secret_type.as_deref() == Some(TOKEN_TYPE)
        && !copy.metadata.annotations.contains_key(TOKEN_ACCOUNT)
    {
        return Err(error(
            format!("a Secret of type {TOKEN_TYPE} needs the annotation {TOKEN_ACCOUNT}"),
            "add it",
        ));
    }
    let copy = copy.to_node();
    let sealed_keys: Vec<&str> = sops::entries(&source.sealed)
        .filter(|(.., value)| value.text().is_empty() || sops::is_ciphertext(value))
        .map(|(_, key, _)| key)
        .collect();
    let mut regex = sops::VALUES_REGEX.to_owned();
    if !public_fields.is_empty()
        || sealed_keys.len() < keys.len()
        || sops::SECTIONS.iter().any(|section| has_key(&copy, section))
    {
        // The regex matches any element of a path, so it can select just the sealed keys.
        if let Some(key) =
            sealed_keys.iter().find(|key| has_key(&copy, key) || sops::SECTIONS.contains(key))
        {
            let cause =
                format!("sops cannot distinguish the key `{key}` from the field with that name");
            return Err(error(cause, "remove it from the Secret"));
        }
        regex = format!("^({})$", sealed_keys.join("|").replace('.', "\\."));
    }
    let mut copy = sops::with_ciphertext_of(&source.sealed, copy);
    let mut block = copy.remove("sops").unwrap_or_default();
    for field in public_fields {
        copy.entry("stringData").set(field.key.clone(), &field.value);
    }
    block.retain(|key, _| !SELECTORS.contains(&key));
    block.set("encrypted_regex", regex);
    copy.set("sops", block);
    Ok(copy)
}

/// An unset shell variable leaves an empty value. sops does not encrypt one, so it needs no key to see.
fn empty_values(source: &SecretSource, required: RequiredKeys, secret: &Secret) -> Vec<Diagnostic> {
    let empty = sops::entries(&source.sealed)
        .filter(|(_, key, value)| value.text().is_empty() && required.contains(key));
    let warning = |(_, key, _)| {
        let cause = format!("`{key}` is empty in the Secret in {}", source.file);
        Diagnostic::warning(cause, "write the Secret again with that value, and seal it")
            .at(secret.field.key("seal"))
    };
    empty.map(warning).collect()
}

/// Adds the secret source's labels and annotations, unless the copy has them already.
fn inherit(metadata: &mut ObjectMeta, source: &Node) {
    for (own, field) in
        [(&mut metadata.labels, "labels"), (&mut metadata.annotations, "annotations")]
    {
        for (key, value) in source[field].entries() {
            let is_inherited = !NOT_INHERITED.iter().any(|prefix| key.starts_with(prefix))
                && !krm::annotation::is_internal(key)
                && !COPIES_OF_OBJECT.contains(&key.as_ref())
                && !key.ends_with("/tracking-id")
                && !sops::is_ciphertext(value);
            if is_inherited {
                own.entry(key.to_string()).or_insert_with(|| value.text().to_owned());
            }
        }
    }
}

/// Whether the secret source has the field's value. Of a sealed value, only the length is known.
fn may_equal(source: &SecretSource, field: &PublicField) -> bool {
    if let Original::Clear(values) = &source.original {
        let mut own = values.iter().filter(|value| value.key == field.key);
        return own.all(|value| {
            decoded(value).is_some_and(|bytes| bytes.expose() == field.value.as_bytes())
        });
    }
    sops::entries(&source.sealed).filter(|(_, key, _)| *key == field.key).all(
        |(section, _, value)| {
            let expected = if section == "data" {
                BASE64_STANDARD.encode(&field.value)
            } else {
                field.value.clone()
            };
            sops::length_of(value)
                .map_or(value.text() == expected, |length| length == expected.len())
        },
    )
}

/// This can be known only while the secret source is in clear.
fn lacks_key(source: &SecretSource, public_key: &str) -> bool {
    let Original::Clear(values) = &source.original else {
        return false;
    };
    let key_files = values.iter().filter_map(decoded);
    !key_files.flat_map(|file| keyring::public_keys(&file)).any(|key| key == public_key)
}
