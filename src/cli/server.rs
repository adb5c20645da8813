//! The flags that choose an API server, and clusters of the config.

use std::path::PathBuf;

use crate::ops::Selection;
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

#[derive(clap::Args)]
pub struct SelectionFlags {
    /// Only this cluster of the config
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Only the clusters of this group
    #[arg(long, value_name = "NAME", conflicts_with = "cluster")]
    group: Option<String>,
}

impl From<SelectionFlags> for Selection {
    fn from(SelectionFlags { cluster, group }: SelectionFlags) -> Selection {
        Selection { cluster, group }
    }
}
