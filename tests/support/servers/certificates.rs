//! Throw-away certificates, from the openssl program.

use tempfile::TempDir;

use crate::support::files;
use crate::support::tools::tool;

/// A certificate and its private key, as PEM.
#[derive(Clone)]
pub struct Certificate {
    pub cert: String,
    pub key: String,
}

impl Certificate {
    pub fn authority(name: &str) -> Self {
        let extensions = ["basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign"];
        create(&format!("/CN={name}"), &extensions, None)
    }

    /// Kubernetes reads the user from the common name, and groups from the organizations.
    pub fn issue_client(&self, user: &str, groups: &[&str]) -> Self {
        let groups: String = groups.iter().map(|group| format!("/O={group}")).collect();
        create(&format!("{groups}/CN={user}"), &["extendedKeyUsage=clientAuth"], Some(self))
    }

    pub fn issue_for_loopback(&self) -> Self {
        let extensions = ["extendedKeyUsage=serverAuth", "subjectAltName=IP:127.0.0.1"];
        create("/CN=127.0.0.1", &extensions, Some(self))
    }
}

fn create(subject: &str, extensions: &[&str], issuer: Option<&Certificate>) -> Certificate {
    let folder = TempDir::new().unwrap();
    let file = |name| folder.path().join(name);
    let mut openssl = tool("openssl")
        .cwd(&folder)
        // The default config would make every certificate an authority.
        .args(["req", "-config", "/dev/null", "-x509", "-days", "2", "-subj", subject])
        .args(["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"])
        .args(["-keyout", "key", "-out", "cert"])
        .args(extensions.iter().flat_map(|extension| ["-addext", extension]));
    if let Some(issuer) = issuer {
        files::write(&file("ca-cert"), &issuer.cert);
        files::write(&file("ca-key"), &issuer.key);
        openssl = openssl.args(["-CA", "ca-cert", "-CAkey", "ca-key"]);
    }
    openssl.succeeds();
    Certificate { cert: files::read(&file("cert")), key: files::read(&file("key")) }
}
