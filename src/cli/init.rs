//! The flags of `init`, and what it tells the user to do next.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::console::{Console, Exit};
use super::{next_steps, secret_input};
use crate::layout::DeliveryKind;
use crate::ops::init::{self, CONFIG, Login, OCI_TAG, Options, Report, Runner};
use crate::plan::Plaintext;
use crate::workspace::text;

const EXAMPLES: &str = "\
Examples:
  bootstrap-cluster init fleet --cluster mgmt --private
  bootstrap-cluster init sites --cluster edge-01 --hub fleet --kubeconfig ../edge-01.kubeconfig
  bootstrap-cluster init blueprint --cluster edge-01 --host porch";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The package's folder, inside a checkout of the fleet repository
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The cluster's name
    #[arg(long, value_name = "NAME")]
    cluster: String,
    /// The repository needs a login: ask for a read-only token, or read it from stdin, and seal it
    #[arg(long)]
    private: bool,
    /// The user name that goes with the token
    #[arg(long, value_name = "NAME", default_value = "git", requires = "private")]
    username: String,
    /// The package of the hub that is to bootstrap the cluster. Its key, source and login are used
    #[arg(long, value_name = "DIR", conflicts_with_all = ["private", "url"])]
    hub: Option<PathBuf>,
    /// With --hub: the cluster's kubeconfig, which is sealed for the hub
    #[arg(long, value_name = "FILE", requires = "hub")]
    kubeconfig: Option<PathBuf>,
    /// The repository's URL [default: the checkout's remote, over HTTPS]
    #[arg(long)]
    url: Option<String>,
    /// The age public key to seal to [default: a new key in ~/.config/bootstrap-cluster]
    #[arg(long, value_name = "KEY")]
    recipient: Option<String>,
    /// How the steps reach the cluster [default: direct; inline for kustomize, and folders for porch or with --hub]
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
    let Arguments {
        dir,
        cluster,
        private,
        username,
        hub,
        kubeconfig,
        url,
        recipient,
        delivery,
        host,
        image,
        directory,
    } = arguments;
    let token = if private { secret_input::ask(&["Token"], console)?.pop() } else { None };
    let login = token.map(|token| Login { username, token });
    let kubeconfig =
        kubeconfig.map(|file| text::read_file(&file).map(Plaintext::new)).transpose()?;
    let options = Options {
        dir,
        cluster,
        url,
        recipient,
        delivery,
        runner: host,
        image,
        directory,
        login,
        hub,
        kubeconfig,
    };
    let report = init::run(&options, &console.context())?;
    let code = console.report(&report.diagnostics);
    if code == Exit::Success {
        console.print_lines(describe(&options, &report))?;
        console.print_lines(report.diagnostics.iter().filter(|each| each.is_note()))?;
        console.print_line(format!("\n{}", next_steps::of(&options, &report).join("\n")))?;
    }
    Ok(code)
}

fn describe(
    options: &Options,
    Report { origin, key_file, adopted, hub, .. }: &Report,
) -> Vec<String> {
    let config = options.dir.join(CONFIG);
    if let Some(hub) = hub {
        return vec![
            format!(
                "Created {} for the cluster {}, which {} will bootstrap.",
                config.display(),
                options.cluster,
                hub.name
            ),
            format!("Added it to what {} syncs, in {}.", hub.name, hub.dir.display()),
        ];
    }
    if let Some(adopted) = adopted.as_ref().filter(|adopted| adopted.has_root) {
        let mut lines = vec![format!(
            "Created {} for the cluster {}, which gets Flux as {} defines it.",
            config.display(),
            options.cluster,
            adopted.from
        )];
        if !adopted.chart_errors.is_empty() {
            lines.push(
                "Some of its first charts are only comments there, until you have settled this:"
                    .to_owned(),
            );
            lines.extend(adopted.chart_errors.iter().map(|error| format!("  {}", error.message())));
        }
        return lines;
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
    lines
}
