//! What a server and its controller write into the status of a ResourceQuota.

use super::Resource;
use crate::apiserver::admission::Known;
use crate::apiserver::admission::quota::{Usage, can_use, covers, growth};
use crate::document::{Arena, Decoded, Map, json};
use crate::quantity::Amount;
use crate::release::AdmissionPlugin;
use crate::schema::Schema;

/// One ResourceQuota, and a tally of what its namespace's objects take from it.
pub struct Quota<'a> {
    quota: Map<'a>,
    used: Usage,
}

impl<'a> Quota<'a> {
    /// Nothing is counted yet.
    pub fn new(quota: Map<'a>) -> Self {
        Self { quota, used: Usage::default() }
    }

    /// The quota after admission has let `new` take the place of `old`. A server adds what the object has
    /// grown by, and leaves it to the controller to take anything off.
    pub fn charged(
        &self,
        arena: &'a Arena,
        schema: &Schema,
        old: Option<Map<'a>>,
        new: Map<'a>,
    ) -> Map<'a> {
        let quota = self.quota;
        let Ok(kind) = schema.kind_of(new) else { return quota };
        if !schema.release().runs(AdmissionPlugin::ResourceQuota) || !covers(quota, kind, new) {
            return quota;
        }
        let growth = growth(arena, quota, kind, old, new);
        quota.edit(arena, &["status", "used"], |used| {
            growth.iter().filter(|(name, _)| can_use(kind, name)).fold(
                used,
                |used, (name, more)| {
                    let Some(before) = Amount::parse(used.text(name)) else { return used };
                    used.with(arena, arena.str(name), arena.str(&before.plus(more).text()))
                },
            )
        })
    }

    /// Counts the objects of one resource, which `schema` knows, if the quota limits any use of theirs.
    pub fn add<'k>(
        &mut self,
        schema: &Schema,
        resource: &Resource,
        objects: impl Iterator<Item = Known<'k>>,
    ) {
        let Some(kind) = schema.find_kind(&resource.api_version, &resource.kind) else { return };
        let spec = self.quota.part(&["spec"]);
        let mut limited =
            spec.part(&["hard"]).into_iter().filter(|it| can_use(kind, it.key)).peekable();
        if limited.peek().is_none() {
            return;
        }
        limited.for_each(|it| self.used.add(it.key, &Amount::default()));
        let has_scope = spec.get("scopes").or(spec.get("scopeSelector")).is_some();
        for known in objects {
            let arena = &Arena::new();
            let object = || {
                json::parse(arena, known.text).ok().and_then(|it| it.as_map()).unwrap_or(Map::EMPTY)
            };
            if !has_scope || covers(self.quota, kind, object()) {
                let usage = known.prepared(schema.release(), || Usage::of(arena, kind, object()));
                usage.iter().for_each(|(name, amount)| self.used.add(name, amount));
            }
        }
    }

    /// The quota's `status`, with what has been counted.
    pub fn status(&self, arena: &'a Arena) -> Map<'a> {
        let hard = self.quota.part(&["spec", "hard"]);
        let used = self.used.iter().filter(|(name, _)| hard.get(name).is_some());
        let used =
            arena.map(used.map(|(name, amount)| (arena.str(name), arena.str(&amount.text()))));
        arena.map([("hard", hard), ("used", used)].into_iter().filter(|(_, list)| !list.is_empty()))
    }
}
