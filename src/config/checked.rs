//! Values that have passed a rule. The decoder finds each rule by the name of its type.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{self, Rule};
use super::urls;

/// Defines a text type for each rule, and a table of the rules.
macro_rules! checked_text {
    ($table:ident: $($name:ident => $rule:expr,)*) => {
        $(
            #[derive(Clone, Debug, PartialEq, Eq, Hash)]
            #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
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

            impl std::fmt::Display for $name {
                fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    f.write_str(&self.0)
                }
            }
        )*

        pub const $table: &[(&str, Rule)] = &[$((stringify!($name), $rule)),*];
    };
}
pub(crate) use checked_text;

checked_text! {
    TEXT_RULES:
    Name => Rule::Text(rules::name),
    ShortName => Rule::Text(rules::short_name),
    SecretSourceName => Rule::SecretSourceName,
    ConfigMapName => Rule::ConfigMapName,
    DataKey => Rule::Text(rules::data_key),
    EnvironmentVariable => Rule::Text(rules::environment_variable),
    Domain => Rule::Text(rules::domain),
    LabelKey => Rule::Text(rules::label_key),
    LabelValue => Rule::Text(rules::label_value),
    Line => Rule::FreeText,
    Pattern => Rule::Pattern,
    YamlText => Rule::Yaml,
    Digest => Rule::Text(rules::digest),
    Certificates => Rule::Text(rules::certificates),
    PublicKey => Rule::Text(rules::public_key),
    Duration => Rule::Text(rules::duration),
    RelativePath => Rule::Text(rules::relative_path),
    RepositoryPath => Rule::Text(rules::repository_path),
    GitRef => Rule::GitRef,
    Semver => Rule::Text(rules::semver),
    Commit => Rule::Text(rules::commit),
    Recipient => Rule::Recipient,
    PartName => Rule::Text(rules::part),
    GitUrl => Rule::Text(urls::git),
    SourceUrl => Rule::Text(urls::source),
    ProxyUrl => Rule::Text(urls::proxy),
    OciUrl => Rule::Text(urls::oci),
    ChartsUrl => Rule::Text(urls::charts),
    Registry => Rule::Text(urls::registry),
    RepositoryUrl => Rule::Text(urls::repository),
    ServerUrl => Rule::Text(urls::server),
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct KeyGeneration(pub u32);

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Port(pub u32);

const NUMBER_RULES: &[(&str, Rule)] =
    &[("KeyGeneration", Rule::Number { max: 100 }), ("Port", Rule::Number { max: 65_535 })];

pub fn find_rule(tables: &[&[(&str, Rule)]], type_name: &str) -> Option<Rule> {
    tables.iter().copied().flatten().find(|(name, _)| *name == type_name).map(|(_, rule)| *rule)
}

pub(super) fn rule(type_name: &str) -> Option<Rule> {
    find_rule(&[TEXT_RULES, NUMBER_RULES], type_name)
}

impl GitUrl {
    pub fn is_ssh(&self) -> bool {
        self.starts_with("ssh://")
    }
}

impl Duration {
    pub fn seconds(&self) -> f64 {
        rules::seconds(self).expect("the rule has parsed it")
    }
}

/// The text of an optional value.
pub fn text_of(value: &Option<impl ToString>) -> Option<String> {
    value.as_ref().map(ToString::to_string)
}
