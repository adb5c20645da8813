//! Collects a cluster's variables from `vars` and `varsFrom` of each layer.

use std::collections::HashMap;

use super::checked::text_of;
use super::location::{Location, VARS_FROM};
use super::merging::{self, Share};
use super::placeholders::Scope;
use super::reader::Reader;
use super::types::VarsSource;
use super::variable_file;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::ObjectExt;
use crate::layout::Layout;
use crate::package::{CONTEXT_KEYS, PACKAGE_CONTEXT, Package};
use crate::plan::{CLUSTER_VARIABLE, Variables, is_variable_name};
use crate::yaml::{Node, Text};

/// In the order in which they apply.
pub struct VariableSources<'l>(Vec<VariableSource<'l>>);

enum VariableSource<'l> {
    Listed(&'l Node),
    ConfigMap {
        name: String,
        field: FieldPath,
    },
    /// Its path is as the config has it.
    File {
        path: String,
        field: FieldPath,
    },
}

/// The variables as they are written.
#[derive(Default)]
pub struct WrittenVariables {
    pub tree: Node,
    /// For each variable that has its value from outside the config, where that is.
    pub files: HashMap<Text, Place>,
}

#[derive(Clone)]
pub struct Place {
    pub file: String,
    pub is_config_map: bool,
}

impl<'l> VariableSources<'l> {
    pub fn read(cluster: &str, location: &'l Location, reader: &mut Reader<'_>) -> Self {
        let mut sources = Vec::new();
        for (layer, field) in location.variable_layers() {
            if let Some(list) = layer.get(VARS_FROM) {
                let field = field.key(VARS_FROM);
                let scope = Scope { cluster, variables: Some(&Variables::default()) };
                let list = reader.decode::<Option<Vec<VarsSource>>>(list, &field, scope).result;
                let list = reader.accept(list, &*location.document).flatten().unwrap_or_default();
                for (field, source) in field.entries(&list) {
                    match (text_of(&source.config_map), text_of(&source.file)) {
                        (Some(name), None) => sources.push(VariableSource::ConfigMap {
                            name,
                            field: field.key("configMap"),
                        }),
                        (None, Some(path)) => {
                            sources.push(VariableSource::File { path, field: field.key("file") })
                        }
                        _ => {
                            let error = Diagnostic::new(
                                Code::INVALID_FIELD,
                                "an entry has either `file` or `configMap`",
                                "write one of them",
                            );
                            reader.report(vec![error.at(field)], &*location.document);
                        }
                    }
                }
            }
            if !layer["vars"].is_null() {
                sources.push(VariableSource::Listed(&layer["vars"]));
            }
        }
        VariableSources(sources)
    }

    pub fn config_maps(&self) -> Vec<String> {
        let names = self.0.iter().filter_map(|source| match source {
            VariableSource::ConfigMap { name, .. } => Some(name.clone()),
            VariableSource::Listed(_) | VariableSource::File { .. } => None,
        });
        names.collect()
    }

    /// Returns `None` if a ConfigMap or a file is missing.
    pub fn collect(
        &self,
        layout: &Layout,
        package: &Package<'_>,
        location: &Location,
        reader: &mut Reader<'_>,
    ) -> Option<WrittenVariables> {
        let mut layers = Vec::new();
        let mut files = HashMap::new();
        let mut errors = Vec::new();
        for source in &self.0 {
            match source {
                VariableSource::Listed(map) => {
                    files.retain(|name: &Text, _| map.get(name).is_none());
                    layers.push(Node::clone(map));
                }
                VariableSource::ConfigMap { name, field } => {
                    match package.find_input("ConfigMap", name) {
                        Ok((_, item)) => {
                            let map = variables_in(item.object());
                            files.extend(map.entries().iter().map(|(key, _)| {
                                (key.clone(), Place { file: item.location(), is_config_map: true })
                            }));
                            layers.push(map);
                        }
                        Err(error) => errors.push(error.at(field)),
                    }
                }
                VariableSource::File { path, field } => {
                    let file = layout.in_package(path);
                    match variable_file::read(&file, package) {
                        Ok(map) => {
                            let is_config_map = map.kind() == "ConfigMap";
                            let map = if is_config_map { variables_in(map) } else { map };
                            let place = Place { file, is_config_map };
                            files.extend(
                                map.entries().iter().map(|(key, _)| (key.clone(), place.clone())),
                            );
                            layers.push(map);
                        }
                        Err(error) => errors.push(error.at(field)),
                    }
                }
            }
        }
        if !errors.is_empty() {
            reader.report(errors, &*location.document);
            return None;
        }
        let tree = merging::merge(&Share::of_layers(layers.iter().map(|layer| (layer, false))), "");
        Some(WrittenVariables { tree, files })
    }
}

/// Other programs may read the ConfigMap too, so a key that cannot be a variable is no mistake.
fn variables_in(config_map: Node) -> Node {
    let name = config_map.name();
    let is_wanted = |key: &str| {
        is_variable_name(key)
            && key != CLUSTER_VARIABLE
            && !(name == PACKAGE_CONTEXT && CONTEXT_KEYS.contains(&key))
    };
    Node::pairs(config_map["data"].entries().iter().filter(|(key, _)| is_wanted(key)).cloned())
}
