//! How an expression spells a field whose name is no identifier.

use std::borrow::Cow;

const RESERVED: [&str; 21] = [
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];

/// Each part of a name that needs an escape, and that escape.
const ESCAPES: [(&str, &str); 4] =
    [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];

pub(crate) fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

/// How an expression spells this field.
pub(super) fn escape(name: &str) -> Cow<'_, str> {
    if is_reserved(name) {
        return format!("__{name}__").into();
    }
    let mut spelled = Cow::from(name);
    for (plain, escaped) in ESCAPES {
        if spelled.contains(plain) {
            spelled = spelled.replace(plain, escaped).into();
        }
    }
    spelled
}

/// The field that an expression spells this way.
pub(super) fn unescape(spelled: &str) -> Cow<'_, str> {
    if !spelled.contains("__") {
        return spelled.into();
    }
    let inner = spelled.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    if let Some(word) = inner.filter(|word| is_reserved(word)) {
        return word.into();
    }
    let mut name = String::new();
    let mut rest = spelled;
    while let Some(next) = rest.chars().next() {
        let next = &rest[..next.len_utf8()];
        let known = ESCAPES.into_iter().find(|(_, escaped)| rest.starts_with(escaped));
        let (plain, escaped) = known.unwrap_or((next, next));
        name += plain;
        rest = &rest[escaped.len()..];
    }
    name.into()
}
