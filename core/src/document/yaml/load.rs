//! One YAML document, from the parser's events to a tree. An alias shares its anchor's nodes.

use std::borrow::Cow;

use granit_parser::{ErrorKind as Fault, Event, Marker, Parser, ScanError, Span, StructureStyle};

use super::respell::{find_escape, respell};
use super::scalar::{Problem, Scalar};
use super::size::{Aliased, Size, check_depth};
use super::stream::{limit_error, syntax_error};
use crate::document::hash::HashMap;
use crate::document::limits::too_deep;
use crate::document::{Arena, Member, Node};
use crate::error::{Error, Result};

/// Each respelling parses its document again. This bounds the bytes that go that way in all.
const RESPELLING_BUDGET: usize = 4 << 20;

pub(super) struct Loader<'a> {
    pub(super) arena: &'a Arena,
    /// The text before the current document, which only errors need.
    before: &'a str,
    source: &'a str,
    /// How many collections stand around `source`.
    outer_depth: usize,
    open: Vec<Collection<'a>>,
    /// The members and items so far of every open collection. Items have no key.
    entries: Vec<Member<'a>>,
    anchors: HashMap<usize, (Item<'a>, Size)>,
    aliased: Aliased,
    respelled_bytes: usize,
    /// The copy of each document that was respelled, and the offset of the original.
    pub(super) respelled: Vec<(&'a str, usize)>,
}

/// A finished node whose role, key or value, is not known yet.
#[derive(Clone, Copy)]
enum Item<'a> {
    Scalar(Scalar<'a>),
    /// An unquoted `<<`.
    Merge,
    Collection(Node<'a>),
}

struct Collection<'a> {
    expects: Expects<'a>,
    flow: bool,
    anchor: usize,
    first_entry: usize,
    size: Size,
}

#[derive(Clone, Copy)]
enum Expects<'a> {
    ListItem,
    Key,
    Value(&'a str),
    MapsToMerge,
}

impl<'a> Loader<'a> {
    /// `aliased` is what counts against the limits on aliases already.
    pub(super) fn new(arena: &'a Arena, aliased: Aliased) -> Self {
        Self {
            arena,
            before: "",
            source: "",
            outer_depth: 0,
            open: Vec::new(),
            entries: Vec::new(),
            anchors: HashMap::default(),
            aliased,
            respelled_bytes: 0,
            respelled: Vec::new(),
        }
    }

    /// Some lines from within a document, if they can be read alone and the others need nothing of them.
    pub(super) fn part(arena: &'a Arena, source: &'a str, outer_depth: usize) -> Option<Node<'a>> {
        let mut loader = Self { source, outer_depth, ..Self::new(arena, Aliased::exhausted()) };
        loader.read_events().ok()?.ok()
    }

    /// The document that runs from the offset `start` to the end of `text`. An empty one is null.
    pub(super) fn document(&mut self, text: &'a str, start: usize) -> Result<Node<'a>> {
        self.source = text[start..].trim_start_matches('\u{feff}');
        self.before = &text[..start];
        let aliased = self.aliased;
        loop {
            (self.anchors, self.aliased) = (HashMap::default(), aliased);
            let error = match self.read_events()? {
                Ok(root) => return Ok(root),
                Err(error) => error,
            };
            self.respelled_bytes += self.source.len();
            match respell(self.source, offset(*error.marker()), error.kind()) {
                Some(source) if self.respelled_bytes <= RESPELLING_BUDGET => {
                    self.source = self.arena.str(&source);
                    self.respelled.push((self.source, start));
                }
                _ => return Err(self.parser_error(&error)),
            }
            self.open.clear();
            self.entries.clear();
        }
    }

    /// The outer error is ours, and the inner one the parser's.
    fn read_events(&mut self) -> Result<Result<Node<'a>, ScanError>> {
        let options = granit_parser::options! { emit_anchor_events: true };
        let mut root = None;
        for event in Parser::new_from_str_with_options(self.source, options) {
            let (event, span) = match event {
                Ok(event) => event,
                Err(error) => return Ok(Err(error)),
            };
            let at = offset(span.start);
            let (item, size, anchor) = match event {
                Event::DocumentStart { .. } if root.is_some() => {
                    let problem = "a second document starts with no `---` line before it";
                    return Err(self.error(at, problem));
                }
                Event::Anchor { name, .. } if !name.bytes().all(is_anchor_byte) => {
                    return Err(self.error(at, "a value that starts with `&` needs quotes"));
                }
                Event::SequenceStart { style, anchor_id, .. } => {
                    self.begin(Expects::ListItem, style, anchor_id, at)?;
                    continue;
                }
                Event::MappingStart { style, anchor_id, .. } => {
                    self.begin(Expects::Key, style, anchor_id, at)?;
                    continue;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    let Some(collection) = self.open.pop() else { continue };
                    (Item::Collection(self.finish(&collection)), collection.size, collection.anchor)
                }
                Event::Alias { anchor_id, .. } => {
                    let (item, size) = self.expand(anchor_id, at)?;
                    (item, size, 0)
                }
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    let text = match value {
                        _ if style.is_omitted() => "",
                        Cow::Borrowed(text) => text,
                        Cow::Owned(text) => self.arena.str(&text),
                    };
                    self.check_spelling(style, span)?;
                    let item = self.scalar(text, style.is_plain(), tag.as_deref());
                    let item = item.map_err(|problem| self.error(at, problem))?;
                    (item, Size::scalar(offset(span.end).saturating_sub(at)), anchor_id)
                }
                _ => continue,
            };
            if anchor != 0 {
                self.aliased.add_anchor().map_err(|error| self.limit_error(at, error))?;
                self.anchors.insert(anchor, (item, size));
            }
            root = self.add(item, size).map_err(|problem| self.error(at, problem))?;
        }
        Ok(Ok(root.unwrap_or(Node::Null)))
    }

    fn begin(
        &mut self,
        expects: Expects<'a>,
        style: StructureStyle,
        anchor: usize,
        at: usize,
    ) -> Result<()> {
        check_depth(self.outer_depth + self.open.len() + 1)
            .map_err(|error| self.limit_error(at, error))?;
        let (flow, first_entry) = (matches!(style, StructureStyle::Flow), self.entries.len());
        self.open.push(Collection { expects, flow, anchor, first_entry, size: Size::COLLECTION });
        Ok(())
    }

    fn finish(&mut self, collection: &Collection<'a>) -> Node<'a> {
        let entries = &self.entries[collection.first_entry..];
        let node = match collection.expects {
            Expects::ListItem => self.arena.list(entries.iter().map(|entry| entry.value)).into(),
            _ => self.arena.map_last_wins(entries).into(),
        };
        self.entries.truncate(collection.first_entry);
        node
    }

    fn expand(&mut self, anchor: usize, at: usize) -> Result<(Item<'a>, Size)> {
        let Some(&(item, size)) = self.anchors.get(&anchor) else {
            return Err(self.error(at, "an alias stands inside its own anchor"));
        };
        self.aliased
            .add_alias(size, self.open.len())
            .map_err(|error| self.limit_error(at, error))?;
        Ok((item, size))
    }

    fn scalar(
        &self,
        text: &'a str,
        plain: bool,
        tag: Option<&granit_parser::Tag>,
    ) -> Result<Item<'a>, Problem> {
        let tag = tag.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default());
        Ok(match (tag.as_deref(), plain, text) {
            (None, true, "<<") | (Some("merge"), _, "<<") => Item::Merge,
            (None, true, _) => Item::Scalar(Scalar::plain(text)),
            (None, false, _) => Item::Scalar(Scalar::Str(text)),
            (Some(tag), ..) => Item::Scalar(Scalar::tagged(self.arena, tag, text)?),
        })
    }

    /// Refuses the spellings of YAML 1.2 that kubectl refuses, or takes for something else.
    fn check_spelling(&self, style: granit_parser::ScalarStyle, span: Span) -> Result<()> {
        let (start, end) = (offset(span.start), offset(span.end));
        let source = self.source.get(start..end).unwrap_or_default();
        let refuse = |at: usize, problem| Err(self.error(at, problem));
        if style.is_double_quoted()
            && let Some(at) = find_escape(source, '/')
        {
            return refuse(start + at, "`\\/` is not an escape; write `/`");
        }
        let Some(parent) = self.open.last().filter(|parent| parent.flow) else { return Ok(()) };
        if !style.is_plain() || style.is_omitted() {
            return Ok(());
        }
        if source.contains('?') || source.starts_with(':') {
            return refuse(
                start,
                "inside brackets, quote a value that holds `?` or starts with `:`",
            );
        }
        let following = self.source.get(end..).unwrap_or_default().trim_start_matches([' ', '\t']);
        if let [b':', b',' | b']' | b'}', ..] = following.as_bytes() {
            return refuse(end, "inside brackets, put a space after `:`, or quote the value");
        }
        if matches!(parent.expects, Expects::Key) && span.start.line() != span.end.line() {
            return refuse(start, "a key runs over several lines; a comment starts with `#`");
        }
        Ok(())
    }

    /// Puts a finished node into the open collection, or returns it when it is the document.
    fn add(&mut self, item: Item<'a>, size: Size) -> Result<Option<Node<'a>>, Problem> {
        let Some(parent) = self.open.last_mut() else { return item.to_value().map(Some) };
        parent.size.parts += 1;
        parent.size.include(size);
        parent.expects = match (parent.expects, item) {
            (Expects::Key, Item::Merge) => Expects::MapsToMerge,
            (Expects::Key, Item::Scalar(key)) => Expects::Value(key.to_key(self.arena)?),
            (Expects::Key, Item::Collection(_)) => {
                return Err(
                    "a key is an object or a list; if `{{` opens a template, render it first",
                );
            }
            (Expects::ListItem, _) => {
                self.entries.push(Member { key: "", value: item.to_value()? });
                Expects::ListItem
            }
            (Expects::Value(key), _) => {
                self.entries.push(Member { key, value: item.to_value()? });
                Expects::Key
            }
            (Expects::MapsToMerge, _) => {
                let merged = [item.to_value()?];
                // A merge overrides the keys before it, and of several maps the first wins.
                for map in merged[0].as_list().map_or(&merged[..], |maps| maps.items()).iter().rev()
                {
                    let map = map.as_map().ok_or("`<<` takes an object or a list of objects")?;
                    self.entries.extend_from_slice(&map);
                }
                Expects::Key
            }
        };
        Ok(None)
    }

    #[cold]
    fn parser_error(&self, error: &ScanError) -> Error {
        let at = offset(*error.marker());
        let cause = likely_cause(self.source, at);
        let problem = match error.kind() {
            Fault::RecursionLimitExceeded => return self.limit_error(at, too_deep()),
            Fault::UnknownAnchor => "no anchor has this name; quote a value that starts with `*`",
            Fault::TabInBlockIndentation => "a tab indents this line; use spaces",
            // The parser's own words would quote a character of the value.
            Fault::UnexpectedCharacter { .. } => "a value that starts like this needs quotes",
            _ => &error.info(),
        };
        self.error(at, cause.unwrap_or(problem))
    }

    #[cold]
    fn error(&self, at: usize, problem: &str) -> Error {
        syntax_error(&self.text_until(at), problem)
    }

    #[cold]
    fn limit_error(&self, at: usize, error: Error) -> Error {
        limit_error(&self.text_until(at), error)
    }

    fn text_until(&self, at: usize) -> String {
        [self.before, self.source.get(..at).unwrap_or(self.source)].concat()
    }
}

/// A parser stops at the symptom of pasted or templated text. The cause is on or just above that line.
fn likely_cause(source: &str, at: usize) -> Option<&'static str> {
    let (before, rest) = source.split_at_checked(at)?;
    let line_end = before.len() + rest.find(['\n', '\r']).unwrap_or(rest.len());
    source[..line_end].rsplit('\n').take(4).find_map(|line| {
        let starts = |marks: &[&str]| {
            marks.iter().any(|mark| line.trim_start_matches(' ').starts_with(mark))
        };
        Some(match () {
            () if starts(&["```"]) => "this is a Markdown code fence; remove it",
            () if starts(&["//", "/*"]) => "JSON has no comments, and one in YAML starts with `#`",
            () if starts(&["{{"]) => "this is a template; render it first",
            () if line.starts_with('%') => "kubectl takes no `%` directive; remove it",
            () if starts(&["\u{a0}", "-\u{a0}"]) || line.contains(":\u{a0}") => {
                "a no-break space stands for a space, as in text from a web page; replace it"
            }
            () => return None,
        })
    })
}

fn offset(marker: Marker) -> usize {
    marker.byte_offset().unwrap_or(0)
}

fn is_anchor_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

impl<'a> Item<'a> {
    fn to_value(self) -> Result<Node<'a>, Problem> {
        match self {
            Self::Scalar(scalar) => scalar.to_value(),
            Self::Merge => Ok(Node::Str("<<")),
            Self::Collection(node) => Ok(node),
        }
    }
}
