//! The characters of Go's named classes, such as `[:alpha:]` and `\p{Greek}`.

use regex_syntax::hir::{Class, HirKind};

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

pub(super) fn ranges(bounds: &str, negated: bool) -> Ranges {
    let bounds: Vec<u32> = bounds.chars().map(u32::from).collect();
    let listed = bounds.chunks_exact(2).map(|pair| (pair[0], pair[1]));
    if !negated {
        return listed.collect();
    }
    let (mut gaps, mut next) = (Ranges::new(), 0);
    for (first, last) in listed {
        gaps.extend((next < first).then(|| (next, first - 1)));
        next = last + 1;
    }
    gaps.push((next, char::MAX.into()));
    gaps
}

/// A class's name may start with `^`, which negates it.
fn without_caret(name: &str, negated: bool) -> (&str, bool) {
    name.strip_prefix('^').map_or((name, negated), |name| (name, !negated))
}

pub(super) fn posix_class(name: &str) -> Option<Ranges> {
    let (name, negated) = without_caret(name, false);
    POSIX_CLASSES.iter().find(|class| class.0 == name).map(|class| ranges(class.1, negated))
}

/// A general category or a script, from the tables of `regex-syntax`.
pub(super) fn unicode_class(name: &str, negated: bool) -> Option<Ranges> {
    let (name, negated) = without_caret(name, negated);
    if !name.chars().all(|it| it.is_ascii_alphabetic() || it == '_') {
        return None;
    }
    let escape = if negated { 'P' } else { 'p' };
    match regex_syntax::parse(&format!("\\{escape}{{{name}}}")).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => {
            Some(class.iter().map(|range| (range.start().into(), range.end().into())).collect())
        }
        _ => None,
    }
}
