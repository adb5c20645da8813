//! The health check with which a step refuses a live Secret that has other keys than the ring.

use super::ring::Ring;
use crate::api::flux::{HealthCheck, HealthCheckExpression};
use crate::api::meta::ObjectMeta;
use crate::layout::annotation;

#[derive(Clone)]
pub struct Guard {
    pub check: HealthCheck,
    /// Empty if the run does not know them.
    public_keys: Vec<String>,
    /// Whether a copy of a hub Secret passes although it does not name its public keys.
    pub accepts_unmarked_copy: bool,
    /// If set, a Secret with any other entry fails.
    pub entries: Option<Vec<String>>,
}

impl Guard {
    pub fn new(secret: &ObjectMeta, ring: &Ring) -> Guard {
        let mut check = HealthCheck::new("v1", "Secret", &secret.namespace, &secret.name);
        check.namespace.clone_from(&secret.namespace);
        let public_keys = ring.public_keys.clone();
        Guard { check, public_keys, accepts_unmarked_copy: false, entries: None }
    }

    /// A Secret is healthy if its keys are the ring's, or the first few of them. Flux evaluates
    /// `failed` first, and ends the wait at once.
    pub fn expression(&self) -> HealthCheckExpression {
        let failed = format!("!({})", self.conditions().join(" && "));
        HealthCheckExpression {
            api_version: "v1",
            kind: "Secret",
            current: "true".into(),
            failed: failed.into(),
        }
    }

    fn conditions(&self) -> Vec<String> {
        let value = |key: &str, default: &str| {
            format!("metadata.?annotations[?'{key}'].orValue('{default}')")
        };
        let mut conditions = Vec::new();
        if self.accepts_unmarked_copy {
            conditions.push(format!("{} != ''", value(annotation::SOURCE, "")));
        } else {
            conditions.push(format!("{} != ''", value(&annotation::recipient(1), "")));
        }
        for (number, key) in (1..).zip(&self.public_keys) {
            conditions.push(format!("{} == '{key}'", value(&annotation::recipient(number), key)));
        }
        if !self.public_keys.is_empty() {
            let next = annotation::recipient(self.public_keys.len() as u32 + 1);
            conditions.push(format!("{} == ''", value(&next, "")));
        }
        if let Some(entries) = &self.entries {
            conditions.push(format!("data.all(name, name in ['{}'])", entries.join("', '")));
        }
        conditions
    }
}
