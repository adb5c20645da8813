//! Whether a patch's `target` selects an object, by kustomize's rules.

use regex_lite::Regex;

use crate::krm::{Identity, ObjectExt};
use crate::yaml::Node;

const PATTERNS: [&str; 5] = ["group", "version", "kind", "namespace", "name"];
const SELECTORS: [(&str, &str); 2] =
    [("labelSelector", "labels"), ("annotationSelector", "annotations")];

pub struct Target {
    /// In the order of `PATTERNS`.
    patterns: Vec<Option<Pattern>>,
    requirements: Vec<Requirement>,
    /// What every name that it selects starts with.
    name_prefix: String,
}

/// Something that an object must have for a target to select it.
#[derive(PartialEq, Eq, Hash)]
pub enum LookupKey {
    NamePrefix(String),
    Label { key: String, value: String },
}

impl LookupKey {
    pub fn all_of(object: &Node) -> Vec<LookupKey> {
        let name = object.name();
        let prefixes = (0..=name.len()).filter_map(|length| name.get(..length));
        let mut keys: Vec<_> =
            prefixes.map(|prefix| LookupKey::NamePrefix(prefix.to_owned())).collect();
        for (key, value) in object["metadata"]["labels"].entries() {
            keys.push(LookupKey::Label { key: key.to_string(), value: value.text().to_owned() });
        }
        keys
    }
}

enum Pattern {
    Exact(String),
    Regex(Regex),
}

struct Requirement {
    /// `labels` or `annotations`.
    map: &'static str,
    key: String,
    /// `None` asks only whether the key exists.
    values: Option<Vec<String>>,
    is_negated: bool,
}

impl Target {
    /// The error is the name of an invalid field.
    pub fn parse(target: &Node) -> Result<Target, &'static str> {
        let pattern = |field: &'static str| match target[field].text() {
            "" => Ok(None),
            text if text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-') => {
                Ok(Some(Pattern::Exact(text.to_owned())))
            }
            text => Regex::new(&format!("^(?:{text})$"))
                .map(|regex| Some(Pattern::Regex(regex)))
                .map_err(|_| field),
        };
        let mut requirements = Vec::new();
        for (field, map) in SELECTORS {
            for term in terms(target[field].text()) {
                requirements.push(Requirement::parse(term, map).ok_or(field)?);
            }
        }
        Ok(Target {
            patterns: PATTERNS.into_iter().map(pattern).collect::<Result<_, _>>()?,
            requirements,
            name_prefix: literal_prefix(target["name"].text()).to_owned(),
        })
    }

    pub fn lookup_key(&self) -> LookupKey {
        if self.name_prefix.is_empty() {
            for Requirement { map, key, values, is_negated } in &self.requirements {
                if let ("labels", Some([value]), false) = (*map, values.as_deref(), is_negated) {
                    return LookupKey::Label { key: key.clone(), value: value.clone() };
                }
            }
        }
        LookupKey::NamePrefix(self.name_prefix.clone())
    }

    pub fn selects(&self, object: &Node) -> bool {
        let Identity { group, kind, namespace, name } = Identity::of(object);
        let version = object.api_version().rsplit('/').next().unwrap_or_default();
        let matches = |(pattern, text): (&Option<Pattern>, &str)| match pattern {
            None => true,
            Some(Pattern::Exact(wanted)) => wanted == text,
            Some(Pattern::Regex(regex)) => regex.is_match(text),
        };
        self.patterns.iter().zip([&group, version, &kind, &namespace, &name]).all(matches)
            && self.requirements.iter().all(|requirement| requirement.holds(&object["metadata"]))
    }
}

/// Splits at the commas outside parentheses.
fn terms(selector: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    let is_separator = move |c: char| {
        is_inside = (is_inside || c == '(') && c != ')';
        c == ',' && !is_inside
    };
    selector.split(is_separator).map(str::trim).filter(|term| !term.is_empty())
}

impl Requirement {
    fn parse(term: &str, map: &'static str) -> Option<Requirement> {
        let operators =
            [("!=", true), ("==", false), ("=", false), (" notin ", true), (" in ", false)];
        let found = operators
            .iter()
            .find_map(|(operator, is_negated)| Some((term.split_once(operator)?, *is_negated)));
        let (key, values, is_negated) = match found {
            Some(((key, values), is_negated)) => {
                let values = values.trim().trim_matches(['(', ')']).split(',');
                (
                    key.trim(),
                    Some(values.map(|value| value.trim().to_owned()).collect()),
                    is_negated,
                )
            }
            None => (term.trim_start_matches('!').trim(), None, term.starts_with('!')),
        };
        super::names::is_label_key(key).then(|| Requirement {
            map,
            key: key.to_owned(),
            values,
            is_negated,
        })
    }

    fn holds(&self, metadata: &Node) -> bool {
        let is_listed = |value: &str| {
            self.values.as_ref().is_none_or(|values| values.iter().any(|each| each == value))
        };
        metadata[self.map][&self.key].as_str().is_some_and(is_listed) != self.is_negated
    }
}

/// The text that every match of a regular expression starts with. It may be shorter than it could be.
fn literal_prefix(pattern: &str) -> &str {
    if pattern.contains('|') {
        return "";
    }
    match pattern.find(|c: char| !c.is_ascii_alphanumeric() && c != '-') {
        None => pattern,
        // The character before a quantifier may be missing.
        Some(end) if pattern[end..].starts_with(['?', '*', '{']) => {
            &pattern[..end.saturating_sub(1)]
        }
        Some(end) => &pattern[..end],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::parse;

    #[test]
    fn names_are_anchored_and_every_kind_of_label_requirement_works() {
        let object = parse(
            "{apiVersion: a.b/v1, kind: Thing, metadata: {name: web-1, labels: {tier: gold}}}",
        )
        .unwrap();
        for (target, expected) in [
            ("{}", true),
            ("{group: a.b, version: v1, kind: Thing, name: 'web-.*'}", true),
            ("{name: web}", false),
            ("{name: 'x|eb-1'}", false),
            ("{labelSelector: 'tier in (a, gold), !zone, tier!=b, tier'}", true),
            ("{labelSelector: 'tier notin (a,gold)'}", false),
            ("{annotationSelector: tier=gold}", false),
        ] {
            assert_eq!(
                Target::parse(&parse(target).unwrap()).unwrap().selects(&object),
                expected,
                "{target}"
            );
        }
        assert_eq!(Target::parse(&parse("{name: '('}").unwrap()).err(), Some("name"));
        assert_eq!(
            Target::parse(&parse("{labelSelector: 'a: b'}").unwrap()).err(),
            Some("labelSelector")
        );
    }

    #[test]
    fn an_object_has_the_lookup_key_of_each_target_that_selects_it() {
        let object =
            crate::yaml::parse("{metadata: {name: edge-1-sync, labels: {site: a}}}").unwrap();
        let names = [
            "edge-1-sync",
            "edge-1-.*",
            "edges?-1-sync",
            "edgex*-1.*",
            "edgex{0,1}-.*",
            "x|edge.*",
            ".*",
            "(?i)EDGE.*",
        ];
        let targets = names.map(|name| Node::pairs([("name", name)])).into_iter().chain(
            ["site=a", "site in (b,a)", "site!=b", "!canary"]
                .map(|labels| Node::pairs([("labelSelector", labels)])),
        );
        for target in targets {
            let parsed = Target::parse(&target).unwrap();
            assert!(parsed.selects(&object), "{target:?}");
            assert!(LookupKey::all_of(&object).contains(&parsed.lookup_key()), "{target:?}");
        }
    }
}
