//! Past a limit the refusal is clear, and fits in 1 GiB of address space and 20 s of CPU time.

use std::fs::File;

use crate::sample::*;
use crate::support::command::Cmd;

const CAPS: &str = "ulimit -v 1048576 -t 20";
const MOST_BYTES: u64 = 256 << 20;

fn capped() -> Cmd {
    in_shell(&format!(r#"{CAPS} && exec "$0" "$@""#))
}

#[track_caller]
fn assert_every_command_refuses(config: &str, words: &str) {
    assert_stops(capped().stdin(resource_list(" []", config)), words);
    let repo = package(config);
    for arguments in [["render", "fleet"], ["explain", FILE]] {
        assert_stops(capped().args(arguments).cwd(repo.root()), words);
    }
    assert_eq!(repo.snapshot().paths(), [FILE]);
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
    let endless = in_shell(&format!(r#"{CAPS} && yes '# more' | "$0""#));
    assert_stops(endless, "stdin is larger than the limit of 256 MiB");
}

#[test]
fn a_file_past_256_mib_is_refused() {
    let repo = package(config());
    File::create(repo.path("fleet/big.yaml")).unwrap().set_len(MOST_BYTES + 1).unwrap();
    for arguments in [["render", "fleet"], ["explain", "fleet/big.yaml"]] {
        assert_stops(capped().args(arguments).cwd(repo.root()), "limit of 256 MiB");
    }
}

#[test]
fn nesting_of_128_passes_and_129_does_not() {
    // The list, its items and the item are three levels.
    let deepest = nested(128 - 3);
    assert!(capped().stdin(list_with_data(&deepest)).succeeds().stdout.contains(&deepest));
    assert_stops(capped().stdin(list_with_data(&nested(129 - 3))), "limit of 128");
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
    assert_stops(capped().stdin(list_with_data(&bomb)), "limit of 64 MiB");
}

#[test]
fn many_aliases_to_one_long_list_or_text_are_refused() {
    for anchored in [format!("[{}]", "x, ".repeat(10_000)), "x".repeat(100_000)] {
        let wide = format!("[&a {anchored}, {}]", "*a, ".repeat(10_000));
        assert_stops(capped().stdin(list_with_data(&wide)), "limit of 64 MiB");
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
