//! The built-in types, each read from the table when it is first used. Reading them all would be a
//! third of the npm package's start.
//!
//! `kubepatch-schemas` describes the format. The table is generated and compiled in, so a fault in
//! it is a bug that any test would show.

use std::sync::OnceLock;

use kubepatch_schemas::TABLE;

use super::{
    Element, Field, Fields, Kind, ListKind, ListType, Lookup, Name, ObjectType, Scalar, Scale,
    Shape, Type, TypeId, differences,
};

const GO: Lookup = Lookup::GoStruct;

pub(super) struct Table {
    text: &'static str,
    /// The types that [`TypeId::leaf`] knows, then one for each of `places`.
    types: Box<[OnceLock<Box<Type>>]>,
    /// The offset of each definition, and of each `[]`, `{}` and `~`.
    places: Vec<usize>,
    /// The offset of each definition.
    definitions: Vec<usize>,
    /// The offset of what follows each `@`.
    kinds: Vec<usize>,
    object_meta: OnceLock<TypeId>,
}

impl Table {
    pub(super) fn shared() -> &'static Self {
        static SHARED: OnceLock<Table> = OnceLock::new();
        SHARED.get_or_init(|| Self::index(TABLE))
    }

    /// The table of one release. It is never freed, so make each only once.
    pub(super) fn of_release(minor: u8) -> &'static Self {
        Box::leak(Box::new(Self::index(differences::table_of(minor).leak())))
    }

    fn index(text: &'static str) -> Self {
        let mut places = Vec::new();
        let mut definitions = Vec::new();
        let mut kinds = Vec::new();
        let mut previous = 0;
        for (at, &byte) in text.as_bytes().iter().enumerate() {
            match (previous, byte) {
                (b'\n', b'a'..=b'z') => {
                    definitions.push(at);
                    places.push(at);
                }
                (b'\n', b'@') => kinds.push(at + 1),
                (b' ' | b'*' | b']' | b'}', b'[' | b'{' | b'~') => places.push(at),
                _ => {}
            }
            previous = byte;
        }
        let types = (0..TypeId::LEAF_COUNT + places.len()).map(|_| OnceLock::new()).collect();
        Self { text, types, places, definitions, kinds, object_meta: OnceLock::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.types.len()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn get(&self, id: TypeId) -> Option<&Type> {
        Some(self.types.get(id.0 as usize)?.get_or_init(|| self.read(id)))
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = TypeId> {
        let ids = self.places.iter().zip(TypeId::LEAF_COUNT as u32..);
        ids.filter(|&(&at, _)| self.starts_line(at)).map(|(_, id)| TypeId(id))
    }

    pub(super) fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.kinds.iter().map(|&at| {
            let owner = self.owner_of(at);
            read_kind(self.line_at(at), split_name(self.name_at(owner), "").1, self.id_at(owner))
        })
    }

    /// The built-in ObjectMeta, which is also the metadata of every custom resource.
    pub(super) fn object_meta(&self) -> TypeId {
        const NAME: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";
        *self.object_meta.get_or_init(|| self.named(NAME))
    }

    pub(super) fn named(&self, name: &str) -> TypeId {
        self.id_at(self.definition_named(name))
    }

    /// The name of a definition, which need not be read for that.
    pub(super) fn name(&self, id: TypeId) -> Option<&'static str> {
        self.place_of(id).map(|at| self.name_at(at))
    }

    fn place_of(&self, id: TypeId) -> Option<usize> {
        self.places.get((id.0 as usize).checked_sub(TypeId::LEAF_COUNT)?).copied()
    }

    fn id_at(&self, at: usize) -> TypeId {
        TypeId((TypeId::LEAF_COUNT + self.places.partition_point(|&place| place < at)) as u32)
    }

    fn definition_named(&self, name: &str) -> usize {
        // Names are sorted, and end in a byte that comes before any of theirs.
        self.definitions[self.definitions.partition_point(|&at| &self.text[at..] < name)]
    }

    /// The definition that the offset `at` lies in.
    fn owner_of(&self, at: usize) -> usize {
        self.definitions[self.definitions.partition_point(|&start| start <= at) - 1]
    }

    /// The definition that a field at the offset `at` means by a name, which may be short.
    fn definition_meant(&self, name: &str, at: usize) -> usize {
        let (package, short_name) =
            split_name(name, split_name(self.name_at(self.owner_of(at)), "").0);
        self.definition_named(&[package, short_name].join("."))
    }

    #[cold]
    fn read(&self, id: TypeId) -> Box<Type> {
        Box::new(match self.place_of(id) {
            None => id.leaf(),
            Some(at) if self.starts_line(at) => self.definition(at),
            Some(at) => self.inline_type(at),
        })
    }

    fn definition(&self, at: usize) -> Type {
        let (name, words) = first_word(self.line_at(at));
        let word = first_word(words).0;
        let shape = match (word, scalar(word)) {
            (_, Some(scalar)) => Shape::Scalar(scalar),
            ("any" | "raw", _) => Shape::Any { atomic: word == "raw" },
            _ => {
                let starts =
                    std::iter::successors(Some(at), |&at| Some(at + self.line_at(at).len() + 1));
                let starts = starts.skip(1).skip_while(|&at| self.text[at..].starts_with('@'));
                let fields = starts.take_while(|&at| self.text[at..].starts_with(' '));
                let fields: Box<[_]> = fields.map(|at| self.field(at + 1)).collect();
                // Apply takes a struct without fields for a map of anything.
                let prunes = fields.is_empty();
                let values = prunes.then_some(TypeId::any(GO, false));
                Shape::Object(ObjectType { prunes, ..object(fields, values, word == "atomic") })
            }
        };
        Type { name: name.into(), shape, lookup: GO, inert: self.is_inert(at) }
    }

    fn field(&self, at: usize) -> Field {
        let (name, rest) = first_word(self.line_at(at));
        let (ty, mut rest) = first_word(rest);
        let pointer = ty.starts_with('*');
        let ty = self.type_at(at + name.len() + 1 + usize::from(pointer));
        let mut field = Field::new(name.trim_end_matches('?').into(), ty);
        (field.pointer, field.omit_empty) = (pointer, name.ends_with('?'));
        while !rest.is_empty() {
            if let Some(default) = rest.strip_prefix('=') {
                field.default = Some(default.into());
                break;
            }
            let word;
            (word, rest) = first_word(rest);
            match word.strip_prefix("by=") {
                Some(key) => field.merge_keys = [key.into()].into(),
                None if word == "omitzero" => field.omit_zero = true,
                None => field.add_strategy(word),
            }
        }
        field
    }

    /// The type whose spelling starts at this offset.
    fn type_at(&self, at: usize) -> TypeId {
        match self.name_at(at) {
            inline if inline.starts_with(['[', '{', '~']) => self.id_at(at),
            name => match scalar(name) {
                Some(scalar) => TypeId::scalar(GO, scalar),
                None => self.id_at(self.definition_meant(name, at)),
            },
        }
    }

    /// A list, a map, or a definition with another map type.
    fn inline_type(&self, at: usize) -> Type {
        let (spelling, words) = first_word(self.line_at(at));
        // The field's words speak of its outermost type.
        let words = if self.text[..at].ends_with([' ', '*']) { words } else { "" };
        let mut words = words.split(' ').take_while(|word| !word.starts_with('='));
        let atomic = words.clone().any(|word| word == "atomic");
        let innermost = spelling.trim_start_matches(['[', ']', '{', '}', '~']);
        let definition = scalar(innermost).is_none().then(|| self.definition_meant(innermost, at));
        let shape = match (spelling.as_bytes()[0], definition) {
            (b'~', Some(definition)) => {
                let mut copy = self.definition(definition);
                copy.shape.set_atomic(atomic);
                return copy;
            }
            (b'{', _) => Shape::Object(object(Box::default(), Some(self.type_at(at + 2)), atomic)),
            _ => Shape::List(ListType {
                item: self.type_at(at + 2),
                kind: words.find_map(list_kind).unwrap_or(ListKind::Atomic),
                element: Element::default(),
            }),
        };
        Type {
            name: Name::default(),
            shape,
            lookup: GO,
            inert: definition.is_none_or(|at| self.is_inert(at)),
        }
    }

    fn is_inert(&self, definition: usize) -> bool {
        !self.line_at(definition).ends_with(" patched")
    }

    fn starts_line(&self, at: usize) -> bool {
        self.text.as_bytes()[at - 1] == b'\n'
    }

    fn line_at(&self, at: usize) -> &'static str {
        cut_at(&self.text[at..], b'\n').0
    }

    fn name_at(&self, at: usize) -> &'static str {
        first_word(self.line_at(at)).0
    }
}

fn object(fields: Box<[Field]>, values: Option<TypeId>, atomic: bool) -> ObjectType {
    let element = Element::default();
    ObjectType {
        fields: Fields::new(fields),
        values,
        element,
        prunes: false,
        empties_values: false,
        atomic,
    }
}

fn list_kind(word: &'static str) -> Option<ListKind> {
    match word.strip_prefix("keys=") {
        Some(keys) => Some(ListKind::Map(keys.split(',').map(Name::from).collect())),
        None => (word == "set").then_some(ListKind::Set),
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
    cut_at(text, b' ')
}

/// Lines and words are short, so a plain scan beats the set-up of `split_once`.
pub(super) fn cut_at(text: &str, separator: u8) -> (&str, &str) {
    let end = text.bytes().position(|byte| byte == separator);
    end.map_or((text, ""), |end| (&text[..end], &text[end + 1..]))
}

fn split_name<'a>(name: &'a str, package: &'a str) -> (&'a str, &'a str) {
    name.rsplit_once('.').unwrap_or((package, name))
}
