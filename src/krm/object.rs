//! The fields that every object has. One that is missing reads as empty.

use crate::yaml::Node;

pub trait ObjectExt {
    fn api_version(&self) -> &str;
    fn kind(&self) -> &str;
    fn name(&self) -> &str;
    fn namespace(&self) -> &str;
    fn label(&self, key: &str) -> Option<&str>;
    fn annotation(&self, key: &str) -> Option<&str>;
    /// Whether sops has encrypted it.
    fn is_sealed(&self) -> bool;
}

impl ObjectExt for Node {
    fn api_version(&self) -> &str {
        self["apiVersion"].text()
    }

    fn kind(&self) -> &str {
        self["kind"].text()
    }

    fn name(&self) -> &str {
        self["metadata"]["name"].text()
    }

    fn namespace(&self) -> &str {
        self["metadata"]["namespace"].text()
    }

    fn label(&self, key: &str) -> Option<&str> {
        self["metadata"]["labels"][key].as_str()
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self["metadata"]["annotations"][key].as_str()
    }

    fn is_sealed(&self) -> bool {
        self["sops"].is_map()
    }
}
