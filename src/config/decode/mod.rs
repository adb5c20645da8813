//! Decodes a tree into the config's types.
//!
//! serde's own deserializers stop at the first error and quote the value, which may be a secret.
//! This one records the error and continues with a dummy value. A result with any dummy in it is
//! discarded.
//!
//! serde tells a deserializer only names, so a config type says what it accepts through these
//! conventions. A test in `tests/config` holds every field of the schema to them.
//!
//! | A type that is | Accepts |
//! |---|---|
//! | a newtype from `checked_text!` | text that passes the rule that its type's name leads to |
//! | the newtype `Values` | a map, whose placeholders are filled in |
//! | a struct whose first field is `name` | also a bare name |
//! | a struct with a field `seal` | a map; any other value gets the remedy for a secret in the config |
//! | an enum with the variants `Text`, `List` or `Map` | each of those shapes |
//! | any other enum | the names of its variants, in any case |
//! | a list | also one value, text with commas, or the short form's map of numbers |
//! | `bool`, `u32`, `i64`, `String`, `Option` or a map | the same in YAML |
//!
//! Nothing else can be decoded, and neither can `#[serde(flatten)]`.

mod context;
mod field_names;
mod shapes;
mod value;

use serde::de::DeserializeOwned;

use self::context::{Context, Stop};
pub use self::context::{Environment, Errors};
pub use self::field_names::{field_names, fields_of};
use self::value::Value;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::plan::InputNames;
use crate::yaml::Node;

pub struct Decoded<T> {
    pub result: Result<T, Errors>,
    /// The items that the tree names, even if it has errors.
    pub inputs: InputNames,
    /// Whether another cluster would get another result.
    pub has_placeholders: bool,
}

/// `field` is the path of `node`.
pub fn decode<T: DeserializeOwned>(
    node: &Node,
    field: &FieldPath,
    environment: Environment<'_>,
) -> Decoded<T> {
    let mut context = Context::new(environment);
    loop {
        let value = T::deserialize(Value { node, field: field.clone(), context: &context });
        let mut errors = context.errors.take();
        let result = match value {
            Ok(value) if errors.is_empty() => Ok(value),
            Ok(_) => Err(errors),
            Err(Stop::Missing { owner: Some(owner), field })
                if !context.required.contains(&(owner, field)) =>
            {
                context.required.push((owner, field));
                continue;
            }
            Err(_) => {
                errors.add(Diagnostic::new(
                    Code::BUG,
                    "cannot decode the config",
                    "please report this bug",
                ));
                Err(errors)
            }
        };
        return Decoded {
            result,
            inputs: context.inputs.take(),
            has_placeholders: context.has_placeholders.get(),
        };
    }
}

/// Checks that `node`, which is at `field`, is a map with only these `fields`.
pub fn check_fields(
    node: &Node,
    field: FieldPath,
    fields: &[&str],
    environment: Environment<'_>,
) -> Errors {
    let context = Context::new(environment);
    Value { node, field, context: &context }.check_fields(fields);
    context.errors.take()
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;
    use crate::config::checked::{Line, Name, Port, SecretSourceName};
    use crate::config::placeholders::{Placeholders, Scope};
    use crate::krm::Host;

    #[derive(Deserialize)]
    struct Sample {
        name: Name,
        note: Option<Line>,
        port: Option<Port>,
        #[serde(default)]
        inputs: Vec<SecretSourceName>,
    }

    fn sample(text: &str) -> Decoded<Sample> {
        let environment = Environment {
            host: Host::FILES,
            placeholders: Placeholders {
                scope: Scope { cluster: "edge", variables: None },
                package: None,
            },
            is_partial: false,
            section_rule: |_| None,
            parent_of: |_, _| None,
        };
        decode(&crate::yaml::parse(text).unwrap(), &FieldPath::default(), environment)
    }

    fn rejected_fields(text: &str) -> Vec<String> {
        let errors = sample(text).result.err().unwrap().into_vec();
        errors.iter().map(|error| error.field.to_string()).collect()
    }

    #[test]
    fn placeholders_are_expanded_before_the_rule_is_applied() {
        let decoded = sample(
            "{name: '{cluster}-a', note: '{{Session}}', port: '80', inputs: 'a, {cluster}'}",
        );
        assert!(decoded.has_placeholders);
        assert_eq!(Vec::from_iter(&decoded.inputs.secret_sources), ["a", "edge"]);
        let Sample { name, note, port, inputs } = decoded.result.ok().unwrap();
        assert_eq!((&*name, &*note.unwrap(), port.unwrap().0), ("edge-a", "{{Session}}", 80));
        assert_eq!(inputs.len(), 2);
        assert!(!sample("name: a").has_placeholders);
    }

    #[test]
    fn every_invalid_field_is_reported_and_no_value_is_returned() {
        let fields = rejected_fields("{name: '{x}', port: 65536, inputs: [a, B]}");
        assert_eq!(fields, ["name", "port", "inputs[1]"]);
    }

    #[test]
    fn a_misspelt_field_is_not_also_reported_as_missing() {
        assert_eq!(rejected_fields("nmae: a"), ["nmae"]);
        assert_eq!(rejected_fields("port: 1"), ["name"]);
        assert_eq!(rejected_fields("[a]"), [""]);
    }
}
