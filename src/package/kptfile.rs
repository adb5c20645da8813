//! What a kpt package says about itself, in its Kptfile and its package context.

use super::index::Package;
use super::marks::Item;
use crate::yaml::Node;

/// The ConfigMap that has the package context.
pub const PACKAGE_CONTEXT: &str = "kptfile.kpt.dev";
/// The keys that kpt and Porch put there themselves.
pub const CONTEXT_KEYS: [&str; 2] = ["name", "package-path"];
/// The name in the context of a package that has not been cloned for deployment.
pub const BLUEPRINT_NAME: &str = "example";
/// This function's `name` in a Kptfile. Without one, `kpt pkg update` drops a clone's own functions.
pub const FUNCTION_NAME: &str = "bootstrap-cluster";

/// An entry of a Kptfile's `mutators` or `validators`.
pub struct Function<'k>(&'k Node);

impl<'k> Function<'k> {
    pub fn mutators(kptfile: &'k Node) -> impl Iterator<Item = Function<'k>> {
        kptfile["pipeline"]["mutators"].items().iter().map(Function)
    }

    pub fn validators(kptfile: &'k Node) -> impl Iterator<Item = Function<'k>> {
        kptfile["pipeline"]["validators"].items().iter().map(Function)
    }

    pub fn config_path(&self) -> Option<&'k str> {
        self.0["configPath"].as_str()
    }

    /// The ConfigMap that kpt makes of its `configMap`.
    pub fn inline_config(&self) -> Option<Node> {
        let data = self.0.get("configMap")?.clone();
        let metadata = Node::pairs([("name", "function-input")]);
        Some(Node::pairs([
            ("apiVersion", "v1".into()),
            ("kind", "ConfigMap".into()),
            ("metadata", metadata),
            ("data", data),
        ]))
    }

    fn is_named_like_this_one(&self) -> bool {
        ["name", "exec", "image"].iter().any(|key| self.0[key].text().contains(FUNCTION_NAME))
    }

    /// Whether it runs this function with the ConfigMap `config`. The image may have any name.
    pub fn has_short_form(&self, config: &Node) -> bool {
        let has_key = |wanted: &str| config["data"].get(wanted).is_some();
        config["kind"].text() == "ConfigMap"
            && (self.is_named_like_this_one() || has_key("fleet.url") || has_key("hub.recipients"))
    }
}

impl Package<'_> {
    pub fn kptfile_object(&self) -> Node {
        self.kptfile().map(|(_, item)| item.object()).unwrap_or_default()
    }

    /// The status of one of the Kptfile's conditions.
    pub fn condition(&self, kind: &str) -> Option<bool> {
        let kptfile = self.kptfile_object();
        let mut conditions = kptfile["status"]["conditions"].items().iter();
        conditions
            .find(|each| each["type"].text() == kind)
            .map(|each| each["status"].text() == "True")
    }

    /// Whether its pipeline has a function that is not known to be this one.
    pub fn has_other_mutators(&self) -> bool {
        Function::mutators(&self.kptfile_object())
            .any(|function| !function.is_named_like_this_one())
    }

    pub fn context(&self) -> Option<&Item<'_>> {
        self.foreign_named(PACKAGE_CONTEXT).map(|(_, item)| item).find(|item| self.is_own(item))
    }

    pub fn context_name(&self) -> Option<String> {
        self.context()?.object()["data"]["name"].as_str().map(str::to_owned)
    }

    /// The package's name, if it has been cloned for deployment.
    pub fn clone_name(&self) -> Option<String> {
        self.context_name().filter(|name| name != BLUEPRINT_NAME)
    }
}
