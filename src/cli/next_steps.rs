//! The commands that `init` tells the user to type next.

use std::path::Path;

use crate::diagnostic::{list_of, shell_word};
use crate::layout::{DECRYPTION_SECRET, HUB, Layout};
use crate::ops::init::{CONFIG, DEFAULT_IMAGE, GIT_SECRET, Options, Report, Runner, VARIANT};

pub fn of(options: &Options, report: &Report) -> Vec<String> {
    if options.runner == Runner::Porch {
        return steps_for_blueprint(options, report.key_file.as_deref());
    }
    let mut lines = credentials(options, report);
    let first = if lines.is_empty() { "Next" } else { "Then" };
    lines.push(format!("{first}, with your own kubeconfig context:"));
    lines.push(commit(options, report));
    lines.extend(delivery(options, report));
    lines
}

fn word(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}

fn credentials(options: &Options, Report { adopted, hub, .. }: &Report) -> Vec<String> {
    match adopted.as_ref().filter(|adopted| adopted.has_root) {
        Some(adopted) if !adopted.variables.is_empty() && !options.delivery().has_hub => {
            vec![format!("Export {}, or write `existing` where the config says so.", list_of(&adopted.variables))]
        }
        None if options.login.is_none() && hub.is_none() => vec![
            "If the repository is private, uncomment `auth` in the config, and enter a read-only token:".to_owned(),
            format!("  bootstrap-cluster secret set {GIT_SECRET} username password --dir {}", word(&options.dir)),
        ],
        _ => Vec::new(),
    }
}

fn commit(options: &Options, Report { origin, adopted, hub, .. }: &Report) -> String {
    let mut added = vec![word(&options.dir)];
    added.extend(hub.as_ref().map(|hub| word(&hub.dir)));
    let has_root = adopted.as_ref().is_some_and(|adopted| adopted.has_root);
    if !has_root && origin.checkout.is_some() && !options.delivery().has_cluster_folder {
        added.push(format!(":/{}", Layout::standard(&options.cluster).cluster_folder()));
    }
    let message = shell_word(&format!("Bootstrap {}", options.cluster));
    format!(
        "  git add {} && git commit -m {message} && git push {} HEAD",
        added.join(" "),
        shell_word(&origin.remote)
    )
}

fn delivery(options: &Options, Report { key_file, hub, .. }: &Report) -> Vec<String> {
    let dir = word(&options.dir);
    if !options.delivery().has_hub {
        return vec![format!("  bootstrap-cluster apply {dir} --context=CONTEXT")];
    }
    let mut lines = Vec::from_iter(key_file.as_deref().map(hub_key_command));
    if let Some(hub) = hub.as_ref().filter(|hub| hub.needs_apply) {
        lines.push(format!("  bootstrap-cluster apply {} --context=HUB", word(&hub.dir)));
    }
    if options.kubeconfig.is_none() {
        let config = word(&options.dir.join(CONFIG));
        lines.push(format!(
            "  bootstrap-cluster explain {config}   # the commands for the rest that the hub needs"
        ));
    }
    if options.runner == Runner::Kustomize {
        lines.push(format!("  kustomize build --enable-alpha-plugins --enable-exec {dir} | kubectl apply --server-side --context=HUB -f -"));
    } else if !options.delivery().has_listing {
        lines.push(format!(
            "  kubectl apply --server-side --context=HUB -f {}",
            word(&options.dir.join(HUB))
        ));
    }
    lines.push(format!("  bootstrap-cluster status {dir} --context=HUB --wait"));
    lines
}

fn hub_key_command(key_file: &str) -> String {
    let key_file = shell_word(key_file);
    format!(
        "  kubectl create secret generic {DECRYPTION_SECRET} --namespace=flux-system --from-file=age.agekey={key_file} --context=HUB"
    )
}

fn steps_for_blueprint(options: &Options, key_file: Option<&str>) -> Vec<String> {
    let [dir, variant] = [options.dir.clone(), options.dir.join(VARIANT)]
        .map(|path| shell_word(&path.to_string_lossy()));
    let mut lines = vec![
        "That has to be the deployment repository. If it is not, change `fleet.url`.".to_owned(),
    ];
    if options.image.is_none() {
        lines.push(format!(
            "In the Kptfile, replace {DEFAULT_IMAGE} with an image that Porch can pull."
        ));
    }
    lines.push("Publish the package in a blueprint repository, and then, with your own kubeconfig context:".to_owned());
    lines.extend(key_file.map(hub_key_command));
    lines.push(format!(
        "  bootstrap-cluster explain {dir} --cluster {}   # a clone, and what the hub needs",
        options.cluster
    ));
    lines.push(format!(
        "  kubectl apply --context=HUB -f {variant}   # with the names of your repositories"
    ));
    lines
}
