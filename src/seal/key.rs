//! A cluster's generated age key: made once, kept ever after, and never replaced.

use secrecy::ExposeSecret;

use super::sealer::{self, SET_KEY, Sealer};
use super::sops::{self, Value};
use crate::config::Cluster;
use crate::config::types::Key;
use crate::krm::{Finding, Host, Item, annotation, path};
use crate::model::{
    Body, KEY_FIELD, KEY_ID, KeyEntries, Origin, Output, Part, Plaintext, Secret, k8s,
};
use crate::yaml::Node;

const GENERATION_FIELD: &str = "cluster.keyGeneration";

#[derive(Default)]
pub struct ClusterKey {
    /// The public halves, the oldest first.
    pub recipients: Vec<String>,
    /// Whether a generated key exists and is in use.
    pub is_generated: bool,
}

/// Replaces the key among `outputs` by its sealed object, or adds the one that is no longer used.
pub fn settle(
    cluster: &Cluster,
    outputs: &mut Vec<Output>,
    is_planned: bool,
    sealer: &Sealer<'_>,
    findings: &mut Vec<Finding>,
) -> ClusterKey {
    let items = || sealer.package.generated_for(&cluster.name).map(|(_, item)| item);
    let old = items().find(|item| item.id() == KEY_ID);
    let mut key = ClusterKey::default();
    if cluster.is_absent() {
        return key;
    }
    let witness = items().find(|item| item.owner.as_ref().is_some_and(|owner| owner.relies_on_key));
    // With all its files out of sight, only the package's listing still knows the cluster.
    let is_listed =
        || outputs.iter().any(|output| sealer.package.listed_files.contains(&output.path));
    let listing = (is_planned && items().next().is_none() && is_listed())
        .then(|| "kustomization.yaml".to_owned());
    if let (None, Some(witness), Host::Files) =
        (old, witness.map(Item::place).or(listing), sealer.package.host)
    {
        findings.push(lost(cluster, &witness));
        return key;
    }
    if let Key::Map(source) = cluster.key() {
        key.recipients.push(source.recipient.to_string());
    }
    let Some(output) = outputs.iter_mut().find(|output| output.body.is_generated_key()) else {
        key.is_generated = is_planned && old.is_some();
        if let Some(old) = old.filter(|_| !is_planned && cluster.part == Part::All) {
            outputs.extend(park(old, cluster, sealer, findings));
        }
        return key;
    };
    if let Body::Secret(secret) = &output.body
        && let Origin::Generate(entries) = secret.origin
    {
        match object(secret, entries, old, &output.path, cluster, sealer) {
            Ok(object) => {
                key = ClusterKey { recipients: public_halves(&object), is_generated: true };
                (output.id, output.body) = (KEY_ID.to_owned(), Body::Object(object));
            }
            Err(finding) => findings.push(finding),
        }
    }
    key
}

fn lost(cluster: &Cluster, witness: &str) -> Finding {
    let cause = format!(
        "{} has a generated key, as {witness} shows, but its file is not among the items, and a second key would not open what the first sealed",
        cluster.name
    );
    let remedy = "restore the file from Git and check .krmignore; to start over with a new key, render once with `state: absent`";
    Finding::error(KEY_FIELD, cause, remedy)
}

fn recipient_annotation(generation: u32) -> String {
    KeyEntries { stem: annotation::RECIPIENT, ending: "" }.name(generation)
}

fn public_halves(object: &Node) -> Vec<String> {
    let half = |generation: u32| {
        annotation::get(object, &recipient_annotation(generation)).map(str::to_owned)
    };
    (1..).map_while(half).collect()
}

fn object(
    secret: &Secret,
    entries: KeyEntries,
    old: Option<&Item<'_>>,
    file: &str,
    cluster: &Cluster,
    sealer: &Sealer<'_>,
) -> Result<Node, Finding> {
    let recipients = sealer::hub_recipients(cluster);
    let wanted: Vec<String> =
        (1..=cluster.key_generation()).map(|generation| entries.name(generation)).collect();
    let shell_with = |halves: &[String]| {
        let mut shell = secret.shell();
        for (generation, half) in (1..).zip(halves) {
            annotation::all_mut(&mut shell).set(recipient_annotation(generation), half);
        }
        shell
    };
    let (mut values, mut halves) = (Vec::new(), Vec::new());
    if let Some(old) = old {
        let sealed = old.object();
        halves = public_halves(&sealed);
        check_whole(&sealed, halves.len(), old)?;
        if halves.len() > wanted.len() {
            let cause = format!(
                "the key is at generation {}, and going back would lose a key",
                halves.len()
            );
            return Err(Finding::error(
                GENERATION_FIELD,
                cause,
                format!("set it to {} or more", halves.len()),
            ));
        }
        if wanted.iter().all(|name| !sealed["stringData"][name].is_null()) {
            return sealer.carry_over(&sealed, shell_with(&halves), &recipients, &old.place());
        }
        values = sealer
            .open(&sealed)
            .map_err(|reason| locked(&reason, &sealed, &wanted, halves.len(), old))?;
        // A layout may name the entries otherwise. Their numbers say which is which.
        values.sort_by_key(|value| (value.key.len(), value.key.clone()));
        values.iter_mut().zip(&wanted).for_each(|(value, name)| value.key.clone_from(name));
    }
    for name in &wanted[values.len()..] {
        #[expect(deprecated, reason = "older Flux and sops read no post-quantum key")]
        let identity = age::x25519::Identity::generate();
        halves.push(identity.to_public().to_string());
        let text = Plaintext::new(identity.to_string().expose_secret());
        values.push(Value { section: "stringData", key: name.clone(), text });
    }
    sealer.seal(shell_with(&halves), &mut values, &recipients, KEY_FIELD, file)
}

/// A key file that was decrypted or edited is not carried on as if nothing had happened.
fn check_whole(sealed: &Node, halves: usize, item: &Item<'_>) -> Result<(), Finding> {
    let values = || sops::entries(sealed).map(|(.., value)| value);
    let cause = if !item.is_sealed || !values().all(sops::is_ciphertext) {
        "the generated key is no longer sealed"
    } else if halves == 0 || values().count() != halves {
        "the generated key's entries and its `recipient` annotations do not match"
    } else {
        return Ok(());
    };
    Err(Finding::error(
        KEY_FIELD,
        cause,
        "restore the file from Git, and do not commit it as it is",
    )
    .in_file(&item.path))
}

fn locked(
    reason: &str,
    sealed: &Node,
    wanted: &[String],
    present: usize,
    old: &Item<'_>,
) -> Finding {
    let file = path::for_shell(&old.place());
    if sealed["stringData"][&wanted[0]].is_null() {
        let cause = format!(
            "this layout names the key in {file} otherwise, so it has to be sealed anew, but {reason}"
        );
        return Finding::error(
            KEY_FIELD,
            cause,
            format!("{SET_KEY}, or rename its entry to `{}` with `sops edit {file}`", wanted[0]),
        );
    }
    let cause = format!("a new key has to be sealed together with those in {file}, but {reason}");
    let remedy = format!(
        "{SET_KEY}, or make a key with `age-keygen`, and with `sops edit {file}` add it as `stringData.{}` and its public half as the annotation `{}`",
        wanted[present],
        recipient_annotation(present as u32 + 1)
    );
    Finding::error(GENERATION_FIELD, cause, remedy)
}

/// Only `state: absent` deletes a key. One that the config no longer uses moves where nothing syncs it.
fn park(
    old: &Item<'_>,
    cluster: &Cluster,
    sealer: &Sealer<'_>,
    findings: &mut Vec<Finding>,
) -> Option<Output> {
    let file = format!("keys/{}", k8s::file_for(&cluster.name));
    let sealed = old.object();
    let mut shell = sealer::shell_of(sealed.clone());
    annotation::all_mut(&mut shell).retain(|key, _| !annotation::is_bookkeeping(key));
    let object = check_whole(&sealed, public_halves(&sealed).len(), old).and_then(|()| {
        sealer.carry_over(&sealed, shell, &sealer::hub_recipients(cluster), &old.place())
    });
    let object = object.map_err(|error| findings.push(error)).ok()?;
    let cause = format!(
        "the config no longer uses the key that was generated for {}, so it is kept in {file}",
        cluster.name
    );
    findings.push(Finding::warning(
        KEY_FIELD,
        cause,
        "delete that file when nothing is sealed to the key any more",
    ));
    Some(Output {
        id: KEY_ID.to_owned(),
        path: file,
        target: None,
        field: KEY_FIELD.to_owned(),
        body: Body::Object(object),
    })
}
