//! The steps that all writes share once ownership is settled.

use super::policy::Rule;
use super::status::{Code, Refusal};
use super::stored::Comparison;
use super::{Endpoint, Proposal, Request, Verb, metadata_text, set};
use crate::document::{Map, Member, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::fieldmanager::MANAGED_FIELDS;
use crate::path::Quoted;

pub(super) const TEMPLATE_GENERATION: [&str; 3] =
    ["metadata", "annotations", "deprecated.daemonset.template.generation"];
const GENERATION: [&str; 2] = ["metadata", "generation"];
pub(super) const VERSION: [&str; 2] = ["metadata", "resourceVersion"];

impl<'a> Endpoint<'a> {
    /// The object as the server would store it.
    pub(super) fn commit(&self, proposal: Proposal<'a>) -> Result<Map<'a>> {
        let arena = self.request.arena;
        let Proposal { object, undecoded, mut entries, before, .. } = proposal;
        self.check_version(object)?;
        let unstored = self.has_unstored_change(undecoded, object)?;
        let object = match self.live {
            Some(live) => self.updated(live, object, unstored)?,
            None => self.created(object),
        };
        entries.sort();
        // A write that changes nothing but times is not stored.
        let is_rewritten = unstored || self.has_blank_metadata(undecoded);
        let is_unchanged = |live| !is_rewritten && self.is_unchanged(live, object);
        if entries.equal_but_for_times(&before) && self.live.is_some_and(is_unchanged) {
            entries = before;
        }
        let encoded = (!entries.is_empty()).then(|| entries.encode(arena).into());
        Ok(set(arena, object, &MANAGED_FIELDS, encoded))
    }

    /// Whether the write holds something that the server takes for a change and does not store.
    /// A custom resource is validated on the way.
    fn has_unstored_change(&self, undecoded: Map<'a>, object: Map<'a>) -> Result<bool> {
        let [undecoded, object] = [undecoded, object].map(|it| self.within_subresource(it));
        if self.kind.custom {
            // Only an apply leaves the pruning for later, and it reads `1.0` as an integer.
            if self.request.verb == Verb::Apply {
                return self.validate_custom(undecoded);
            }
            self.validate_custom(object)?;
        }
        let is_exact = self.policy.has(Rule::CountsEmpty);
        let comparison = if is_exact { Comparison::Exact } else { Comparison::Semantic };
        Ok(self.form.shows_spelling(comparison, undecoded, object))
    }

    /// Only storage drops the nulls and empty values from the metadata of an applied custom resource.
    fn has_blank_metadata(&self, undecoded: Map<'a>) -> bool {
        let Request { verb, subresource, .. } = self.request;
        let is_blank = |Member { key, value }: Member<'_>| match value {
            _ if ["creationTimestamp", "generation", "managedFields", "namespace", "uid"]
                .contains(&key) =>
            {
                false
            }
            Node::Map(map) => map.is_empty() || holds_null(value),
            Node::List(list) => list.is_empty() || holds_null(value),
            _ => matches!(value, Node::Null | Node::Str("")),
        };
        let metadata = || undecoded.get_map("metadata").unwrap_or(Map::EMPTY);
        self.kind.custom
            && verb == Verb::Apply
            && subresource.is_empty()
            && metadata().into_iter().any(is_blank)
    }

    fn check_version(&self, object: Map<'a>) -> Result<()> {
        let given = metadata_text(object, "resourceVersion");
        let actual = self.live.map_or("", |live| metadata_text(live, "resourceVersion"));
        let number = |text: &str| text.parse::<u64>().ok().filter(|_| !text.starts_with('+'));
        // A patch inherits the live version, even when a predicted object has none.
        let is_put = self.request.verb == Verb::Update && self.request.subresource != "scale";
        if given == actual && !(given.is_empty() && is_put) {
            return Ok(());
        }
        match if given.is_empty() { Some(0) } else { number(given) } {
            None => Err(not_a_count(&VERSION).answered(Code::Internal)),
            _ if self.live.is_none() => Ok(()),
            Some(0) if self.policy.has(Rule::NeedsVersion) => {
                let detail = "Invalid value: 0: must be specified for an update";
                Err(self.resource().invalid(&VERSION, "FieldValueInvalid", detail))
            }
            Some(given) if given != 0 && !actual.is_empty() && number(actual) != Some(given) => {
                let cause = "the object has been modified; \
                    please apply your changes to the latest version and try again";
                Err(self.stale("resourceVersion", cause))
            }
            Some(_) => Ok(()),
        }
    }

    fn created(&self, mut object: Map<'a>) -> Map<'a> {
        let arena = self.request.arena;
        if self.kind.status && !self.policy.has(Rule::CreatedWithStatus) {
            object = set(arena, object, &["status"], self.form.empty().get("status"));
        }
        let now = self.request.now.text(arena);
        object = object.without_at(arena, &VERSION).with_at(
            arena,
            &["metadata", "creationTimestamp"],
            now,
        );
        object = self.form.prepare(None, object, None, now);
        if self.policy.has(Rule::Starts) {
            object = object.with_at(arena, &GENERATION, 1);
        }
        if self.policy.has(Rule::CountsTemplates) {
            object = self.with_template_count(object, template_count(object).max(1));
        }
        object
    }

    fn updated(&self, live: Map<'a>, object: Map<'a>, unstored_change: bool) -> Result<Map<'a>> {
        let arena = self.request.arena;
        let subresource = Some(self.request.subresource).filter(|name| !name.is_empty());
        let unprepared = self.with_system_metadata(live, self.within_subresource(object))?;
        let mut object = unprepared;
        if self.policy.has(Rule::CountsTemplates) {
            object = self.with_template_count(object, template_count(live));
        }
        object = self.form.prepare(Some(live), object, subresource, self.request.now.text(arena));
        if subresource == Some("status") || !self.policy.has(Rule::Counts) {
            return Ok(object);
        }
        let is_status = |key: &str| key == "status" && self.kind.status;
        let counts = |rule| matches!(rule, Rule::AlsoCounts(keys) if object.get_at(keys) != live.get_at(keys));
        let counted = if self.policy.has(Rule::CountsDropped) { unprepared } else { object };
        if unstored_change
            || self.policy.rules().any(counts)
            || !self.same_members(live, counted, is_status)
        {
            let generation = live.get_at(&GENERATION).and_then(Node::as_int).unwrap_or(0);
            object = object.with_at(arena, &GENERATION, generation.saturating_add(1));
        }
        if self.policy.has(Rule::CountsTemplates) && !self.same_template(live, object) {
            object = self.with_template_count(object, template_count(live).saturating_add(1));
        }
        Ok(object)
    }

    /// Undoes the changes that belong to the other side of the status subresource.
    fn within_subresource(&self, object: Map<'a>) -> Map<'a> {
        let (arena, live) = (self.request.arena, self.live.unwrap_or(Map::EMPTY));
        let copy =
            |to: Map<'a>, keys: &[&'a str], from: Map<'a>| set(arena, to, keys, from.get_at(keys));
        if self.request.subresource != "status" {
            let ignores_status = self.kind.status && !self.policy.has(Rule::MainWritesStatus);
            return if ignores_status { copy(object, &["status"], live) } else { object };
        }
        let written = copy(copy(live, &["status"], object), &["metadata"], object);
        self.policy.rules().fold(written, |written, rule| match rule {
            Rule::StatusKeeps(keys) => copy(written, keys, live),
            _ => written,
        })
    }

    /// Restores the metadata that only the server changes.
    fn with_system_metadata(&self, live: Map<'a>, object: Map<'a>) -> Result<Map<'a>> {
        let arena = self.request.arena;
        let old = live.get_map("metadata").unwrap_or(Map::EMPTY);
        let mut new = object.get_map("metadata").unwrap_or(Map::EMPTY);
        for key in ["uid", "deletionTimestamp", "deletionGracePeriodSeconds"] {
            let is_refused = match (old.get(key), new.get(key)) {
                (_, None) => false,
                (None, Some(_)) => key != "uid",
                (Some(old), Some(new)) => old != new && key != "deletionTimestamp",
            };
            if is_refused {
                let given = new.get_str(key).map(|text| format!("{}: ", Quoted(text)));
                let detail =
                    format!("Invalid value: {}field is immutable", given.unwrap_or_default());
                return Err(self.subject().invalid(
                    &["metadata", key],
                    "FieldValueInvalid",
                    &detail,
                ));
            }
            new = set(arena, new, &[key], old.get(key));
        }
        for key in ["resourceVersion", "generation", "creationTimestamp"] {
            new = set(arena, new, &[key], old.get(key));
        }
        Ok(object.with(arena, "metadata", new))
    }

    fn is_unchanged(&self, live: Map<'a>, object: Map<'a>) -> bool {
        let metadata = |object: Map<'a>| {
            object
                .get_map("metadata")
                .map(|metadata| metadata.without(self.request.arena, MANAGED_FIELDS[1]))
        };
        metadata(live) == metadata(object) && self.same_members(live, object, |_| false)
    }

    /// Whether the top-level members mean the same, leaving out `metadata` and those to `skip`.
    fn same_members(&self, live: Map<'a>, object: Map<'a>, skip: impl Fn(&str) -> bool) -> bool {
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
        if self.policy.has(Rule::CountsTemplates)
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

fn holds_null(node: Node<'_>) -> bool {
    match node {
        Node::Map(map) => map.iter().any(|member| holds_null(member.value)),
        Node::List(list) => list.into_iter().any(holds_null),
        _ => node.is_null(),
    }
}

fn template_count(object: Map<'_>) -> i64 {
    let text = object.get_at(&TEMPLATE_GENERATION).and_then(Node::as_str);
    text.and_then(|text| text.parse().ok()).unwrap_or(0)
}

fn not_a_count(keys: &[&str]) -> Error {
    let error = Error::new(ErrorKind::InvalidValue, "expected a whole number, as text");
    error.at(keys.iter().copied().collect())
}
