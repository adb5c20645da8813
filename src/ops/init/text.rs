//! The pieces that the files of `init` share.

use super::origin::Origin;
use crate::package::FUNCTION_NAME;
use crate::yaml;

pub const OCI_TAG: &str = "latest";
pub const CONFIG: &str = "bootstrap.yaml";
pub const GIT_SECRET: &str = "fleet-git";
pub const LOCAL_CONFIG: &str = "  annotations:\n    config.kubernetes.io/local-config: \"true\"\n";

pub fn scalar(text: &str) -> String {
    yaml::to_yaml(&text.into()).trim_end().to_owned()
}

/// The field of `fleet` that says what to follow.
pub fn reference(origin: &Origin) -> String {
    match &origin.branch {
        Some(branch) => format!("branch: {}", scalar(branch)),
        None => format!("tag: {OCI_TAG}"),
    }
}

/// `info` is that whole field, or empty.
pub fn kptfile(name: &str, info: &str, image: Option<&str>) -> String {
    let name = scalar(name);
    let program = image
        .map_or("exec: bootstrap-cluster".to_owned(), |image| format!("image: {}", scalar(image)));
    format!(
        "\
apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: {name}
{LOCAL_CONFIG}{info}pipeline:
  mutators:
  - name: {FUNCTION_NAME}
    {program}
    configPath: {CONFIG}
"
    )
}
