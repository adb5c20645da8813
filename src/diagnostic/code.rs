//! The codes of errors and warnings. A code decides the level, and its comment goes into docs/reference.md.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The result would lose, leak or fail, so the run writes nothing.
    Error,
    /// Something is unfinished, and harmless until then. Every run repeats it.
    Warning,
    /// What this run changed.
    Note,
}

impl Severity {
    /// The term of the KRM function protocol.
    pub fn label(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "info",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    pub name: &'static str,
    pub severity: Severity,
}

impl Code {
    pub const fn error(name: &'static str) -> Code {
        Code { name, severity: Severity::Error }
    }

    pub const fn warning(name: &'static str) -> Code {
        Code { name, severity: Severity::Warning }
    }
}

/// Errors. A code that only one rule reports is declared in that rule's file.
impl Code {
    /// A config or a secret source is where a cluster or `kpt live` would apply it.
    pub const APPLIED_INPUT: Code = Code::error("applied-input");
    /// Flux could not build a folder that gets synced.
    pub const BROKEN_FOLDER: Code = Code::error("broken-folder");
    /// A fault in bootstrap-cluster. Please report it.
    pub const BUG: Code = Code::error("bug");
    /// Substitution would change a value's text or type.
    pub const CHANGED_VALUE: Code = Code::error("changed-value");
    /// A secret in clear could be committed. Can be allowed.
    pub const CLEAR_SECRET: Code = Code::error("clear-secret");
    /// Steps or Kustomizations wait for each other.
    pub const DEPENDENCY_CYCLE: Code = Code::error("dependency-cycle");
    /// Two entries, clusters or inputs have one name.
    pub const DUPLICATE_NAME: Code = Code::error("duplicate-name");
    /// Something else is in the place of a generated file.
    pub const FILE_CONFLICT: Code = Code::error("file-conflict");
    /// Under a kpt selector, the run would add or remove an item.
    pub const FILTERED_RUN: Code = Code::error("filtered-run");
    /// `flux.version` lacks a feature that the config uses, or Flux Operator lacks that version.
    pub const FLUX_VERSION: Code = Code::error("flux-version");
    /// Flux would not see a generated file, or the hub a cluster's declaration.
    pub const HIDDEN_FILE: Code = Code::error("hidden-file");
    /// Git ignores a key or a new generated file.
    pub const IGNORED_FILE: Code = Code::error("ignored-file");
    /// A field of the config has a wrong value.
    pub const INVALID_FIELD: Code = Code::error("invalid-field");
    /// stdin is not a ResourceList.
    pub const INVALID_INPUT: Code = Code::error("invalid-input");
    /// A file is not a valid object.
    pub const INVALID_MANIFEST: Code = Code::error("invalid-manifest");
    /// A patch cannot be applied.
    pub const INVALID_PATCH: Code = Code::error("invalid-patch");
    /// Flux could not decrypt a Secret, the API server would refuse it, or it lacks a value.
    pub const INVALID_SECRET: Code = Code::error("invalid-secret");
    /// A config or a generated file is not YAML.
    pub const INVALID_YAML: Code = Code::error("invalid-yaml");
    /// A generated key is missing or damaged, or would be dropped.
    pub const LOST_KEY: Code = Code::error("lost-key");
    /// A file has a merge conflict that no render can settle, as in a key or in your own lines.
    pub const MERGE_CONFLICT: Code = Code::error("merge-conflict");
    /// There is no config.
    pub const MISSING_CONFIG: Code = Code::error("missing-config");
    /// The config names a Secret, ConfigMap or file that the package lacks.
    pub const MISSING_INPUT: Code = Code::error("missing-input");
    /// There is something to seal, and `hub.recipients` is empty.
    pub const MISSING_RECIPIENT: Code = Code::error("missing-recipient");
    /// Under kustomize, the config lacks a key or a Secret that `seal` has to add.
    pub const NEEDS_SEAL: Code = Code::error("needs-seal");
    /// The change needs a private key that is not at hand.
    pub const NEEDS_PRIVATE_KEY: Code = Code::error("needs-private-key");
    /// `apply` or a validator was given a package that a render would change.
    pub const NOT_RENDERED: Code = Code::error("not-rendered");
    /// The cluster's folders set Flux up differently from the config.
    pub const OTHER_FLUX: Code = Code::error("other-flux");
    /// An edit would delete workloads. Can be allowed.
    pub const PRUNE: Code = Code::error("prune");
    /// A Secret in `spec.sealed` or `spec.generated` is not sealed.
    pub const SECRET_IN_CONFIG: Code = Code::error("secret-in-config");
    /// Two clusters would have the same key.
    pub const SHARED_KEY: Code = Code::error("shared-key");
    /// The input is past a limit.
    pub const TOO_LARGE: Code = Code::error("too-large");
    /// One cluster would have two different keys.
    pub const TWO_KEYS: Code = Code::error("two-keys");
    /// Two Kustomizations, clusters or packages would manage one object or release.
    pub const TWO_OWNERS: Code = Code::error("two-owners");
    /// The config has no such field.
    pub const UNKNOWN_FIELD: Code = Code::error("unknown-field");
    /// No step, source, group or entry has this name.
    pub const UNKNOWN_NAME: Code = Code::error("unknown-name");
    /// A variable has no value and no default.
    pub const UNKNOWN_VARIABLE: Code = Code::error("unknown-variable");
    /// The hub could not decrypt a secret source.
    pub const UNREADABLE_SOURCE: Code = Code::error("unreadable-source");
    /// This host or delivery cannot do what the config asks.
    pub const UNSUPPORTED: Code = Code::error("unsupported");
    /// A file is still sealed to a key that has left `hub.recipients`.
    pub const WITHDRAWN_KEY: Code = Code::error("withdrawn-key");
}

/// Warnings.
impl Code {
    /// A tool that applies the whole package would give the hub a file that is not for it.
    pub const EXPOSED_FILE: Code = Code::warning("exposed-file");
    /// A cluster has generated files, and no config names it.
    pub const FORGOTTEN_CLUSTER: Code = Code::warning("forgotten-cluster");
    /// The package's listing names a file that the run cannot see.
    pub const MISSING_FILE: Code = Code::warning("missing-file");
    /// A synced folder has no manifests yet.
    pub const MISSING_FOLDER: Code = Code::warning("missing-folder");
    /// A pattern or a patch matches nothing.
    pub const NO_MATCH: Code = Code::warning("no-match");
    /// A staged package says that it is for another cluster.
    pub const OTHER_CLUSTER: Code = Code::warning("other-cluster");

    /// OSM will not find a step, since its name had to be cut.
    pub const SHORTENED_NAME: Code = Code::warning("shortened-name");
    /// A file looks like a manifest, and cannot be read.
    pub const SKIPPED_FILE: Code = Code::warning("skipped-file");
    /// The cluster's own folder names a Secret that a new cluster would not get.
    pub const UNDELIVERED_SECRET: Code = Code::warning("undelivered-secret");
    /// The package's listing hides an object from the hub.
    pub const UNLISTED_MANIFEST: Code = Code::warning("unlisted-manifest");
    /// `kpt live` fails on a listing that has to stay.
    pub const UNNEEDED_LISTING: Code = Code::warning("unneeded-listing");
    /// A cluster or the hub may not be able to decrypt a file yet.
    pub const UNREADABLE_FILE: Code = Code::warning("unreadable-file");
    /// `seal` has not been given a Secret that the config names.
    pub const UNSEALED_SOURCE: Code = Code::warning("unsealed-source");
    /// The package is not where `fleet.path` says.
    pub const UNVERIFIED_PATH: Code = Code::warning("unverified-path");
    /// Substitution may change a value. `check` is sure where it can build the folder.
    pub const UNVERIFIED_VALUE: Code = Code::warning("unverified-value");
    /// The cluster's own Flux may be too old.
    pub const UNVERIFIED_VERSION: Code = Code::warning("unverified-version");
}
