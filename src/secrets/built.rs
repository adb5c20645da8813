//! A Secret that is built from other Secrets. Digests of its inputs show, without any key, whether
//! the last run's ciphertext is still current.

use sha2::{Digest, Sha256};

use super::inspect::decoded;
use super::public_fields;
use super::sealer::{self, SET_KEY, Sealer};
use super::secret_sources::{IN_CONFIG, Original, SecretSource, SecretSources};
use super::sops::{self, Value};
use crate::api::meta::Resource;
use crate::diagnostic::{Code, Diagnostic, shell_word};
use crate::krm::ObjectExt;
use crate::layout::{ItemId, annotation};
use crate::package::Purpose;
use crate::plan::key::{are_examples, is_sealed_to_examples};
use crate::plan::{Cluster, Input, Plaintext, Recipe, Secret};
use crate::yaml::Node;

type Errors = Vec<Diagnostic>;

/// It equals no digest, so such an input counts as changed whenever its ciphertext has.
const NO_DIGEST: &str = "-";

/// An input together with its secret source.
struct ResolvedInput<'s> {
    input: &'s Input,
    source: &'s SecretSource,
    /// The section and key of each value that is needed.
    entries: Vec<(&'static str, &'s str)>,
}

/// The Secret as an earlier run built it.
struct Previous {
    sealed: Node,
    /// `None` if it is in the config.
    file: Option<String>,
}

impl Previous {
    /// `None` also if it cannot be used again.
    fn find(
        secret: &Secret,
        cluster: &Cluster,
        recipients: &[&str],
        sealer: &Sealer<'_>,
    ) -> Option<Previous> {
        let identity = secret.identity();
        let mut items = sealer.package.generated_for(&cluster.name).map(|(_, item)| item);
        let mut previous =
            match items.find(|item| item.id().is_some_and(|id| id.is_of_secret(&identity))) {
                Some(item) => Previous { sealed: item.object(), file: Some(item.location()) },
                None => {
                    let sealed =
                        cluster.embedded.generated_for(&cluster.name, &ItemId::built(&identity))?;
                    Previous { sealed: sealed.clone(), file: None }
                }
            };
        previous.sealed = public_fields::without(previous.sealed);
        let sealed = &previous.sealed;
        let is_outdated_example = is_sealed_to_examples(sealed) && !are_examples(recipients);
        let is_intact = sealed.is_sealed()
            && sops::entries(sealed).all(|(.., value)| sops::is_ciphertext(value));
        (is_intact && !is_outdated_example).then_some(previous)
    }

    fn rotation_error(&self, recipients: &[&str], sealer: &Sealer<'_>) -> Option<Diagnostic> {
        sealer.carry_over(&self.sealed, Node::Null, recipients, self.file.as_deref()).err()
    }
}

/// The content of the `inputs` annotation.
struct Digests {
    settings: String,
    recipients: String,
    /// For each input, the digests of its ciphertext and of its plaintext.
    inputs: Vec<(String, String)>,
}

impl Digests {
    fn read(object: &Node) -> Digests {
        let text = object.annotation(annotation::INPUTS).unwrap_or_default();
        let mut words = text.split(' ').map(str::to_owned);
        let settings = words.next().unwrap_or_default();
        let recipients = words.next().unwrap_or_default();
        Digests {
            settings,
            recipients,
            inputs: std::iter::from_fn(|| words.next().zip(words.next())).collect(),
        }
    }

    /// The inputs' digests, if `old` was built from these inputs and settings.
    fn unchanged_inputs(
        &self,
        old: &Node,
        inputs: &[ResolvedInput<'_>],
        recipients: &[&str],
        sealer: &Sealer<'_>,
    ) -> Option<Vec<(String, String)>> {
        let last = Digests::read(old);
        // `sops rotate` changes the ciphertext of unchanged inputs, and without a key that is all
        // that can be seen.
        let was_rotated = last.recipients != self.recipients
            && sealer::rotate_command(old, recipients, "").is_none();
        let if_same = |(input, (sealed, clear)): (&ResolvedInput<'_>, (String, String))| {
            let has_same_values =
                |values: Vec<Plaintext>| digest(values.iter().map(Plaintext::expose)) == clear;
            let is_same = input.sealed_digest() == sealed
                || input.values(sealer).map_or(was_rotated, has_same_values);
            is_same.then(|| (input.sealed_digest(), clear))
        };
        if last.settings != self.settings || last.inputs.len() != inputs.len() {
            return None;
        }
        inputs.iter().zip(last.inputs).map(if_same).collect()
    }

    /// The Secret without its value, annotated with these digests and with `derived`.
    fn annotate(&self, secret: &Secret, derived: Option<(&str, &str)>) -> Node {
        let inputs = self.inputs.iter().flat_map(|(sealed, clear)| [sealed, clear]);
        let words: Vec<&str> = [&self.settings, &self.recipients]
            .into_iter()
            .chain(inputs)
            .map(String::as_str)
            .collect();
        let mut secret = secret.without_values();
        secret.metadata = secret.metadata.annotated((annotation::INPUTS, &words.join(" ")));
        if let Some(derived) = derived {
            secret.metadata = secret.metadata.annotated(derived);
        }
        secret.to_node()
    }
}

fn digest<'b>(parts: impl IntoIterator<Item = &'b [u8]>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update(Sha256::digest(part));
    }
    hex::encode(&hash.finalize()[..8])
}

/// `None` if it cannot be built, which has been reported.
pub fn object(
    secret: &Secret,
    recipe: &Recipe,
    cluster: &Cluster,
    sources: &SecretSources<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Node> {
    let sealer = sources.sealer;
    let mut recipients = cluster.hub.recipients();
    recipients.sort_unstable();
    let old = Previous::find(secret, cluster, &recipients, sealer);
    let found = recipe.inputs.iter().map(|input| sources.get(cluster, &input.secret));
    let Some(found) = found.collect::<Option<Vec<&SecretSource>>>() else {
        // One run has to list every file that new recipients affect.
        diagnostics.extend(old.and_then(|old| old.rotation_error(&recipients, sealer)));
        return None;
    };
    build(secret, recipe, &found, old.as_ref(), &recipients, sealer)
        .map_err(|errors| diagnostics.extend(errors))
        .ok()
}

/// `sources` has the secret source of each of the recipe's inputs.
fn build(
    secret: &Secret,
    recipe: &Recipe,
    sources: &[&SecretSource],
    old: Option<&Previous>,
    recipients: &[&str],
    sealer: &Sealer<'_>,
) -> Result<Node, Errors> {
    // While the user rotates the recipients by hand, the error about those is the useful one.
    let prefer_rotation_error = |errors: Errors| {
        old.and_then(|old| old.rotation_error(recipients, sealer))
            .map_or(errors, |error| vec![error])
    };

    let inputs =
        recipe.inputs.iter().zip(sources).map(|(input, source)| ResolvedInput::new(input, source));
    let inputs = all(inputs).map_err(prefer_rotation_error)?;
    let mut digests = Digests {
        settings: digest([recipe.settings.as_bytes()]),
        recipients: digest(recipients.iter().map(|key| key.as_bytes())),
        inputs: Vec::new(),
    };
    if let Some(Previous { sealed: old, file }) = old
        && let Some(unchanged) = digests.unchanged_inputs(old, &inputs, recipients, sealer)
    {
        digests.inputs = unchanged;
        // `rekey` rotates the user's inputs next, and the render after that has to expect it.
        let awaits_rotation = |input: &ResolvedInput<'_>| {
            sealer::rotate_command(&input.source.sealed, recipients, "").is_some()
        };
        if sealer.package.invocation.purpose == Purpose::Rekey && inputs.iter().any(awaits_rotation)
        {
            digests.recipients = Digests::read(old).recipients;
        }
        let derived = recipe.derived_annotation.and_then(|key| Some((key, old.annotation(key)?)));
        return sealer
            .carry_over(old, digests.annotate(secret, derived), recipients, file.as_deref())
            .map_err(|error| vec![error]);
    }

    if !sealer.package.host.keeps_output {
        sealer::check_possible(sealer.package.host, recipients, &secret.field)
            .map_err(|error| vec![error])?;
    }
    let values =
        all(inputs.iter().map(|input| input.values(sealer))).map_err(prefer_rotation_error)?;
    let built = (recipe.build)(&values.iter().flatten().collect::<Vec<_>>())?;
    for (input, values) in inputs.iter().zip(&values) {
        let clear = if recipe.is_guessable {
            NO_DIGEST.to_owned()
        } else {
            digest(values.iter().map(Plaintext::expose))
        };
        digests.inputs.push((input.sealed_digest(), clear));
    }
    let derived = recipe.derived_annotation.map(|key| (key, built.annotation.as_str()));
    let object = digests.annotate(secret, derived);
    let value =
        |(key, text): (&String, Plaintext)| Value { section: "stringData", key: key.clone(), text };
    let mut values = recipe.keys.iter().zip(built.values).map(value).collect();
    sealer.seal(object, &mut values, recipients, &secret.field, "").map_err(|error| vec![error])
}

/// All the values, or all the errors.
fn all<T>(results: impl Iterator<Item = Result<T, Errors>>) -> Result<Vec<T>, Errors> {
    let (good, bad): (Vec<_>, Vec<_>) = results.partition(Result::is_ok);
    if bad.is_empty() {
        return good.into_iter().collect();
    }
    Err(bad.into_iter().filter_map(Result::err).flatten().collect())
}

impl<'s> ResolvedInput<'s> {
    fn new(input: &'s Input, source: &'s SecretSource) -> Result<Self, Errors> {
        let entry = |choices: &Vec<String>| {
            // If both sections have a key, Kubernetes uses the later one, `stringData`.
            let find = |choice: &String| {
                sops::entries(&source.sealed).filter(|(_, key, _)| key == choice).last()
            };
            choices.iter().find_map(find).map(|(section, key, _)| (section, key)).ok_or_else(|| {
                let cause = format!(
                    "the Secret in {} has no key `{}`",
                    source.file,
                    choices.join("` or `")
                );
                vec![Diagnostic::new(Code::INVALID_SECRET, cause, "add it").at(&input.field)]
            })
        };
        Ok(ResolvedInput { input, source, entries: all(input.values.iter().map(entry))? })
    }

    fn sealed_digest(&self) -> String {
        let sealed = &self.source.sealed;
        digest(self.entries.iter().map(|(section, key)| sealed[section][key].text().as_bytes()))
    }

    fn values(&self, sealer: &Sealer<'_>) -> Result<Vec<Plaintext>, Errors> {
        let file = shell_word(&self.source.file);
        let error = |cause: String, remedy: &str| {
            vec![Diagnostic::new(Code::NEEDS_PRIVATE_KEY, cause, remedy).at(&self.input.field)]
        };
        let values = match &self.source.original {
            Original::Clear(values) => values,
            Original::Sealed(sealed) => &sealer.decrypt(sealed).map_err(|reason| {
                let alternative = if self.source.file == IN_CONFIG {
                    "give `bootstrap-cluster seal CONFIG` the Secret's file in clear".to_owned()
                } else {
                    format!("run `sops decrypt -i {file}` in the package's folder and render again before you commit, which seals it")
                };
                let remedy = format!("{SET_KEY}, or {alternative}");
                error(format!("this Secret has to be built from {file}, but {reason}"), &remedy)
            })?,
        };
        let read = |&(section, key): &(&str, &str)| {
            let value = values.iter().find(|value| value.section == section && value.key == key);
            value.and_then(decoded).ok_or_else(|| {
                error(
                    format!("`data.{key}` in {file} is not valid base64"),
                    "move it to `stringData`",
                )
            })
        };
        self.entries.iter().map(read).collect()
    }
}
