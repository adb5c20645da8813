//! OCI artifacts and Helm charts on the forge.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use super::{Forge, PUBLIC, USER};
use crate::support::flux_manifests;
use crate::support::repo::Repo;
use crate::support::tools::tool;

/// Shows which version and values a release has. With the value `claim`, it also has a volume.
const TEMPLATE: &str = "\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  version: {{ .Chart.Version | quote }}
  values: {{ toJson .Values | quote }}
{{- if .Values.claim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Values.claim }}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{- end }}
";

/// Also keeps two uploads apart, which Gitea's SQLite does not like.
static PUBLISHED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

fn once(key: String, publish: impl FnOnce()) {
    let mut published = PUBLISHED.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    if published.insert(key) {
        publish();
    }
}

impl Forge {
    /// `name` starts with the owner, and a tag is published only once. Returns the URL without it.
    pub fn push_artifact(&self, name: &str, tag: &str, folder: &Path) -> String {
        let url = format!("oci://{}/{name}", self.address);
        once(format!("{url}:{tag}"), || {
            let push = self.trusted_by(tool("flux")).args([
                "push",
                "artifact",
                &format!("{url}:{tag}"),
                "--creds",
                &self.login(),
            ]);
            push.args(["--source=test", "--revision=test", "--path"]).arg(folder).succeeds();
        });
        url
    }

    pub fn push_flux(&self, owner: &str, version: &str) -> String {
        let folder = Repo::empty();
        folder.write("gotk-components.yaml", flux_manifests::for_version(version));
        self.push_artifact(&format!("{owner}/flux-manifests"), version, folder.root())
    }

    /// Publishes a small chart over HTTPS or OCI, and returns the repository's URL.
    pub fn push_chart(&self, scheme: &str, owner: &str, name: &str, version: &str) -> String {
        self.push_chart_with(scheme, owner, name, version, &[])
    }

    /// The same chart with more files, each with its path in the chart.
    pub fn push_chart_with(
        &self,
        scheme: &str,
        owner: &str,
        name: &str,
        version: &str,
        files: &[(&str, &str)],
    ) -> String {
        let path =
            if scheme == "oci" { owner.to_owned() } else { format!("api/packages/{owner}/helm") };
        let url = format!("{scheme}://{}/{path}", self.address);
        once(format!("{url}/{name}:{version}"), || {
            let work = Repo::empty();
            let archive = format!("{name}-{version}.tgz");
            work.write(
                "chart/Chart.yaml",
                format!("{{apiVersion: v2, name: {name}, version: '{version}'}}"),
            );
            for (file, text) in files {
                work.write(&format!("chart/{file}"), text);
            }
            work.write("chart/templates/release.yaml", TEMPLATE)
                .tool("helm")
                .args(["package", "chart"])
                .succeeds();
            match scheme {
                "oci" => self.trusted_by(work.tool("helm")).args([
                    "push",
                    &archive,
                    &url,
                    "--username",
                    USER,
                    "--password",
                    &self.password,
                ]),
                _ => self
                    .api(&format!("packages/{owner}/helm/api/charts"))
                    .args(["--request", "POST", "--upload-file"])
                    .arg(work.path(&archive)),
            }
            .succeeds();
        });
        url
    }

    pub fn push_public_chart(&self, name: &str) -> String {
        self.push_chart("oci", PUBLIC, name, "1.0.0")
    }
}
