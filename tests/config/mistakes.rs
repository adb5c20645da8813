//! Every mistake at once, each once, with its file, field, cause and remedy.

use crate::support::command::Output;
use crate::support::fleet::text::*;
use crate::support::fleet::{CONFIG, Fleet, URL};
use crate::support::repo::Repo;
use crate::support::tools::{BINARY, bootstrap_cluster, function};
use crate::support::yaml::{self, elements, text};

/// In the order of the file: the field, its line and column, and words that its remedy must have.
type Mistake = (&'static str, (u32, u32), &'static str);

const IN_FIELDS: [Mistake; 4] = [
    ("metadata.name", (4, 3), "lower-case letters"),
    ("spec.cluster.platform", (10, 5), "`openshift`"),
    ("spec.fleet.brnch", (17, 5), "`branch`"),
    ("spec.flux.interval", (19, 5), "`10m`"),
];
const BETWEEN_FIELDS: [Mistake; 2] = [
    ("spec.flux.kustomizations[0].dependsOn", (20, 43), "infra-controllers"),
    ("spec.secrets[0].from.seal", (21, 44), "add it to the package"),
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

fn config_with_valid_fields() -> String {
    let fixes =
        [("openshit", "openshift"), ("Edge_01", "edge"), ("brnch", "branch"), (": 10", ": 10m")];
    fixes.iter().fold(config_with_six_mistakes(), |text, (from, to)| text.replace(from, to))
}

#[track_caller]
fn assert_reports(output: &Output, mistakes: &[Mistake]) {
    assert_eq!(output.stderr.lines().count(), mistakes.len(), "{}", output.stderr);
    for (error, (field, position, remedy)) in output.errors().iter().zip(mistakes) {
        assert_eq!(
            (&*error.file, &*error.field, error.position),
            ("bootstrap.yaml", *field, Some(*position))
        );
        error.assert_remedy_has(remedy);
    }
}

#[test]
fn mistakes_in_fields_come_in_one_run_and_those_between_fields_in_the_next() {
    assert_reports(&Fleet::from_text(config_with_six_mistakes()).refusal(), &IN_FIELDS);
    assert_reports(&Fleet::from_text(config_with_valid_fields()).refusal(), &BETWEEN_FIELDS);
}

#[test]
fn positions_are_the_same_with_a_byte_order_mark_and_crlf() {
    let saved = format!("\u{feff}{}", config_with_six_mistakes().replace('\n', "\r\n"));
    assert_reports(&Fleet::from_text(saved).refusal(), &IN_FIELDS);
}

#[test]
fn explain_reports_the_same_positions_and_shows_no_source_line() {
    let explain = |config: String| {
        let repo = Repo::empty();
        repo.write("bootstrap.yaml", config.replace("interval: 10\n", "interval: 10 # hunter2\n"));
        bootstrap_cluster().args(["explain", "bootstrap.yaml"]).cwd(repo.root()).fails()
    };
    let output = explain(config_with_six_mistakes());
    assert_reports(&output, &IN_FIELDS);
    assert!(!output.stderr.contains("hunter2"));
    assert_reports(&explain(config_with_valid_fields()), &BETWEEN_FIELDS);
}

#[test]
fn the_function_puts_each_mistake_in_results_and_leaves_the_items_alone() {
    let item = "\n- {apiVersion: v1,   kind: ConfigMap, metadata: {name: mine}} # kept";
    let path = "annotations:\n    internal.config.kubernetes.io/path: bootstrap.yaml";
    let config = config_with_six_mistakes().replace("annotations:", path);
    let output = function(resource_list(item, &config)).fails();
    output.finding("error", "bootstrap.yaml", "spec.fleet.brnch");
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
    assert_eq!(fields, IN_FIELDS.map(|(field, ..)| field));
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
    assert_refused(&both, "spec.fleet.auth", "one of `copy`, `seal`");
    let ssh = edited(URL, "git@git.example.com:acme/fleet.git");
    assert_refused(&ssh, "spec.fleet.auth.copy", "`seal: NAME`");
}

#[test]
fn a_path_that_leaves_the_package_is_refused() {
    for path in ["..", "../other", "a/../../b", "/../etc"] {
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
    function(config()).fails_with("not a ResourceList; run `bootstrap-cluster render DIR`");
    function("").fails_with("stdin is empty; run `bootstrap-cluster render DIR`");
    function(format!("{LIST_HEADER}items: []\n")).fails_with("kpt fn eval");
    Repo::empty().render(".").fails_with("no config of `kind: ClusterBootstrap`");
}

#[test]
fn a_wrong_argument_is_named() {
    let fleet = Fleet::from_text(config());
    fleet.repo.render(CONFIG).fails_with("name the folder");
    fleet.tool(BINARY).args(["render", "flete"]).fails_with("cannot open flete");
    bootstrap_cluster().arg("rendr").exits_with(2).assert_stderr_has("'render'");
}
