//! The messages of the built-in kinds, from the table that `make schemas` writes.
//!
//! ```text
//! apps/v1.Deployment       a message; a kind's name starts with its apiVersion
//!  2 spec? .Spec ...++++   a field: its number, JSON name and type
//! ```
//!
//! | Word | Meaning |
//! |---|---|
//! | `name?`, `name!` | The Go field has `omitempty`, `omitzero` |
//! | `-` | Its members are inline in JSON |
//! | `*T`, `[]T`, `{}T` | A pointer, a list, a map |
//! | `.T` | A message of the same package |
//! | `...++++` | Only some releases have the line: one letter for each, oldest first |

use std::collections::BTreeMap;
use std::sync::LazyLock;

use kubepatch::Schema;
use kubepatch::internal::server::minor_version;
use kubepatch_schemas::RELEASES;

pub(super) type Message = &'static [Field];

pub(super) struct Field {
    pub(super) number: u32,
    /// `None` for an inline struct.
    pub(super) name: Option<&'static str>,
    pub(super) omit_empty: bool,
    pub(super) omit_zero: bool,
    pub(super) wrapper: Wrapper,
    pub(super) ty: Type,
    pub(super) releases: Releases,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wrapper {
    None,
    Pointer,
    List,
    Map,
}

impl Wrapper {
    /// Takes a type's sign, such as `[]`, off its name.
    fn split(spelling: &str) -> (Self, &str) {
        for (sign, wrapper) in [("*", Self::Pointer), ("[]", Self::List), ("{}", Self::Map)] {
            if let Some(name) = spelling.strip_prefix(sign) {
                return (wrapper, name);
            }
        }
        (Self::None, spelling)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    String,
    Bytes,
    Bool,
    Int32,
    Int64,
    Float64,
    Quantity,
    IntOrString,
    Time,
    MicroTime,
    /// JSON text in a message.
    Json,
    /// A list of strings in a message.
    Strings,
    SchemaOrArray,
    SchemaOrBool,
    SchemaOrStrings,
    /// By its place in the table.
    Message(usize),
}

/// A bit for each release, the oldest lowest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Releases(u32);

impl Releases {
    const ALL: Self = Self(u32::MAX);

    /// From letters such as `...++++`.
    fn parse(letters: &str) -> Self {
        Self(letters.match_indices('+').map(|(position, _)| 1 << position).sum())
    }

    /// Those whose fields the schema has. With no version, it also has those of later releases.
    pub(super) fn of(schema: &Schema) -> Self {
        let position = minor_version(schema) - RELEASES.start();
        match schema.version() {
            Some(_) => Self(1 << position),
            None => Self(Self::ALL.0 << position),
        }
    }

    /// The fields that these releases have. Where they disagree, the newest wins.
    pub(super) fn fields(self, message: Message) -> impl Iterator<Item = &'static Field> {
        message.chunk_by(|a, b| a.number == b.number).filter_map(move |variants| {
            let had = variants.iter().filter(|field| field.releases.0 & self.0 != 0);
            had.max_by_key(|field| field.releases)
        })
    }
}

pub(super) struct Table {
    /// By package and name.
    indices: BTreeMap<(&'static str, &'static str), usize>,
    messages: Vec<Vec<Field>>,
}

pub(super) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    Table::parse(include_str!("messages.txt")).expect("a test reads the whole table")
});

impl Table {
    pub(super) fn find(&'static self, package: &str, name: &str) -> Option<Message> {
        self.index_of(package, name).map(|index| self.message(index))
    }

    pub(super) fn index_of(&self, package: &str, name: &str) -> Option<usize> {
        self.indices.get(&(package, name)).copied()
    }

    pub(super) fn message(&'static self, index: usize) -> Message {
        &self.messages[index]
    }

    fn parse(text: &'static str) -> Option<Self> {
        let lines = text.lines().skip(1);
        // A field may name a message that comes later, so the names are read first.
        let names = lines.clone().filter(|line| !line.starts_with(' '));
        let indices = names.zip(0..).map(|(name, index)| Some((name.rsplit_once('.')?, index)));
        let mut table = Self { indices: indices.collect::<Option<_>>()?, messages: Vec::new() };
        let mut package = "";
        for line in lines {
            if let Some(line) = line.strip_prefix(' ') {
                let field = table.parse_field(package, line)?;
                table.messages.last_mut()?.push(field);
            } else {
                package = line.rsplit_once('.')?.0;
                table.messages.push(Vec::new());
            }
        }
        Some(table)
    }

    fn parse_field(&self, package: &str, line: &'static str) -> Option<Field> {
        let mut words = line.split(' ');
        let number = words.next()?;
        let name = words.next()?;
        let (wrapper, ty) = Wrapper::split(words.next()?);
        let field = Field {
            number: number.parse().ok()?,
            name: (name != "-").then(|| name.trim_end_matches(['?', '!'])),
            omit_empty: name.contains('?'),
            omit_zero: name.contains('!'),
            wrapper,
            ty: self.parse_type(package, ty)?,
            releases: words.next().map_or(Releases::ALL, Releases::parse),
        };
        // The decoder knows no other zero value, so a new release that has one must fail the tests.
        (!field.omit_zero || field.ty == Type::Time).then_some(field)
    }

    fn parse_type(&self, package: &str, name: &str) -> Option<Type> {
        Some(match name {
            "string" => Type::String,
            "bytes" => Type::Bytes,
            "bool" => Type::Bool,
            "int32" => Type::Int32,
            "int64" => Type::Int64,
            "float64" => Type::Float64,
            "Quantity" => Type::Quantity,
            "IntOrString" => Type::IntOrString,
            "Time" => Type::Time,
            "MicroTime" => Type::MicroTime,
            "FieldsV1" | "JSON" | "RawExtension" => Type::Json,
            "Strings" => Type::Strings,
            "JSONSchemaPropsOrArray" => Type::SchemaOrArray,
            "JSONSchemaPropsOrBool" => Type::SchemaOrBool,
            "JSONSchemaPropsOrStringArray" => Type::SchemaOrStrings,
            _ => {
                let (other, name) = name.rsplit_once('.')?;
                let package = if other.is_empty() { package } else { other };
                Type::Message(self.index_of(package, name)?)
            }
        })
    }
}
