//! Follows a kustomization without running kustomize, for the few kinds that the function reads.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::api::kustomization_file::{
    FileOrText, Generator, KustomizationFile, PatchEntry, is_remote,
};
use crate::api::patch::{self, Failure};
use crate::api::selector::Target;
use crate::config::declares_cluster;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Identity, ObjectExt};
use crate::package::is_config;
use crate::tools::stub;
use crate::workspace::{kustomization, text};
use crate::yaml::Node;

const MAX_DEPTH: usize = 32;
/// A base is read each time that it is included, and so twice as often with each level that has it twice.
const MAX_BYTES_READ: usize = 256 << 20;
/// What reading a file counts for, besides its objects.
const FILE_BYTES: usize = 16 << 10;
const UNFOLLOWED_FIELDS: [&str; 4] = ["replacements", "helmCharts", "generators", "transformers"];

pub fn build(
    folder: &Path,
    kustomization: &Node,
    notes: &mut Vec<Diagnostic>,
) -> Result<Vec<Node>> {
    let resources =
        Follower { bytes_read: 0, notes }.build(folder, kustomization, Vec::new(), 0)?;
    Ok(resources.into_iter().map(|resource| resource.object).collect())
}

struct Resource {
    object: Node,
    /// A patch may name it by any of these.
    earlier: Vec<Identity>,
}

impl Resource {
    fn is(&self, wanted: &Identity) -> bool {
        let namespace_of = |identity: &Identity| identity.namespace.replace("default", "");
        let is_wanted = |own: &Identity| {
            (&own.kind, &own.name) == (&wanted.kind, &wanted.name)
                && namespace_of(own) == namespace_of(wanted)
        };
        self.earlier.iter().chain([&Identity::of(&self.object)]).any(is_wanted)
    }

    /// A target is compared with the first name and the current one.
    fn is_selected_by(&self, target: &Target) -> bool {
        let mut original = self.object.clone();
        if let Some(first) = self.earlier.first() {
            original.entry("metadata").set("name", first.name.as_str());
            original.entry("metadata").set("namespace", first.namespace.as_str());
        }
        target.selects(&self.object) || target.selects(&original)
    }

    fn rename(&mut self, kustomization: &KustomizationFile) {
        self.earlier.push(Identity::of(&self.object));
        let name =
            [&kustomization.name_prefix, self.object.name(), &kustomization.name_suffix].concat();
        let metadata = self.object.entry("metadata");
        metadata.set("name", name);
        if !kustomization.namespace.is_empty() {
            metadata.set("namespace", &kustomization.namespace);
        }
        for (key, value) in &kustomization.labels {
            metadata.entry("labels").set(key.clone(), value.clone());
        }
    }
}

struct Follower<'f> {
    bytes_read: usize,
    notes: &'f mut Vec<Diagnostic>,
}

impl Follower<'_> {
    /// A component starts with the `resources` of its parent.
    fn build(
        &mut self,
        folder: &Path,
        object: &Node,
        mut resources: Vec<Resource>,
        depth: usize,
    ) -> Result<Vec<Resource>> {
        ensure!(depth < MAX_DEPTH, "{} includes itself; remove the cycle", folder.display());
        self.count(object.measure().0, folder)?;
        let kustomization = KustomizationFile::of(object);
        self.note_unfollowed(object, &kustomization, folder);

        for entry in kustomization.resources.iter().map(|entry| folder.join(entry)) {
            if entry.is_dir() {
                resources.extend(self.build(
                    &entry,
                    &kustomization::read(&entry)?,
                    Vec::new(),
                    depth + 1,
                )?);
            } else if entry.is_file() {
                let objects = self.counted(kustomization::objects_in(&entry)?, &entry)?;
                let objects = objects.into_iter().flat_map(entries_of).filter(is_read_by_function);
                resources.extend(objects.map(|object| Resource { object, earlier: Vec::new() }));
            }
        }
        for generator in
            kustomization.generators.iter().filter(|each| each.identity.kind == "ConfigMap")
        {
            self.generate(&mut resources, generator, folder)?;
        }
        for component in kustomization.components.iter().map(|entry| folder.join(entry)) {
            if component.is_dir() {
                resources = self.build(
                    &component,
                    &kustomization::read(&component)?,
                    resources,
                    depth + 1,
                )?;
            }
        }
        for patch in &kustomization.patches {
            self.patch(&mut resources, patch, folder)?;
        }
        for resource in &mut resources {
            resource.rename(&kustomization);
        }
        Ok(resources)
    }

    fn note_unfollowed(&mut self, object: &Node, kustomization: &KustomizationFile, folder: &Path) {
        let fields =
            UNFOLLOWED_FIELDS.into_iter().filter(|field| !object[field].items().is_empty());
        let mut parts: Vec<String> = fields.map(|field| format!("`{field}`")).collect();
        if kustomization.entries().chain(kustomization.inputs()).any(is_remote) {
            parts.push("the remote entries".to_owned());
        }
        if !parts.is_empty() {
            let folder = folder.canonicalize().unwrap_or(folder.to_owned());
            self.notes.push(Diagnostic::note(format!(
                "Not followed: {} in {}. If a build then lacks a cluster's key, run `bootstrap-cluster rekey`, or name it under `clusters`.",
                parts.join(" and "),
                folder.display()
            )));
        }
    }

    fn generate(
        &mut self,
        resources: &mut Vec<Resource>,
        generator: &Generator,
        folder: &Path,
    ) -> Result<()> {
        let mut data = Node::Map(Vec::new());
        for input in &generator.inputs {
            let text = text::read_file(&folder.join(&input.file))?;
            self.count(text.len(), folder)?;
            match &input.key {
                Some(key) => data.set(key.clone(), text),
                None => {
                    let lines =
                        text.lines().map(str::trim_start).filter(|line| !line.starts_with('#'));
                    data.merge(&Node::pairs(lines.filter_map(|line| line.split_once('='))));
                }
            }
        }
        for (key, value) in generator.literals.iter().filter_map(|literal| literal.split_once('='))
        {
            let unquoted = ['"', '\'']
                .iter()
                .find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
            data.set(key.to_owned(), unquoted.unwrap_or(value));
        }

        let identity = &generator.identity;
        match resources.iter_mut().find(|each| !generator.creates_object && each.is(identity)) {
            Some(base) if generator.merges => base.object.entry("data").merge(&data),
            Some(base) => base.object.set("data", data),
            None => {
                let mut object = stub("v1", "ConfigMap", &identity.namespace, &identity.name);
                object.set("data", data);
                resources.push(Resource { object, earlier: Vec::new() });
            }
        }
        Ok(())
    }

    fn patch(
        &mut self,
        resources: &mut Vec<Resource>,
        entry: &PatchEntry,
        folder: &Path,
    ) -> Result<()> {
        let patches = match &entry.source {
            FileOrText::Text(text) => kustomization::objects_of(text)?,
            FileOrText::File(file) if is_remote(file) => Vec::new(),
            FileOrText::File(file) => kustomization::objects_in(&folder.join(file))?,
        };
        let target = entry.target.is_map().then(|| Target::parse(&entry.target)).transpose();
        let Ok(target) = target else {
            bail!("a patch in {} has an invalid target", folder.display())
        };
        for mut patch in self.counted(patches, folder)? {
            let identity = Identity::of(&patch);
            let is_selected = |resource: &Resource| match &target {
                Some(target) => resource.is_selected_by(target),
                None => resource.is(&identity),
            };
            if patch::is_deletion(&patch) {
                resources.retain(|resource| !is_selected(resource));
                continue;
            }
            if patch.is_map() {
                // A merge patch renames nothing.
                patch.retain(|key, _| !["apiVersion", "kind"].contains(&key));
                patch.entry("metadata").retain(|key, _| !["name", "namespace"].contains(&key));
                patch.retain(|key, value| key != "metadata" || value.is_map());
            }
            for resource in resources.iter_mut().filter(|resource| is_selected(resource)) {
                resource.earlier.push(Identity::of(&resource.object));
                let copied = match patch::apply(&mut resource.object, &patch) {
                    Ok(copied) => copied,
                    Err(Failure::TooLarge) => MAX_BYTES_READ,
                    Err(Failure::Operation(cause)) => {
                        bail!("in a patch in {}, {cause}", folder.display())
                    }
                };
                self.count(patch.measure().0 + copied, folder)?;
            }
        }
        Ok(())
    }

    fn counted(&mut self, objects: Vec<Node>, place: &Path) -> Result<Vec<Node>> {
        self.count(objects.iter().map(|object| object.measure().0).sum(), place)?;
        Ok(objects)
    }

    fn count(&mut self, bytes: usize, place: &Path) -> Result<()> {
        self.bytes_read += FILE_BYTES + bytes;
        ensure!(
            self.bytes_read <= MAX_BYTES_READ,
            "{}: with all that they include, the kustomizations are past the limit of 16,384 files or 256 MiB; include each base less often [{}]",
            place.canonicalize()?.display(),
            Code::TOO_LARGE.name
        );
        Ok(())
    }
}

fn entries_of(object: Node) -> Vec<Node> {
    if object.kind().ends_with("List") { object["items"].items().to_vec() } else { vec![object] }
}

fn is_read_by_function(object: &Node) -> bool {
    let identity = Identity::of(object);
    is_config(&identity)
        || declares_cluster(&identity)
        || identity.is("", "ConfigMap")
        || identity.is("", "Secret")
}
