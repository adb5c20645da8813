//! A user's text cannot inject a YAML key or a variable substitution.

use serde_json::{Value, json};

use crate::support::fleet::text::*;
use crate::support::fleet::{Fleet, SYNC_FILE, URL};
use crate::support::yaml;

#[test]
fn no_name_ref_url_or_path_can_hold_a_new_line_or_a_substitution() {
    for (suffix, remedy) in [
        (r"\nadded: key", "one line"),
        (r"\radded: key", "one line"),
        ("${password}", "write the value out"),
    ] {
        for (config, field, remedy) in [
            (edited("edge-01", &format!("\"a{suffix}\"")), "metadata.name", "letters"),
            (
                with_cluster(&format!("namespace: \"a{suffix}\"")),
                "spec.cluster.namespace",
                "letters",
            ),
            (with_fleet(&format!("branch: \"a{suffix}\"")), "spec.fleet.branch", remedy),
            (with_fleet(&format!("tag: \"a{suffix}\"")), "spec.fleet.tag", remedy),
            (edited(URL, &format!("\"{URL}{suffix}\"")), "spec.fleet.url", remedy),
            (edited("path: fleet", &format!("path: \"a{suffix}\"")), "spec.fleet.path", remedy),
            (edited(AUTH, &format!("{{copy: \"a{suffix}\"}}")), "spec.fleet.auth.copy", "letters"),
        ] {
            error_at(&config, field).assert_remedy_has(remedy);
        }
    }
}

#[test]
fn a_branch_with_yaml_punctuation_is_unchanged() {
    for branch in ["#1", "a'b\"c", "{a}", "&a", "!a", "a,b", "null", "функция/1"] {
        let fleet = Fleet::from_text(with_fleet(&format!("branch: {}", json!(branch)))).rendered();
        let objects = fleet.documents(SYNC_FILE);
        let source = yaml::find(&objects, "GitRepository", "fleet");
        assert_eq!(source["spec"]["ref"], json!({"branch": branch}));
    }
}

#[test]
fn helm_values_are_unchanged_in_a_step_that_substitutes_nothing() {
    let values = json!({
        "variable": "${password}",
        "lines": "a\nadded: key\n---\nkind: Secret\n",
        "key: with\nlines": " # no comment",
        "word": "no",
    });
    let repository = format!("{{name: a, url: '{URL}', auth: {AUTH}}}");
    let config = with_spec(&format!("argocd: {{values: {values}, repositories: [{repository}]}}"));
    let items = items_from(resource_list(" []", &config));

    let is_release = |item: &&Value| item["spec"]["values"].get("variable").is_some();
    let release = items.iter().find(is_release).expect("no item has the values");
    for (key, value) in values.as_object().unwrap() {
        assert_eq!(&release["spec"]["values"][key], value);
    }
    assert_eq!(release["spec"]["values"].get("added"), None);
    assert_eq!(
        yaml::find(&items, "Kustomization", "edge-01-argocd")["spec"].get("postBuild"),
        None
    );
    assert!(items.iter().any(|item| item["spec"].get("postBuild").is_some()), "no step copies");
}

#[test]
fn a_field_name_cannot_add_a_line_to_stderr() {
    let stderr = Fleet::from_text(with_spec(r#""a\nerror: made up\e[2J": 1"#)).refusal().stderr;
    assert_eq!(stderr.lines().count(), 1, "{stderr}");
    assert!(!stderr.contains('\x1b'));
}
