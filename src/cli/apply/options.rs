//! The flags of `apply`.

use std::path::PathBuf;

use crate::cli::programs::Server;
use crate::config::rules;

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("target").args(["context", "kubeconfig"]).required(true).multiple(true))]
pub struct Options {
    /// The package's folder
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    /// The cluster of the config, if it has several
    #[arg(long, value_name = "NAME")]
    pub cluster: Option<String>,
    #[command(flatten)]
    pub server: Server,
    /// Check everything and list what would be applied, but change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Do not wait for a step to become healthy
    #[arg(long)]
    pub no_wait: bool,
    /// How long to wait for each step, in place of its own timeout
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub timeout: Option<String>,
}

fn duration(text: &str) -> Result<String, String> {
    rules::duration(text).map_err(|problem| format!("{}; {}", problem.cause, problem.remedy))
}
