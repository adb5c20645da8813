//! The flags that choose an API server.

use std::path::PathBuf;

use crate::tools::Server;

#[derive(clap::Args)]
pub struct ServerFlags {
    /// The kubeconfig context to use
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The kubeconfig file to use
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
}

impl From<ServerFlags> for Server {
    fn from(ServerFlags { context, kubeconfig }: ServerFlags) -> Server {
        Server { context, kubeconfig }
    }
}
