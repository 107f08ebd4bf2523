//! A place in an object, spelled as the server spells it.

use std::fmt::{self, Write};

use serde_json::Value;

/// A place in an object. It prints as the server's text, `.spec.containers[name="app"].image`.
///
/// Keys may hold dots, so a program should read [`segments`](Self::segments), not the text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(Vec<Segment>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Segment {
    /// A member of an object: `.spec`.
    Field(String),
    /// A list item, by its key fields: `[name="app"]`.
    Key(Vec<(String, Value)>),
    /// A member of a set: `[="example.com/finalizer"]`.
    Value(Value),
    /// A list item, by its position: `[0]`.
    Index(usize),
}

impl Path {
    /// The steps from the root of the object.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// Whether this is the root.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The segments as JSON: `["spec", "containers", {"name": "app"}, "args", 0]`. A member of a
    /// set is `{"=": value}`.
    pub fn to_json(&self) -> Value {
        self.0.iter().map(Segment::to_json).collect()
    }

    pub(crate) fn prepend(&mut self, segment: Segment) {
        self.0.insert(0, segment);
    }
}

impl Segment {
    pub(crate) fn to_json(&self) -> Value {
        let object = |fields: &[(String, Value)]| {
            let mut object = serde_json::Map::new();
            object.extend(fields.iter().cloned());
            Value::Object(object)
        };
        match self {
            Self::Field(name) => Value::from(name.as_str()),
            Self::Key(fields) => object(fields),
            Self::Value(value) => object(&[("=".to_owned(), value.clone())]),
            Self::Index(index) => Value::from(*index),
        }
    }
}

impl<S: Into<Segment>> FromIterator<S> for Path {
    fn from_iter<I: IntoIterator<Item = S>>(segments: I) -> Self {
        Self(segments.into_iter().map(Into::into).collect())
    }
}

impl From<&str> for Segment {
    fn from(name: &str) -> Self {
        Self::Field(name.to_owned())
    }
}

impl From<usize> for Segment {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|segment| segment.fmt(f))
    }
}

impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name) => f.write_char('.').and_then(|()| Printable(name).fmt(f)),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Value(value) => write!(f, "[={}]", KeyValue(value)),
            Self::Key(fields) => {
                f.write_char('[')?;
                for (index, (name, value)) in fields.iter().enumerate() {
                    let comma = if index == 0 { "" } else { "," };
                    write!(f, "{comma}{}={}", Printable(name), KeyValue(value))?;
                }
                f.write_char(']')
            }
        }
    }
}

/// Users' text with control characters escaped, so that it stays text on a terminal.
pub struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return f.write_str(self.0);
        }
        self.0.chars().try_for_each(|c| write_printable(f, c))
    }
}

/// Users' text in quotes, escaped as the server's messages escape it.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            if matches!(c, '"' | '\\') {
                f.write_char('\\')?;
            }
            write_printable(f, c)?;
        }
        f.write_char('"')
    }
}

fn write_printable(f: &mut fmt::Formatter<'_>, c: char) -> fmt::Result {
    match c {
        '\x07'..='\r' => write!(f, "\\{}", b"abtnvfr"[c as usize - 7] as char),
        '\0'..='\x1f' | '\x7f' => write!(f, "\\x{:02x}", c as u32),
        // C1 controls, and the invisible marks that break lines or reverse the text after them.
        '\u{80}'..='\u{a0}'
        | '\u{61c}'
        | '\u{200b}'..='\u{200f}'
        | '\u{2028}'..='\u{202f}'
        | '\u{2060}'..='\u{206f}'
        | '\u{feff}' => write!(f, "\\u{:04x}", c as u32),
        _ => f.write_char(c),
    }
}

struct KeyValue<'a>(&'a Value);

impl fmt::Display for KeyValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::String(text) => Quoted(text).fmt(f),
            Value::Array(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{}", if index == 0 { "" } else { "," }, KeyValue(item))?;
                }
                f.write_char(']')
            }
            Value::Object(members) => members
                .iter()
                .try_for_each(|(name, value)| write!(f, "{}={}", Printable(name), KeyValue(value))),
            scalar => scalar.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn prints_every_segment_as_the_server_does() {
        let port =
            Segment::Key(vec![("port".into(), json!(53)), ("protocol".into(), json!("UDP"))]);
        let path: Path =
            ["ports".into(), port, Segment::Value(json!("a")), 2.into()].into_iter().collect();
        assert_eq!(path.to_string(), r#".ports[port=53,protocol="UDP"][="a"][2]"#);
        assert_eq!(
            path.to_json(),
            json!(["ports", {"port": 53, "protocol": "UDP"}, {"=": "a"}, 2])
        );
    }

    #[test]
    fn control_characters_stay_text() {
        let path: Path =
            ["a\x1b[2J\n".into(), Segment::Value(json!("\"\u{202e}"))].into_iter().collect();
        assert_eq!(path.to_string(), r#".a\x1b[2J\n[="\"\u202e"]"#);
    }
}
