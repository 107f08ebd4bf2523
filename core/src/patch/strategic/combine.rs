//! Several patches as one.
//!
//! Kubernetes' `MergeStrategicMergeMapPatchUsingLookupPatchMeta` drops delete directives, so we
//! compose the patches' meanings. With no object to look at, that assumes that what two patches both
//! edit is already there.
//!
//! All that the patches say of one field is gathered first and combined once. Combining them two at
//! a time would copy the growing result for each patch.

use super::Strategic;
use super::apply::Merger;
use super::directive::{
    Edit, PATCH, RETAIN_KEYS, Retained, is_replacement, marker, replacing, replacing_list,
};
use crate::document::hash::KeyIndex;
use crate::document::{Arena, List, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::scope::{PatchMeta, Scope};
use crate::schema::Strategy;
use crate::sort::Sort;

pub(super) fn all<'a>(strategic: Strategic<'a>, patches: &[Map<'a>]) -> Result<Map<'a>> {
    let Strategic { arena, scope } = strategic;
    Combiner { arena, merger: Merger::applying(arena) }.map(Map::EMPTY, patches, scope, Base::Patch)
}

pub(super) struct Combiner<'a> {
    pub(super) arena: &'a Arena,
    pub(super) merger: Merger<'a>,
}

/// What later patches are combined with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Base {
    /// An earlier patch.
    Patch,
    /// An earlier patch that came from a diff, in which a merged list with no order is a new list.
    Diff,
    /// A whole value, as after `$patch: replace`. Later patches are simply applied to it.
    Value,
}

impl<'a> Combiner<'a> {
    pub(super) fn map(
        &mut self,
        mut result: Map<'a>,
        later: &[Map<'a>],
        scope: Scope<'a>,
        base: Base,
    ) -> Result<Map<'a>> {
        // A patch that speaks of the whole map is taken on its own.
        let names_fields = |patch: &Map<'_>| patch.get(PATCH).or(patch.get(RETAIN_KEYS)).is_none();
        for run in later.chunk_by(|a, b| names_fields(a) && names_fields(b)) {
            result = match (base, run) {
                (Base::Value, &[patch]) => self.merger.map(result, patch, scope),
                (Base::Value, _) => self.fields(result, run, scope, base),
                (_, &[patch]) if marker(patch.into())?.is_some() => Ok(patch),
                _ if marker(result.into())?.is_some() => self.after_marker(result, run, scope),
                _ => self.fields(result, run, scope, base),
            }?;
        }
        Ok(result)
    }

    /// Patches to a map that was just replaced or deleted, whose whole value is therefore known.
    fn after_marker(
        &mut self,
        first: Map<'a>,
        later: &[Map<'a>],
        scope: Scope<'a>,
    ) -> Result<Map<'a>> {
        let value = self.merger.map(Map::EMPTY, first, scope)?;
        Ok(replacing(self.arena, self.map(value, later, scope, Base::Value)?))
    }

    fn fields(
        &mut self,
        first: Map<'a>,
        later: &[Map<'a>],
        scope: Scope<'a>,
        base: Base,
    ) -> Result<Map<'a>> {
        let mut fields = Fields::gather(self.arena, first, later, base)?;
        for (edit, later) in &mut fields.edits {
            *edit = self.field(*edit, later, scope, base).map_err(|e| e.within(edit.name))?;
        }
        Ok(fields.to_map(self.arena))
    }

    fn field(
        &mut self,
        mut result: Edit<'a>,
        mut later: &[Edit<'a>],
        scope: Scope<'a>,
        base: Base,
    ) -> Result<Edit<'a>> {
        while !later.is_empty() {
            let run;
            (run, later) = later.split_at(run_length(result, later, scope, base));
            result = match (base, run) {
                (Base::Value, &[edit]) => self.apply(result, edit, scope),
                _ => self.run(result, run, scope, base),
            }?;
        }
        Ok(result)
    }

    pub(super) fn apply(
        &mut self,
        value: Edit<'a>,
        edit: Edit<'a>,
        scope: Scope<'a>,
    ) -> Result<Edit<'a>> {
        Ok(Edit::new(edit.name, self.merger.field(value.value, edit, scope)?))
    }

    /// Combines `first` with a run of edits that [`run_length`] chose.
    fn run(
        &mut self,
        first: Edit<'a>,
        run: &[Edit<'a>],
        scope: Scope<'a>,
        base: Base,
    ) -> Result<Edit<'a>> {
        match (first.value, run[0].value) {
            _ if first.is_empty() => Ok(run[0]),
            (Some(Node::Null), _) => self.after_deletion(run[0], scope),
            (Some(Node::Map(map)), Some(Node::Map(_))) => {
                let meta = scope.map_meta(first.name)?;
                if meta.strategy == Strategy::Replace {
                    return Ok(run[run.len() - 1]);
                }
                let patches: Vec<_> = run.iter().filter_map(|edit| edit.value?.as_map()).collect();
                Ok(Edit::new(first.name, Some(self.map(map, &patches, meta.inner, base)?.into())))
            }
            _ if is_list(&first) && is_list(&run[0]) => self.list(first, run, scope, base),
            (_, None) => Ok(first),
            _ => Ok(run[0]),
        }
    }

    /// An edit of a field that was just deleted, which must not merge with the field's old value.
    fn after_deletion(&mut self, edit: Edit<'a>, scope: Scope<'a>) -> Result<Edit<'a>> {
        let arena = self.arena;
        let value = match self.merger.field(None, edit, scope)?.unwrap_or(Node::Null) {
            Node::Map(map) if scope.map_meta(edit.name)?.strategy != Strategy::Replace => {
                replacing(arena, map).into()
            }
            Node::List(list) => match scope.list_meta(edit.name).ok().filter(is_merged) {
                Some(meta) if meta.merge_keys.is_empty() => {
                    let message = "one patch cannot both clear this list and add to it; send the patches in turn";
                    return Err(Error::new(ErrorKind::Unrepresentable, message));
                }
                Some(_) => replacing_list(arena, list).into(),
                None => list.into(),
            },
            value => value,
        };
        Ok(Edit::new(edit.name, Some(value)))
    }

    fn list(
        &mut self,
        first: Edit<'a>,
        run: &[Edit<'a>],
        scope: Scope<'a>,
        base: Base,
    ) -> Result<Edit<'a>> {
        let meta = scope.list_meta(first.name)?;
        let merged = is_merged(&meta);
        if replaces_list(&run[0]) || (!merged && run[0].value.is_some()) {
            return Ok(run[0]);
        }
        let is_new = base == Base::Diff
            && first.order.is_none()
            && items(&first).iter().all(|item| item.get(PATCH).is_none());
        let is_whole = first.value.is_some() && (!merged || is_new || replaces_list(&first));
        if is_whole && base != Base::Value {
            return self.after_whole_list(first, run, scope, merged && replaces_list(&first));
        }
        self.merged_list(first, run, scope, base)
    }

    /// Edits to a list that `first` gives in full.
    fn after_whole_list(
        &mut self,
        first: Edit<'a>,
        run: &[Edit<'a>],
        scope: Scope<'a>,
        replaces: bool,
    ) -> Result<Edit<'a>> {
        let whole = self.apply(Edit::new(first.name, None), first, scope)?;
        let value = match self.field(whole, run, scope, Base::Value)?.value {
            Some(Node::List(list)) if replaces => replacing_list(self.arena, list).into(),
            value => value.unwrap_or(Node::Null),
        };
        Ok(Edit::new(first.name, Some(value)))
    }
}

/// How many of the `later` edits can be combined with `first` in one go: at least one, and all
/// that follow each other in merging into one map or list.
fn run_length(first: Edit<'_>, later: &[Edit<'_>], scope: Scope<'_>, base: Base) -> usize {
    let has_no_directive = |edit: &Edit<'_>| edit.order.is_none() && edit.removals.is_none();
    let merges_map =
        |edit: &&Edit<'_>| matches!(edit.value, Some(Node::Map(_))) && has_no_directive(edit);
    let merges_list = |edit: &&Edit<'_>| {
        let removes_items = edit.removals.is_none_or(|removals| removals.as_list().is_some());
        let fits = if base == Base::Value { has_no_directive(edit) } else { removes_items };
        fits && is_list(edit) && !replaces_list(edit)
    };
    let length = match first.value {
        Some(Node::Map(_)) => later.iter().take_while(merges_map).count(),
        _ if first.is_empty() || !is_list(&first) => 1,
        _ if !scope.list_meta(first.name).is_ok_and(|meta| is_merged(&meta)) => 1,
        _ => later.iter().take_while(merges_list).count(),
    };
    length.max(1)
}

fn is_merged(meta: &PatchMeta<'_>) -> bool {
    meta.strategy == Strategy::Merge
}

/// Whether the edit has a list, or only directives for one.
fn is_list(edit: &Edit<'_>) -> bool {
    edit.value.is_none_or(|value| value.as_list().is_some())
}

pub(super) fn items<'a>(edit: &Edit<'a>) -> List<'a> {
    edit.value.and_then(Node::as_list).unwrap_or(List::EMPTY)
}

fn replaces_list(edit: &Edit<'_>) -> bool {
    items(edit).into_iter().any(is_replacement)
}

/// What several patches say of each field of one map.
struct Fields<'a> {
    /// For each field, the first patch's edit and those of the later patches.
    edits: Vec<(Edit<'a>, Vec<Edit<'a>>)>,
    /// The keys that every `$retainKeys` keeps, if a patch has one.
    retained: Option<Vec<&'a str>>,
}

impl<'a> Fields<'a> {
    /// Only the first of the `later` patches may have `$retainKeys`.
    fn gather(arena: &'a Arena, first: Map<'a>, later: &[Map<'a>], base: Base) -> Result<Self> {
        let mut fields = Self { edits: Vec::with_capacity(first.len()), retained: None };
        if base == Base::Value {
            let members = first.iter().map(|member| Edit::new(member.key, Some(member.value)));
            fields.edits.extend(members.map(|edit| (edit, Vec::new())));
        } else {
            let [by_first, by_second] = [Retained::by(first)?, Retained::by(later[0])?];
            let keeps =
                |keys: &Option<Retained<'a>>, name| keys.as_ref().is_none_or(|k| k.has(name));
            let counts =
                |edit: &Edit<'a>| keeps(&by_second, edit.name) || edit.value == Some(Node::Null);
            fields
                .edits
                .extend(Edit::all_in(arena, first)?.filter(counts).map(|e| (e, Vec::new())));
            fields.retained =
                later[0].get_list(RETAIN_KEYS).or(first.get_list(RETAIN_KEYS)).map(|keys| {
                    keys.into_iter()
                        .filter_map(Node::as_str)
                        .filter(|key| keeps(&by_first, key))
                        .collect()
                });
        }
        let mut names = KeyIndex::with_capacity(fields.edits.len());
        for (edit, _) in &fields.edits {
            names.insert(edit.name);
        }
        for &patch in later {
            for edit in Edit::all_in(arena, patch)? {
                let position = names.insert(edit.name);
                if position == fields.edits.len() {
                    fields.edits.push((Edit::new(edit.name, None), Vec::new()));
                }
                fields.edits[position].1.push(edit);
            }
        }
        Ok(fields)
    }

    /// The first edit of each field as a patch. One with `$retainKeys` must list what it sets.
    fn to_map(&self, arena: &'a Arena) -> Map<'a> {
        let edits = self.edits.iter().map(|(edit, _)| edit);
        let mut patch = arena.vec(self.edits.len());
        if let Some(mut keys) = self.retained.clone() {
            let set = edits.clone().filter(|edit| edit.value.is_some_and(|value| !value.is_null()));
            keys.extend(set.map(|edit| edit.name));
            keys.order();
            keys.dedup();
            patch.push((RETAIN_KEYS, arena.list(keys)).into());
        }
        edits.for_each(|edit| edit.write_to(arena, &mut patch));
        arena.finish_map(patch)
    }
}

#[cfg(test)]
mod tests {
    use crate::document::{Arena, json};
    use crate::patch::{PatchOptions, Subject};

    /// Copying the result for each patch would take a hundred times the memory for ten times the
    /// patches. Time cannot grow like that unless memory does, as the arena frees no copy.
    #[test]
    fn memory_grows_with_the_number_of_patches_and_no_faster() {
        const VARIABLE: &str =
            r#"{"spec":{"containers":[{"name":"app","env":[{"name":"V#","value":"1"}]}]}}"#;
        const LABEL: &str = r#"{"metadata":{"labels":{"l#":"1"}}}"#;
        let series = [
            ("{}", VARIABLE),
            ("{}", LABEL),
            ("{}", &VARIABLE.replace(r#""value":"1""#, r#""$patch":"delete""#)),
            ("{}", r#"{"metadata":{"labels":{"l#":null}}}"#),
            ("{}", r#"{"metadata":{"finalizers":["f#"]}}"#),
            ("{}", r#"{"metadata":{"$deleteFromPrimitiveList/finalizers":["f#"]}}"#),
            (r#"{"$patch":"replace"}"#, VARIABLE),
            (r#"{"spec":{"containers":[{"name":"app","env":null}]}}"#, VARIABLE),
            (r#"{"spec":{"containers":[{"name":"app","$patch":"delete"}]}}"#, VARIABLE),
            (r#"{"metadata":{"labels":null}}"#, LABEL),
        ];
        for (first, each) in series {
            let [few, many] = [400, 4000].map(|count| {
                let rest = (0..count).map(|n| each.replace('#', &n.to_string()));
                let texts: Vec<_> = [first.to_owned()].into_iter().chain(rest).collect();
                let (inputs, arena) = (Arena::new(), Arena::new());
                let patches: Vec<_> =
                    texts.iter().map(|text| json::parse(&inputs, text).expect("JSON")).collect();
                let subject = Subject { schema: None, kind: Some("Pod") };
                PatchOptions { subject, ..PatchOptions::default() }
                    .combine(&arena, &patches)
                    .expect("a patch");
                arena.used_bytes()
            });
            assert!(many < 25 * few, "{first} and {each}: {few} bytes, then {many}");
        }
    }
}
