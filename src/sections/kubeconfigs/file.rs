//! The text of a kubeconfig.

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};

use super::pki;
use crate::krm::Finding;
use crate::model::{Built, Plaintext};
use crate::yaml::{self, Node, map};

pub struct Endpoint {
    pub server: String,
    pub cluster: String,
    pub user: String,
}

/// `values` are the CA's certificate, the client's certificate and the client's key.
pub fn build(
    endpoint: &Endpoint,
    values: &[&Plaintext],
    ca_field: &str,
    cert_field: &str,
) -> Result<Built, Vec<Finding>> {
    let [ca, certificate, key] = [0, 1, 2].map(|position| values[position].expose());
    let checks =
        [(ca_field, pki::check_authority(ca)), (cert_field, pki::check_pair(certificate, key))];
    let refused = |(field, check): (&str, pki::Checked)| {
        check.err().map(|flaw| Finding::error(field, flaw.cause, flaw.remedy))
    };
    let findings: Vec<Finding> = checks.into_iter().filter_map(refused).collect();
    if !findings.is_empty() {
        return Err(findings);
    }
    let encoded = |bytes: &[u8]| BASE64_STANDARD.encode(bytes);
    let one = |name: &str, key: &'static str, value: Node| {
        Node::list([map! {"name" => name, key => value}])
    };
    let context = format!("{}@{}", endpoint.user, endpoint.cluster);
    let text = yaml::to_yaml(&map! {
        "apiVersion" => "v1",
        "kind" => "Config",
        "clusters" => one(&endpoint.cluster, "cluster", map! {"server" => &endpoint.server, "certificate-authority-data" => encoded(ca)}),
        "users" => one(&endpoint.user, "user", map! {"client-certificate-data" => encoded(certificate), "client-key-data" => encoded(key)}),
        "contexts" => one(&context, "context", map! {"cluster" => &endpoint.cluster, "user" => &endpoint.user}),
        "current-context" => &context,
    });
    // Kamaji's checksum is the MD5 of a Secret's values, and there is one.
    Ok(Built { annotation: hex::encode(Md5::digest(&text)), value: Plaintext::new(text) })
}
