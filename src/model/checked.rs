//! Text that a rule has checked. The config's decoder finds each rule by the name of its type.
//! A value that breaks its rule is reported and reads as empty, so that checking can go on.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{rules, urls};
use crate::yaml::Node;

/// Why a value is refused. Neither part can repeat the value.
pub struct Flaw {
    pub cause: &'static str,
    pub remedy: &'static str,
}

pub(super) fn flaw<T>(cause: &'static str, remedy: &'static str) -> Result<T, Flaw> {
    Err(Flaw { cause, remedy })
}

/// Checks a value and gives its normal form.
pub type Rule = fn(&str) -> Result<String, Flaw>;

macro_rules! checked {
    ($($name:ident => $rule:path,)*) => {
        $(
            #[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize, Serialize, JsonSchema)]
            #[schemars(inline)]
            pub struct $name(String);

            /// For defaults, which need no check.
            impl From<&'static str> for $name {
                fn from(text: &'static str) -> Self {
                    $name(text.to_owned())
                }
            }

            impl std::ops::Deref for $name {
                type Target = str;

                fn deref(&self) -> &str {
                    &self.0
                }
            }

            impl fmt::Display for $name {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    f.write_str(&self.0)
                }
            }

            impl From<&$name> for Node {
                fn from(text: &$name) -> Node {
                    Node::from(&text.0)
                }
            }
        )*

        pub fn rule_for(type_name: &str) -> Option<Rule> {
            match type_name {
                $(stringify!($name) => Some($rule),)*
                _ => None,
            }
        }
    };
}

checked! {
    Name => rules::name,
    ShortName => rules::short_name,
    DataKey => rules::data_key,
    LabelKey => rules::label_key,
    LabelValue => rules::label_value,
    Line => rules::line,
    Duration => rules::duration,
    RelativePath => rules::relative_path,
    GitRef => rules::git_ref,
    Semver => rules::semver,
    Commit => rules::commit,
    Tag => rules::tag,
    Recipient => rules::recipient,
    PartName => rules::part,
    Arn => rules::arn,
    ArmId => rules::arm_id,
    GitUrl => urls::git,
    OciUrl => urls::oci,
    Registry => urls::registry,
    RepositoryUrl => urls::repository,
    ServerUrl => urls::server,
}

pub use super::rules::{cluster_name, data_key, relative_path, seconds};

impl GitUrl {
    pub fn is_ssh(&self) -> bool {
        self.starts_with("ssh://")
    }
}
