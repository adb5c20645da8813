//! A Secret built from other Secrets. Digests of the inputs tell, without any key, whether the
//! last run's ciphertext still stands.

use sha2::{Digest, Sha256};

use super::inspect::decoded;
use super::sealer::{self, SET_KEY};
use super::sops::{self, Value};
use super::sources::{Arrived, Source, Sources};
use crate::config::Cluster;
use crate::krm::{Finding, annotation, path};
use crate::model::{Input, Plaintext, Recipe, Secret};
use crate::yaml::Node;

struct Ingredient<'s> {
    input: &'s Input,
    source: &'s Source,
    /// The section and key of each value that is needed.
    picks: Vec<(&'static str, &'s str)>,
}

/// What the `inputs` annotation says.
#[derive(Default)]
struct Record {
    settings: String,
    recipients: String,
    /// For each input, the digests of its ciphertext and of its plaintext.
    inputs: Vec<(String, String)>,
}

impl Record {
    fn read(object: &Node) -> Record {
        let mut words = annotation::get(object, annotation::INPUTS)
            .unwrap_or_default()
            .split(' ')
            .map(str::to_owned);
        let (settings, recipients) =
            (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        Record {
            settings,
            recipients,
            inputs: std::iter::from_fn(|| words.next().zip(words.next())).collect(),
        }
    }

    /// The inputs' digests, if `old` was built from just these inputs and settings.
    fn unchanged_inputs(
        &self,
        old: &Node,
        ingredients: &[Ingredient<'_>],
        recipients: &[&str],
        sources: &Sources<'_>,
    ) -> Option<Vec<(String, String)>> {
        let last = Record::read(old);
        // `sops rotate` gives unchanged inputs new ciphertext, and without a key that is all we see.
        let was_rekeyed = last.recipients != self.recipients
            && sealer::rekey_command(old, recipients, "").is_none();
        let if_same = |(ingredient, (sealed, clear)): (&Ingredient<'_>, (String, String))| {
            let has_same_values =
                |values: Vec<Plaintext>| digest(values.iter().map(Plaintext::expose)) == clear;
            let is_same = ingredient.sealed_digest() == sealed
                || ingredient.open(sources).map_or(was_rekeyed, has_same_values);
            is_same.then(|| (ingredient.sealed_digest(), clear))
        };
        if last.settings != self.settings || last.inputs.len() != ingredients.len() {
            return None;
        }
        ingredients.iter().zip(last.inputs).map(if_same).collect()
    }

    fn shell_of(&self, secret: &Secret, derived: Option<(&'static str, &str)>) -> Node {
        let inputs = self.inputs.iter().flat_map(|(sealed, clear)| [sealed, clear]);
        let words: Vec<&str> = [&self.settings, &self.recipients]
            .into_iter()
            .chain(inputs)
            .map(String::as_str)
            .collect();
        let mut shell = secret.shell();
        annotation::set(&mut shell, annotation::INPUTS, words.join(" "));
        if let Some((key, value)) = derived {
            annotation::set(&mut shell, key, value);
        }
        shell
    }
}

/// Certificates and private keys cannot be guessed, so their digest gives nothing away.
fn digest<'b>(parts: impl IntoIterator<Item = &'b [u8]>) -> String {
    let mut hash = Sha256::new();
    parts.into_iter().for_each(|part| hash.update(Sha256::digest(part)));
    hex::encode(&hash.finalize()[..8])
}

pub fn object(
    secret: &Secret,
    recipe: &Recipe,
    id: &str,
    cluster: &Cluster,
    sources: &Sources<'_>,
) -> Result<Node, Vec<Finding>> {
    let sealer = sources.sealer;
    let mut recipients = sealer::hub_recipients(cluster);
    recipients.sort_unstable();
    let is_whole = |old: &Node| {
        old["sops"].is_map() && sops::entries(old).all(|(.., value)| sops::is_ciphertext(value))
    };
    let item = sealer.package.generated_for(&cluster.name).find(|(_, item)| item.id() == id);
    let old = item.map(|(_, item)| (item.object(), item.place())).filter(|(old, _)| is_whole(old));
    let carry_over = |shell: Node| {
        old.as_ref().map(|(old, file)| sealer.carry_over(old, shell, &recipients, file))
    };
    // While the recipients are being changed by hand, that is what the user has to hear of.
    let or_rekey_error = |errors: Vec<Finding>| match carry_over(Node::Null) {
        Some(Err(error)) => vec![error],
        _ => errors,
    };

    let ingredients = recipe.inputs.iter().map(|input| Ingredient::find(input, cluster, sources));
    let ingredients = all(ingredients).map_err(or_rekey_error)?;
    let mut record = Record {
        settings: digest([recipe.settings.as_bytes()]),
        recipients: digest(recipients.iter().map(|key| key.as_bytes())),
        inputs: Vec::new(),
    };
    if let Some((old, file)) = &old
        && let Some(inputs) = record.unchanged_inputs(old, &ingredients, &recipients, sources)
    {
        record.inputs = inputs;
        let derived =
            recipe.derived_annotation.and_then(|key| Some((key, annotation::get(old, key)?)));
        return sealer
            .carry_over(old, record.shell_of(secret, derived), &recipients, file)
            .map_err(|error| vec![error]);
    }

    let opened = all(ingredients.iter().map(|ingredient| ingredient.open(sources)))
        .map_err(or_rekey_error)?;
    let built = (recipe.build)(&opened.iter().flatten().collect::<Vec<_>>())?;
    for (ingredient, values) in ingredients.iter().zip(&opened) {
        record
            .inputs
            .push((ingredient.sealed_digest(), digest(values.iter().map(Plaintext::expose))));
    }
    let shell = record
        .shell_of(secret, recipe.derived_annotation.map(|key| (key, built.annotation.as_str())));
    let mut values =
        vec![Value { section: "stringData", key: recipe.key.clone(), text: built.value }];
    sealer.seal(shell, &mut values, &recipients, &secret.field, "").map_err(|error| vec![error])
}

/// All the values, or all the errors.
fn all<T>(results: impl Iterator<Item = Result<T, Vec<Finding>>>) -> Result<Vec<T>, Vec<Finding>> {
    let (good, bad): (Vec<_>, Vec<_>) = results.partition(Result::is_ok);
    if bad.is_empty() {
        return good.into_iter().collect();
    }
    Err(bad.into_iter().filter_map(Result::err).flatten().collect())
}

impl<'s> Ingredient<'s> {
    fn find(
        input: &'s Input,
        cluster: &Cluster,
        sources: &'s Sources<'_>,
    ) -> Result<Self, Vec<Finding>> {
        // A source that is not there has been reported.
        let source = sources.get(cluster, &input.secret).ok_or(Vec::new())?;
        let pick = |choices: &&[&str]| {
            // Where both sections have a key, Kubernetes takes the later one, `stringData`.
            let find = |choice: &&str| {
                sops::entries(&source.sealed).filter(|(_, key, _)| key == choice).last()
            };
            choices.iter().find_map(find).map(|(section, key, _)| (section, key)).ok_or_else(|| {
                let cause = format!(
                    "the Secret in {} has no key `{}`",
                    source.file,
                    choices.join("` or `")
                );
                vec![Finding::error(&input.field, cause, "add it")]
            })
        };
        Ok(Ingredient { input, source, picks: all(input.values.iter().map(pick))? })
    }

    fn sealed_digest(&self) -> String {
        digest(
            self.picks
                .iter()
                .map(|(section, key)| self.source.sealed[section][key].text().as_bytes()),
        )
    }

    fn open(&self, sources: &Sources<'_>) -> Result<Vec<Plaintext>, Vec<Finding>> {
        let file = path::for_shell(&self.source.file);
        let refuse =
            |cause: String, remedy: String| vec![Finding::error(&self.input.field, cause, remedy)];
        let opened;
        let values = match &self.source.arrived {
            Arrived::Clear(values) => values,
            Arrived::Sealed(sealed) => {
                opened = sources.sealer.open(sealed).map_err(|reason| {
                    let remedy = format!("{SET_KEY}, or run in the package's folder `sops decrypt -i {file}` and render again before you commit, which seals it");
                    refuse(format!("the kubeconfig has to be built from {file}, but {reason}"), remedy)
                })?;
                &opened
            }
        };
        let read = |&(section, key): &(&str, &str)| {
            let value = values.iter().find(|value| value.section == section && value.key == key);
            value.and_then(decoded).ok_or_else(|| {
                refuse(
                    format!("`data.{key}` in {file} is no base64"),
                    "move it to `stringData`".to_owned(),
                )
            })
        };
        self.picks.iter().map(read).collect()
    }
}
