//! One kube-apiserver, and what a test asks of it as its administrator.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::certificates::Certificate;
use super::client::Client;
use super::daemon::{Daemon, free_port};
use super::http::Request;
use crate::support::command::Cmd;
use crate::support::{files, yaml};

pub struct ApiServer {
    /// `hub` or `cluster`.
    pub name: &'static str,
    pub url: String,
    /// Signs this server's certificate, and the client certificates that it trusts.
    pub ca: Certificate,
    /// An administrator's, with everything inline.
    pub kubeconfig: String,
    pub admin: Client,
    folder: PathBuf,
}

impl ApiServer {
    pub(super) fn spawn(name: &'static str, parent: &Path, etcd_url: &str) -> (Self, Daemon) {
        let folder = parent.join(name);
        let ca = Certificate::authority(name);
        let serving = ca.issue_for_loopback();
        files::write(&folder.join("ca.crt"), &ca.cert);
        files::write(&folder.join("tls.crt"), serving.cert);
        files::write(&folder.join("tls.key"), serving.key);
        let port = free_port();
        let url = format!("https://127.0.0.1:{port}");
        let mut args = vec![
            format!("--secure-port={port}"),
            format!("--etcd-servers={etcd_url}"),
            format!("--etcd-prefix=/{name}"),
            format!("--service-account-issuer={url}"),
        ];
        args.extend(
            [
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--tls-cert-file=tls.crt",
                "--tls-private-key-file=tls.key",
                "--client-ca-file=ca.crt",
                "--service-account-key-file=tls.crt",
                "--service-account-signing-key-file=tls.key",
                "--authorization-mode=RBAC",
                "--allow-privileged",
                // No controller would remove its finalizer from a deleted claim.
                "--disable-admission-plugins=StorageObjectInUseProtection",
                // These only cost time on a server with one client.
                "--enable-priority-and-fairness=false",
                "--profiling=false",
                "--watch-cache=false",
            ]
            .map(String::from),
        );
        let daemon = Daemon::start("kube-apiserver", &folder, &args);
        let kubeconfig = kubeconfig(&url, &ca, &ca.issue_client("admin", &["system:masters"]));
        let admin = Client::new(&kubeconfig, parent).unwrap();
        (Self { name, url, ca, kubeconfig, admin, folder: parent.to_owned() }, daemon)
    }

    /// The same server, with its files and kubectl's cache in another folder.
    pub(super) fn connect_from(&self, folder: &Path) -> Self {
        let url = self.url.clone();
        let ca = self.ca.clone();
        let kubeconfig = self.kubeconfig.clone();
        let admin = Client::new(&kubeconfig, folder).unwrap();
        Self { name: self.name, url, ca, kubeconfig, admin, folder: folder.to_owned() }
    }

    pub(super) fn is_ready(&self) -> bool {
        let paths = ["readyz", "api/v1/namespaces/default", "api/v1/namespaces/kube-system"];
        let responses = self.admin.http.send(&paths.map(|path| Request::new("GET", path)));
        responses.is_ok_and(|all| all.into_iter().all(|response| response.object().is_ok()))
    }

    /// Has no default namespace.
    pub fn kubectl(&self, args: &[&str]) -> Cmd {
        self.admin.command().args(args)
    }

    /// A client for another kubeconfig, which may name either server.
    pub fn client(&self, kubeconfig: &str) -> anyhow::Result<Client> {
        Client::new(kubeconfig, &self.folder)
    }

    pub fn kubeconfig_for(&self, client: &Certificate) -> String {
        kubeconfig(&self.url, &self.ca, client)
    }

    /// Applies YAML documents. CRDs among them are served when it returns.
    #[track_caller]
    pub fn apply(&self, manifests: &str) {
        self.apply_objects(&yaml::documents(manifests));
    }

    #[track_caller]
    pub fn apply_objects(&self, objects: &[Value]) {
        if let Err(error) = self.admin.apply(objects, "test") {
            panic!("the {} refused: {error:#}", self.name);
        }
    }

    /// Creates or replaces a Secret.
    #[track_caller]
    pub fn put_secret(&self, namespace: &str, name: &str, entries: &[(&str, &str)]) {
        let data: BTreeMap<_, _> =
            entries.iter().map(|(key, value)| (*key, BASE64_STANDARD.encode(value))).collect();
        let metadata = json!({"name": name, "namespace": namespace});
        self.apply_objects(&[
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}),
        ]);
    }

    /// Creates what `flux bootstrap` would: a source and a root Kustomization, both `flux-system`.
    pub fn sync_from(&self, url: &str, path: &str) {
        let metadata = json!({"name": "flux-system", "namespace": "flux-system"});
        self.apply_objects(&[
            json!({
                "apiVersion": "source.toolkit.fluxcd.io/v1",
                "kind": "GitRepository",
                "metadata": metadata,
                "spec": {"interval": "1m", "url": url, "ref": {"branch": "main"}},
            }),
            json!({
                "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
                "kind": "Kustomization",
                "metadata": metadata,
                "spec": {
                    "interval": "10m",
                    "path": path,
                    "prune": true,
                    "sourceRef": {"kind": "GitRepository", "name": "flux-system"},
                },
            }),
        ]);
    }

    /// `None` also for an object that is being deleted. `namespace` is "" for a cluster-wide one.
    #[track_caller]
    pub fn find(&self, resource: &str, namespace: &str, name: &str) -> Option<Value> {
        match self.admin.find(resource, namespace, name) {
            Ok(found) => found.filter(|object| object["metadata"]["deletionTimestamp"].is_null()),
            Err(error) => panic!("cannot get {resource} from the {}: {error}", self.name),
        }
    }

    #[track_caller]
    pub fn has(&self, resource: &str, namespace: &str, name: &str) -> bool {
        self.find(resource, namespace, name).is_some()
    }

    #[track_caller]
    pub fn get(&self, resource: &str, namespace: &str, name: &str) -> Value {
        self.find(resource, namespace, name)
            .unwrap_or_else(|| panic!("the {} has no {resource} {namespace}/{name}", self.name))
    }

    #[track_caller]
    pub fn secret(&self, namespace: &str, name: &str) -> BTreeMap<String, Vec<u8>> {
        secret_data(&self.get("secret", namespace, name))
    }

    #[track_caller]
    pub fn secret_text(&self, namespace: &str, name: &str, key: &str) -> String {
        let value = self.secret(namespace, name).remove(key);
        String::from_utf8(value.unwrap_or_else(|| panic!("no {key} in {name}"))).unwrap()
    }
}

/// The decoded `data` of a Secret.
pub fn secret_data(secret: &Value) -> BTreeMap<String, Vec<u8>> {
    let entries = secret["data"].as_object().into_iter().flatten();
    entries
        .map(|(key, value)| (key.clone(), BASE64_STANDARD.decode(yaml::text(value)).unwrap()))
        .collect()
}

fn kubeconfig(url: &str, ca: &Certificate, client: &Certificate) -> String {
    let encode = |pem| BASE64_STANDARD.encode(pem);
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": {
            "server": url,
            "certificate-authority-data": encode(&ca.cert),
        }}],
        "users": [{"name": "test", "user": {
            "client-certificate-data": encode(&client.cert),
            "client-key-data": encode(&client.key),
        }}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    })
    .to_string()
}
