//! The label that says which chart and values `apply` gave a release.

use crate::api::names::short_hash;
use crate::plan::Chart;
use crate::yaml;

/// Releases store it, so a change to the hashed text would upgrade them all.
pub fn digest(chart: &Chart) -> String {
    digest_with(chart, quote)
}

pub fn matches(chart: &Chart, label: &str) -> bool {
    label == digest(chart) || label == digest_with(chart, quote_as_in_format_2)
}

fn digest_with(chart: &Chart, quote: fn(&str) -> String) -> String {
    let mut values = match &chart.values {
        Some(values) => format!("Some({})", quote(&yaml::to_json(values))),
        None => "None".to_owned(),
    };
    for source in &chart.values_from {
        values += &yaml::to_json(&source.summary());
    }
    let [repository, name, version] =
        [&chart.repository, &chart.name, &chart.version].map(|text| quote(text));
    format!("d{}", short_hash(&format!("({repository}, {name}, {version}, {values})")))
}

fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Format 2 also escaped combining and invisible characters. Which those are depends on Rust's
/// Unicode tables, so this form is only recognised, and never written.
fn quote_as_in_format_2(text: &str) -> String {
    let mut quoted = String::new();
    for character in quote(text).chars() {
        if character.is_ascii() {
            quoted.push(character);
        } else {
            quoted.extend(character.escape_debug());
        }
    }
    quoted
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A chart of tests/upgrade/format-2/direct.txtar, which has the expected labels.
    fn chart(version: &str, values: Option<&str>) -> Chart {
        Chart {
            repository: "http://127.0.0.1:18473/charts".into(),
            name: "addon".into(),
            version: version.into(),
            release: "any".into(),
            namespace: "any".into(),
            values: values.map(|text| yaml::parse(text).unwrap()),
            values_from: Vec::new(),
            auth_secret: None,
            wait: true,
            ..Chart::default()
        }
    }

    #[test]
    fn the_digest_is_the_one_that_releases_store() {
        let values = r#"{text: "it's \"a\\b\"\n\tcafé", port: 6443, list: [true, null]}"#;
        assert_eq!(digest(&chart("1.0.0", None)), "d9a085a0d");
        assert_eq!(digest(&chart("1.0.0", Some(values))), "d1fd21d4e");
        assert_eq!(digest(&chart("1.1.0", Some(values))), "d09529bbd");
    }

    #[test]
    fn a_stored_digest_of_combining_characters_is_recognised() {
        let values = r#"{namespace: later, mark: "e\u0301 \u00a0 \u0e49"}"#;
        assert!(matches(&chart("1.0.x", Some(values)), "d8f37008c"));
        assert!(!matches(&chart("1.1.x", Some(values)), "d8f37008c"));
    }
}
