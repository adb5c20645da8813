//! Fills the config's types from a tree. serde's own errors stop at the first and quote the value,
//! so this decoder notes each mistake, puts in a blank and goes on.

mod mistakes;
mod shapes;
mod value;

use std::cell::RefCell;
use std::fmt;

use serde::de::{self, DeserializeOwned};

pub use self::mistakes::Mistakes;
use self::value::Value;
use crate::krm::{Finding, Host};
use crate::yaml::Node;

/// A struct's name and one of its fields.
type Field = (&'static str, &'static str);

pub struct Context {
    host: Host,
    /// serde tells which fields are required only by failing on one, so they are learnt.
    required: Vec<Field>,
    mistakes: RefCell<Mistakes>,
}

#[derive(Debug)]
pub enum Stop {
    Missing {
        owner: Option<&'static str>,
        field: &'static str,
    },
    /// A type asked for something that the decoder does not offer: a bug, not a user's mistake.
    Unsupported,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

impl std::error::Error for Stop {}

impl de::Error for Stop {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Stop::Unsupported
    }

    fn missing_field(field: &'static str) -> Self {
        Stop::Missing { owner: None, field }
    }
}

pub fn decode<T: DeserializeOwned + Default>(node: &Node, host: Host) -> (T, Mistakes) {
    let mut context = Context { host, required: Vec::new(), mistakes: RefCell::default() };
    loop {
        let result = T::deserialize(Value::root(node, &context));
        let mut mistakes = context.mistakes.take();
        match result {
            Ok(value) => return (value, mistakes),
            Err(Stop::Missing { owner: Some(owner), field })
                if !context.required.contains(&(owner, field)) =>
            {
                context.required.push((owner, field));
            }
            Err(_) => {
                mistakes.add(Finding::error(
                    "",
                    "the config cannot be read",
                    "please report this bug",
                ));
                return (T::default(), mistakes);
            }
        }
    }
}
