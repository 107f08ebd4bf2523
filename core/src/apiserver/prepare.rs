//! Preparing for storage: what the server itself decides once ownership is settled.

use super::admission::Admission;
use super::kinds::strategy::{Behavior, Preparation};
use super::preconditions::VERSION;
use super::stored::Comparison;
use super::{Endpoint, Proposal, Request, Verb, metadata_text, set};
use crate::document::hash::HashSet;
use crate::document::{Arena, Decoded, Map, Node, json};
use crate::error::{Error, ErrorKind, Result};

/// A generated name has at most 63 characters, of which the suffix takes 5.
const MAX_NAME_PREFIX_BYTES: usize = 58;

pub(super) const TEMPLATE_GENERATION: [&str; 3] =
    ["metadata", "annotations", "deprecated.daemonset.template.generation"];
const GENERATION: [&str; 2] = ["metadata", "generation"];

pub(super) struct Prepared<'a> {
    /// As it would be stored, but for its `managedFields`.
    pub(super) object: Map<'a>,
    /// The server takes the write for a change, over a spelling or a field that it then does not store.
    pub(super) has_unstored_change: bool,
}

impl<'a> Endpoint<'a> {
    pub(super) fn prepare(
        &self,
        proposal: &Proposal<'a>,
        admission: &Admission<'a>,
    ) -> Result<Prepared<'a>> {
        let has_unstored_change = self.live.is_some()
            && (self.has_unstored_change(proposal)
                || admission
                    .unpruned_object()
                    .is_some_and(|it| self.holds_pruned_fields(self.within_subresource(it))));
        let object = match self.live {
            Some(live) => self.prepare_for_update(live, proposal.object, has_unstored_change),
            None => self.prepare_for_create(proposal.object),
        };
        let object =
            self.request.environment.allocate(&self.context(proposal.undecoded), object)?;
        Ok(Prepared { object, has_unstored_change })
    }

    fn has_unstored_change(&self, proposal: &Proposal<'a>) -> bool {
        let [undecoded, object] =
            [proposal.undecoded, proposal.object].map(|it| self.within_subresource(it));
        // Only an apply leaves the pruning for later, and it reads `1.0` as an integer.
        if self.kind.custom && self.request.verb == Verb::Apply {
            return self.holds_pruned_fields(undecoded);
        }
        let is_exact = self.strategy.has(Behavior::GenerationFollowsEmptyValues);
        let comparison = if is_exact { Comparison::Exact } else { Comparison::Semantic };
        self.form.shows_spelling(comparison, undecoded, object)
    }

    pub(super) fn preparation(&self) -> Preparation<'a> {
        let Request { arena, subresource, environment, .. } = self.request;
        let (to_status, now) = (subresource == "status", environment.now().text(arena));
        let release = self.request.schema.release();
        Preparation { arena, kind: self.kind, live: self.live, to_status, now, release }
    }

    /// Runs the kind's own logic, and gives the result the form in which it is stored.
    fn run_strategy(&self, object: Map<'a>) -> Map<'a> {
        let (Request { arena, subresource, .. }, live) = (self.request, self.live);
        let prepared =
            object.edit(arena, &["metadata"], |metadata| distinct_owners(arena, metadata));
        let prepare = self.special_subresource().map_or(self.strategy.prepare, |it| it.prepare);
        let prepared = prepare(&self.preparation(), prepared);
        if self.versions().reads_without_defaults() {
            return self.form.without_defaults(prepared).unwrap_or(prepared);
        }
        let only_decoded = live.is_some() && subresource.is_empty() && prepared.same(object);
        self.form.store(live, prepared, only_decoded)
    }

    fn with_generated_name(&self, object: Map<'a>) -> Map<'a> {
        let arena = self.request.arena;
        let prefix = metadata_text(object, "generateName");
        // Admission may have named it.
        let is_named = !metadata_text(object, "name").is_empty();
        if prefix.is_empty() && !is_named && self.strategy.has(Behavior::NameIsOptional) {
            let name = arena.str(&self.request.environment.name_suffix());
            return object.with_at(arena, &["metadata", "name"], name);
        }
        if prefix.is_empty() || is_named {
            return object;
        }
        if self.strategy.has(Behavior::GeneratedNameHasNoSuffix) {
            return object.with_at(arena, &["metadata", "name"], prefix);
        }
        let prefix = prefix.get(..MAX_NAME_PREFIX_BYTES).unwrap_or(prefix);
        let name = arena.concat(&[prefix, &self.request.environment.name_suffix()]);
        object.with_at(arena, &["metadata", "name"], name)
    }

    fn prepare_for_create(&self, object: Map<'a>) -> Map<'a> {
        let Request { arena, environment, .. } = self.request;
        let mut object = self.with_generated_name(object);
        if let Some(uid) = environment.new_uid() {
            object = object.with_at(arena, &["metadata", "uid"], arena.str(&uid));
        }
        if self.kind.status && !self.strategy.has(Behavior::CreateKeepsStatus) {
            object = set(arena, object, &["status"], self.form.empty_status());
        }
        let now = environment.now().text(arena);
        if environment.reaches_storage() {
            object = object.without_at(arena, &VERSION);
        }
        object = object.with_at(arena, &["metadata", "creationTimestamp"], now);
        object = self.run_strategy(object);
        if self.strategy.has(Behavior::GenerationStartsAtOne) {
            object = object.with_at(arena, &GENERATION, 1);
        }
        if self.strategy.has(Behavior::TemplateGeneration) {
            object = self.with_template_count(object, template_count(object).max(1));
        }
        object
    }

    fn prepare_for_update(&self, live: Map<'a>, object: Map<'a>, unstored_change: bool) -> Map<'a> {
        let arena = self.request.arena;
        let unprepared = self.with_system_metadata(live, self.within_subresource(object));
        let mut object = unprepared;
        if self.strategy.has(Behavior::TemplateGeneration) {
            object = self.with_template_count(object, template_count(live));
        }
        object = self.run_strategy(object);
        if self.request.subresource == "status"
            || !self.strategy.has(Behavior::GenerationFollowsSpec)
        {
            return object;
        }
        let is_status = |key: &str| key == "status" && self.kind.status;
        let counts = |behavior| matches!(behavior, Behavior::GenerationFollows(keys) if object.get_at(keys) != live.get_at(keys));
        let counted = if self.strategy.has(Behavior::GenerationFollowsDroppedFields) {
            unprepared
        } else {
            object
        };
        if unstored_change
            || self.strategy.behaviors().any(counts)
            || !self.same_members(live, counted, is_status)
        {
            let generation = live.get_at(&GENERATION).and_then(Node::as_int).unwrap_or(0);
            object = object.with_at(arena, &GENERATION, generation.saturating_add(1));
        }
        if self.strategy.has(Behavior::TemplateGeneration) && !self.same_template(live, object) {
            object = self.with_template_count(object, template_count(live).saturating_add(1));
        }
        object
    }

    /// Restores the metadata that only the server changes. Validation refuses what still differs.
    fn with_system_metadata(&self, live: Map<'a>, object: Map<'a>) -> Map<'a> {
        let (arena, old) = (self.request.arena, live.part(&["metadata"]));
        let mut new = object.part(&["metadata"]);
        for key in ["uid", "deletionTimestamp", "deletionGracePeriodSeconds"] {
            let restored = match (key, old.get(key)) {
                // A live object that was itself predicted has no uid to compare.
                ("uid", None) => None,
                ("deletionTimestamp", Some(time)) => Some(time),
                (_, old) => new.get(key).or(old),
            };
            new = set(arena, new, &[key], restored);
        }
        for key in ["resourceVersion", "generation", "creationTimestamp"] {
            new = set(arena, new, &[key], old.get(key));
        }
        object.with(arena, "metadata", new)
    }

    /// Whether the top-level members mean the same, leaving out `metadata` and those to `skip`.
    pub(super) fn same_members(
        &self,
        live: Map<'a>,
        object: Map<'a>,
        skip: impl Fn(&str) -> bool,
    ) -> bool {
        let counts = |key: &str| key != "metadata" && !skip(key);
        if self.kind.custom {
            let rest = |map: Map<'a>| {
                self.request.arena.map(map.into_iter().filter(|member| counts(member.key)))
            };
            return crate::document::Equality::Numeric
                .holds(rest(live).into(), rest(object).into());
        }
        let same = |key| self.form.same_meaning(live, object, key);
        let lost = live.iter().filter(|member| object.get(member.key).is_none());
        object.iter().chain(lost).all(|member| !counts(member.key) || same(member.key))
    }

    fn same_template(&self, live: Map<'a>, object: Map<'a>) -> bool {
        const TEMPLATE: [&str; 2] = ["spec", "template"];
        let retemplated = set(self.request.arena, live, &TEMPLATE, object.get_at(&TEMPLATE));
        self.form.same_meaning(live, retemplated, "spec")
    }

    pub(super) fn check_template_count(&self, object: Map<'a>) -> Result<()> {
        let given = || object.get_at(&TEMPLATE_GENERATION)?.as_str();
        if self.strategy.has(Behavior::TemplateGeneration)
            && given().is_some_and(|text| text.parse::<i64>().is_err())
        {
            return Err(not_a_count(&TEMPLATE_GENERATION));
        }
        Ok(())
    }

    fn with_template_count(&self, object: Map<'a>, count: i64) -> Map<'a> {
        let arena = self.request.arena;
        object.with_at(arena, &TEMPLATE_GENERATION, arena.str(itoa::Buffer::new().format(count)))
    }
}

fn template_count(object: Map<'_>) -> i64 {
    let text = object.get_at(&TEMPLATE_GENERATION).and_then(Node::as_str);
    text.and_then(|text| text.parse().ok()).unwrap_or(0)
}

pub(super) fn not_a_count(keys: &[&str]) -> Error {
    let error = Error::new(ErrorKind::InvalidValue, "expected a whole number, as text");
    error.at(keys.iter().copied().collect())
}

fn distinct_owners<'a>(arena: &'a Arena, metadata: Map<'a>) -> Map<'a> {
    let owners = metadata.items("ownerReferences");
    if owners.len() < 2 {
        return metadata;
    }
    let mut seen = HashSet::default();
    let distinct = owners.iter().copied().filter(|&owner| seen.insert(json::write_like_go(owner)));
    metadata.set(arena, "ownerReferences", Some(arena.list(distinct).into()))
}
