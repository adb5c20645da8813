//! Tests that are data: a config and its files, and a snapshot of what a render makes of them.
//! docs/testing.md has the format. `SNAPSHOTS=overwrite scripts/test fast ::cases` renews them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use diffy::DiffOptions;
use regex_lite::Regex;
use snapbox::{Data, assert_data_eq};

use super::fleet::Fleet;
use super::objects::to_yaml;
use super::tools::checkout;
use super::{files, sops_file, yaml};

const CASE: &str = "=== ";
const PART: &str = "\n=> ";
const RESULT: &str = "\n=> result\n";
/// Stands for the public key of the test's hub.
const HUB: &str = "<hub>";
/// Shorter values of a Secret, such as `git`, also occur by chance.
const MIN_SECRET_LENGTH: usize = 7;

static KEYS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("age1[a-z0-9]{58}|AGE-SECRET-KEY-1[A-Z0-9]{58}|(/readers: ).*").unwrap()
});

/// Texts by file. What the run prints is among them.
type Outcome = BTreeMap<String, String>;

/// Runs every case in `tests/<feature>/cases.txt`.
pub fn run(feature: &str) {
    let path = checkout("tests").join(feature).join("cases.txt");
    let mut baseline = outcome(&package("")).expect("the config without changes is valid");
    let mut cases = Vec::new();
    for case in format!("\n{}", files::read(&path)).split(&format!("\n{CASE}")).skip(1) {
        let input = case.split(RESULT).next().unwrap().trim_end();
        let result = match outcome(&package(input)) {
            Ok(outcome) if input.starts_with("baseline") => {
                baseline = outcome;
                difference(&Outcome::new(), &baseline)
            }
            Ok(outcome) => difference(&baseline, &outcome),
            Err(errors) => errors,
        };
        cases.push(format!("{CASE}{input}{RESULT}{result}"));
    }
    assert!(!cases.is_empty());
    assert_data_eq!(cases.join("\n"), Data::read_from(&path, None).raw());
}

/// After its title, `input` has the changes to the spec, and then the files of the package.
fn package(input: &str) -> Fleet {
    let fleet = Fleet::new("{}");
    let input = input.replace(HUB, &fleet.hub_key.recipient);
    let mut parts = input.split(PART);
    if let Some((_title, changes)) = parts.next().unwrap().split_once('\n') {
        fleet.set(changes);
    }
    for part in parts {
        let (file, text) = part.split_once('\n').unwrap_or((part, ""));
        fleet.write(&format!("fleet/{file}"), format!("{text}\n"));
    }
    fleet
}

/// Renders, and checks what holds for every render. Returns the errors if it is refused.
fn outcome(fleet: &Fleet) -> Result<Outcome, String> {
    let before = fleet.package();
    let output = fleet.command().run();
    let secrets = secret_values(&before);
    for secret in &secrets {
        assert!(!output.stdout.contains(secret) && !output.stderr.contains(secret), "{output:?}");
    }
    if !output.success() {
        assert_eq!(output.code, Some(1), "{output:?}");
        assert_eq!(fleet.package(), before, "{output:?}");
        return Err(without_keys(&output.stderr, fleet));
    }

    let after = fleet.package();
    assert_eq!(fleet.render().stderr, output.stderr, "a warning stays until it is fixed");
    assert_eq!(fleet.package(), after, "the second run changed a file");
    for secret in &secrets {
        assert_eq!(after.files_containing(secret), [""; 0], "{output:?}");
    }

    let mut outcome = Outcome::new();
    for file in after.changed_since(&before) {
        let text = after.0.get(&file).map_or("", |text| str::from_utf8(text).unwrap());
        outcome.insert(file, without_keys(&decrypted(text, fleet), fleet));
    }
    outcome.insert("(stderr)".into(), without_keys(&output.stderr, fleet));
    outcome.insert("(stdout)".into(), without_keys(&output.stdout, fleet));
    Ok(outcome)
}

fn secret_values(package: &files::Snapshot) -> Vec<String> {
    let mut values = Vec::new();
    for text in package.0.values() {
        let object: serde_json::Value = serde_yaml::from_slice(text).unwrap_or_default();
        for value in object["stringData"].as_object().into_iter().flat_map(|map| map.values()) {
            values.push(yaml::text(value).to_owned());
        }
    }
    values.retain(|value| value.len() >= MIN_SECRET_LENGTH);
    values
}

fn decrypted(text: &str, fleet: &Fleet) -> String {
    if !text.contains("\nsops:\n") {
        return text.to_owned();
    }
    let secret = sops_file::decrypt(text, &fleet.hub_key.identity).unwrap();
    format!("# sealed for the hub\n{}", to_yaml(&secret))
}

/// Replaces what differs from run to run. The record of a key's readers has digests of keys.
fn without_keys(text: &str, fleet: &Fleet) -> String {
    let text =
        text.replace(&fleet.hub_key.recipient, HUB).replace(fleet.root().to_str().unwrap(), "");
    KEYS.replace_all(&text, "$1<key>").into_owned()
}

fn difference(baseline: &Outcome, outcome: &Outcome) -> String {
    let mut text = String::new();
    let mut missing = Vec::new();
    for file in BTreeSet::from_iter(baseline.keys().chain(outcome.keys())) {
        match (baseline.get(file), outcome.get(file)) {
            (old, new) if old == new => {}
            (Some(old), Some(new)) => {
                let patch =
                    DiffOptions::new().set_context_len(2).create_patch(old, new).to_string();
                text += &format!("changed: {file}\n");
                // The first lines name the files. Line numbers would change with the baseline.
                for line in patch.lines().skip(3) {
                    text += if line.starts_with("@@") { " ..." } else { line };
                    text.push('\n');
                }
            }
            (_, Some(new)) if new.is_empty() => {}
            (_, Some(new)) => {
                text += &format!("new: {file}\n");
                text.extend(new.lines().map(|line| format!("+{line}\n")));
            }
            (_, None) => missing.push(file.as_str()),
        }
    }
    if !missing.is_empty() {
        text += &format!("not generated: {}\n", missing.join(", "));
    }
    if text.is_empty() { "no difference\n".to_owned() } else { text }
}
