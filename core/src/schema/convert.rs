//! Turns one JSON schema, from OpenAPI or a CustomResourceDefinition, into types.

use super::graph::Builder;
use super::read::{each, expect, flag, inside, inside_required, invalid, optional};
use super::{
    Element, Field, ListKind, ListType, Lookup, Name, ObjectType, Scalar, Shape, Strategy, TypeId,
};
use crate::document::hash::HashMap;
use crate::document::{Map, Member, Node, json};
use crate::error::Result;
use crate::path::Quoted;
use crate::sort::Sort;

const LIST_TYPE: &str = "x-kubernetes-list-type";
const LIST_MAP_KEYS: &str = "x-kubernetes-list-map-keys";
const MERGE_KEY: &str = "x-kubernetes-patch-merge-key";
const PATCH_STRATEGY: &str = "x-kubernetes-patch-strategy";

pub(super) struct TypeReader<'a, 'g> {
    pub(super) builder: Builder<'g>,
    /// What a `$ref` may name.
    pub(super) definitions: HashMap<&'a str, TypeId>,
}

/// What a schema inherits from those around it.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) lookup: Lookup,
    /// Unknown members are stored. It passes to the items of a list, but not to declared fields.
    preserves: bool,
    /// Apply accepts unknown members, as it does anywhere below `preserve-unknown-fields`.
    open: bool,
    /// No schema below prunes, as with a CustomResourceDefinition's `spec.preserveUnknownFields`.
    never_prunes: bool,
}

impl Context {
    pub(super) fn new(lookup: Lookup, never_prunes: bool) -> Self {
        Self { lookup, preserves: never_prunes, open: never_prunes, never_prunes }
    }

    fn of_members(self) -> Self {
        Self { preserves: self.never_prunes, ..self }
    }

    fn entering(self, schema: Map<'_>) -> Result<Self> {
        let preserves = flag(schema, "x-kubernetes-preserve-unknown-fields")?;
        Ok(Self { preserves: self.preserves || preserves, open: self.open || preserves, ..self })
    }
}

impl TypeReader<'_, '_> {
    /// The shape of a custom resource, whose metadata is ObjectMeta whatever its schema says.
    pub(super) fn resource(&mut self, schema: Map<'_>, context: Context) -> Result<Shape> {
        if optional::<&str>(schema, "type")?.is_some_and(|name| name != "object") {
            return Err(invalid("a resource must have the type \"object\"").within("type"));
        }
        self.object(schema, context.entering(schema)?, true)
    }

    pub(super) fn shape(&mut self, schema: Map<'_>, context: Context) -> Result<Shape> {
        let context = context.entering(schema)?;
        let embedded = flag(schema, "x-kubernetes-embedded-resource")?;
        // A custom resource stores its scalars as they are written, whatever their format.
        let written = optional(schema, "format")?;
        let is_custom = context.lookup == Lookup::Custom;
        let format = written.filter(|_| !is_custom);
        let scalar = match (optional(schema, "type")?.unwrap_or(""), format.unwrap_or("")) {
            _ if flag(schema, "x-kubernetes-int-or-string")? => Scalar::IntOrString,
            ("object", _) => return self.object(schema, context, embedded),
            ("", _) if embedded || schema.get("properties").is_some() => {
                return self.object(schema, context, embedded);
            }
            ("", _) => return Ok(Shape::Any { atomic: map_type(schema)? == Some(true) }),
            ("array", _) => return self.list(schema, context),
            ("string", "byte") => Scalar::Bytes,
            ("string", "int-or-string") => Scalar::IntOrString,
            ("string", _) if is_custom && !matches!(written, None | Some("" | "byte")) => {
                Scalar::Formatted
            }
            ("string", _) => Scalar::String,
            ("integer", "int32") => Scalar::Int32,
            ("integer", _) => Scalar::Int64,
            ("number", _) => Scalar::Number,
            ("boolean", _) => Scalar::Boolean,
            (other, _) => {
                let choices = "object, array, string, integer, number or boolean";
                return Err(unknown_word(other, choices).within("type"));
            }
        };
        Ok(Shape::Scalar(scalar))
    }

    /// The type that a `$ref` names.
    pub(super) fn resolve(&self, reference: &str) -> Result<TypeId> {
        self.definitions.get(&*definition_name(reference)).copied().ok_or_else(|| {
            let cure = "pass the document that defines it too, or write the schema in place";
            invalid(format!("{} is not defined; {cure}", Quoted(reference))).within("$ref")
        })
    }

    fn ty(&mut self, schema: Map<'_>, context: Context) -> Result<TypeId> {
        if let Some(reference) = reference(schema)? {
            let id = self.resolve(reference)?;
            return Ok(
                map_type(schema)?.map_or(id, |atomic| self.builder.with_map_type(id, atomic))
            );
        }
        Ok(match self.shape(schema, context)? {
            Shape::Scalar(scalar) => TypeId::scalar(context.lookup, scalar),
            Shape::Any { atomic } => TypeId::any(context.lookup, atomic),
            shape => self.builder.add(Name::default(), shape, context.lookup),
        })
    }

    fn element(&mut self, schema: Map<'_>, context: Context) -> Result<(TypeId, Element)> {
        let default = schema.get("default").filter(|value| !value.is_null());
        let default = default.map(|value| json::write(value).into());
        Ok((self.ty(schema, context)?, Element { nullable: flag(schema, "nullable")?, default }))
    }

    fn list(&mut self, schema: Map<'_>, context: Context) -> Result<Shape> {
        let (item, element) = inside(schema, "items", |items| self.element(items, context))?
            .unwrap_or((TypeId::any(context.lookup, true), Element::default()));
        let mut kind = list_kind(schema)?;
        if let ListKind::Map(keys) = &mut kind {
            let mut sorted = std::mem::take(keys).into_vec();
            sorted.order();
            sorted.dedup();
            *keys = sorted.into();
        }
        Ok(Shape::List(ListType { item, kind, element }))
    }

    fn object(&mut self, schema: Map<'_>, context: Context, resource: bool) -> Result<Shape> {
        let mut fields =
            if resource { resource_fields(self.builder.object_meta()) } else { Vec::new() };
        // A server prunes a null only where the schema declares the field, and refuses it otherwise.
        for field in fields.iter_mut().filter(|field| field.name != "metadata") {
            field.nullable = schema.get_at(&["properties", &field.name]).is_none();
        }
        let fixed = fields.len();
        inside(schema, "properties", |properties: Map<'_>| {
            for Member { key, value } in properties {
                if !fields[..fixed].iter().any(|field| field.name == key) {
                    let field = self.field(key, value, context.of_members());
                    fields.push(field.map_err(|error| error.within(key))?);
                }
            }
            Ok(())
        })?;
        fields.order_by(|a, b| (a.name.len(), &a.name).cmp(&(b.name.len(), &b.name)));

        let any = || (TypeId::any(context.lookup, false), Element::default());
        let declared = match schema.get("additionalProperties") {
            Some(Node::Bool(allowed)) => allowed.then(any),
            _ => inside(schema, "additionalProperties", |values| {
                self.element(values, context.of_members())
            })?,
        };
        let implied = declared.is_none() && (context.open || fields.is_empty());
        let (values, element) = declared.or_else(|| implied.then(any)).unzip();
        Ok(Shape::Object(ObjectType {
            fields: super::Fields::new(fields.into()),
            values,
            element: element.unwrap_or_default(),
            prunes: implied && !context.preserves && context.lookup == Lookup::Custom,
            empties_values: !context.never_prunes
                && schema.get("additionalProperties") == Some(Node::Bool(true)),
            atomic: map_type(schema)? == Some(true),
        }))
    }

    fn field(&mut self, name: &str, schema: Node<'_>, context: Context) -> Result<Field> {
        let schema = expect(schema)?;
        let (ty, Element { nullable, default }) = self.element(schema, context)?;
        // With no Go type to ask, a zero value is stored, and an absent one stays absent.
        let plain = Field::new(name.to_owned().into(), ty);
        let mut field = Field { nullable, default, pointer: true, omit_empty: true, ..plain };
        read_strategy(schema, context.lookup, &mut field)?;
        Ok(field)
    }
}

fn read_strategy(schema: Map<'_>, lookup: Lookup, field: &mut Field) -> Result<()> {
    if let Some(words) = optional::<&str>(schema, PATCH_STRATEGY)? {
        words.split(',').for_each(|word| field.add_strategy(word));
    } else if lookup == Lookup::Custom {
        let item_type = schema.get_at(&["items", "type"]).and_then(Node::as_str);
        match list_kind(schema)? {
            ListKind::Map(keys) => (field.strategy, field.merge_keys) = (Strategy::Merge, keys),
            // A strategic patch has no way to name one object of a set.
            ListKind::Set if !matches!(item_type, Some("object" | "array")) => {
                field.strategy = Strategy::Merge;
            }
            ListKind::Set | ListKind::Atomic => {}
        }
    }
    if let Some(key) = optional::<&str>(schema, MERGE_KEY)? {
        field.merge_keys = [key.to_owned().into()].into();
    }
    Ok(())
}

/// The keys of a map list come in the order that they are written.
fn list_kind(schema: Map<'_>) -> Result<ListKind> {
    let owned = |key: &str| Name::from(key.to_owned());
    match optional(schema, LIST_TYPE)? {
        Some("atomic") => Ok(ListKind::Atomic),
        Some("set") => Ok(ListKind::Set),
        Some("map") => inside_required(schema, LIST_MAP_KEYS, |keys: &[Node<'_>]| match keys {
            [] => Err(invalid("a list of type \"map\" needs at least one key")),
            _ => Ok(ListKind::Map(each(keys, |key| Ok(owned(key)))?.into())),
        }),
        Some(other) => Err(unknown_word(other, "atomic, set or map").within(LIST_TYPE)),
        None => {
            let strategy = optional(schema, PATCH_STRATEGY)?.unwrap_or("");
            Ok(match optional(schema, MERGE_KEY)? {
                _ if !strategy.split(',').any(|word| word == "merge") => ListKind::Atomic,
                Some(key) => ListKind::Map([owned(key)].into()),
                None => ListKind::Set,
            })
        }
    }
}

/// Whether the schema says that it is atomic, if it says.
fn map_type(schema: Map<'_>) -> Result<Option<bool>> {
    inside(schema, "x-kubernetes-map-type", |word| match word {
        "atomic" => Ok(true),
        "granular" => Ok(false),
        other => Err(unknown_word(other, "atomic or granular")),
    })
}

/// OpenAPI v3 wraps a `$ref` in `allOf` to put other keywords beside it.
pub(super) fn reference(schema: Map<'_>) -> Result<Option<&str>> {
    match schema.get_list("allOf").map(|all| all.items()) {
        Some([Node::Map(only)]) if only.get("$ref").is_some() => optional(*only, "$ref"),
        _ => optional(schema, "$ref"),
    }
}

/// The last step of a JSON pointer.
pub(super) fn definition_name(reference: &str) -> std::borrow::Cow<'_, str> {
    let name = reference.rsplit('/').next().unwrap_or_default();
    if name.contains('~') { name.replace("~1", "/").replace("~0", "~").into() } else { name.into() }
}

fn resource_fields(object_meta: TypeId) -> Vec<Field> {
    let string = TypeId::scalar(Lookup::Custom, Scalar::String);
    let fields = [("apiVersion", string), ("kind", string), ("metadata", object_meta)];
    let field = |(name, ty): (&'static str, _)| Field {
        pointer: true,
        omit_empty: true,
        ..Field::new(name.into(), ty)
    };
    fields.map(field).into()
}

fn unknown_word(word: &str, choices: &str) -> crate::error::Error {
    invalid(format!("expected {choices}, but found {}", Quoted(word)))
}
