//! The JSONPath of printer columns: `.name`, `['name']`, `[0]`, `[*]` and `[?(@.type=="Ready")]`.

use serde_json::Value;

/// What `path` selects. It is nothing if the path has any other syntax.
pub(super) fn find<'a>(root: &'a Value, mut path: &str) -> Vec<&'a Value> {
    let mut found = vec![root];
    while !path.is_empty() {
        let Some((step, rest)) = Step::read(path) else { return Vec::new() };
        found = found.into_iter().flat_map(|value| step.select(value)).collect();
        path = rest;
    }
    found
}

/// As JSONPath prints it.
pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

enum Step<'p> {
    Member(String),
    Index(isize),
    All,
    Filter { path: &'p str, literal: &'p str, equals: bool },
}

impl<'p> Step<'p> {
    fn read(path: &'p str) -> Option<(Self, &'p str)> {
        if let Some(rest) = path.strip_prefix("[?(") {
            let (filter, rest) = rest.split_once(")]")?;
            let equals = filter.contains("==");
            let (path, literal) = filter.split_once(if equals { "==" } else { "!=" })?;
            let path = path.trim().strip_prefix('@')?;
            let literal = literal.trim().trim_matches(['"', '\'']);
            return Some((Self::Filter { path, literal, equals }, rest));
        }
        if let Some(rest) = path.strip_prefix('[') {
            let (inside, rest) = rest.split_once(']')?;
            let step = match inside.strip_prefix('\'') {
                Some(name) => Self::Member(name.replace(['\\', '\''], "")),
                None if matches!(inside, "*" | ":") => Self::All,
                // Only the first result is printed, so a slice is as good as its start.
                None => Self::Index(inside.split(':').next()?.parse().ok()?),
            };
            return Some((step, rest));
        }
        let rest = path.strip_prefix('.')?;
        let mut ends = rest.match_indices(['.', '[']).map(|(at, _)| at);
        let end = ends.find(|&at| !rest[..at].ends_with('\\')).unwrap_or(rest.len());
        let (name, rest) = rest.split_at(end);
        Some((if name == "*" { Self::All } else { Self::Member(name.replace('\\', "")) }, rest))
    }

    fn select<'a>(&self, value: &'a Value) -> Vec<&'a Value> {
        match (self, value) {
            (Self::Member(name), _) => Vec::from_iter(value.get(name)),
            (Self::All, Value::Object(members)) => members.values().collect(),
            (Self::All, Value::Array(items)) => items.iter().collect(),
            (&Self::Index(index), Value::Array(items)) => {
                let base = if index < 0 { items.len() } else { 0 };
                Vec::from_iter(base.checked_add_signed(index).and_then(|index| items.get(index)))
            }
            (&Self::Filter { path, literal, equals }, Value::Array(items)) => {
                let passes = |found: &&Value| (text(found) == literal) == equals;
                items.iter().filter(|item| find(item, path).first().is_some_and(passes)).collect()
            }
            _ => Vec::new(),
        }
    }
}
