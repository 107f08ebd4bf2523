//! The type graph that every operation walks.

use std::borrow::Cow;

use super::Fields;

/// Borrowed from the built-in table, or owned when it was loaded at run time.
pub(crate) type Name = Cow<'static, str>;

/// An index into the types of one schema. A built-in type has the same index in every schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(pub(crate) u32);

#[derive(Clone, Debug)]
pub(crate) struct Type {
    /// The full definition name, such as `io.k8s.api.core.v1.PodSpec`. Empty for an inline type.
    pub(crate) name: Name,
    pub(crate) shape: Shape,
    /// Whose rules a strategic patch follows when it meets a member of this type.
    pub(crate) lookup: Lookup,
    /// No field below has a merge or replace strategy, so a strategic diff may skip equal values.
    pub(crate) inert: bool,
}

impl Type {
    /// The short name of one of Kubernetes' own types, such as `PodSpec`. Empty for any other.
    pub(crate) fn builtin_name(&self) -> &str {
        let name = self.name.strip_prefix("io.k8s.").unwrap_or_default();
        &name[name.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1)..]
    }
}

/// Kubernetes has several schema lookups, which differ on values that the schema does not describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lookup {
    /// Built-in kinds, as the server reads its Go structs.
    GoStruct,
    /// Loaded from an OpenAPI document.
    OpenApi,
    /// A custom resource. No server takes a strategic patch for one, so there is no quirk to keep.
    Custom,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// Any JSON. Under server-side apply its maps are granular, unless `atomic`, and lists atomic.
    Any {
        atomic: bool,
    },
    Scalar(Scalar),
    List(ListType),
    Object(ObjectType),
}

impl Shape {
    /// Overrides the map type.
    pub(super) fn set_atomic(&mut self, wanted: bool) {
        match self {
            Self::Object(ObjectType { atomic, .. }) | Self::Any { atomic } => *atomic = wanted,
            Self::Scalar(_) | Self::List(_) => {}
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    String,
    /// Base64 text.
    Bytes,
    Boolean,
    Int32,
    Int64,
    Number,
    IntOrString,
    Quantity,
    Time,
    MicroTime,
    Duration,
    /// A custom resource's string with a format, where server-side apply takes any scalar.
    Formatted,
}

#[derive(Clone, Debug)]
pub(crate) struct ListType {
    pub(crate) item: TypeId,
    pub(crate) kind: ListKind,
    pub(crate) element: Element,
}

/// What a custom resource says about each item of a list, or each undeclared member of a map.
#[derive(Clone, Debug, Default)]
pub(crate) struct Element {
    pub(crate) nullable: bool,
    /// JSON text.
    pub(crate) default: Option<Name>,
}

/// `x-kubernetes-list-type`: how server-side apply treats a list.
#[derive(Clone, Debug)]
pub(crate) enum ListKind {
    Atomic,
    Set,
    /// The key fields, sorted by name. Their defaults are on the item type's fields.
    Map(Box<[Name]>),
}

/// A struct, a map with free keys, or both.
#[derive(Clone, Debug)]
pub(crate) struct ObjectType {
    pub(crate) fields: Fields,
    /// The type of members that `fields` does not declare, if such members are allowed.
    pub(crate) values: Option<TypeId>,
    pub(crate) element: Element,
    /// Server-side apply accepts and owns the members that `values` allows, but they are not stored.
    pub(crate) prunes: bool,
    /// `additionalProperties: true`, which stores any member but empties the objects inside it.
    pub(crate) empties_values: bool,
    /// `x-kubernetes-map-type: atomic`. A field that overrides it gets a type of its own.
    pub(crate) atomic: bool,
}

impl ObjectType {
    #[inline]
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.get(name)
    }

    /// The type of a member, unless a server drops it as unknown.
    pub(crate) fn kept_type(&self, name: &str) -> Option<TypeId> {
        self.field(name).map(|field| field.ty).or(self.values.filter(|_| !self.prunes))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: Name,
    pub(crate) ty: TypeId,
    pub(crate) strategy: Strategy,
    /// The patch strategy includes `retainKeys`.
    pub(crate) retain_keys: bool,
    /// What identifies an item in a strategic patch. Only custom resources have more than one.
    pub(crate) merge_keys: Box<[Name]>,
    /// The published default, as JSON text.
    pub(crate) default: Option<Name>,
    /// The Go field is a pointer, so its zero value differs from its absence.
    pub(crate) pointer: bool,
    /// The Go field has `omitempty`.
    pub(crate) omit_empty: bool,
    /// The Go field has `omitzero`.
    pub(crate) omit_zero: bool,
    /// A custom resource may store `null` here.
    pub(crate) nullable: bool,
}

impl Field {
    pub(super) fn new(name: Name, ty: TypeId) -> Self {
        Self {
            name,
            ty,
            strategy: Strategy::Default,
            retain_keys: false,
            merge_keys: Box::default(),
            default: None,
            pointer: false,
            omit_empty: false,
            omit_zero: false,
            nullable: false,
        }
    }

    /// Takes one word of a patch strategy.
    pub(super) fn add_strategy(&mut self, word: &str) {
        match word {
            "merge" => self.strategy = Strategy::Merge,
            "replace" => self.strategy = Strategy::Replace,
            "retainKeys" => self.retain_keys = true,
            _ => {}
        }
    }
}

/// `x-kubernetes-patch-strategy`, less `retainKeys`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strategy {
    /// Maps merge and lists are replaced.
    Default,
    Merge,
    Replace,
}
