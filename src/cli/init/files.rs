//! The files that `init` writes, and the commands that it suggests.

use std::path::PathBuf;

use super::options::{Host, Options};
use super::origin::Origin;
use crate::api::flux::DEFAULT_VERSION;
use crate::diagnostic::shell_word;
use crate::krm::path::KPTFILE;
use crate::layout::{DECRYPTION_SECRET, DeliveryFacts, HUB, LISTING, Layout, annotation};
use crate::package::{CONFIG_API_VERSION, CONFIG_KIND};
use crate::yaml;

pub const OCI_TAG: &str = "latest";
pub const CONFIG: &str = "bootstrap.yaml";
const GIT_SECRET: &str = "fleet-git";
const LOCAL_CONFIG: &str = "  annotations:\n    config.kubernetes.io/local-config: \"true\"\n";

fn scalar(text: &str) -> String {
    yaml::to_yaml(&text.into()).trim_end().to_owned()
}

pub fn all(options: &Options, origin: &Origin, recipient: &str) -> Vec<(&'static str, String)> {
    let mut files = vec![(CONFIG, config(options, origin, recipient))];
    let kptfile = |rest: &str| {
        format!(
            "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: {}\n{LOCAL_CONFIG}{rest}    configPath: {CONFIG}\n",
            scalar(&options.cluster)
        )
    };
    files.extend(match options.host {
        Host::Render => None,
        Host::Kpt => Some((KPTFILE, kptfile("pipeline:\n  mutators:\n  - exec: bootstrap-cluster\n"))),
        Host::Porch => {
            let gate = format!("info:\n  readinessGates:\n  - conditionType: {}\n", annotation::READINESS_GATE);
            Some((KPTFILE, kptfile(&(gate + "pipeline:\n  mutators:\n  # Name the image as you pushed it.\n  - image: localhost/bootstrap-cluster:dev\n"))))
        }
        Host::Kustomize => Some((LISTING, format!("generators:\n- {CONFIG}\n"))),
    });
    files
}

/// The user's folder that an inline cluster syncs.
pub fn synced_folder(options: &Options, origin: &Origin) -> Option<PathBuf> {
    if options.delivery().has_cluster_folder {
        return None;
    }
    let checkout = origin.checkout.as_ref()?;
    Some(checkout.join(Layout::standard(&options.cluster).cluster_folder()))
}

/// Without a hub, and in a single build, nothing else could supply the Secret.
fn is_sealed(options: &Options) -> bool {
    !options.delivery().has_hub || options.host == Host::Kustomize
}

fn config(options: &Options, origin: &Origin, recipient: &str) -> String {
    let [name, url, path] = [&options.cluster, &origin.url, &origin.path].map(|text| scalar(text));
    let function = if options.host == Host::Kustomize {
        "    config.kubernetes.io/function: |\n      exec:\n        path: bootstrap-cluster\n"
    } else {
        ""
    };
    let DeliveryFacts { kind: delivery, description: meaning, has_cluster_folder, .. } =
        options.delivery();
    let reference = match &origin.branch {
        Some(branch) => format!("branch: {}", scalar(branch)),
        None => format!("tag: {OCI_TAG}"),
    };
    let auth = if is_sealed(options) { "seal" } else { "copy" };
    let sync = if has_cluster_folder {
        String::new()
    } else {
        format!(
            "    # The folder of yours that the cluster syncs.\n    sync: {{path: \"/{}\"}}\n",
            Layout::standard("{cluster}").cluster_folder()
        )
    };
    format!(
        "\
apiVersion: {CONFIG_API_VERSION}
kind: {CONFIG_KIND}
metadata:
  name: {name}
{LOCAL_CONFIG}{function}spec:
  # {meaning}
  delivery: {delivery}
  hub:
    # Every secret in Git is sealed to this key.
    recipients: [{recipient}]
  fleet:
    url: {url}
    {reference}
    # Where this folder is in the repository.
    path: {path}
    # For a private repository:
    # auth: {{{auth}: {GIT_SECRET}}}
  flux:
    version: {DEFAULT_VERSION}
    components: [source-controller, kustomize-controller, helm-controller, notification-controller]
{sync}"
    )
}

/// `key_file` is the private key, if `init` has made one.
pub fn next_steps(options: &Options, origin: &Origin, key_file: Option<&str>) -> String {
    let folder = options.dir.to_string_lossy();
    let file = |name: &str| shell_word(&format!("{}/{name}", folder.trim_end_matches('/')));
    let (dir, config) = (shell_word(&folder), file(CONFIG));
    let create = format!(
        "[ -n \"$GIT_TOKEN\" ] && kubectl create secret generic {GIT_SECRET} --from-literal=username=git --from-file=password=<(printf %s \"$GIT_TOKEN\")"
    );
    let render = if options.host == Host::Kpt {
        format!("kpt fn render --allow-exec {dir}")
    } else {
        format!("bootstrap-cluster render {dir}")
    };
    let mut lines = vec![
        "If the repository is private, enter a read-only token with `read -rs GIT_TOKEN`, and run:"
            .to_owned(),
        format!(
            "  sed -i.old 's/# auth:/auth:/' {config} && rm {}",
            file(&format!("{CONFIG}.old"))
        ),
    ];
    lines.extend(match (options.host, is_sealed(options)) {
        (Host::Kustomize, _) => vec![format!(
            "  {create} --dry-run=client -o yaml | bootstrap-cluster seal {config} /dev/stdin"
        )],
        (_, true) => vec![
            format!(
                "  {create} --dry-run=client -o yaml > {}",
                file(&format!("{GIT_SECRET}.yaml"))
            ),
            format!("  {render}"),
        ],
        (_, false) => {
            vec![format!("  {create} --namespace=flux-system --context=HUB"), format!("  {render}")]
        }
    });
    lines.push("Then, with your own kubeconfig context:".to_owned());
    let added = synced_folder(options, origin).map_or(dir.clone(), |_| {
        format!("{dir} :/{}", Layout::standard(&options.cluster).cluster_folder())
    });
    let message = shell_word(&format!("Bootstrap {}", options.cluster));
    lines.push(format!(
        "  git add {added} && git commit -m {message} && git push {} HEAD",
        shell_word(&origin.remote)
    ));
    if !options.delivery().has_hub {
        lines.push(format!("  bootstrap-cluster apply {dir} --context=CONTEXT"));
    } else {
        lines.extend(key_file.map(|key| format!("  kubectl create secret generic {DECRYPTION_SECRET} --namespace=flux-system --from-file=age.agekey={} --context=HUB", shell_word(key))));
        lines.push(format!(
            "  bootstrap-cluster explain {config}   # the commands for the rest that the hub needs"
        ));
        lines.extend(match (options.host, options.delivery().has_listing) {
            (Host::Kustomize, _) => Some(format!("  kustomize build --enable-alpha-plugins --enable-exec {dir} | kubectl apply --server-side --context=HUB -f -")),
            (Host::Porch, _) => Some("  # Push the image that the Kptfile names, and publish the package in Porch: see docs/porch.md".to_owned()),
            (Host::Render | Host::Kpt, false) => Some(format!("  kubectl apply --server-side --context=HUB -f {}", file(HUB))),
            _ => None,
        });
        lines.push(format!("  bootstrap-cluster status {dir} --context=HUB"));
    }
    lines.join("\n")
}
