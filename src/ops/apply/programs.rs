//! The programs that a cluster's steps need.

use crate::plan::{Payload, Step};
use crate::tools::{Flux, Helm, Kubectl, Server};

pub struct Programs {
    pub kubectl: Kubectl,
    pub flux: Option<Flux>,
    pub helm: Option<Helm>,
}

impl Programs {
    /// The error has one entry for each that is missing or too old.
    pub fn find(steps: &[&Step], server: &Server) -> Result<Programs, Vec<anyhow::Error>> {
        let needs_flux = steps
            .iter()
            .any(|step| matches!(step.payload, Payload::Artifact(_) | Payload::Folder(_)));
        let needs_helm = steps.iter().any(|step| step.chart().is_some());
        let kubectl = Kubectl::new(server);
        let flux = needs_flux.then(Flux::new).transpose();
        let helm = needs_helm.then(|| Helm::new(server)).transpose();
        match (kubectl, flux, helm) {
            (Ok(kubectl), Ok(flux), Ok(helm)) => Ok(Programs { kubectl, flux, helm }),
            (kubectl, flux, helm) => {
                Err([kubectl.err(), flux.err(), helm.err()].into_iter().flatten().collect())
            }
        }
    }
}
