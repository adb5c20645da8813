//! The text of a kubeconfig.

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};

use super::pki;
use crate::api::kubeconfig::{Cluster, Kubeconfig, NamedCluster, NamedUser, User};
use crate::diagnostic::{Diagnostic, FieldPath};
use crate::plan::{Built, Plaintext};
use crate::yaml::{self, Node};

pub struct Endpoint {
    pub server: String,
    pub cluster: String,
    pub user: String,
}

/// `values` are the CA's certificate, the client's certificate and the client's key.
pub fn build(
    endpoint: &Endpoint,
    values: &[&Plaintext],
    ca_field: &FieldPath,
    cert_field: &FieldPath,
) -> Result<Built, Vec<Diagnostic>> {
    let [ca, certificate, key] = [0, 1, 2].map(|position| values[position].expose());
    let checks =
        [(ca_field, pki::check_authority(ca)), (cert_field, pki::check_pair(certificate, key))];
    let errors = checks
        .into_iter()
        .filter_map(|(field, check)| Some(Diagnostic::from(check.err()?).at(field)));
    let errors: Vec<Diagnostic> = errors.collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    let [certificate_authority_data, client_certificate_data, client_key_data] =
        [&*pki::certificates_only(ca), &*pki::certificates_only(certificate), key]
            .map(|bytes| BASE64_STANDARD.encode(bytes));
    let cluster = Cluster { server: endpoint.server.clone(), certificate_authority_data };
    let text = yaml::to_yaml(&Node::of(&Kubeconfig::new(
        NamedCluster { name: endpoint.cluster.clone(), cluster },
        NamedUser {
            name: endpoint.user.clone(),
            user: User { client_certificate_data, client_key_data },
        },
    )));
    // Kamaji's checksum is the MD5 of a Secret's values, and this Secret has one.
    Ok(Built { annotation: hex::encode(Md5::digest(&text)), values: vec![Plaintext::new(text)] })
}
