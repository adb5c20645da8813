use crate::diagnostic::Code;
use crate::testing::{Files, Render, render};
use crate::yaml;

const LISTING: &str = "kustomization.yaml";
const HUB_FILE: &str = "hub/a.yaml";
const MINE: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: mine, namespace: x}}\n";
const NONE: [&str; 0] = [];

/// `more` are further fields of the spec. The clusters have no key, so every render is the same.
fn render_clusters(clusters: &str, more: &str, files: &Files) -> Render {
    let common = "fleet: {url: 'https://example.com/fleet.git'}";
    let clusters = clusters.replace("{name:", "{key: none, name:");
    render(&format!("{{{common}, clusters: [{clusters}], {more}}}"), files)
}

fn rendered(clusters: &str, more: &str) -> Files {
    let first = render_clusters(clusters, more, &Files::new());
    assert_eq!(first.errors, []);
    first.files
}

fn listed(files: &Files) -> Vec<String> {
    let listing = yaml::parse(&files[LISTING]).unwrap();
    listing["resources"].items().iter().map(|entry| entry.text().to_owned()).collect()
}

#[test]
fn a_second_render_touches_no_item() {
    let files = rendered("{name: a}, {name: b}", "");
    assert_eq!(render_clusters("{name: a}, {name: b}", "", &files).changed, NONE);
}

#[test]
fn a_changed_field_replaces_only_the_items_that_follow_from_it() {
    let files = rendered("{name: a}, {name: b}", "");
    let changed = "{name: a, overrides: {flux: {version: v2.8.1}}}, {name: b}";
    assert_eq!(render_clusters(changed, "", &files).changed, [HUB_FILE]);
}

#[test]
fn an_item_that_was_edited_or_moved_by_hand_is_put_back() {
    let original = rendered("{name: a}", "");
    let mut edited = original.clone();
    edited.insert(HUB_FILE.into(), original[HUB_FILE].replace("prune: true", "prune: false"));
    assert_ne!(edited, original);
    assert_eq!(render_clusters("{name: a}", "", &edited).files, original);

    let mut moved = original.clone();
    let text = moved.remove("clusters/a/apps.yaml").unwrap();
    moved.insert("clusters/a/other.yaml".into(), text);
    assert_eq!(render_clusters("{name: a}", "", &moved).files, original);
}

#[test]
fn an_item_that_is_no_longer_generated_goes_and_the_users_item_in_its_file_stays() {
    const FILE: &str = "clusters/a/jobs.yaml";
    let mut files = rendered("{name: a}", "flux: {kustomizations: [{name: jobs, path: jobs}]}");
    *files.get_mut(FILE).unwrap() += &format!("---\n{MINE}");
    assert_eq!(render_clusters("{name: a}", "flux: {}", &files).files[FILE].trim(), MINE.trim());
}

#[test]
fn a_cluster_that_the_run_does_not_name_keeps_its_items_and_its_line() {
    let files = rendered("{name: a}, {name: b}", "");
    assert_eq!(render_clusters("{name: a}", "", &files).changed, NONE);
}

#[test]
fn the_listing_gains_and_loses_hub_files_around_the_users_lines() {
    let mut files = rendered("{name: b}", "");
    files.insert("mine.yaml".into(), MINE.into());
    *files.get_mut(LISTING).unwrap() += "- mine.yaml # why\n";
    let files = render_clusters("{name: a}, {name: b, state: absent}, {name: c}", "", &files).files;
    assert_eq!(listed(&files), [HUB_FILE, "hub/c.yaml", "mine.yaml"]);
    assert!(files[LISTING].ends_with("- mine.yaml # why\n"));
}

#[test]
fn two_items_with_one_id_are_an_error_that_names_both_files() {
    let mut files = rendered("{name: a}", "");
    files.insert("copy.yaml".into(), files["clusters/a/apps.yaml"].clone());
    let errors = render_clusters("{name: a}", "", &files).errors;
    assert_eq!(errors[0].code, Some(Code::TWO_OWNERS));
    assert!(errors[0].cause.starts_with("clusters/a/apps.yaml and copy.yaml both"), "{errors:?}");
}
