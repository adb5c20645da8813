//! The Helm values that are merged below a chart's own, because they are in a Secret or come
//! before one.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::api::sops::SECTIONS;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::ObjectExt;
use crate::yaml::{self, Node};

/// The key of a file of values, unless the config names another.
pub const DEFAULT_KEY: &str = "values.yaml";

/// The keys that lead to one value.
#[derive(Clone)]
pub struct TargetPath(Vec<String>);

impl TargetPath {
    /// Keys are joined with `.`, and `\.` is a dot inside a key.
    pub fn parse(text: &str) -> Option<TargetPath> {
        let mut keys = Vec::new();
        let mut key = String::new();
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            match character {
                '.' => keys.push(std::mem::take(&mut key)),
                '\\' => key.push(characters.next().filter(|next| *next == '.')?),
                'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '-' | '/' => key.push(character),
                _ => return None,
            }
        }
        keys.push(key);
        keys.iter().all(|key| !key.is_empty()).then_some(TargetPath(keys))
    }

    /// Whether a value at one of the two replaces a value at the other.
    pub fn overlaps(&self, other: &TargetPath) -> bool {
        self.0.iter().zip(&other.0).all(|(own, others)| own == others)
    }

    pub fn set(&self, values: &mut Node, value: Node) {
        let mut node = values;
        for key in &self.0 {
            node = node.entry(key.as_str());
        }
        *node = value;
    }

    /// Removes whatever would replace a value at this path, if `values` were merged over it.
    pub fn clear(&self, values: &mut Node) {
        let mut node = values;
        for (depth, key) in self.0.iter().enumerate() {
            if depth + 1 == self.0.len() || !node[key].is_map() {
                node.remove(key);
                return;
            }
            node = node.entry(key.as_str());
        }
    }
}

impl fmt::Display for TargetPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys: Vec<String> = self.0.iter().map(|key| key.replace('.', "\\.")).collect();
        f.write_str(&keys.join("."))
    }
}

#[derive(Clone)]
pub enum ValuesSource {
    Clear(Node),
    /// A file of values in a Secret on the hub.
    HubSecret {
        name: String,
        key: String,
        /// Whether the user puts it there, and no step.
        is_provided: bool,
    },
    /// An environment variable of `apply`.
    Env {
        variable: String,
        /// Without one, the variable has a file of values.
        target_path: Option<TargetPath>,
    },
    /// One key of a secret source, for a cluster that has no hub.
    Sealed {
        secret: Node,
        key: String,
        /// Without one, the key has a file of values.
        target_path: Option<TargetPath>,
    },
}

impl ValuesSource {
    /// What changes whenever its values do, as far as the package shows. It has no secret in clear.
    pub fn summary(&self) -> Node {
        match self {
            ValuesSource::Clear(values) => values.clone(),
            ValuesSource::HubSecret { name, key, .. } => format!("{name}/{key}").into(),
            ValuesSource::Env { variable, target_path } => {
                Node::of(&(variable, target_path.as_ref().map(ToString::to_string)))
            }
            ValuesSource::Sealed { secret, key, target_path } => {
                let mut parts = vec![Node::from(key)];
                parts.extend(target_path.as_ref().map(|path| path.to_string().into()));
                if secret.is_sealed() {
                    parts.extend(SECTIONS.map(|section| secret[section][key].clone()));
                }
                Node::List(parts)
            }
        }
    }
}

/// How `apply` gets at secret values.
pub trait SecretReader {
    /// Decrypts a Secret, and returns it with all its values under `data`.
    fn open(&self, secret: &Node) -> Result<Node, Diagnostic>;
    fn variable(&self, name: &str) -> Result<String, Diagnostic>;
}

pub struct OpenValues {
    /// All of a chart's values, in clear.
    pub values: Node,
    /// A Secret with each value that came from one, for hiding them in helm's messages.
    pub secret: Node,
}

impl OpenValues {
    /// Whether a release's `live` values have each of the secret ones that are in effect.
    pub fn has_secrets_in(&self, live: &Node) -> bool {
        let [mut wanted, mut present] = [Vec::new(), Vec::new()];
        collect_scalars(&self.values, &mut wanted);
        collect_scalars(live, &mut present);
        let mut secrets =
            self.secret["stringData"].entries().iter().map(|(_, value)| value.text().to_owned());
        secrets.all(|secret| present.contains(&secret) || !wanted.contains(&secret))
    }
}

/// Merges in the order of helm-controller: each source, and then the chart's `own` values.
pub(super) fn open(
    sources: &[ValuesSource],
    own: Option<&Node>,
    reader: &dyn SecretReader,
) -> Result<OpenValues, Diagnostic> {
    let mut values = Node::Map(Vec::new());
    let mut hidden = Vec::new();
    for source in sources {
        let opened = match source {
            ValuesSource::Clear(clear) => {
                values.merge(clear);
                continue;
            }
            ValuesSource::HubSecret { .. } => unreachable!("only a cluster with a hub has these"),
            ValuesSource::Env { variable, target_path } => {
                let place = format!("the variable {variable}");
                values_in(Some(reader.variable(variable)?), target_path.as_ref(), &place)?
            }
            ValuesSource::Sealed { secret, key, target_path } => {
                let place = format!("`{key}` of the Secret {}", secret.name());
                values_in(clear_text(&reader.open(secret)?, key), target_path.as_ref(), &place)?
            }
        };
        collect_scalars(&opened, &mut hidden);
        values.merge(&opened);
    }
    if let Some(own) = own {
        values.merge(own);
    }
    let secret = Node::pairs([("stringData", Node::pairs(hidden.into_iter().enumerate()))]);
    Ok(OpenValues { values, secret })
}

fn values_in(
    text: Option<String>,
    target_path: Option<&TargetPath>,
    place: &str,
) -> Result<Node, Diagnostic> {
    let invalid = |why: &str| {
        let remedy = "put a file of values in it, or say with `targetPath` where its value goes";
        Diagnostic::new(
            Code::INVALID_SECRET,
            format!("cannot read Helm values from {place}: {why}"),
            remedy,
        )
    };
    let text = text.ok_or_else(|| invalid("it is missing, or is not UTF-8 text"))?;
    let Some(path) = target_path else {
        return parse_file(&text).ok_or_else(|| invalid("it is not a YAML map"));
    };
    let mut values = Node::Null;
    path.set(&mut values, text.into());
    Ok(values)
}

/// One value of a Secret that is not sealed.
pub fn clear_text(secret: &Node, key: &str) -> Option<String> {
    if let Some(text) = secret["stringData"][key].as_str() {
        return Some(text.to_owned());
    }
    let encoded = secret["data"][key].as_str()?.replace(['\r', '\n'], "");
    String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()
}

/// A file of values from a Secret. The parser's error is dropped, since it could quote the text.
pub fn parse_file(text: &str) -> Option<Node> {
    match yaml::parse(text).ok()? {
        Node::Null => Some(Node::Map(Vec::new())),
        values @ Node::Map(_) => Some(values),
        _ => None,
    }
}

fn collect_scalars(node: &Node, found: &mut Vec<String>) {
    found.extend(node.as_str().map(str::to_owned));
    for child in node.items().iter().chain(node.entries().iter().map(|(_, value)| value)) {
        collect_scalars(child, found);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct InClear;

    impl SecretReader for InClear {
        fn open(&self, secret: &Node) -> Result<Node, Diagnostic> {
            Ok(secret.clone())
        }

        fn variable(&self, name: &str) -> Result<String, Diagnostic> {
            Ok(name.to_owned())
        }
    }
    use crate::yaml::parse;

    #[test]
    fn a_path_has_keys_and_nothing_else() {
        assert_eq!(TargetPath::parse(r"a.b\.c/d").unwrap().0, ["a", "b.c/d"]);
        for invalid in ["", "a.", "a..b", "a[0]", r"a\b", "a,b", "${a}"] {
            assert!(TargetPath::parse(invalid).is_none(), "{invalid}");
        }
    }

    #[test]
    fn clearing_a_path_removes_only_what_would_replace_its_value() {
        for (values, left) in [
            ("{a: {b: '', c: 1}}", "{a: {c: 1}}"),
            ("{a: null, c: 1}", "{c: 1}"),
            ("{c: {b: 1}}", "{c: {b: 1}}"),
        ] {
            let mut values = parse(values).unwrap();
            TargetPath::parse("a.b").unwrap().clear(&mut values);
            assert_eq!(values, parse(left).unwrap());
        }
    }

    #[test]
    fn later_values_win_and_a_placed_value_stays_text() {
        let secret = parse("stringData: {file: '{a: secret, b: secret, c: secret}', pin: '007'}");
        let sealed = |key: &str, target_path| ValuesSource::Sealed {
            secret: secret.as_ref().unwrap().clone(),
            key: key.to_owned(),
            target_path,
        };
        let sources = [
            ValuesSource::Clear(parse("{a: first, z: first}").unwrap()),
            sealed("file", None),
            sealed("pin", TargetPath::parse("c.pin")),
        ];
        let own = parse("{b: own}").unwrap();
        let opened = open(&sources, Some(&own), &InClear).unwrap();
        assert_eq!(opened.values, parse("{a: secret, z: first, b: own, c: {pin: '007'}}").unwrap());
        assert_eq!(opened.secret["stringData"]["3"].text(), "007");
    }
}
