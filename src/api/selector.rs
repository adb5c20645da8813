//! Whether a patch's `target` selects an object, by kustomize's rules.

use regex_lite::Regex;

use crate::krm::Identity;
use crate::yaml::Node;

const PATTERNS: [&str; 5] = ["group", "version", "kind", "namespace", "name"];
const SELECTORS: [(&str, &str); 2] =
    [("labelSelector", "labels"), ("annotationSelector", "annotations")];

pub struct Target {
    /// In the order of `PATTERNS`.
    patterns: Vec<Option<Pattern>>,
    requirements: Vec<Requirement>,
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
        })
    }

    pub fn selects(&self, object: &Node) -> bool {
        let Identity { group, kind, namespace, name } = Identity::of(object);
        let version = object["apiVersion"].text().rsplit('/').next().unwrap_or_default();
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
}
