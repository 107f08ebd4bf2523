//! Applying many patches to one object, one after another.
//!
//! A patch takes time in proportion to the lists and maps that it edits, so thousands of patches
//! that each add one variable would take quadratic time. Combining them first would not give the
//! same order of items. Instead the patches are halved again and again, and each half is applied to
//! a smaller object, in which one placeholder stands for each run of neighbouring members or items
//! that the half never names. A patch keeps or drops such a run as a whole, so the result is exact.

use super::PatchType;
use super::strategic::directive::is_directive;
use super::{PatchMeta, Scope};
use crate::document::hash::HashMap;
use crate::document::{Arena, List, Map, Member, Node};
use crate::error::{Error, Result};
use crate::schema::{Schema, Strategy};

/// So few patches are simply applied.
const FEW: usize = 8;
/// The members that choose the schema.
const TYPE_KEYS: [&str; 2] = ["apiVersion", "kind"];

/// The position of the first patch that fails, and its error.
type Failure = (usize, Error);

/// Patches of one type for one object.
pub struct InTurn<'c, 'a> {
    /// Holds the result.
    pub arena: &'a Arena,
    /// Tells the items of merged lists apart.
    pub schema: &'a Schema,
    /// The definition of an object that does not name its kind.
    pub kind: Option<&'a str>,
    /// The type of every patch.
    pub patch_type: PatchType,
    /// Applies one patch to an object.
    pub apply: &'c dyn Fn(Node<'a>, Node<'a>) -> Result<Node<'a>>,
}

impl<'a> InTurn<'_, 'a> {
    /// What applying each patch in turn gives, or the position and error of the first that fails.
    pub fn run(&self, object: Node<'a>, patches: &[Node<'a>]) -> Result<Node<'a>, Failure> {
        self.halves(object, patches).map_err(|(at, error)| {
            // An index in the error's path must count the items of the whole object.
            let before = self.halves(object, &patches[..at]).ok();
            (at, before.and_then(|object| (self.apply)(object, patches[at]).err()).unwrap_or(error))
        })
    }

    fn halves(&self, object: Node<'a>, patches: &[Node<'a>]) -> Result<Node<'a>, Failure> {
        if patches.len() <= FEW {
            let apply = |object, (at, &patch)| (self.apply)(object, patch).map_err(|e| (at, e));
            return patches.iter().enumerate().try_fold(object, apply);
        }
        if let Some(Ok(patched)) = self.joined(patches).map(|patch| (self.apply)(object, patch)) {
            return Ok(patched);
        }
        let mut placeholders = Placeholders::new(self.arena);
        let small = self.shrunk(object, patches, &mut placeholders).unwrap_or(object);
        let (first, second) = patches.split_at(patches.len() / 2);
        let small = self.halves(small, first)?;
        let small = self.halves(small, second).map_err(|(at, error)| (first.len() + at, error))?;
        Ok(placeholders.expand(small))
    }

    /// JSON patches as one, which the engine applies without copying a list for each operation.
    fn joined(&self, patches: &[Node<'a>]) -> Option<Node<'a>> {
        let lists = patches.iter().map(|patch| patch.as_list());
        let lists =
            lists.collect::<Option<Vec<_>>>().filter(|_| self.patch_type == PatchType::Json)?;
        let operations: Vec<_> = lists.into_iter().flatten().collect();
        Some(self.arena.list(operations).into())
    }

    fn shrunk(
        &self,
        object: Node<'a>,
        patches: &[Node<'a>],
        placeholders: &mut Placeholders<'a>,
    ) -> Option<Node<'a>> {
        let object = object.as_map()?;
        let keeps_type = |patch: &Node<'a>| {
            let keeps = |key| patch.get(key).is_none_or(|value| Some(value) == object.get(key));
            patch.as_map().is_some() && TYPE_KEYS.into_iter().all(keeps)
        };
        let scope = match (self.patch_type, self.kind) {
            _ if !patches.iter().all(keeps_type) => return None,
            (PatchType::Merge, _) => Scope::untyped(self.schema),
            (PatchType::Strategic, Some(name)) => {
                Scope::of(self.schema, self.schema.definition(name).ok()?)
            }
            (PatchType::Strategic, None) => {
                Scope::of(self.schema, self.schema.kind_of(object).ok()?.ty)
            }
            _ => return None,
        };
        Some(placeholders.shrink_map(object, patches, scope, &TYPE_KEYS).into())
    }
}

/// The runs that were taken out of an object. Each is found by the address of a marker string,
/// which no value of the user's can share.
struct Placeholders<'a> {
    arena: &'a Arena,
    members: HashMap<usize, &'a [Member<'a>]>,
    items: HashMap<usize, &'a [Node<'a>]>,
}

impl<'a> Placeholders<'a> {
    fn new(arena: &'a Arena) -> Self {
        Self { arena, members: HashMap::default(), items: HashMap::default() }
    }

    /// `patches` holds what each patch says about `map`. The members in `keep` stay in any case.
    fn shrink_map(
        &mut self,
        map: Map<'a>,
        patches: &[Node<'a>],
        scope: Scope<'a>,
        keep: &[&'a str],
    ) -> Map<'a> {
        let mut named: HashMap<_, Vec<_>> = keep.iter().map(|&key| (key, Vec::new())).collect();
        for Member { key, value } in patches.iter().filter_map(|patch| patch.as_map()).flatten() {
            named.entry(key).or_default().push(value);
            match key.split_once('/') {
                _ if !is_directive(key) => {}
                // `$setElementOrder/env` names items of `env`, and `$retainKeys` names members.
                Some((_, list)) => named.entry(list).or_default().push(value),
                None => {
                    for name in value.as_list().into_iter().flatten().filter_map(Node::as_str) {
                        named.entry(name).or_default();
                    }
                }
            }
        }
        let arena = self.arena;
        let is_named = |member: &Member<'_>| named.contains_key(member.key);
        let runs = map.members().chunk_by(|a, b| !is_named(a) && !is_named(b));
        arena.map(Vec::from_iter(runs.map(|run| {
            let Member { key, value } = run[0];
            let value = match (value, named.get(key)) {
                (_, None) => marker(arena, &mut self.members, run),
                (Node::Map(map), Some(patches)) => scope
                    .map_meta(key)
                    .map_or(value, |meta| self.shrink_map(map, patches, meta.inner, &[]).into()),
                (Node::List(list), Some(patches)) => scope
                    .list_meta(key)
                    .map_or(value, |meta| self.shrink_list(list, patches, meta).into()),
                _ => value,
            };
            Member { key, value }
        })))
    }

    fn shrink_list(
        &mut self,
        list: List<'a>,
        patches: &[Node<'a>],
        meta: PatchMeta<'a>,
    ) -> List<'a> {
        if meta.strategy != Strategy::Merge || meta.merge_keys.is_empty() {
            return list;
        }
        let arena = self.arena;
        let key_of = |item| meta.key_of(arena, item).ok();
        let mut named: HashMap<_, Vec<_>> = HashMap::default();
        for item in patches.iter().filter_map(|patch| patch.as_list()).flatten() {
            named.entry(key_of(item)).or_default().push(item);
        }
        let mut counts: HashMap<_, usize> = HashMap::default();
        list.into_iter().for_each(|item| *counts.entry(key_of(item)).or_default() += 1);
        // A patch gathers the items that share a key, and fails on one that has none.
        let is_inert = |item: &Node<'a>| {
            let key = key_of(*item);
            key.is_some() && counts[&key] == 1 && !named.contains_key(&key)
        };
        let keys: Vec<&str> = meta.merge_keys.iter().map(|key| &**key).collect();
        let runs = list.items().chunk_by(|a, b| is_inert(a) && is_inert(b));
        arena.list(Vec::from_iter(runs.map(|run| match (run[0], named.get(&key_of(run[0]))) {
            (Node::Map(item), Some(patches)) => {
                self.shrink_map(item, patches, meta.inner, &keys).into()
            }
            (item, _) if is_inert(&item) => {
                let marker = Member { key: "", value: marker(arena, &mut self.items, run) };
                arena.map(meta.key_members(item).chain([marker])).into()
            }
            (item, _) => item,
        })))
    }

    /// `node` with each placeholder that is left replaced by its run.
    fn expand(&self, node: Node<'a>) -> Node<'a> {
        match node {
            _ if self.members.is_empty() && self.items.is_empty() => node,
            Node::Map(map) => {
                let mut members = Vec::with_capacity(map.len());
                for Member { key, value } in map {
                    match run_of(&self.members, Some(value)) {
                        Some(run) => members.extend_from_slice(run),
                        None => members.push(Member { key, value: self.expand(value) }),
                    }
                }
                self.arena.map(members).into()
            }
            Node::List(list) => {
                let mut items = Vec::with_capacity(list.len());
                for item in list {
                    match run_of(&self.items, item.get("")) {
                        Some(run) => items.extend_from_slice(run),
                        None => items.push(self.expand(item)),
                    }
                }
                self.arena.list(items).into()
            }
            _ => node,
        }
    }
}

fn marker<'a, T>(arena: &'a Arena, runs: &mut HashMap<usize, &'a [T]>, run: &'a [T]) -> Node<'a> {
    let marker = arena.str("*");
    runs.insert(marker.as_ptr().addr(), run);
    marker.into()
}

fn run_of<'a, T>(runs: &HashMap<usize, &'a [T]>, value: Option<Node<'_>>) -> Option<&'a [T]> {
    let marker = value?.as_str().filter(|text| !text.is_empty())?;
    runs.get(&marker.as_ptr().addr()).copied()
}
