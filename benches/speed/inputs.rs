//! The configs, ResourceLists and the script that the benchmark runs.

use std::fs;
use std::path::Path;

use crate::support::tools::tool;

const PASS_THROUGH_BYTES: usize = 20_000_000;

/// The config of docs/concepts.md, for `clusters` clusters.
pub fn config(clusters: usize, recipient: &str) -> String {
    let entries: String =
        (1..=clusters).map(|number| format!("  - name: edge-{number:05}\n")).collect();
    format!(
        "apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: fleet
  annotations: {{config.kubernetes.io/local-config: 'true'}}
spec:
  hub: {{recipients: [{recipient}], resources: []}}
  fleet: {{url: 'https://git.example.com/acme/fleet.git', path: fleet, auth: {{copy: fleet-git}}}}
  clusters:
{entries}"
    )
}

pub fn resource_list(items: &str, config: &str) -> String {
    let config: String = config.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n{items}functionConfig:\n{config}"
    )
}

/// A package that holds only its config, and whose pipeline runs `exec`.
pub fn reset_package(folder: &Path, config: &str, exec: &str) {
    _ = fs::remove_dir_all(folder);
    fs::create_dir(folder).unwrap();
    let function = format!("{{exec: '{exec}', configPath: bootstrap.yaml}}");
    let kptfile = format!(
        "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: fleet\npipeline:\n  mutators:\n  - {function}\n"
    );
    fs::write(folder.join("Kptfile"), kptfile).unwrap();
    fs::write(folder.join("bootstrap.yaml"), config).unwrap();
}

/// The items that kpt reads from `packages`, repeated up to 20 MB.
pub fn real_items(packages: Option<&Path>, scratch: &Path) -> String {
    let own = scratch.join("manifests");
    if packages.is_none() {
        fs::create_dir(&own).unwrap();
        fs::write(
            own.join("flux.yaml"),
            tool("flux").args(["install", "--export"]).succeeds().stdout,
        )
        .unwrap();
    }
    let list = tool("kpt").args(["fn", "source"]).arg(packages.unwrap_or(&own)).succeeds().stdout;
    let (_, items) = list.split_once("\nitems:\n").unwrap();
    items.repeat(PASS_THROUGH_BYTES.div_ceil(items.len()))
}

/// One cluster with the usual programs: a key, nine Kustomizations, a source and a sealed Secret.
pub fn script(recipient: &str) -> String {
    format!(
        "set -eo pipefail
key=$(age-keygen 2>/dev/null)
for name in flux secrets copy sync fleet infra-controllers infra-configs managed-resources apps; do
  flux create kustomization edge-$name --source=GitRepository/fleet --path=./fleet/$name --prune --interval=10m --export
done
flux create source git fleet --url=https://git.example.com/acme/fleet.git --branch=main --export
kubectl create secret generic fleet-age -n flux-system --from-literal=age.agekey=\"$key\" --dry-run=client -o yaml |
  sops -e --age {recipient} --encrypted-regex '^(data|stringData)$' --input-type yaml --output-type yaml /dev/stdin
"
    )
}
