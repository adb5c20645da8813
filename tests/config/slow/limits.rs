//! Input over a limit gets a clear error, within 1 GiB of address space and 20 s of CPU time.

use std::fs::File;

use crate::support::command::Cmd;
use crate::support::fleet::text::*;
use crate::support::fleet::{CONFIG, Fleet};
use crate::support::tools::{in_bash, locate};

const CAPS: &str = "ulimit -v 1048576 -t 20";
const MOST_BYTES: u64 = 256 << 20;

fn capped() -> Cmd {
    in_bash(&format!(r#"{CAPS} && exec "$0" "$@""#))
}

#[track_caller]
fn assert_every_command_refuses(config: &str, words: &str) {
    capped().stdin(resource_list(" []", config)).fails_with(words);
    let fleet = Fleet::from_text(config);
    for arguments in [["render", "fleet"], ["explain", CONFIG]] {
        capped().args(arguments).cwd(fleet.root()).fails_with(words);
    }
    assert_eq!(fleet.snapshot().paths(), [CONFIG]);
}

fn list_with_data(data: &str) -> String {
    let item = format!("\n- {{apiVersion: v1, kind: Any, metadata: {{name: a}}, data: {data}}}");
    resource_list(&item, &config())
}

fn with_values(values: &str) -> String {
    with_spec(&format!("argocd: {{values: {{a: {values}}}}}"))
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

/// Each level holds ten copies of the one before.
fn multiplying_aliases(levels: usize) -> String {
    let level = |n: usize| format!("&n{} [{}]", n + 1, format!("*n{n}, ").repeat(10));
    format!("[&n0 a, {}]", Vec::from_iter((0..levels).map(level)).join(", "))
}

fn clusters(count: usize) -> String {
    (0..count).fold("  clusters:\n".to_owned(), |list, n| list + &format!("  - name: edge-{n}\n"))
}

#[test]
fn endless_input_is_refused_at_256_mib() {
    let endless = in_bash(&format!(r#"{CAPS} && "$1" '# more' | "$0""#)).arg(locate("yes"));
    endless.fails_with("stdin is larger than the limit of 256 MiB");
}

#[test]
fn a_file_past_256_mib_is_refused() {
    let fleet = Fleet::from_text(config());
    File::create(fleet.path("fleet/big.yaml")).unwrap().set_len(MOST_BYTES + 1).unwrap();
    for arguments in [["render", "fleet"], ["explain", "fleet/big.yaml"]] {
        capped().args(arguments).cwd(fleet.root()).fails_with("limit of 256 MiB");
    }
}

#[test]
fn nesting_of_128_passes_and_129_does_not() {
    // The list, its items and the item are three levels.
    let deepest = nested(128 - 3);
    assert!(capped().stdin(list_with_data(&deepest)).succeeds().stdout.contains(&deepest));
    capped().stdin(list_with_data(&nested(129 - 3))).fails_with("limit of 128");
}

#[test]
fn very_deep_nesting_does_not_overflow_the_stack() {
    assert_every_command_refuses(&with_values(&nested(100_000)), "limit of 128");
    let block = with_spec(&format!("sealed:\n    {}a", "- ".repeat(100_000)));
    assert_every_command_refuses(&block, "limit of 128");
}

#[test]
fn aliases_cannot_nest_past_the_limit_either() {
    let level = |n: usize| format!("&n{} {}*n{n}{}", n + 1, "[".repeat(100), "]".repeat(100));
    let levels: Vec<_> = (0..50).map(level).collect();
    assert_every_command_refuses(&with_values(&format!("[&n0 a, {}]", levels.join(", "))), "128");
}

#[test]
fn aliases_that_multiply_are_refused() {
    let bomb = multiplying_aliases(12);
    assert_every_command_refuses(&with_values(&bomb), "limit of 64 MiB");
    capped().stdin(list_with_data(&bomb)).fails_with("limit of 64 MiB");
}

#[test]
fn many_aliases_to_one_long_list_or_text_are_refused() {
    for anchored in [format!("[{}]", "x, ".repeat(10_000)), "x".repeat(100_000)] {
        let wide = format!("[&a {anchored}, {}]", "*a, ".repeat(10_000));
        capped().stdin(list_with_data(&wide)).fails_with("limit of 64 MiB");
    }
}

#[test]
fn more_than_10_000_clusters_are_refused() {
    let config = with_generated_key() + &clusters(10_001);
    assert_every_command_refuses(&config, "spec.clusters: a config may name at most 10,000");
}

#[test]
fn values_that_fit_once_are_refused_when_every_cluster_would_copy_them() {
    let section = format!("  argocd: {{values: {{a: {}}}}}\n", multiplying_aliases(5));
    assert_every_command_refuses(&(with_generated_key() + &section + &clusters(1000)), "512 MiB");
}

#[test]
fn only_the_groups_that_a_cluster_is_in_count_towards_the_limit() {
    let lines = |line: &str| {
        String::from_iter((0..300).map(|number| line.replace('#', &number.to_string())))
    };
    let groups = lines(&format!(
        "    g#: {{matchLabels: {{tier: a, site: s#}}, vars: {{a: {0}, b: {0}}}}}\n",
        "x".repeat(4000)
    ));
    let clusters = lines("  - {name: c#, key: none, labels: {tier: a, site: s#}}\n");
    let fleet = Fleet::from_text(format!(
        "{}  groups:\n{groups}  clusters:\n{clusters}",
        with_generated_key()
    ));
    assert!(
        fleet
            .explain(CONFIG)
            .arg("--cluster=c7")
            .succeeds()
            .stdout
            .starts_with("Groups, in order: g7\n")
    );
}

#[test]
fn a_render_writes_nothing_that_the_next_could_not_read() {
    let fleet = Fleet::from_text(config());
    let filler = format!("#{}\n", "-".repeat(MOST_BYTES as usize - 2000));
    let output = fleet.write("fleet/notes.json", filler).command().fails();
    output.assert_stderr_has("the next run could not read it");
    assert!(!fleet.exists("fleet/hub"));
}
