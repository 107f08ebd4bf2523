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
    let parser = Parser::new(arena, text.trim_start_matches('\u{feff}'), 0);
    let mut search = Search { parser, path: Vec::new(), found: Vec::new() };
    search.value().ok().map(|()| search.found)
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
    fn value(&mut self) -> Result<()> {
        let may_nest = self.path.len() < MAX_DEPTH;
        if may_nest && self.parser.eat_token("{") {
            let (mut counts, mut more) = (HashMap::default(), !self.parser.eat_token("}"));
            while more {
                let key = self.parser.key()?;
                let count = counts.entry(key).and_modify(|count| *count += 1).or_insert(1_usize);
                self.below(Step::Key(key), *count == 2)?;
                more = self.parser.continues("}")?;
            }
        } else if may_nest && self.parser.eat_token("[") {
            let (mut index, mut more) = (0, !self.parser.eat_token("]"));
            while more {
                self.below(Step::Index(index), false)?;
                (index, more) = (index + 1, self.parser.continues("]")?);
            }
        } else {
            self.parser.value(Node::Null)?;
        }
        Ok(())
    }

    fn below(&mut self, step: Step<'a>, is_repeated: bool) -> Result<()> {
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
        self.value()?;
        self.path.pop();
        Ok(())
    }
}
