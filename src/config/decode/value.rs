//! One node of the config: reading it as text or a number, and saying what is wrong with it.

use super::Context;
use crate::config::schema;
use crate::config::types::Spec;
use crate::krm::{Finding, Host, did_you_mean, nearest};
use crate::yaml::Node;

pub const SOURCE_REMEDY: &str = "a config never holds a secret: write `{copy: NAME}` for a Secret on \
    the hub, or `{seal: NAME}` for one in the package";

const BLANK_REMEDY: &str = "give it a value, and mind that a `#` starts a comment";

pub struct Value<'a> {
    pub node: &'a Node,
    pub path: String,
    pub context: &'a Context,
}

impl<'a> Value<'a> {
    pub fn root(node: &'a Node, context: &'a Context) -> Self {
        Value { node, path: String::new(), context }
    }

    pub fn with<'b>(&'b self, node: &'b Node, path: String) -> Value<'b> {
        Value { node, path, context: self.context }
    }

    pub fn path_to(&self, key: &str) -> String {
        if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) }
    }

    pub fn refuse(&self, cause: &str, remedy: &str) {
        self.context.mistakes.borrow_mut().add(Finding::error(&self.path, cause, remedy));
    }

    pub fn refuse_shape(&self, wanted: &str, remedy: &str) {
        match self.node {
            Node::Null => self.refuse("this is required, but missing or empty", remedy),
            Node::List(_) => self.refuse(&format!("this is a list, not {wanted}"), remedy),
            Node::Map(_) => self.refuse(&format!("this is a map, not {wanted}"), remedy),
            _ => self.refuse(&format!("this is not {wanted}"), remedy),
        }
    }

    pub fn text(&self) -> Option<&'a str> {
        let Some(text) = self.node.as_str() else {
            let remedy =
                "write one value, in quotes if it has `: ` or `#` or starts with `{` or `[`";
            self.refuse_shape("text", if self.node.is_null() { BLANK_REMEDY } else { remedy });
            return None;
        };
        if is_private_key(text) {
            self.refuse(
                "this is a private key, which a config never holds",
                "remove it, and replace the key if it was committed; a recipient is the public \
                 half, from `age-keygen -y KEYFILE`",
            );
            return None;
        }
        Some(text)
    }

    /// Text that has to be exactly what the user typed.
    pub fn exact_text(&self) -> Option<&'a str> {
        let text = self.text()?;
        if self.context.host == Host::Kustomize && may_be_rewritten(self.node) {
            self.refuse(
                "kustomize has read this as a number or a date, and may have changed it (1.10 becomes 1.1)",
                "quote it",
            );
            return None;
        }
        Some(text)
    }

    pub fn number<T: std::str::FromStr>(&self) -> Option<T> {
        let number = self.node.text().trim().parse().ok();
        if number.is_none() {
            self.refuse_shape("a whole number in range", "write it like `2`");
        }
        number
    }

    pub fn refuse_unknown(&self, key: &str, value: &Node, fields: &'static [&'static str]) {
        let meant = nearest(key, fields.iter().copied())
            .map(str::to_owned)
            .or_else(|| self.home_of(key, fields));
        let remedy = match &meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if fields.contains(&"seal") => SOURCE_REMEDY.to_owned(),
            _ => did_you_mean(key, fields.iter().copied()),
        };
        // `{hunter2}` is a map too, so only what looks like a field's name is repeated.
        let is_wordlike =
            key.len() <= 32 && key.bytes().all(|b| b.is_ascii_alphabetic() || b"_-.".contains(&b));
        let mut mistakes = self.context.mistakes.borrow_mut();
        if meant.is_some() || (is_wordlike && !value.is_null()) {
            mistakes.add(Finding::error(self.path_to(key), "there is no such field", remedy));
        } else {
            mistakes.add(Finding::error(
                self.path_to("<hidden>"),
                "there is no such field",
                remedy,
            ));
        }
        if let Some(meant) = meant.filter(|meant| self.node[meant].is_null()) {
            mistakes.spoil(self.path_to(&meant));
        }
    }

    /// Where a field belongs that stands one level too high.
    fn home_of(&self, key: &str, fields: &[&str]) -> Option<String> {
        if fields.contains(&"overrides") && Spec::is_overridable(key) {
            return Some(format!("overrides.{key}"));
        }
        let homes =
            ["fleet", "hub", "cluster", "flux"].into_iter().filter(|_| self.path.is_empty());
        let mut homes =
            homes.filter(|home| schema::fields_of(&[home]).iter().any(|field| field == key));
        homes.next().map(|home| format!("{home}.{key}"))
    }
}

pub fn is_private_key(text: &str) -> bool {
    let is_age_key = |(at, _): (usize, &str)| text.len() - at >= 70;
    text.match_indices("AGE-SECRET-KEY-").any(is_age_key) || text.contains(" PRIVATE KEY-----")
}

/// kustomize sends `1.10` as `1.1`, `1.0` as `1`, `010` as `8` and a date as a timestamp. A year or
/// a build number is taken as it comes.
fn may_be_rewritten(node: &Node) -> bool {
    match node {
        Node::Plain(text) => {
            text.parse::<f64>().is_ok() && !text.parse::<u64>().is_ok_and(|n| n > 1000)
        }
        _ => node.text().len() == 20 && node.text().ends_with("T00:00:00Z"),
    }
}
