//! Every command gives a package the same verdict.

use serde_json::json;

use crate::support::command::Cmd;
use crate::support::fleet::{CONFIG, Fleet};
use crate::support::objects::{login, secret, workload};

/// The code of an error, and an edit of a rendered package that has it.
type Mistake = (&'static str, fn(&Fleet) -> &Fleet);

/// One for each stage that can find a mistake.
const MISTAKES: [Mistake; 7] = [
    ("unknown-field", |fleet| fleet.set("fleet: {brnch: main}")),
    ("unknown-name", |fleet| {
        fleet.set("flux: {kustomizations: [{name: shop, path: shop, dependsOn: [a]}]}")
    }),
    ("missing-input", |fleet| fleet.set("secrets: [{name: a, namespace: b, from: {seal: c}}]")),
    ("prune", |fleet| fleet.set("flux: {kustomizations: [{name: shop, path: other}]}")),
    ("broken-folder", |fleet| fleet.write("fleet/shop/b.yaml", "a: [")),
    ("clear-secret", |fleet| fleet.put("fleet/shop/b.yaml", &secret("shop", "b", login()))),
    ("two-owners", |fleet| {
        fleet.write("fleet/copy.yaml", fleet.read("fleet/clusters/edge-01/apps.yaml"))
    }),
];

/// A rendered package, with a copy in `old`.
fn package() -> Fleet {
    let fleet = Fleet::new(json!({
        "hub": {"resources": []},
        "flux": {"kustomizations": [{"name": "shop", "path": "shop"}]},
    }));
    fleet.put("fleet/shop/a.yaml", &workload("a")).put("fleet/other/b.yaml", &workload("b"));
    fleet.after_render().copy_folder(fleet.path("fleet"), "old/fleet");
    fleet
}

fn commands(fleet: &Fleet) -> [Cmd; 5] {
    [
        fleet.command().arg("--check"),
        fleet.explain("fleet"),
        fleet.explain(CONFIG),
        fleet.rekey(),
        fleet.command(),
    ]
}

#[test]
fn every_command_accepts_a_sound_package() {
    for command in commands(&package()) {
        assert_eq!(command.succeeds().stderr, "");
    }
}

#[test]
fn every_command_refuses_a_mistake_with_the_same_errors() {
    for (code, make) in MISTAKES {
        let fleet = package();
        let expected = make(&fleet).refusal().codes();
        assert_eq!(expected[0], code);
        for command in commands(&fleet) {
            let output = fleet.refusal_of(command);
            assert_eq!(output.codes(), expected, "{output:?}");
        }
    }
}

mod with_tools {
    use super::*;
    use crate::support::tools::BINARY;

    /// The tests' kubeconfig names no server, so the first two would fail later for another reason.
    #[test]
    fn the_commands_that_run_programs_report_the_same_errors() {
        for (code, make) in MISTAKES {
            for (line, delivery) in [
                ("apply fleet --context=none", "direct"),
                ("status fleet --context=none", "folders"),
                ("check fleet", "folders"),
                ("diff old/fleet fleet", "folders"),
            ] {
                let fleet = package();
                make(fleet.set(json!({"delivery": delivery})).after_render());
                let run = fleet.tool(BINARY).args(line.split(' '));
                let output = fleet.refusal_of(run);
                assert!(output.codes().contains(&code.to_owned()), "no {code}: {output:?}");
            }
        }
    }
}
