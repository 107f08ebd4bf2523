//! The keys that an object of a JSON text has twice. The tree keeps only the last.

use std::fmt::Write;

use super::parse::Parser;
use crate::document::hash::HashMap;
use crate::document::limits::MAX_DEPTH;
use crate::document::{Arena, Node};
use crate::error::Result;

/// As many as a server reports.
pub(crate) const MAX_REPEATS: usize = 100;

/// The path of each, as in `spec.ports[0].name`. `None` if the text does not start with JSON.
pub fn repeated_keys(text: &str) -> Option<Vec<String>> {
    let arena = &Arena::new();
    let text = text.trim_start_matches('\u{feff}');
    let parser = Parser::new(arena, text);
    let mut search = Search { parser, path: Vec::new(), found: Vec::new() };
    search.after_value(text).ok().map(|_| search.found)
}

enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

struct Search<'a> {
    parser: Parser<'a>,
    path: Vec<Step<'a>>,
    found: Vec<String>,
}

impl<'a> Search<'a> {
    fn after_value(&mut self, rest: &'a str) -> Result<&'a str> {
        let may_nest = self.path.len() < MAX_DEPTH;
        let mut rest = self.parser.skip_white_space(rest);
        let mut more;
        if may_nest && rest.starts_with('{') {
            let mut counts = HashMap::default();
            (more, rest) = self.parser.begins(rest, "}");
            while more {
                let (key, value) = self.parser.key(rest)?;
                let count = counts.entry(key).and_modify(|count| *count += 1).or_insert(1_usize);
                rest = self.below(Step::Key(key), *count == 2, value)?;
                (more, rest) = self.parser.continues(rest, "}")?;
            }
        } else if may_nest && rest.starts_with('[') {
            let mut index = 0;
            (more, rest) = self.parser.begins(rest, "]");
            while more {
                rest = self.below(Step::Index(index), false, rest)?;
                (more, rest) = self.parser.continues(rest, "]")?;
                index += 1;
            }
        } else {
            (_, rest) = self.parser.value(rest, Node::Null)?;
        }
        Ok(rest)
    }

    fn below(&mut self, step: Step<'a>, is_repeated: bool, rest: &'a str) -> Result<&'a str> {
        self.path.push(step);
        if is_repeated && self.found.len() < MAX_REPEATS {
            let mut text = String::new();
            for (depth, step) in self.path.iter().enumerate() {
                let _ = match step {
                    Step::Key(key) => write!(text, "{}{key}", if depth == 0 { "" } else { "." }),
                    Step::Index(index) => write!(text, "[{index}]"),
                };
            }
            self.found.push(text);
        }
        let rest = self.after_value(rest)?;
        self.path.pop();
        Ok(rest)
    }
}
