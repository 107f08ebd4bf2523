//! Reads the built-in table, whose format `kubepatch-schemas` describes.
//!
//! The table is generated and compiled in, so a fault in it is a bug that any test would show.

use super::graph::{Builder, Graph};
use super::{
    Contents, Element, Field, Kind, ListKind, ListType, Lookup, Name, ObjectType, Scalar, Scale,
    Shape, TypeId,
};
use crate::document::hash::HashMap;

const GO: Lookup = Lookup::GoStruct;

pub(super) fn load() -> Contents {
    let mut graph = Graph::new();
    let mut reader = Reader { builder: Builder::new(&mut graph), ids: HashMap::default() };
    let lines: Vec<_> = kubepatch_schemas::TABLE.lines().skip(1).collect();
    let blocks: Vec<_> = lines.chunk_by(|_, next| next.starts_with([' ', '@'])).collect();
    let definitions: Vec<_> = blocks.iter().map(|block| reader.declare(block[0])).collect();
    let kinds = blocks.iter().zip(&definitions).filter_map(|(block, &id)| reader.define(block, id));
    let kinds = kinds.map(Into::into).collect();
    reader.builder.finish();
    Contents { graph, kinds, definitions, ..Contents::empty() }
}

struct Reader<'g> {
    builder: Builder<'g>,
    /// By package and short name.
    ids: HashMap<(&'static str, &'static str), TypeId>,
}

impl Reader<'_> {
    fn declare(&mut self, header: &'static str) -> TypeId {
        let name = first_word(header).0;
        let id = self.builder.declare(name.into(), GO);
        self.ids.insert(split_name(name, ""), id);
        id
    }

    fn define(&mut self, block: &[&'static str], id: TypeId) -> Option<Kind> {
        let (name, word) = first_word(block[0]);
        let (package, short_name) = split_name(name, "");
        let kind = block.get(1).and_then(|line| line.strip_prefix('@'));
        let shape = match (word, scalar(word)) {
            (_, Some(scalar)) => Shape::Scalar(scalar),
            ("any" | "raw", _) => Shape::Any { atomic: word == "raw" },
            _ => {
                let lines = &block[1 + usize::from(kind.is_some())..];
                // Apply takes a struct without fields for a map of anything.
                let prunes = lines.is_empty();
                Shape::Object(ObjectType {
                    fields: lines.iter().map(|line| self.field(&line[1..], package)).collect(),
                    values: prunes.then_some(TypeId::any(GO, false)),
                    element: Element::default(),
                    prunes,
                    empties_values: false,
                    atomic: word == "atomic",
                })
            }
        };
        self.builder.define(id, shape);
        kind.map(|line| read_kind(line, short_name, id))
    }

    fn field(&mut self, line: &'static str, package: &'static str) -> Field {
        let (name, rest) = first_word(line);
        let (ty, mut rest) = first_word(rest);
        let mut field = Field::new(name.trim_end_matches('?').into(), TypeId(0));
        field.omit_empty = name.ends_with('?');
        field.pointer = ty.starts_with('*');
        let (mut list, mut atomic) = (ListKind::Atomic, None);
        while !rest.is_empty() {
            if let Some(default) = rest.strip_prefix('=') {
                field.default = Some(default.into());
                break;
            }
            let word;
            (word, rest) = first_word(rest);
            match word.split_once('=').unwrap_or((word, "")) {
                ("keys", keys) => list = ListKind::Map(keys.split(',').map(Name::from).collect()),
                ("set", _) => list = ListKind::Set,
                ("atomic" | "granular", _) => atomic = Some(word == "atomic"),
                ("by", key) => field.merge_keys = [key.into()].into(),
                ("omitzero", _) => field.omit_zero = true,
                _ => field.add_strategy(word),
            }
        }
        field.ty = self.ty(ty.trim_start_matches('*'), package, list, atomic);
        field
    }

    fn ty(
        &mut self,
        text: &'static str,
        package: &'static str,
        kind: ListKind,
        atomic: Option<bool>,
    ) -> TypeId {
        let element = Element::default();
        let shape = if let Some(item) = text.strip_prefix("[]") {
            let item = self.ty(item, package, ListKind::Atomic, None);
            Shape::List(ListType { item, kind, element })
        } else if let Some(values) = text.strip_prefix("{}") {
            let values = Some(self.ty(values, package, ListKind::Atomic, None));
            let (fields, atomic) = (Box::default(), atomic == Some(true));
            Shape::Object(ObjectType {
                fields,
                values,
                element,
                prunes: false,
                empties_values: false,
                atomic,
            })
        } else if let Some(scalar) = scalar(text) {
            return TypeId::scalar(GO, scalar);
        } else {
            let id = self.ids[&split_name(text, package)];
            return atomic.map_or(id, |atomic| self.builder.with_map_type(id, atomic));
        };
        self.builder.add(Name::default(), shape, GO)
    }
}

fn read_kind(line: &'static str, name: &'static str, ty: TypeId) -> Kind {
    let (api_version, rest) = first_word(line);
    let (plural, rest) = first_word(rest);
    let has = |wanted| rest.split(' ').any(|word| word == wanted);
    Kind {
        plural: plural.into(),
        namespaced: has("namespaced"),
        status: has("status"),
        scale: has("scale").then(Scale::default),
        ..Kind::new(api_version.into(), name.into(), ty)
    }
}

fn scalar(word: &str) -> Option<Scalar> {
    Some(match word {
        "string" => Scalar::String,
        "bytes" => Scalar::Bytes,
        "bool" => Scalar::Boolean,
        "int32" => Scalar::Int32,
        "int64" => Scalar::Int64,
        "float64" => Scalar::Number,
        "intorstring" => Scalar::IntOrString,
        "quantity" => Scalar::Quantity,
        "time" => Scalar::Time,
        "microtime" => Scalar::MicroTime,
        "duration" => Scalar::Duration,
        _ => return None,
    })
}

fn first_word(text: &str) -> (&str, &str) {
    // Words are short, so a plain scan beats the set-up of `split_once`.
    let space = text.bytes().position(|byte| byte == b' ');
    space.map_or((text, ""), |space| (&text[..space], &text[space + 1..]))
}

fn split_name<'a>(name: &'a str, package: &'a str) -> (&'a str, &'a str) {
    name.rsplit_once('.').unwrap_or((package, name))
}
