//! Tells from its lines what a file is meant to be, when it cannot be read as manifests.

use crate::layout::{ItemId, annotation};
use crate::package::{CONFIG_API_VERSION, CONFIG_KIND};

/// The key and value of each line, also within a flow map, that is indented by at most `depth`.
fn fields(text: &str, depth: usize) -> impl Iterator<Item = (&str, &str)> {
    let is_shallow = move |line: &&str| {
        line.len() - line.trim_start().len() <= depth && !line.trim_start().starts_with('#')
    };
    let pairs = text
        .lines()
        .filter(is_shallow)
        .flat_map(|line| line.split(['{', ',', '}']))
        .filter_map(|part| part.split_once(':'));
    pairs.map(|(key, value)| (unquote(key), unquote(value.split('#').next().unwrap_or_default())))
}

fn unquote(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

/// A script or a workflow that mentions the kind does not count.
pub fn is_config(text: &str) -> bool {
    text.contains(CONFIG_KIND) && fields(text, 2).any(|field| field == ("kind", CONFIG_KIND))
}

/// Only such a file is parsed for configs. One with a misspelt kind has our API version.
pub fn may_have_config(text: &str) -> bool {
    text.contains(CONFIG_KIND) || (text.contains(CONFIG_API_VERSION) && !is_generated(text))
}

pub fn is_generated(text: &str) -> bool {
    let has_kind = || fields(text, 2).any(|(key, _)| key == "kind");
    text.contains(annotation::PREFIX)
        && has_kind()
        && fields(text, 8).any(|(key, _)| key.starts_with(annotation::PREFIX))
}

pub fn is_generated_key(text: &str) -> bool {
    let id = format!("{}: {}", annotation::ID, ItemId::KEY);
    text.lines().any(|line| line.trim() == id)
}

/// A Helm template does not count.
pub fn is_manifest(text: &str) -> bool {
    let has = |field: &str| text.lines().any(|line| line.starts_with(field));
    has("apiVersion:") && has("kind:") && !text.contains("{{")
}

#[cfg(test)]
mod tests {
    use super::is_config;

    #[test]
    fn only_a_top_level_kind_makes_a_config() {
        for text in
            ["kind: ClusterBootstrap # a\nspec: [", "{\"kind\": \"ClusterBootstrap\", \"spec\": ["]
        {
            assert!(is_config(text), "{text}");
        }
        for text in [
            "run: yq '.kind == \"ClusterBootstrap\"'",
            "# kind: ClusterBootstrap",
            "a:\n  run: |\n    kind: ClusterBootstrap",
        ] {
            assert!(!is_config(text), "{text}");
        }
    }
}
