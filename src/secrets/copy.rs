//! A cluster's copy of a secret source's ciphertext. Copying needs no key, since the MAC covers
//! only the values.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::inspect::decoded;
use super::sealer::{self, RECIPIENTS_FIELD};
use super::secret_sources::{IN_CONFIG, Original, SecretSource, SecretSources};
use super::{keyring, public_fields, sops};
use crate::api::meta::{ObjectMeta, Resource};
use crate::api::secret_values::COPIES_OF_OBJECT;
use crate::api::sops::KeyGroups;
use crate::diagnostic::{Code, Diagnostic, shell_word};
use crate::krm;
use crate::krm::ObjectExt;
use crate::layout::annotation;
use crate::package::Purpose;
use crate::package::{Package, STAGED_FOR};
use crate::plan::key::is_sealed_to_examples;
use crate::plan::{Cluster, Origin, PublicField, RequiredKeys, Secret};
use crate::yaml::Node;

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
/// The default type. Its length tells it from the others, even in ciphertext.
const OPAQUE: &str = "Opaque";
const TOKEN_TYPE: &str = "kubernetes.io/service-account-token";
const TOKEN_ACCOUNT: &str = "kubernetes.io/service-account.name";

/// `None` if it cannot be made, which has been reported.
pub fn object(
    secret: &Secret,
    cluster: &Cluster,
    sources: &SecretSources<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Node> {
    let (name, _) = secret.secret_sources().pop()?;
    let source = sources.get(cluster, name)?;
    let copy = copy_of(source, secret, cluster, sources.sealer.package, diagnostics);
    copy.map_err(|error| diagnostics.push(error)).ok()
}

fn copy_of(
    source: &SecretSource,
    secret: &Secret,
    cluster: &Cluster,
    package: &Package<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Node, Diagnostic> {
    let Origin::Seal { from, required, keeps_type, public_key } = &secret.origin else {
        unreachable!("a delivery turns the Secrets that are not sealed into objects");
    };
    let error = |cause: String, remedy: &str| {
        Diagnostic::new(Code::INVALID_SECRET, cause, remedy).at(secret.field.key("seal"))
    };
    let keys: Vec<&str> = sops::entries(&source.sealed).map(|(_, key, _)| key).collect();
    if !required.are_in(&keys) {
        let cause = format!("the Secret in {} needs {required}", source.file);
        return Err(error(
            cause,
            "add or rename its keys, since a sealed value cannot be renamed when it is copied",
        ));
    }
    diagnostics.extend(empty_values(source, *required, secret));
    diagnostics.extend(unreadable(source, cluster, package));
    if public_key.as_ref().is_some_and(|key| lacks_key(source, key)) {
        let cause = format!("this is not the public key of any key in {}", source.file);
        let error = Diagnostic::new(
            Code::INVALID_SECRET,
            cause,
            "paste what `age-keygen -y KEYFILE` prints",
        );
        return Err(error.at(secret.field.key("recipient")));
    }
    let public_fields = secret.public_fields(&keys, |field| may_equal(source, field))?;

    let mut copy = secret.without_values();
    inherit(&mut copy.metadata, &source.sealed["metadata"]);
    copy.metadata = copy.metadata.annotated((annotation::SOURCE, from));
    let source_type = &source.sealed["type"];
    if *keeps_type && sops::length_of(source_type).is_some_and(|length| length != OPAQUE.len()) {
        return Err(error(
            format!(
                "the `type` of the Secret in {} is encrypted, so its copy would be {OPAQUE}",
                source.file
            ),
            "set `type` in this entry of `secrets`",
        ));
    }
    if let Some(kind) = source_type.as_str()
        && *keeps_type
        && !sops::is_ciphertext(source_type)
    {
        let required = RequiredKeys::of_type(kind);
        if !required.are_in(&keys) {
            return Err(error(
                format!("a Secret of type {kind} needs {required}"),
                "add that, or change its type",
            ));
        }
        diagnostics.extend(empty_values(source, required, secret));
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
    public_fields::join(&source.sealed, copy.to_node(), &public_fields)
        .map_err(|error| error.at(secret.field.key("seal")))
}

/// An unset shell variable leaves an empty value. sops does not encrypt one, so it needs no key to see.
fn empty_values(source: &SecretSource, required: RequiredKeys, secret: &Secret) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (_, key, value) in sops::entries(&source.sealed) {
        if required.contains(key) && (value.text().is_empty() || is_blank(source, key)) {
            let cause = format!("`{key}` is empty in the Secret in {}", source.file);
            let remedy = "write the Secret again with that value, and seal it";
            let error = Diagnostic::new(Code::INVALID_SECRET, cause, remedy);
            errors.push(error.at(secret.field.key("seal")));
        }
    }
    errors
}

/// `echo` makes a line break of an unset variable. That shows only while the Secret is in clear.
fn is_blank(source: &SecretSource, key: &str) -> bool {
    let Original::Clear(values) = &source.original else {
        return false;
    };
    let mut values = values.iter().filter(|value| value.key == key).filter_map(decoded);
    values.any(|bytes| bytes.expose().trim_ascii().is_empty())
}

/// An error if the keys of the cluster's hub cannot decrypt the secret source.
fn unreadable(
    source: &SecretSource,
    cluster: &Cluster,
    package: &Package<'_>,
) -> Option<Diagnostic> {
    let sealed = &source.sealed;
    let hub_keys = cluster.hub.recipients();
    let keys = KeyGroups::of(sealed);
    if hub_keys.is_empty() || keys.may_open_with(|key| hub_keys.contains(&key)) {
        return None;
    }
    let groups = &keys.groups;
    let needed = keys.needed();

    let name = sealed.name();
    let is_in_config = source.file == IN_CONFIG;
    let is_ours = sealed.annotation(annotation::SEALED).is_some();
    let can_rekey =
        groups.len() == 1 && (is_ours || !is_in_config) && !is_sealed_to_examples(sealed);
    if can_rekey && package.invocation.purpose == Purpose::Rekey {
        return None;
    }
    let cause = if groups.len() > 1 {
        format!(
            "the Secret {name} needs a key from each of {needed} key groups, and these keys are in fewer"
        )
    } else {
        format!("the Secret {name} is sealed to none of these keys, so the hub cannot decrypt it")
    };
    let remedy = if is_sealed_to_examples(sealed) {
        "nobody has the example's key, so write that Secret again in clear, with your own values"
            .to_owned()
    } else if is_in_config && is_ours {
        format!("run `{}`", package.invocation.rekey_command())
    } else if is_in_config {
        "give `bootstrap-cluster seal` the Secret again, in clear".to_owned()
    } else if groups.len() > 1 {
        format!(
            "decrypt {} with sops and render, which seals it with one key group",
            shell_word(&source.file)
        )
    } else if package.invocation.folder.is_some() {
        format!("run `{}`", package.invocation.rekey_command())
    } else {
        let wanted = [sops::recipients(sealed), hub_keys].concat();
        let command = sealer::rotate_command(sealed, &wanted, &source.file)?;
        format!("run `{command}` in the package's folder")
    };
    let error = Diagnostic::new(Code::UNREADABLE_SOURCE, cause, remedy).at(RECIPIENTS_FIELD);
    Some(if is_in_config { error } else { error.in_file(&source.file) })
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
