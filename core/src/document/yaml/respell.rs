//! A few spellings that kubectl takes and YAML 1.2 forbids, rewritten so that our parser takes them.

use granit_parser::{ErrorKind as Fault, Parser};

/// `source` with the spot at the offset `at` respelled, if kubectl would not have stopped there.
pub(super) fn respell(source: &str, at: usize, fault: &Fault) -> Option<String> {
    let (start, end, replacement) = match fault {
        // `key: "value"#comment`
        Fault::CommentNotSeparated => (at, at, " "),
        // `[cat, -]`
        Fault::PlainScalarStartsWithDashFlowIndicator => (at, at + 1, "'-'"),
        // `"it\'s"`
        Fault::UnknownQuotedScalarEscape => {
            let backslash = at + find_escape(source.get(at..)?, '\'')?;
            (backslash, backslash + 1, "")
        }
        // JSON indented with tabs, pasted as a value.
        Fault::TabInBlockIndentation => {
            let line_start = source.get(..at)?.trim_end_matches([' ', '\t']).len();
            is_inside_brackets(&source[..line_start]).then_some((line_start, at, " "))?
        }
        _ => return None,
    };
    Some([source.get(..start)?, replacement, source.get(end..)?].concat())
}

/// The offset of the first backslash before `letter` in the quoted scalar that starts `source`.
pub(super) fn find_escape(source: &str, letter: char) -> Option<usize> {
    let mut characters = source.char_indices().skip(1);
    while let Some((at, '\\')) = characters.find(|(_, character)| matches!(character, '\\' | '"')) {
        if characters.next()?.1 == letter {
            return Some(at);
        }
    }
    None
}

fn is_inside_brackets(before: &str) -> bool {
    let error = Parser::new_from_str(before).find_map(Result::err);
    error.is_some_and(|error| matches!(error.kind(), Fault::UnclosedFlowCollection { .. }))
}
