//! Ten times as many of each thing, under each delivery.

use crate::bench::Bench;
use crate::measure::{Job, medians};
use crate::table::{result, time};

const SIZES: [usize; 2] = [400, 4000];
const DELIVERIES: [&str; 3] = ["folders", "inline", "direct"];

type Files = Vec<(String, String)>;
type Shape = fn(&Case<'_>) -> Files;
const SHAPES: [(&str, Shape); 9] = [
    ("clusters in one config", clusters),
    ("configs in one package", configs),
    ("packages below a rendered one", packages),
    ("groups, and clusters in them", groups),
    ("Secrets of one cluster", secrets),
    ("clusters with a Secret each", own_secrets),
    ("clusters with an `outputPatches` entry each", output_patches),
    ("clusters with a `flux.from` each", definitions),
    ("mistakes", mistakes),
];

struct Case<'c> {
    count: usize,
    delivery: &'c str,
    recipient: &'c str,
}

pub fn run(bench: &Bench) {
    println!(
        "\n| {} instead of {} | `folders` | `inline` | `direct` |\n|---|---|---|---|",
        SIZES[1], SIZES[0]
    );
    for (name, shape) in SHAPES {
        let cells = DELIVERIES.map(|delivery| {
            let [few, many] = SIZES.map(|count| {
                let folder = format!("scale-{count}");
                let code = i32::from(name == "mistakes");
                bench.write(&folder, shape(&Case { count, delivery, recipient: &bench.recipient }));
                bench.command(&["render", &folder]).exiting_with(code).output();
                bench.command(&["render", "--check", &folder]).exiting_with(code)
            });
            let times = medians(3, [&many, &few]);
            let memory = [&many, &few].map(Job::peak_memory);
            format!(
                "{}, {}; {}",
                time(times[0]),
                result(times, Some(12.0)),
                result(memory, Some(12.0))
            )
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
}

impl Case<'_> {
    fn config(&self, name: &str, package: &str, spec: &str) -> (String, String) {
        let Case { delivery, recipient, .. } = self;
        let text = format!(
            "apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata: {{name: {name}, annotations: {{config.kubernetes.io/local-config: 'true'}}}}
spec:
  delivery: {delivery}
  hub: {{recipients: [{recipient}]}}
  fleet: {{url: 'https://git.example.com/acme/fleet.git', path: {package}}}
{spec}"
        );
        (format!("{package}/{name}.yaml"), text)
    }

    /// A line for each number, which replaces `#`.
    fn lines(&self, key: &str, line: &str) -> String {
        let lines: String = (0..self.count)
            .map(|number| format!("    {}\n", line.replace('#', &number.to_string())))
            .collect();
        format!("  {key}:\n{lines}")
    }

    fn with_secret_sources(&self, spec: &str) -> Files {
        let secret = |number| {
            let text = format!(
                "apiVersion: v1\nkind: Secret\nmetadata: {{name: token-{number}}}\nstringData: {{token: throw-away}}\n"
            );
            (format!("fleet/tokens/{number}.yaml"), text)
        };
        (0..self.count).map(secret).chain([self.config("fleet", "fleet", spec)]).collect()
    }
}

fn clusters(case: &Case<'_>) -> Files {
    vec![case.config("fleet", "fleet", &case.lines("clusters", "- name: c#"))]
}

fn configs(case: &Case<'_>) -> Files {
    (0..case.count).map(|number| case.config(&format!("c{number}"), "fleet", "")).collect()
}

fn packages(case: &Case<'_>) -> Files {
    let inner = (0..case.count)
        .map(|number| case.config(&format!("c{number}"), &format!("fleet/sites/c{number}"), ""));
    inner.chain([case.config("top", "fleet", "")]).collect()
}

fn groups(case: &Case<'_>) -> Files {
    let groups = case.lines("groups", "g#: {matchLabels: {tier: edge, site: s#}, vars: {site: s#}}\n    h#: {flux: {version: v2.8.7}}");
    let clusters =
        case.lines("clusters", "- {name: c#, groups: [h#], labels: {tier: edge, site: s#}}");
    vec![case.config("fleet", "fleet", &(groups + &clusters))]
}

fn secrets(case: &Case<'_>) -> Files {
    case.with_secret_sources(
        &case.lines("secrets", "- {name: token, namespace: n#, from: {seal: token-#}}"),
    )
}

fn own_secrets(case: &Case<'_>) -> Files {
    let secrets = "  secrets: [{name: token, namespace: shop, from: {seal: 'token-{cluster}'}}]\n";
    case.with_secret_sources(&(case.lines("clusters", "- name: '#'") + secrets))
}

fn output_patches(case: &Case<'_>) -> Files {
    let entry = "- {target: {name: c#-sync}, patch: 'metadata: {labels: {site: s#}}'}";
    let mut spec = case.lines("clusters", "- name: c#") + &case.lines("outputPatches", entry);
    if case.delivery == "direct" {
        // There is no hub with a step of that name.
        spec += "  flux: {sync: {name: '{cluster}-sync'}}\n";
    }
    vec![case.config("fleet", "fleet", &spec)]
}

/// Each has a FluxInstance, and a Kustomization for a chart that all share.
fn definitions(case: &Case<'_>) -> Files {
    let chart = "apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: cni, namespace: kube-system}
spec: {interval: 1h, chartRef: {kind: OCIRepository, name: cni}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: cni, namespace: kube-system}
spec: {interval: 1h, url: 'oci://registry.example.com/cni', ref: {tag: 1.2.3}}
";
    let instance = "apiVersion: fluxcd.controlplane.io/v1
kind: FluxInstance
metadata: {name: flux, namespace: flux-system}
spec:
  distribution: {version: 2.8.x, registry: ghcr.io/fluxcd}
  sync: {kind: GitRepository, url: 'https://git.example.com/acme/fleet.git', ref: refs/heads/main, path: fleet/own/c#}
";
    let sync = "apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: cni, namespace: flux-system}
spec: {interval: 1h, path: fleet/cni, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
";
    let spec = case.lines("clusters", "- name: c#")
        + "  flux: {from: 'own/{cluster}/flux.yaml'}\n  charts: [{name: cni, from: cni}]\n";
    let mut files =
        vec![case.config("fleet", "fleet", &spec), ("fleet/cni/cni.yaml".into(), chart.into())];
    for number in 0..case.count {
        for (name, text) in [("flux", instance), ("cni", sync)] {
            let file = format!("fleet/own/c{number}/{name}.yaml");
            files.push((file, text.replace('#', &number.to_string())));
        }
    }
    files
}

/// Each is a name to look up among as many others.
fn mistakes(case: &Case<'_>) -> Files {
    let clusters = case.lines(
        "clusters",
        "- {name: c#, overrides: {secrets: [{name: a, namespace: a, from: {seal: tokn-#}}]}}",
    );
    let typos = case.lines("groups", "g#: {}")
        + &case.lines("clusters", "- {name: d#, groups: [h#], platfrom: openshift}");
    [case.with_secret_sources(&clusters), vec![case.config("other", "other", &typos)]].concat()
}
