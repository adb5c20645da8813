//! The committed configs, for the suites that check them against the schema and the CRD.

use serde_json::Value;

use crate::support::files::Snapshot;
use crate::support::tools::checkout;
use crate::support::yaml;

/// Every ClusterBootstrap under fn-config/ and testdata/, with its file.
pub fn configs() -> Vec<(String, Value)> {
    let mut configs = Vec::new();
    for folder in ["fn-config", "testdata"] {
        let files = Snapshot::of(&checkout(folder));
        let candidates = files.files_containing("kind: ClusterBootstrap").into_iter();
        let before = configs.len();
        for path in candidates.filter(|path| path.ends_with(".yaml")) {
            let documents = yaml::documents(&String::from_utf8_lossy(&files.0[path])).into_iter();
            let found = documents.filter(|document| document["kind"] == "ClusterBootstrap");
            configs.extend(found.map(|config| (format!("{folder}/{path}"), config)));
        }
        assert!(configs.len() > before, "{folder} has no config");
    }
    configs
}
