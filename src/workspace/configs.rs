//! Finds the configs in a folder.

use std::sync::Arc;

use rayon::prelude::*;

use super::recognise;
use super::scan::Folder;
use super::walk::File;
use crate::config::ConfigInput;
use crate::diagnostic::{Code, Diagnostic, SourceMap};
use crate::krm::{Identity, annotation, path};
use crate::package::{Function, is_config};
use crate::yaml::{self, Node, ReadError};

/// Each document of a file, as a config whose errors can be located.
pub fn documents_of(file: &str, text: &str) -> Result<Vec<ConfigInput>, ReadError> {
    let shared: Arc<str> = text.into();
    let input = |(index, (_, object)): (usize, (&str, Node))| ConfigInput {
        object,
        source: Some((file.to_owned(), SourceMap::new(Arc::clone(&shared), index))),
    };
    Ok(yaml::documents(text)?.into_iter().enumerate().map(input).collect())
}

pub fn invalid_yaml(error: ReadError, remedy: &str) -> Diagnostic {
    let mut diagnostic =
        Diagnostic::new(Code::INVALID_YAML, format!("invalid YAML: {}", error.cause), remedy);
    diagnostic.position = Some(error.position);
    diagnostic
}

impl Folder {
    /// The files with a config, or a patch for one, that has `spec.sealed` or `spec.generated`.
    pub fn files_with_embedded_secrets(&self) -> Vec<&str> {
        let has_secrets = |config: &ConfigInput| {
            let spec = &config.object["spec"];
            is_config(&Identity::of(&config.object))
                && !(spec["sealed"].items().is_empty() && spec["generated"].entries().is_empty())
        };
        let mut files = Vec::new();
        for file in self.files.iter().filter(|file| recognise::may_have_config(&file.text)) {
            if documents_of(&file.path, &file.text).unwrap_or_default().iter().any(has_secrets) {
                files.push(file.path.as_str());
            }
        }
        files
    }

    /// The configs for which `keep`, given the file and the object, returns true.
    pub(super) fn configs(&self, mut keep: impl FnMut(&str, &Node) -> bool) -> Vec<ConfigInput> {
        let files = self.files.par_iter().filter(|file| recognise::may_have_config(&file.text));
        let parsed: Vec<_> = files
            .map(|file| (&file.path, documents_of(&file.path, &file.text).unwrap_or_default()))
            .collect();
        let mut configs = Vec::new();
        for (file, documents) in parsed {
            configs.extend(documents.into_iter().filter(|config| {
                is_config(&Identity::of(&config.object)) && keep(file, &config.object)
            }));
        }
        for kptfile in self.files.iter().filter(|file| path::file_name(&file.path) == path::KPTFILE)
        {
            let short_forms = self.short_forms_of(kptfile).into_iter();
            configs.extend(short_forms.filter(|config| keep(&kptfile.path, &config.object)));
        }
        // If there are other configs, one that is a kustomize plugin is left to kustomize.
        if !configs.iter().all(ConfigInput::is_plugin) {
            configs.retain(|config| !config.is_plugin());
        }
        configs
    }

    /// The ConfigMaps that the Kptfile's pipeline gives to this function.
    fn short_forms_of(&self, kptfile: &File) -> Vec<ConfigInput> {
        let object = yaml::parse(&kptfile.text).unwrap_or_default();
        let mut configs: Vec<ConfigInput> = Vec::new();
        for function in Function::mutators(&object).chain(Function::validators(&object)) {
            let in_file = function.config_path().and_then(|file| {
                let file = self.file(&path::join(path::folder(&kptfile.path), file))?;
                documents_of(&file.path, &file.text).ok()?.pop()
            });
            let inline = function.inline_config().map(|mut object| {
                annotation::set(&mut object, annotation::PATH, &kptfile.path);
                ConfigInput { object, source: None }
            });
            if let Some(config) = in_file.or(inline)
                && function.has_short_form(&config.object)
                && configs.iter().all(|known| known.object != config.object)
            {
                configs.push(config);
            }
        }
        configs
    }
}
