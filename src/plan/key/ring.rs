//! A cluster's generated keys, oldest first. A ring only ever grows.
//!
//! It has `keyGeneration` keys, plus one for each withdrawal of a hub key and each `rekey --cluster`.
//! Those are counted in the key's own file. So the config stays right, and raising `keyGeneration`
//! always adds a key.

use super::entries::KeyEntries;
use super::examples::is_sealed_to_examples;
use super::plaintext::{Plaintext, generate_key};
use super::readers::Readers;
use super::stored::StoredKey;
use crate::krm::ObjectExt;
use crate::layout::annotation;
use crate::package::Package;
use crate::plan::cluster::Cluster;

pub struct Ring {
    pub stored: Option<StoredKey>,
    /// Whether it starts again, because nobody can decrypt the keys that were stored.
    pub replaces_example: bool,
    /// Those of `stored`, and then those of `new_keys`.
    pub public_keys: Vec<String>,
    pub new_keys: Vec<Plaintext>,
    /// How many keys it should have.
    pub length: usize,
    /// How many of those `keyGeneration` does not count.
    pub extra_keys: usize,
    /// Whether a hub key that could read the stored keys is withdrawn in this run.
    pub is_exposed: bool,
    pub old_readers: Readers,
    pub readers: Readers,
    /// Whether the cluster may have OSM's copy as an earlier format made it, without public keys.
    pub has_unmarked_copy: bool,
}

impl Ring {
    /// The ring that the config asks for. `generation` is `None` if the config does not use it.
    pub fn of(
        stored: Option<StoredKey>,
        generation: Option<u32>,
        cluster: &Cluster,
        package: &Package<'_>,
    ) -> Ring {
        let is_inherited = stored.as_ref().is_some_and(|key| key.cluster != cluster.name);
        let request = Request {
            generation: generation.map(|number| number as usize),
            recipients: &cluster.hub.recipients(),
            is_inherited,
            adds_key: package.invocation.new_keys.is_for(&cluster.name),
        };
        let owner = stored.as_ref().map_or(&cluster.name, |key| &key.cluster);
        let readers = Readers::stored(owner, stored.as_ref(), package);
        let mut ring = Ring::new(stored, readers, &request);
        // The user's own key replaces the copy.
        ring.has_unmarked_copy &= cluster.provided_key.is_none();
        ring
    }

    /// The ring of a cluster that no config names any more.
    pub fn left_behind(stored: StoredKey, recipients: &[&str], package: &Package<'_>) -> Ring {
        let readers = Readers::stored(&stored.cluster, Some(&stored), package);
        let request =
            Request { generation: None, recipients, is_inherited: false, adds_key: false };
        Ring::new(Some(stored), readers, &request)
    }

    fn new(stored: Option<StoredKey>, old_readers: Readers, request: &Request<'_>) -> Ring {
        let mut ring = Ring {
            stored: None,
            replaces_example: false,
            public_keys: Vec::new(),
            new_keys: Vec::new(),
            length: request.generation.unwrap_or(1),
            extra_keys: 0,
            is_exposed: false,
            readers: old_readers.changed_to(request.recipients),
            old_readers,
            has_unmarked_copy: false,
        };
        if let Some(stored) = stored {
            ring.continue_from(stored, request);
        }
        ring.readers.key_count = ring.length;
        ring
    }

    fn continue_from(&mut self, stored: StoredKey, request: &Request<'_>) {
        let get = |key: &str| stored.sealed.annotation(key);
        // Without a private key, the user adds a key with sops, so there may be more than recorded.
        let recorded = self.old_readers.key_count;
        let present = stored.public_keys.len();
        let mut extra: usize =
            get(annotation::EXTRA_KEYS).and_then(|count| count.parse().ok()).unwrap_or(0);
        let generation = request.generation.unwrap_or(recorded.saturating_sub(extra));
        if request.is_inherited {
            extra = extra.max(recorded.saturating_sub(generation));
        }
        let is_exposed = self.old_readers.are_reduced_to(request.recipients);
        if is_exposed && generation + extra == recorded {
            extra += 1;
        }
        if request.generation.is_none() {
            extra = extra.max(present.saturating_sub(generation));
        }
        if request.adds_key && generation + extra == present {
            extra += 1;
        }

        let is_unchanged = generation + extra == present
            && (request.recipients.is_empty() || stored.is_sealed_to(request.recipients));
        if !is_unchanged && is_sealed_to_examples(&stored.sealed) {
            self.replaces_example = true;
            return;
        }
        let is_earlier_format = get(annotation::READERS).is_none();
        self.has_unmarked_copy = get(annotation::UNMARKED_COPY).is_some()
            || (is_earlier_format && KeyEntries::of(&stored) == KeyEntries::OSM_HUB);
        self.length = generation + extra;
        self.extra_keys = extra;
        self.is_exposed = is_exposed;
        self.public_keys.clone_from(&stored.public_keys);
        self.stored = Some(stored);
    }

    /// Generates the keys that are missing. Only a run that stores them may call it.
    pub fn fill(&mut self) {
        while self.public_keys.len() < self.length {
            let (private, public) = generate_key();
            self.new_keys.push(private);
            self.public_keys.push(public);
        }
    }

    /// The annotations that show which keys a Secret has.
    pub fn public_annotations(&self) -> impl Iterator<Item = (String, String)> {
        (1..).map(annotation::recipient).zip(self.public_keys.iter().cloned())
    }

    /// What the next run has to know. An annotation with `None` is left out.
    pub fn state_annotations(&self) -> Vec<(&'static str, Option<String>)> {
        let mut annotations = Vec::from(self.readers.annotations());
        let extra = if self.extra_keys > 0 { Some(self.extra_keys.to_string()) } else { None };
        annotations.push((annotation::EXTRA_KEYS, extra));
        let unmarked = if self.has_unmarked_copy { Some("true".to_owned()) } else { None };
        annotations.push((annotation::UNMARKED_COPY, unmarked));
        annotations
    }
}

struct Request<'r> {
    generation: Option<usize>,
    recipients: &'r [&'r str],
    /// Whether the keys were stored under the cluster's earlier name.
    is_inherited: bool,
    adds_key: bool,
}
