//! The keys that an object of a YAML text has twice. The tree keeps only the last.

use granit_parser::{Event, Parser};

use crate::document::hash::HashSet;
use crate::document::json;

/// An open object.
#[derive(Default)]
struct Keys {
    seen: HashSet<String>,
    expects_value: bool,
}

/// Each with its line, in the first document of a text that has been loaded.
pub fn repeated_keys(text: &str) -> Vec<(String, usize)> {
    // Most clients send JSON, which is much quicker to read.
    if text.starts_with('{') && json::repeated_keys(text).is_some_and(|keys| keys.is_empty()) {
        return Vec::new();
    }
    // A list is `None`.
    let (mut open, mut found) = (Vec::<Option<Keys>>::new(), Vec::new());
    let parser = Parser::new_from_str(text.trim_start_matches('\u{feff}'));
    for (event, span) in parser.map_while(Result::ok) {
        let scalar = match event {
            Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                open.push(matches!(event, Event::MappingStart { .. }).then(Keys::default));
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } if open.len() == 1 => break,
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => open.pop().and(None),
            Event::Scalar { value, .. } => Some(value),
            Event::Alias { .. } => None,
            _ => continue,
        };
        let Some(Some(keys)) = open.last_mut() else { continue };
        if let Some(key) = scalar.filter(|key| !keys.expects_value && key != "<<")
            && !keys.seen.insert(key.to_string())
            && found.len() < json::MAX_REPEATS
        {
            found.push((key.into_owned(), span.start.line()));
        }
        keys.expects_value = !keys.expects_value;
    }
    found
}
