//! Reads the packages that a `secret` command may have to do with.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::diagnostic::{Code, Diagnostic};
use crate::ops::Context;
use crate::ops::kustomize::Kustomize;
use crate::ops::load::{Loader, PlannedPackage};
use crate::package::{BLUEPRINT_NAME, Invocation};
use crate::workspace::{Checkout, Workspace};

/// The errors that a `secret` command may be about to fix.
const FIXABLE: [Code; 4] =
    [Code::MISSING_INPUT, Code::INVALID_SECRET, Code::CLEAR_SECRET, Code::NEEDS_SEAL];

pub struct Survey<T> {
    /// What the command has taken from each package. It is empty if one cannot be planned.
    pub packages: Vec<T>,
    pub errors: Vec<Diagnostic>,
}

impl<T: Send + Sync> Survey<T> {
    /// Nothing stays locked, since the user may take long to edit.
    pub fn of(
        dir: &Path,
        context: &Context,
        take: impl Fn(PlannedPackage<'_>) -> T + Sync,
    ) -> Result<Survey<T>> {
        let loader = Loader {
            workspace: &Workspace::open(dir)?,
            invocation: &Invocation {
                preview: Some(BLUEPRINT_NAME.to_owned()),
                ..Invocation::inspect(dir)
            },
            keyring: Some(&context.users_keyring()),
            kustomize: Some(Kustomize::Run),
            progress: &context.progress,
        };
        let loaded = loader.load(take)?;
        Ok(Survey { errors: loaded.errors(), packages: loaded.planned.unwrap_or_default() })
    }

    /// Whether a render would fail whatever the user types.
    pub fn is_blocked(&self) -> bool {
        self.packages.is_empty()
            || self
                .errors
                .iter()
                .any(|error| !error.code.is_some_and(|code| FIXABLE.contains(&code)))
    }
}

/// The folder with all packages that could read the file, which is absolute.
pub fn top_of(file: &Path) -> PathBuf {
    let folder = file.parent().unwrap_or(file);
    Checkout::around(folder).map_or(folder.to_owned(), |checkout| checkout.root)
}
