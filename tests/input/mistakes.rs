//! Every mistake at once, each once, with its file, field, cause and remedy.

use crate::sample::*;
use crate::support::repo::Repo;
use crate::support::tools::{bootstrap_cluster, function};
use crate::support::yaml::{self, elements, text};

const FIELDS: [&str; 6] = [
    "metadata.name",
    "spec.cluster.platform",
    "spec.fleet.brnch",
    "spec.flux.interval",
    "spec.flux.kustomizations[0].dependsOn",
    "spec.secrets[0].from.seal",
];

fn config_with_six_mistakes() -> String {
    with_cluster("platform: openshit").replace("edge-01", "Edge_01")
        + "    brnch: main
  flux:
    interval: 10
    kustomizations: [{name: one, path: a, dependsOn: [nothing]}]
  secrets: [{name: a, namespace: b, from: {seal: missing}}]
"
}

#[test]
fn all_mistakes_come_in_one_run_one_line_each() {
    let stderr = refusal_of(&package(config_with_six_mistakes()));
    let mut fields: Vec<_> = stderr
        .lines()
        .map(|line| {
            let rest = line.strip_prefix("error: bootstrap.yaml: ").expect(line);
            let (field, message) = rest.split_once(": ").expect(line);
            assert!(message.contains("; "), "no remedy in {line}");
            field
        })
        .collect();
    fields.sort_unstable();
    assert_eq!(fields, FIELDS);
}

#[test]
fn the_function_puts_each_mistake_in_results_and_leaves_the_items_alone() {
    let item = "\n- {apiVersion: v1,   kind: ConfigMap, metadata: {name: mine}} # kept";
    let path = "annotations:\n    internal.config.kubernetes.io/path: bootstrap.yaml";
    let config = config_with_six_mistakes().replace("annotations:", path);
    let output = assert_stops(function(resource_list(item, &config)), "error: bootstrap.yaml: ");
    assert!(output.stdout.contains(item));
    let list = yaml::document(&output.stdout);
    assert_eq!(elements(&list["items"]).len(), 1);
    let mut fields = Vec::new();
    for result in elements(&list["results"]) {
        assert_eq!(result["severity"], "error");
        assert_eq!(result["file"]["path"], "bootstrap.yaml");
        output.assert_stderr_has(text(&result["message"]));
        fields.push(text(&result["field"]["path"]));
    }
    fields.sort_unstable();
    assert_eq!(fields, FIELDS);
}

#[test]
fn a_misspelt_field_or_word_gets_a_suggestion_and_no_second_error() {
    for (config, field, meant) in [
        (with_generated_key().replace("recipients", "recipent"), "hub.recipent", "recipients"),
        (edited("url:", "URL:"), "fleet.URL", "url"),
        (edited("  fleet:", "  flete:"), "flete", "fleet"),
        (with_spec("flux: {profiles: {app: []}}"), "flux.profiles.app", "apps"),
        (with_cluster("state: suspend"), "cluster.state", "suspended"),
    ] {
        assert_refused(&config, &format!("spec.{field}"), &format!("did you mean `{meant}`?"));
    }
}

#[test]
fn a_misspelt_reference_gets_a_suggestion() {
    let sources = format!("sources: [{{name: catalog, url: '{URL}'}}]");
    let with_entry = |entry: &str| {
        with_spec(&format!("flux: {{{sources}, kustomizations: [{{name: a, path: b, {entry}}}]}}"))
    };
    let field = "spec.flux.kustomizations[0]";
    assert_refused(&with_entry("source: catalgo"), &format!("{field}.source"), "`catalog`?");
    assert_refused(&with_entry("dependsOn: [aps]"), &format!("{field}.dependsOn"), "`apps`?");
    assert_refused(&with_spec("part: step/synk"), "spec.part", "`sync`?");
}

#[test]
fn a_field_at_the_wrong_depth_is_told_where_it_belongs() {
    assert_refused(&edited("  fleet:", "fleet:"), "fleet", "under `spec`");
    let outdented = edited(&format!("    url: {URL}\n"), "") + &format!("  url: {URL}\n");
    assert_refused(&outdented, "spec.url", "`fleet.url`");
    assert_refused(&with_cluster("fleet: {tag: a}"), "spec.cluster.fleet", "`overrides.fleet`");
}

#[test]
fn a_misspelt_kind_or_version_names_its_file() {
    assert_refused(&edited("ClusterBootstrap", "ClusterBootStrap"), "kind", "ClusterBootstrap");
    assert_refused(&edited("v1alpha1", "v1"), "apiVersion", "fn.kpt.dev/v1alpha1");
}

#[test]
fn fields_that_contradict_each_other_are_refused() {
    assert_refused(&with_fleet("branch: a\n    tag: b"), "spec.fleet.tag", "keep one");
    assert_refused(&with_spec("clusters: [{name: b}]"), "spec.cluster", "`clusters`");
    let both = edited(AUTH, "{copy: a, seal: b}");
    assert_refused(&both, "spec.fleet.auth", "either `copy` or `seal`");
    let ssh = edited(URL, "git@git.example.com:acme/fleet.git");
    assert_refused(&ssh, "spec.fleet.auth.copy", "`seal: NAME`");
}

#[test]
fn a_path_that_leaves_the_package_is_refused() {
    for path in ["..", "../other", "a/../../b", "/etc"] {
        let entry = format!("[{{name: a, path: '{path}'}}]");
        for (config, field) in [
            (edited("path: fleet", &format!("path: {path}")), "fleet"),
            (with_spec(&format!("flux: {{kustomizations: {entry}}}")), "flux.kustomizations[0]"),
            (with_spec(&format!("flux: {{profiles: {{apps: {entry}}}}}")), "flux.profiles.apps[0]"),
            (with_spec(&format!("packages: {{staged: {entry}}}")), "packages.staged[0]"),
        ] {
            assert_refused(&config, &format!("spec.{field}.path"), "leaves the folder");
        }
    }
}

#[test]
fn a_config_piped_in_alone_or_no_config_gets_the_right_command() {
    assert_stops(function(config()), "not a ResourceList; run `bootstrap-cluster render DIR`");
    assert_stops(function(""), "stdin is empty; run `bootstrap-cluster render DIR`");
    assert_stops(function(format!("{LIST_HEADER}items: []\n")), "kpt fn eval");
    assert_stops(Repo::empty().render("."), "no config of `kind: ClusterBootstrap`");
}

#[test]
fn a_wrong_argument_is_named() {
    let repo = package(config());
    assert_stops(repo.render(FILE), "name the folder");
    assert_stops(repo.render("flete"), "cannot open flete");
    let misspelt = bootstrap_cluster().arg("rendr").fails();
    assert_eq!(misspelt.assert_stderr_has("'render'").code, Some(2));
}
