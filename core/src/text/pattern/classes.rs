//! The characters of Go's named classes, such as `[:alpha:]` and `\p{Greek}`.

use regex_syntax::hir::{Class, HirKind};

use crate::sort::Sort;

/// The first and last code point of each range.
pub(super) type Ranges = Vec<(u32, u32)>;

/// Each class has the first and last character of each of its ranges.
const POSIX_CLASSES: [(&str, &str); 14] = [
    ("alnum", "09AZaz"),
    ("alpha", "AZaz"),
    ("ascii", "\0\x7f"),
    ("blank", "\t\t  "),
    ("cntrl", "\0\x1f\x7f\x7f"),
    ("digit", "09"),
    ("graph", "!~"),
    ("lower", "az"),
    ("print", " ~"),
    ("punct", "!/:@[`{~"),
    ("space", "\t\r  "),
    ("upper", "AZ"),
    ("word", "09AZ__az"),
    ("xdigit", "09AFaf"),
];

/// From the first and last character of each range.
pub(super) fn ranges(bounds: &str) -> Ranges {
    let bounds: Vec<u32> = bounds.chars().map(u32::from).collect();
    bounds.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect()
}

/// All other characters.
pub(super) fn complement(mut class: Ranges) -> Ranges {
    class.order();
    let mut gaps = Ranges::new();
    let mut next = 0;
    for (first, last) in class {
        if next < first {
            gaps.push((next, first - 1));
        }
        next = next.max(last + 1);
    }
    if next <= char::MAX.into() {
        gaps.push((next, char::MAX.into()));
    }
    gaps
}

/// Adds the other cases of the ASCII letters in a class. `k` and `s` each have a third.
pub(super) fn with_other_cases(mut class: Ranges) -> Ranges {
    const KELVIN_SIGN: char = '\u{212a}';
    const LONG_S: char = '\u{17f}';
    let has = |class: &Ranges, letter: char| {
        class.iter().any(|&(first, last)| (first..=last).contains(&letter.into()))
    };
    for lower in 'a'..='z' {
        let third = match lower {
            'k' => KELVIN_SIGN,
            's' => LONG_S,
            _ => lower,
        };
        let cases = [lower, lower.to_ascii_uppercase(), third];
        if cases.iter().any(|&case| has(&class, case)) {
            for case in cases {
                if !has(&class, case) {
                    class.push((case.into(), case.into()));
                }
            }
        }
    }
    class
}

pub(super) fn posix_class(name: &str) -> Option<Ranges> {
    POSIX_CLASSES.iter().find(|(known, _)| *known == name).map(|(_, bounds)| ranges(bounds))
}

/// A general category or a script, from the tables of `regex-syntax`.
pub(super) fn unicode_class(name: &str) -> Option<Ranges> {
    if !name.chars().all(|it| it.is_ascii_alphabetic() || it == '_') {
        return None;
    }
    match regex_syntax::parse(&format!("\\p{{{name}}}")).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => {
            Some(class.iter().map(|range| (range.start().into(), range.end().into())).collect())
        }
        _ => None,
    }
}
