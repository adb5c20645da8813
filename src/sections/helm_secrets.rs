//! Delivers the Secrets of `valuesFrom` to whatever runs Helm.
//!
//! A HelmRelease's own `targetPath` reads its value as `helm --set` does, which cuts it at a comma
//! and drops backslashes, and only Flux 2.9 can turn that off. So the hub copies such a value into a
//! file of values, in quotes.

use indexmap::IndexMap;

use super::section::Context;
use crate::api::flux::{CREATE_ONLY, HealthCheckExpression, NEVER_PRUNE, WATCH};
use crate::api::meta::ObjectMeta;
use crate::api::sops::{SECTIONS, is_ciphertext};
use crate::diagnostic::{Code, Diagnostic, FieldPath, did_you_mean};
use crate::krm;
use crate::layout::{ItemId, annotation};
use crate::plan::budget::Expense;
use crate::plan::values::{self, DEFAULT_KEY, TargetPath, ValuesSource};
use crate::plan::{
    Cluster, Content, Contribution, Destination, Origin, PendingItem, Readiness, RequiredKeys,
    Secret, Step,
};
use crate::yaml::Node;

const USE_FILE: &str = "put a file of values in the Secret and remove `targetPath`";

#[derive(Clone, Copy, PartialEq)]
pub enum Store {
    Package,
    Hub,
    /// That of `apply`. The name is a variable.
    Environment,
}

/// One key of a Secret.
pub struct SecretReference {
    store: Store,
    name: String,
    key: String,
    /// The entry of `valuesFrom`.
    field: FieldPath,
    /// The Secret as it is in the package. Sealing reports one that is missing.
    stored: Option<Node>,
}

fn keys_of(secret: &Node) -> Vec<&str> {
    let entries = SECTIONS.iter().flat_map(|section| secret[section].entries());
    entries.map(|(key, _)| key.as_str()).collect()
}

impl SecretReference {
    pub fn new(
        store: Store,
        name: String,
        key: Option<&str>,
        field: &FieldPath,
        Context { cluster, package, .. }: Context<'_>,
    ) -> Result<SecretReference, Diagnostic> {
        if store == Store::Hub && !cluster.layout.delivery.has_hub {
            let remedy = "put the Secret in the package, and write `seal: NAME`";
            let error = Diagnostic::new(Code::UNSUPPORTED, "there is no hub to copy from", remedy);
            return Err(error.at(field));
        }
        if store == Store::Environment && cluster.layout.delivery.has_hub {
            return Err(Origin::env_needs_apply().at(field.key("env")));
        }
        let stored = match store {
            Store::Package => cluster.find_secret_source(&name, package),
            Store::Hub | Store::Environment => None,
        };
        if let Some(secret) = &stored {
            cluster.variables.budget().spend(Expense::ValuesFrom, secret.measure().0)?;
        }
        let keys = stored.as_ref().map(keys_of).unwrap_or_default();
        let key = match (key, &keys[..]) {
            (Some(key), _) | (None, &[key]) => key.to_owned(),
            _ => DEFAULT_KEY.to_owned(),
        };
        if !keys.is_empty() && !keys.contains(&key.as_str()) {
            let cause = format!("the Secret has no key `{key}`");
            let remedy = did_you_mean(&key, keys.iter().copied());
            return Err(Diagnostic::new(Code::MISSING_INPUT, cause, remedy).at(field.key("key")));
        }
        Ok(SecretReference { store, name, key, field: field.clone(), stored })
    }

    /// `None` if it is sealed or on the hub. sops leaves an empty value as it is.
    fn clear_text(&self) -> Option<String> {
        let secret = self.stored.as_ref()?;
        if SECTIONS.iter().any(|section| is_ciphertext(&secret[section][&self.key])) {
            return None;
        }
        values::clear_text(secret, &self.key)
    }

    fn invalid(&self, problem: &str, remedy: &str) -> Result<(), Diagnostic> {
        let cause = format!("`{}` of the Secret {problem}", self.key);
        Err(Diagnostic::new(Code::INVALID_SECRET, cause, remedy).at(&self.field))
    }

    pub fn check_file(&self) -> Result<(), Diagnostic> {
        match self.clear_text() {
            Some(text) if text.is_empty() => self.invalid("is empty", "put the values in it"),
            Some(text) if values::parse_file(&text).is_none() => self.invalid(
                "is not a YAML map",
                "put a file of values in it, or say with `targetPath` where its value goes",
            ),
            _ => Ok(()),
        }
    }

    pub fn check_value(&self, cluster: &Cluster) -> Result<(), Diagnostic> {
        let text = self.clear_text();
        if text.as_deref() == Some("") {
            return self.invalid("is empty", "write the Secret again with that value");
        }
        if !cluster.layout.delivery.has_hub {
            return Ok(());
        }
        let is_lost =
            |c: char| (c.is_control() && c != '\t') || ['\u{2028}', '\u{2029}'].contains(&c);
        if text.is_some_and(|text| text.contains(is_lost)) {
            return self.invalid(
                "has a line break or a control character, which the hub cannot place",
                &format!("remove that, or {USE_FILE}"),
            );
        }
        let keys = self.stored.as_ref().map_or(vec![self.key.as_str()], keys_of);
        let is_variable =
            |key: &str| !key.contains(['.', '-']) && !key.starts_with(|c: char| c.is_ascii_digit());
        let Some(key) = keys.into_iter().find(|key| !is_variable(key)) else { return Ok(()) };
        let cause = format!(
            "Flux cannot place a value of a Secret with the key `{key}`, which contains `.` or `-`, or starts with a digit"
        );
        let remedy =
            format!("name a `key` of a Secret whose keys are like `db_password`, or {USE_FILE}");
        Err(Diagnostic::new(Code::INVALID_SECRET, cause, remedy).at(&self.field))
    }

    /// A copy of the secret source's ciphertext.
    fn sealed(&self, metadata: ObjectMeta) -> Secret {
        let origin = Origin::Seal {
            from: self.name.clone(),
            required: RequiredKeys::default(),
            keeps_type: false,
            public_key: None,
        };
        Secret::new(metadata, origin, &self.field)
    }

    fn into_source_for_apply(self, target_path: Option<TargetPath>) -> ValuesSource {
        if self.store == Store::Environment {
            return ValuesSource::Env { variable: self.name, target_path };
        }
        ValuesSource::Sealed { secret: self.stored.unwrap_or_default(), key: self.key, target_path }
    }
}

/// A secret source that a chart reads.
struct SealedSource {
    secret: Secret,
    /// The keys that the hub places.
    placed_keys: Vec<String>,
}

/// Collects the Secrets of one chart.
pub struct Delivery<'d> {
    step: &'d str,
    /// Whether its Secrets are only created, since a change would make the hub upgrade the release.
    is_installed_once: bool,
    cluster: &'d Cluster,
    /// By the secret source's name.
    sealed: IndexMap<String, SealedSource>,
    /// The steps that place values.
    placing: Vec<Step>,
}

impl<'d> Delivery<'d> {
    pub fn new(step: &'d str, is_installed_once: bool, cluster: &'d Cluster) -> Self {
        Delivery { step, is_installed_once, cluster, sealed: IndexMap::new(), placing: Vec::new() }
    }

    pub fn add_file(&mut self, reference: SecretReference) -> ValuesSource {
        let name = self.deliver(&reference);
        if !self.cluster.layout.delivery.has_hub {
            return reference.into_source_for_apply(None);
        }
        let is_provided = reference.store == Store::Hub;
        ValuesSource::HubSecret { name, key: reference.key, is_provided }
    }

    /// No two of the paths overlap, so their order does not matter.
    pub fn add_values(&mut self, placed: Vec<(TargetPath, SecretReference)>) -> Vec<ValuesSource> {
        let mut sources = Vec::new();
        let mut by_secret: IndexMap<String, Vec<(TargetPath, SecretReference)>> = IndexMap::new();
        for (path, reference) in placed {
            let name = self.deliver(&reference);
            if self.cluster.layout.delivery.has_hub {
                by_secret.entry(name).or_default().push((path, reference));
            } else {
                sources.push(reference.into_source_for_apply(Some(path)));
            }
        }
        for (from, values) in by_secret {
            sources.push(self.place(from, &values));
        }
        sources
    }

    /// Adds the steps, and returns those that the chart waits for.
    pub fn finish(mut self, contribution: &mut Contribution) -> Vec<String> {
        let mut after = Vec::new();
        for (name, source) in std::mem::take(&mut self.sealed) {
            if self.cluster.layout.delivery.has_hub {
                after.extend(contribution.add(self.sealed_step(&name, source)));
            } else {
                contribution.items.push(self.unapplied_item(source.secret));
            }
        }
        for step in self.placing {
            after.extend(contribution.add(step));
        }
        after
    }

    fn sealed_step_name(&self, source: &str) -> String {
        format!("{}-values-{source}", self.step)
    }

    /// The label has Flux act on a change at once.
    fn hub_metadata(&self, step: &str) -> ObjectMeta {
        let metadata =
            self.cluster.hub.metadata(&self.cluster.layout.hub_object(step)).labelled(WATCH);
        if self.is_installed_once {
            metadata.annotated(CREATE_ONLY).annotated(NEVER_PRUNE)
        } else {
            metadata
        }
    }

    /// Returns the Secret's name on the hub.
    fn deliver(&mut self, reference: &SecretReference) -> String {
        if reference.store != Store::Package {
            return reference.name.clone();
        }
        let metadata = self.hub_metadata(&self.sealed_step_name(&reference.name));
        let source = self.sealed.entry(reference.name.clone()).or_insert_with(|| SealedSource {
            secret: reference.sealed(metadata),
            placed_keys: Vec::new(),
        });
        source.secret.metadata.name.clone()
    }

    /// Plans the step that turns `values` of the hub Secret `from` into a file.
    fn place(&mut self, from: String, values: &[(TargetPath, SecretReference)]) -> ValuesSource {
        let first = &values[0].1;
        let name = format!("{}-paths-{}", self.step, first.name);
        let keys = values.iter().map(|(_, each)| (each.key.clone(), each.key.clone()));
        let origin = Origin::Copy { from, keys: keys.collect(), is_encoded: false };
        let mut secret = Secret::new(self.hub_metadata(&name), origin, &first.field);
        for (path, reference) in values {
            secret.target_paths.insert(path.to_string(), reference.key.clone());
        }
        let file = ValuesSource::HubSecret {
            name: secret.metadata.name.clone(),
            key: DEFAULT_KEY.to_owned(),
            is_provided: false,
        };
        let mut step = Step::on_hub(&name, secret);
        if first.store == Store::Package {
            step.after.push(self.sealed_step_name(&first.name));
            let keys = values.iter().map(|(_, each)| each.key.clone());
            self.sealed[&first.name].placed_keys.extend(keys);
        }
        self.placing.push(step);
        file
    }

    fn sealed_step(&self, name: &str, source: SealedSource) -> Step {
        let SealedSource { mut secret, placed_keys } = source;
        let name = self.sealed_step_name(name);
        if placed_keys.is_empty() {
            return Step::on_hub(&name, secret);
        }
        secret.metadata = secret.metadata.annotated((annotation::ONE_LINE, &placed_keys.join(",")));
        Step {
            readiness: Readiness::AllHealthy,
            health_expressions: vec![has_one_line_values()],
            ..Step::on_hub(&name, secret)
        }
    }

    /// Nothing applies this copy. It has the secret source sealed and checked like any other.
    fn unapplied_item(&self, mut secret: Secret) -> PendingItem {
        secret.metadata = ObjectMeta::new(&secret.metadata.name, &secret.metadata.namespace)
            .annotated((krm::annotation::LOCAL_CONFIG, "true"));
        let identity = secret.identity();
        PendingItem {
            id: ItemId::step(self.step, &identity),
            path: self.cluster.layout.step_secret_file(self.step, &identity),
            destination: Destination::Nothing,
            field: secret.field.clone(),
            content: Content::Secret(secret.into()),
        }
    }
}

/// Flux would join the lines of a value that it copies, and only the hub can see a sealed one. The
/// step that places the value waits for this check.
fn has_one_line_values() -> HealthCheckExpression {
    let keys = format!("metadata.annotations['{}'].split(',')", annotation::ONE_LINE);
    let line_break = r"r'[\n\r\x{85}\x{2028}\x{2029}]'";
    let is_broken =
        format!("{keys}.exists(k, string(base64.decode(data[k])).matches({line_break}))");
    HealthCheckExpression {
        api_version: "v1",
        kind: "Secret",
        current: format!("!{is_broken}").into(),
        failed: is_broken.into(),
    }
}
