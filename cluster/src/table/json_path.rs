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
    /// A negative one counts from the end.
    Index(isize),
    All,
    /// The items whose value at `path` compares so with `literal`.
    Filter {
        path: &'p str,
        comparison: Comparison,
        literal: &'p str,
    },
}

#[derive(Clone, Copy)]
enum Comparison {
    Equal,
    NotEqual,
}

impl<'p> Step<'p> {
    /// The first step of `path`, and the rest of it.
    fn read(path: &'p str) -> Option<(Self, &'p str)> {
        if let Some(rest) = path.strip_prefix("[?(") {
            let (inside, rest) = rest.split_once(")]")?;
            return Some((Self::filter(inside)?, rest));
        }
        if let Some(rest) = path.strip_prefix('[') {
            let (inside, rest) = rest.split_once(']')?;
            return Some((Self::subscript(inside)?, rest));
        }
        let rest = path.strip_prefix('.')?;
        // A backslash keeps a dot in the name, as in `.labels.example\.com/tier`.
        let mut ends = rest.match_indices(['.', '[']).map(|(at, _)| at);
        let end = ends.find(|&at| !rest[..at].ends_with('\\')).unwrap_or(rest.len());
        let step = match &rest[..end] {
            "*" => Self::All,
            name => Self::Member(name.replace('\\', "")),
        };
        Some((step, &rest[end..]))
    }

    /// From `@.type=="Ready"`.
    fn filter(text: &'p str) -> Option<Self> {
        let (comparison, (path, literal)) = match text.split_once("==") {
            Some(sides) => (Comparison::Equal, sides),
            None => (Comparison::NotEqual, text.split_once("!=")?),
        };
        let path = path.trim().strip_prefix('@')?;
        let literal = literal.trim().trim_matches(['"', '\'']);
        Some(Self::Filter { path, comparison, literal })
    }

    /// From `'name'`, `*`, `0` or `1:3`.
    fn subscript(text: &str) -> Option<Self> {
        Some(match text.strip_prefix('\'') {
            Some(name) => Self::Member(name.replace(['\\', '\''], "")),
            None if matches!(text, "*" | ":") => Self::All,
            // Only the first result is printed, so a slice is as good as its start.
            None => Self::Index(text.split(':').next()?.parse().ok()?),
        })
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
            (&Self::Filter { path, comparison, literal }, Value::Array(items)) => {
                let passes = |found: &&Value| match comparison {
                    Comparison::Equal => text(found) == literal,
                    Comparison::NotEqual => text(found) != literal,
                };
                items.iter().filter(|item| find(item, path).first().is_some_and(passes)).collect()
            }
            _ => Vec::new(),
        }
    }
}
