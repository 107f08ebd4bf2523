//! Results to standard output, and notes and errors to standard error.

use std::fmt::{Display, Write as _};
use std::io::{self, BufWriter, Seek, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use anyhow::{Context, Result};
use kubepatch::internal::{Arena, Node, Printable, yaml};
use serde::{Serialize, Serializer};
use tempfile::SpooledTempFile;

/// Output that is held back goes to a nameless temporary file once it is larger than this.
const MOST_HELD_BYTES: usize = 32 << 20;
const HOLDING: &str = "a large result waits in a temporary file; set TMPDIR to a folder with room";

/// What `-o` can name.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Presentation {
    Json,
    Yaml,
    Text,
    Markdown,
    Github,
    Sarif,
    Junit,
}

impl Presentation {
    pub fn format(self) -> Option<Format> {
        match self {
            Self::Json => Some(Format::Json),
            Self::Yaml => Some(Format::Yaml),
            Self::Text | Self::Markdown | Self::Github | Self::Sarif | Self::Junit => None,
        }
    }

    pub fn is_data(self) -> bool {
        self.format().is_some()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    Yaml,
}

/// What a series of documents is printed as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// The one document itself, or text.
    Single,
    /// An array.
    Entries,
    /// What kubectl reads as several objects: YAML documents, or a `List` in JSON.
    Objects,
}

/// Prints one object's result at a time, so that its memory can be freed before the next.
pub struct Output {
    /// Without a format, documents are JSON.
    format: Option<Format>,
    layout: Layout,
    documents: usize,
    has_colour: bool,
    held: Option<BufWriter<SpooledTempFile>>,
    stdout: BufWriter<Box<dyn Write>>,
}

impl Output {
    pub fn streamed(format: Option<Format>, layout: Layout) -> Self {
        let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        // Older Windows consoles need colours translated.
        let stdout: Box<dyn Write> =
            if has_colour { Box::new(anstream::stdout()) } else { Box::new(io::stdout()) };
        let stdout = BufWriter::with_capacity(64 << 10, stdout);
        Self { format, layout, documents: 0, has_colour, held: None, stdout }
    }

    /// Prints nothing before [`finish`](Self::finish), so that an error leaves no partial result.
    pub fn held(format: Option<Format>, layout: Layout) -> Self {
        let held = BufWriter::with_capacity(64 << 10, SpooledTempFile::new(MOST_HELD_BYTES));
        Self { held: Some(held), ..Self::streamed(format, layout) }
    }

    /// `style` if colours are wanted, and otherwise none.
    pub fn style(&self, style: Style) -> Style {
        if self.has_colour { style } else { Style::new() }
    }

    pub fn text(&mut self, text: &str) -> Result<()> {
        match &mut self.held {
            Some(held) => held.write_all(text.as_bytes()).context(HOLDING),
            None => unless_closed(self.stdout.write_all(text.as_bytes())),
        }
    }

    pub fn document(&mut self, document: Node<'_>) -> Result<()> {
        let is_first = self.documents == 0;
        self.documents += 1;
        let text = match (self.format, self.layout) {
            (Some(Format::Yaml), Layout::Entries) => {
                yaml::write(Arena::new().list([document]).into())
            }
            (Some(Format::Yaml), _) if is_first => yaml::write(document),
            (Some(Format::Yaml), _) => format!("---\n{}", yaml::write(document)),
            (_, Layout::Single) => json(document, "\n")? + "\n",
            (_, layout) => {
                let [opening, new_line, _] = json_frame(layout);
                let before = if is_first { opening } else { "," };
                format!("{before}{new_line}{}", json(document, new_line)?)
            }
        };
        self.text(&text)
    }

    pub fn finish(mut self) -> Result<()> {
        let [opening, _, closing] = json_frame(self.layout);
        let ending = match (self.format, self.layout, self.documents) {
            (Some(Format::Yaml), Layout::Entries, 0) => "[]\n".to_owned(),
            (Some(Format::Yaml), ..) | (_, Layout::Single, _) => String::new(),
            (.., 0) => format!("{opening}{}", closing.trim_start()),
            _ => closing.to_owned(),
        };
        self.text(&ending)?;
        if let Some(held) = self.held {
            let mut held = held.into_inner().map_err(io::Error::from).context(HOLDING)?;
            held.rewind().context(HOLDING)?;
            unless_closed(io::copy(&mut held, &mut self.stdout).map(drop))?;
        }
        unless_closed(self.stdout.flush())
    }
}

/// What stands before the first document, before each line of one, and after the last.
fn json_frame(layout: Layout) -> [&'static str; 3] {
    match layout {
        Layout::Objects => [
            "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [",
            "\n    ",
            "\n  ]\n}\n",
        ],
        _ => ["[", "\n  ", "\n]\n"],
    }
}

/// Indented JSON. It escapes the controls that JSON allows in a string but a terminal acts on.
fn json(document: Node<'_>, new_line: &str) -> Result<String> {
    let plain = serde_json::to_string_pretty(&Json(document))?;
    let mut text = String::with_capacity(plain.len() * 5 / 4);
    for character in plain.chars() {
        match character {
            '\n' => text.push_str(new_line),
            '\x7f'..='\u{9f}'
            | '\u{61c}'
            | '\u{200e}'
            | '\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{206f}' => write!(text, "\\u{:04x}", u32::from(character))?,
            _ => text.push(character),
        }
    }
    Ok(text)
}

/// A closed pipe is no error: a reader such as `head` has seen enough.
fn unless_closed(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("standard output"),
    }
}

pub fn note(message: impl Display) {
    // With standard error closed, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "note: {message}");
}

pub fn error(error: &anyhow::Error) {
    let _ = writeln!(io::stderr(), "error: {error:#}");
}

/// Users' text with anything escaped that a terminal would act on.
pub fn printable(text: &str) -> String {
    Printable(text).to_string()
}

/// Lets serde_json indent a tree while keeping its key order.
struct Json<'a>(Node<'a>);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Node::Null => serializer.serialize_unit(),
            Node::Bool(value) => serializer.serialize_bool(value),
            Node::Int(value) => serializer.serialize_i64(value),
            Node::Float(value) => serializer.serialize_f64(value),
            Node::Str(text) => serializer.serialize_str(text),
            Node::List(list) => serializer.collect_seq(list.into_iter().map(Json)),
            Node::Map(map) => {
                serializer.collect_map(map.into_iter().map(|m| (m.key, Json(m.value))))
            }
        }
    }
}
