//! A file renders the same whatever encoding, line endings or layout it was saved with.

use serde_json::json;

use crate::support::fleet::text::*;
use crate::support::fleet::{CONFIG, Fleet, URL};
use crate::support::yaml;

const ITEM: &str = "
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: mine
  data:
    greeting: grüß dich";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

fn saved_forms(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = clean.replace('\n', "\r\n");
    let json = yaml::document(clean);
    let comments = clean.replace('\n', " # note: [a\n\n# kind: Other\n");
    vec![
        ("UTF-16 from PowerShell", utf16(&crlf, u16::to_le_bytes)),
        ("big-endian UTF-16", utf16(clean, u16::to_be_bytes)),
        ("a BOM", format!("\u{feff}{clean}").into()),
        ("a BOM, a marker and CRLF", format!("\u{feff}---\r\n{crlf}").into()),
        ("CRLF", crlf.into()),
        ("both markers", format!("---\n{clean}...\n").into()),
        ("a marker at the end", format!("{clean}---\n").into()),
        ("a directive", format!("%YAML 1.1\n---\n{clean}").into()),
        ("comments", format!("# first\n{comments}").into()),
        ("trailing spaces", clean.replace('\n', "  \n").into()),
        ("an indented document", indented(clean).into()),
        ("no final newline", clean.trim_end().into()),
        ("JSON on one line", json.to_string().into()),
        ("JSON with tabs", format!("{json:#}").replace("  ", "\t").into()),
    ]
}

#[test]
fn a_config_file_renders_the_same_however_it_was_saved_and_stays_as_it_is() {
    let clean = generated(config());
    for (form, bytes) in saved_forms(&config()) {
        let fleet = Fleet::from_text(&bytes).rendered();
        assert_eq!(fleet.snapshot().0[CONFIG], bytes, "{form}");
        assert_eq!(fleet.remove(CONFIG).snapshot(), clean, "{form}");
    }
}

#[test]
fn a_resource_list_renders_the_same_items_however_it_was_saved() {
    let list = resource_list(ITEM, &config());
    let clean = items_from(&list);
    assert_eq!(yaml::find(&clean, "ConfigMap", "mine")["data"]["greeting"], "grüß dich");
    for (form, bytes) in saved_forms(&list) {
        assert_eq!(items_from(bytes), clean, "{form}");
    }
}

#[test]
fn a_secret_source_seals_to_the_same_values_however_it_was_saved() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: git\n\
                  stringData:\n  username: robot\n  password: pässword\n";
    for (form, bytes) in saved_forms(secret) {
        let fleet = Fleet::from_text(edited(AUTH, "{seal: git}"));
        fleet.write("fleet/git.yaml", bytes);
        fleet.render();
        let opened = HUB.decrypt(&fleet.read("fleet/git.yaml"));
        let expected = json!({"username": "robot", "password": "pässword"});
        assert_eq!(opened["stringData"], expected, "{form}");
    }
}

#[test]
fn a_checkout_with_crlf_line_ends_needs_no_new_render() {
    let fleet = Fleet::from_text(with_generated_key()).rendered();
    for path in fleet.snapshot().paths() {
        fleet.replace(path, "\n", "\r\n");
    }
    fleet.command().arg("--check").succeeds();
}

#[test]
fn items_may_be_indented_or_in_flow_style_or_come_last() {
    let clean = items_from(resource_list(ITEM, &config()));
    let flow = "{apiVersion: v1, kind: ConfigMap,\n    metadata: {name: mine}, data: {greeting: grüß dich}}";
    for items in [indented(ITEM), format!(" [{flow}]"), format!("\n- # why\n  {flow}")] {
        assert_eq!(items_from(resource_list(&items, &config())), clean, "{items}");
    }
    let last = format!("functionConfig:\n{}{LIST_HEADER}items:{ITEM}", indented(&config()));
    assert_eq!(items_from(last), clean);
}

#[test]
fn empty_and_null_items_mean_an_empty_list() {
    let clean = items_from(resource_list(" []", &config()));
    yaml::find(&clean, "Kustomization", "edge-01-sync");
    for items in ["", " null", " ~", " [ ] # none"] {
        assert_eq!(items_from(resource_list(items, &config())), clean, "{items:?}");
    }
}

#[test]
fn anchors_and_merge_keys_work_inside_a_config() {
    let plain = with_spec(&format!("flux: {{sources: [{{name: more, url: '{URL}', tag: v1}}]}}"));
    let source = "{<<: {name: more, tag: overridden}, url: *url, tag: v1}";
    let merged = with_spec(&format!("flux: {{sources: [{source}]}}"));
    assert_eq!(generated(merged.replacen("url: ", "url: &url ", 1)), generated(plain));
}

#[test]
fn anchors_and_merge_keys_reach_across_items_and_into_the_config() {
    let items = format!(
        "
- &first
  apiVersion: v1
  kind: ConfigMap
  metadata: {{name: one}}
  data: {{url: &url '{URL}'}}
- <<: *first
  metadata: {{name: two}}"
    );
    let output = items_from(resource_list(&items, &edited(URL, "*url")));
    assert_eq!(output[2..], items_from(resource_list(" []", &config())));
    assert_eq!(output[1]["<<"], output[0]);
}
