//! The flags of `init`, and what it tells the user to do next.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::console::{Console, Exit};
use crate::diagnostic::{list_of, shell_word};
use crate::layout::{DECRYPTION_SECRET, DeliveryKind, HUB, Layout};
use crate::ops::init::{
    self, CONFIG, DEFAULT_IMAGE, GIT_SECRET, OCI_TAG, Options, Report, Runner, VARIANT,
};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The package's folder, inside a checkout of the fleet repository
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The cluster's name
    #[arg(long, value_name = "NAME")]
    cluster: String,
    /// The repository's URL [default: the checkout's remote, over HTTPS]
    #[arg(long)]
    url: Option<String>,
    /// The age public key to seal to [default: a new key in ~/.config/bootstrap-cluster]
    #[arg(long, value_name = "KEY")]
    recipient: Option<String>,
    /// How the steps reach the cluster [default: direct; inline for kustomize, and folders for porch]
    #[arg(long, value_parser = variant::<DeliveryKind>())]
    delivery: Option<DeliveryKind>,
    /// What runs the function
    #[arg(long, value_parser = variant::<Runner>(), default_value = "render")]
    host: Runner,
    /// The function's image, for the host to run in place of the binary
    #[arg(long)]
    image: Option<String>,
    /// For porch: the `directory` of the Repository that gets the clones
    #[arg(long, value_name = "PATH")]
    directory: Option<String>,
}

fn variant<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + std::str::FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

pub fn run(arguments: Arguments, console: &mut Console<'_>) -> Result<Exit> {
    let Arguments { dir, cluster, url, recipient, delivery, host, image, directory } = arguments;
    let options =
        Options { dir, cluster, url, recipient, delivery, runner: host, image, directory };
    let report = init::run(&options, &console.context())?;
    let code = console.report(&report.diagnostics);
    if code == Exit::Success {
        let key_file = report.key_file.as_deref();
        let next = match options.runner {
            Runner::Porch => steps_for_blueprint(&options, key_file),
            _ => next_steps(&options, &report),
        };
        console.print_line(format!("{}\n\n{next}", describe(&options, &report)))?;
    }
    Ok(code)
}

fn describe(options: &Options, Report { origin, key_file, adopted, .. }: &Report) -> String {
    let config = options.dir.join(CONFIG);
    if let Some(adopted) = adopted.as_ref().filter(|adopted| adopted.has_root) {
        let mut lines = vec![format!(
            "Created {} for the cluster {}, which gets Flux as {} defines it.",
            config.display(),
            options.cluster,
            adopted.from
        )];
        if !adopted.chart_errors.is_empty() {
            lines.push(
                "Its first charts are only comments there, until you have settled this:".to_owned(),
            );
            lines.extend(adopted.chart_errors.iter().map(|error| format!("  {}", error.message())));
        }
        return lines.join("\n");
    }
    let purpose = match options.runner {
        Runner::Porch => "as a blueprint, whose clusters".to_owned(),
        _ => format!("for the cluster {}, which", options.cluster),
    };
    let mut lines = vec![format!(
        "Created {} {purpose} will follow {} of {}.",
        config.display(),
        origin.branch.as_deref().unwrap_or(OCI_TAG),
        origin.url
    )];
    if origin.was_ssh {
        lines.push(
            "That address is derived from the one for SSH, which would need a key. Check it."
                .to_owned(),
        );
    }
    if origin.url.starts_with("http://") {
        lines.push("That address has no TLS, so a token would travel in clear.".to_owned());
    }
    if let Some(default) = &origin.default_branch {
        lines.push(format!(
            "If you will merge this branch, set `fleet.branch` to {default} and render again."
        ));
    }
    if let Some(file) = key_file {
        lines.push(format!("The key that decrypts its secrets is in {file}. Back it up."));
    }
    lines.join("\n")
}

fn next_steps(options: &Options, Report { origin, key_file, adopted, .. }: &Report) -> String {
    let key_file = key_file.as_deref();
    let adopted = adopted.as_ref().filter(|adopted| adopted.has_root);
    let folder = options.dir.to_string_lossy();
    let file = |name: &str| shell_word(&format!("{}/{name}", folder.trim_end_matches('/')));
    let dir = shell_word(&folder);
    let config = file(CONFIG);
    let create = format!(
        "[ -n \"$GIT_TOKEN\" ] && kubectl create secret generic {GIT_SECRET} --from-literal=username=git --from-file=password=<(printf %s \"$GIT_TOKEN\")"
    );
    let render = if options.runner == Runner::Kpt {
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
    lines.extend(match (options.runner, options.seals_credentials()) {
        (Runner::Kustomize, _) => vec![format!(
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
    if let Some(adopted) = adopted {
        lines.clear();
        if !adopted.variables.is_empty() && !options.delivery().has_hub {
            lines.push(format!(
                "Export {}, or write `existing` where the config says so.",
                list_of(&adopted.variables)
            ));
        }
    }
    lines.push("Then, with your own kubeconfig context:".to_owned());
    let mut added = dir.clone();
    if adopted.is_none() && origin.checkout.is_some() && !options.delivery().has_cluster_folder {
        added += &format!(" :/{}", Layout::standard(&options.cluster).cluster_folder());
    }
    let message = shell_word(&format!("Bootstrap {}", options.cluster));
    lines.push(format!(
        "  git add {added} && git commit -m {message} && git push {} HEAD",
        shell_word(&origin.remote)
    ));
    if !options.delivery().has_hub {
        lines.push(format!("  bootstrap-cluster apply {dir} --context=CONTEXT"));
    } else {
        lines.extend(key_file.map(hub_key_command));
        lines.push(format!(
            "  bootstrap-cluster explain {config}   # the commands for the rest that the hub needs"
        ));
        lines.extend(match (options.runner, options.delivery().has_listing) {
            (Runner::Kustomize, _) => Some(format!("  kustomize build --enable-alpha-plugins --enable-exec {dir} | kubectl apply --server-side --context=HUB -f -")),
            (Runner::Render | Runner::Kpt, false) => Some(format!("  kubectl apply --server-side --context=HUB -f {}", file(HUB))),
            _ => None,
        });
        lines.push(format!("  bootstrap-cluster status {dir} --context=HUB"));
    }
    lines.join("\n")
}

fn hub_key_command(key_file: &str) -> String {
    let key_file = shell_word(key_file);
    format!(
        "  kubectl create secret generic {DECRYPTION_SECRET} --namespace=flux-system --from-file=age.agekey={key_file} --context=HUB"
    )
}

fn steps_for_blueprint(options: &Options, key_file: Option<&str>) -> String {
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
    lines.join("\n")
}
