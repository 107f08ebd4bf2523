//! Results to standard output, and notes and errors to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Context, Result};
use kubepatch::internal::{Arena, Node, Printable, yaml};
use serde::{Serialize, Serializer};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Json,
    Yaml,
}

pub fn document(format: Option<Format>, document: Node<'_>) -> Result<()> {
    let text = match format {
        Some(Format::Yaml) => yaml::write(document),
        _ => serde_json::to_string_pretty(&Json(document))? + "\n",
    };
    text_to(io::stdout(), &text)
}

/// Objects in a form that kubectl reads: several are YAML documents, or a `List` in JSON.
pub fn objects<'a>(arena: &'a Arena, format: Option<Format>, objects: &[Node<'a>]) -> Result<()> {
    match (objects, format) {
        ([object], _) => document(format, *object),
        (_, Some(Format::Yaml)) => {
            let documents: Vec<_> = objects.iter().copied().map(yaml::write).collect();
            text_to(io::stdout(), &documents.join("---\n"))
        }
        _ => {
            let items = Node::from(arena.list(objects.iter().copied()));
            let list = [("apiVersion", "v1".into()), ("kind", "List".into()), ("items", items)];
            document(format, arena.map(list).into())
        }
    }
}

/// Text for people. Its colours are dropped unless they go to a terminal that wants them.
pub fn styled(text: &str) -> Result<()> {
    text_to(anstream::stdout(), text)
}

fn text_to(mut out: impl Write, text: &str) -> Result<()> {
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("standard output"),
    }
}

pub fn note(message: impl Display) {
    // With standard error closed, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "note: {message}");
}

pub fn error(error: &anyhow::Error) {
    let _ = writeln!(io::stderr(), "error: {}", in_flags(&format!("{error:#}")));
}

/// A message of the library, with its options spelled as the command's.
fn in_flags(message: &str) -> String {
    let spellings = [
        ("type=\"merge\"", "--type merge"),
        ("the type \"json\"", "--type json"),
        ("with kind=", "with --kind"),
        ("(with_crds, or --crd)", "with --crd"),
    ];
    spellings
        .iter()
        .fold(message.to_owned(), |message, (option, flag)| message.replace(option, flag))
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
