//! Property tests, with a fixed seed.

use std::fmt::Debug;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::support::fleet::sealed_auth;
use crate::support::fleet::text::HUB;
use crate::support::objects::{config_map, merge, secret, to_yaml};
use crate::support::repo::Repo;
use crate::support::stream::{Response, block_list, example, in_file};
use crate::support::tools::{function, tool};
use crate::support::yaml::{self, elements};

/// Text that YAML 1.1 does not parse as a string.
const LOOKALIKES: &str = "y N yes No ON off true False null Null ~ 1.10 1e3 0755 0o17 0x1F 0X1F 0b1 \
    1_000 1:30 +1 -0 .5 .inf .NaN 2024-01-01 2024-01-01T10:00:00Z = << --- ... - ? a: #a *a &a !a %a";

fn for_all<T: Debug>(cases: u32, values: impl Strategy<Value = T>, property: impl Fn(T)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&values, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap();
}

fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![
        select(Vec::from_iter(LOOKALIKES.split(' '))).prop_map(str::to_owned),
        "[-+0-9._:eExob]{1,6}",
        "[ -~]{0,12}",
        "[a #:'\"\\\\\n\t-]{1,10}",
        "[a \n\r\u{0}\u{1b}\u{7f}\u{85}\u{a0}\u{2028}\u{feff}é😀]{1,6}",
    ]
}

/// One item of a block list, in one of the styles that people and tools write.
fn any_item() -> impl Strategy<Value = String> {
    let comment = prop_oneof![Just(String::new()), "  # [ -~]{0,12}\n"];
    (btree_map("[a-z]{1,4}", any_text(), 0..4), 0..4, comment).prop_map(|(data, style, comment)| {
        let mut object = config_map("", "mine");
        object["data"] = json!(data);
        let flow = || yaml::stream(std::slice::from_ref(&object)).replacen("---\n", "", 1);
        // Line separators would end the indentation below.
        let block = || to_yaml(&object).replace(['\u{85}', '\u{2028}'], "");
        let (opening, body) = match style {
            0 => ("- ", flow()),
            1 => ("- ", block()),
            2 => ("- # note\n  ", block()),
            _ => ("- &item\n  ", block()),
        };
        format!("{opening}{}\n{comment}", body.trim_end_matches('\n').replace('\n', "\n  "))
    })
}

fn any_spec() -> impl Strategy<Value = Value> {
    let options = vec![
        json!({"fleet": {"auth": {"copy": null, "seal": "git"}}}),
        json!({"fleet": {"tag": "1.10", "path": "a/b"}}),
        json!({"cluster": {"name": "no", "namespace": "on"}}),
        json!({"cluster": {"key": "none"}}),
        json!({"cluster": {"platform": "openshift", "labels": {"y": "0755"}}}),
        json!({"cluster": {"state": "suspended"}}),
        json!({"flux": {"registry": "registry.example.com/flux", "interval": "1h"}}),
        json!({"secrets": [{"name": "again", "namespace": "apps", "from": {"seal": "git"}}]}),
    ];
    proptest::sample::subsequence(options, 0..=5).prop_map(|chosen| {
        let mut spec = example(json!({}))["spec"].take();
        for changes in chosen {
            merge(&mut spec, changes);
        }
        spec
    })
}

/// As kubectl reads an object: by the rules of YAML 1.1.
fn read_by_kubectl(document: &str) -> Value {
    let print = ["patch", "--local", "-f", "-", "--type=merge", "-p", "{}", "-o", "json"];
    serde_json::from_str(&tool("kubectl").args(print).stdin(document).succeeds().stdout).unwrap()
}

#[test]
fn any_items_pass_byte_for_byte() {
    for_all(64, (vec(any_item(), 1..6), select(vec!["", "  ", "    "])), |(items, indent)| {
        let lines = items.concat();
        let items: String =
            lines.split_inclusive('\n').map(|line| format!("{indent}{line}")).collect();
        let input = block_list(&example(json!({})), &items);
        let response = Response::of(function(&input).succeeds());
        assert!(response.output.stdout.contains(&items), "{}", response.output.stdout);
        assert!(response.items.starts_with(elements(&yaml::document(&input)["items"])));
    });
}

#[test]
fn a_second_run_returns_the_bytes_of_the_first() {
    for_all(48, (any_spec(), any_text()), |(spec, token)| {
        let mut config = example(json!({}));
        config["spec"] = spec;
        config["spec"]["allow"] = json!({"clear-secret": ["git.yaml"]});
        let input = in_file("git.yaml", secret("", "git", json!({"bearerToken": token})));
        let item = yaml::stream(&[input]).replacen("---\n", "- ", 1);
        let first = function(block_list(&config, &item)).succeeds().stdout;
        assert_eq!(function(&first).succeeds().stdout, first);
    });
}

#[test]
fn any_sealed_value_opens_as_itself() {
    for_all(8, btree_map("[a-cA-B0-9_][a-c0-9._-]{0,2}", any_text(), 20), |mut values| {
        values.insert("bearerToken".into(), "t".into());
        let input = in_file("git.yaml", secret("", "git", json!(values)));
        let item = yaml::stream(&[input]).replacen("---\n", "- ", 1);
        let input = block_list(&example(sealed_auth()), &item);
        let response = Response::of(function(input).succeeds());
        let copy = yaml::stream(&[yaml::find(&response.items, "Secret", "fleet-auth").clone()]);
        assert_eq!(HUB.decrypt(&copy)["stringData"], json!(values));
    });
}

/// Has `chart_step` render a config that holds the strings, and reads them back from its output.
fn assert_read_back(mut strings: Vec<String>, chart_step: impl Fn(&Repo) -> String) {
    strings.extend(LOOKALIKES.split(' ').map(str::to_owned));
    // Helm values take any string.
    let chart = json!({"name": "texts", "repo": "https://charts.example.com", "version": "1.0.0", "namespace": "a", "values": {"texts": strings}});
    let repo = Repo::empty();
    repo.write("bootstrap.yaml", yaml::stream(&[example(json!({"charts": [chart]}))]));
    let stream = chart_step(&repo);
    let release = stream.split("\n---\n").find(|document| document.contains("kind: HelmRelease"));
    assert_eq!(read_by_kubectl(release.unwrap())["spec"]["values"]["texts"], json!(strings));
}

mod with_tools {
    use super::*;
    use crate::support::files::Snapshot;

    const CHART_STEP: &str = "bootstrap/edge-01/texts";

    #[test]
    fn any_string_reads_back_as_itself_under_yaml_1_1() {
        for_all(4, vec(any_text(), 250), |strings| {
            assert_read_back(strings, |repo| {
                repo.render(".").succeeds();
                let files = Snapshot::of(&repo.path(CHART_STEP)).0.into_values();
                Vec::from_iter(files.map(|bytes| String::from_utf8(bytes).unwrap())).join("---\n")
            });
        });
    }

    #[test]
    fn any_string_reads_back_as_itself_after_kpt_and_kustomize() {
        for_all(4, vec(any_text(), 250), |mut strings| {
            // kustomize fails on the first and folds the second, however they are written.
            strings.retain(|string| !string.contains(['\u{7f}', '\u{85}']));
            assert_read_back(strings, |repo| {
                let eval = "fn eval fleet --exec bootstrap-cluster --fn-config bootstrap.yaml";
                repo.write("fleet/README", "").tool("kpt").args(eval.split(' ')).succeeds();
                let folder = format!("fleet/{CHART_STEP}");
                let create = repo.tool("kustomize").args(["create", "--autodetect"]);
                create.cwd(repo.path(&folder)).succeeds();
                repo.kustomize_build(&folder).succeeds().stdout
            });
        });
    }

    #[test]
    fn a_cluster_named_no_on_the_branch_1_10_keeps_both_names() {
        let repo = Repo::empty();
        let config =
            to_yaml(&example(json!({"cluster": {"name": "NAME"}, "fleet": {"branch": "BRANCH"}})));
        repo.write("bootstrap.yaml", config.replace("NAME", "no").replace("BRANCH", "1.10"));
        repo.render(".").succeeds();
        let sync = repo.read("bootstrap/no/sync/sync.yaml");
        let source = read_by_kubectl(sync.split("---\n").next().unwrap());
        assert_eq!(source["spec"]["ref"]["branch"], "1.10");
        assert_eq!(source["metadata"]["annotations"]["bootstrap.fn.kpt.dev/cluster"], "no");
    }
}
