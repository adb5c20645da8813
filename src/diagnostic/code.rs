//! The codes of errors and warnings. A code decides the level, and docs/messages.md explains each.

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
    pub const APPLIED_INPUT: Code = Code::error("applied-input");
    pub const BROKEN_FOLDER: Code = Code::error("broken-folder");
    pub const BUG: Code = Code::error("bug");
    pub const CHANGED_VALUE: Code = Code::error("changed-value");
    pub const CLEAR_SECRET: Code = Code::error("clear-secret");
    pub const DEPENDENCY_CYCLE: Code = Code::error("dependency-cycle");
    pub const DUPLICATE_NAME: Code = Code::error("duplicate-name");
    pub const FILE_CONFLICT: Code = Code::error("file-conflict");
    pub const FILTERED_RUN: Code = Code::error("filtered-run");
    pub const FLUX_VERSION: Code = Code::error("flux-version");
    pub const HIDDEN_FILE: Code = Code::error("hidden-file");
    pub const IGNORED_FILE: Code = Code::error("ignored-file");
    pub const INVALID_FIELD: Code = Code::error("invalid-field");
    pub const INVALID_INPUT: Code = Code::error("invalid-input");
    pub const INVALID_MANIFEST: Code = Code::error("invalid-manifest");
    pub const INVALID_PATCH: Code = Code::error("invalid-patch");
    pub const INVALID_SECRET: Code = Code::error("invalid-secret");
    pub const INVALID_YAML: Code = Code::error("invalid-yaml");
    pub const LOST_KEY: Code = Code::error("lost-key");
    pub const MERGE_CONFLICT: Code = Code::error("merge-conflict");
    pub const MISSING_CONFIG: Code = Code::error("missing-config");
    pub const MISSING_INPUT: Code = Code::error("missing-input");
    pub const MISSING_RECIPIENT: Code = Code::error("missing-recipient");
    pub const NEEDS_PRIVATE_KEY: Code = Code::error("needs-private-key");
    pub const NOT_RENDERED: Code = Code::error("not-rendered");
    pub const OTHER_FLUX: Code = Code::error("other-flux");
    pub const PRUNE: Code = Code::error("prune");
    pub const SECRET_IN_CONFIG: Code = Code::error("secret-in-config");
    pub const SHARED_KEY: Code = Code::error("shared-key");
    pub const TOO_LARGE: Code = Code::error("too-large");
    pub const TWO_KEYS: Code = Code::error("two-keys");
    pub const TWO_OWNERS: Code = Code::error("two-owners");
    pub const UNKNOWN_FIELD: Code = Code::error("unknown-field");
    pub const UNKNOWN_NAME: Code = Code::error("unknown-name");
    pub const UNKNOWN_VARIABLE: Code = Code::error("unknown-variable");
    pub const UNREADABLE_SOURCE: Code = Code::error("unreadable-source");
    pub const UNSUPPORTED: Code = Code::error("unsupported");
    pub const WITHDRAWN_KEY: Code = Code::error("withdrawn-key");
}

/// Warnings.
impl Code {
    pub const EXPOSED_FILE: Code = Code::warning("exposed-file");
    pub const FORGOTTEN_CLUSTER: Code = Code::warning("forgotten-cluster");
    pub const MISSING_FILE: Code = Code::warning("missing-file");
    pub const MISSING_FOLDER: Code = Code::warning("missing-folder");
    pub const NO_MATCH: Code = Code::warning("no-match");
    pub const OTHER_CLUSTER: Code = Code::warning("other-cluster");

    pub const SHORTENED_NAME: Code = Code::warning("shortened-name");
    pub const SKIPPED_FILE: Code = Code::warning("skipped-file");
    pub const UNDELIVERED_SECRET: Code = Code::warning("undelivered-secret");
    pub const UNLISTED_MANIFEST: Code = Code::warning("unlisted-manifest");
    pub const UNNEEDED_LISTING: Code = Code::warning("unneeded-listing");
    pub const UNREADABLE_FILE: Code = Code::warning("unreadable-file");
    pub const UNSEALED_SOURCE: Code = Code::warning("unsealed-source");
    pub const UNVERIFIED_PATH: Code = Code::warning("unverified-path");
    pub const UNVERIFIED_VALUE: Code = Code::warning("unverified-value");
    pub const UNVERIFIED_VERSION: Code = Code::warning("unverified-version");
}
