//! The type of an expression, of a function's parameter, and of the data that a schema declares.

use std::fmt;

use super::Declaration;

/// Its parts are constants, or live in the arena of one compilation.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Type<'t> {
    /// Any value. What is done with it is checked only when it is evaluated.
    Dyn,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Duration,
    Timestamp,
    List(&'t Type<'t>),
    Map(&'t Type<'t>, &'t Type<'t>),
    Optional(&'t Type<'t>),
    /// The type of a type's name, such as `int`.
    Name(&'t Type<'t>),
    /// An object with declared fields. Two that are declared apart differ, whatever their fields.
    Object(&'t Declaration),
    /// What a mutation builds: `JSONPatch`, `Object`, `Object.spec` and so on.
    Built(&'t str),
    /// A value that only a library's functions can look into.
    Opaque(&'static str),
    /// The `variables` of a policy.
    Variables,
    /// Not inferred yet, as the items of `[]`.
    Inferred(usize),
    /// In a signature: any type, the same wherever this number comes.
    Parameter(usize),
    /// In a signature: each of the types that the overload lists.
    Each,
    /// In a signature: an int, a uint or a double.
    Number,
}

pub(super) const JSON_PATCH: &str = "JSONPatch";
pub(super) const OBJECT: &str = "Object";

/// Short names, for signatures.
pub(super) mod short {
    use super::Type;

    pub(crate) const DYN: Type<'_> = Type::Dyn;
    pub(crate) const BOOL: Type<'_> = Type::Bool;
    pub(crate) const INT: Type<'_> = Type::Int;
    pub(crate) const UINT: Type<'_> = Type::Uint;
    pub(crate) const DOUBLE: Type<'_> = Type::Double;
    pub(crate) const STRING: Type<'_> = Type::String;
    pub(crate) const BYTES: Type<'_> = Type::Bytes;
    pub(crate) const DURATION: Type<'_> = Type::Duration;
    pub(crate) const TIMESTAMP: Type<'_> = Type::Timestamp;
    pub(crate) const STRINGS: Type<'_> = Type::List(&STRING);

    pub(crate) const A: Type<'_> = Type::Parameter(0);
    pub(crate) const B: Type<'_> = Type::Parameter(1);
    pub(crate) const LIST_OF_A: Type<'_> = Type::List(&A);
    pub(crate) const MAP_OF_A_B: Type<'_> = Type::Map(&A, &B);
    pub(crate) const OPTIONAL_A: Type<'_> = Type::Optional(&A);
    pub(crate) const EACH: Type<'_> = Type::Each;
    pub(crate) const LIST_OF_EACH: Type<'_> = Type::List(&EACH);
    pub(crate) const NUMBER: Type<'_> = Type::Number;

    pub(crate) const URL: Type<'_> = Type::Opaque("kubernetes.URL");
    pub(crate) const IP: Type<'_> = Type::Opaque("net.IP");
    pub(crate) const CIDR: Type<'_> = Type::Opaque("net.CIDR");
    pub(crate) const QUANTITY: Type<'_> = Type::Opaque("kubernetes.Quantity");
    pub(crate) const SEMVER: Type<'_> = Type::Opaque("kubernetes.Semver");
    pub(crate) const FORMAT: Type<'_> = Type::Opaque("kubernetes.NamedFormat");
    pub(crate) const AUTHORIZER: Type<'_> = Type::Opaque("kubernetes.authorization.Authorizer");
    pub(crate) const PATH_CHECK: Type<'_> = Type::Opaque("kubernetes.authorization.PathCheck");
    pub(crate) const GROUP_CHECK: Type<'_> = Type::Opaque("kubernetes.authorization.GroupCheck");
    pub(crate) const RESOURCE_CHECK: Type<'_> =
        Type::Opaque("kubernetes.authorization.ResourceCheck");
    pub(crate) const DECISION: Type<'_> = Type::Opaque("kubernetes.authorization.Decision");

    /// The types whose values have an order.
    pub(crate) const ORDERED: &[Type<'_>] =
        &[INT, UINT, DOUBLE, BOOL, DURATION, TIMESTAMP, STRING, BYTES];
}

pub(super) const SCALARS: [Type<'static>; 9] = [
    Type::Null,
    Type::Bool,
    Type::Int,
    Type::Uint,
    Type::Double,
    Type::String,
    Type::Bytes,
    Type::Duration,
    Type::Timestamp,
];

/// The other types that an expression can name.
pub(super) const NAMED: [Type<'_>; 6] = [
    Type::List(&Type::Dyn),
    Type::Map(&Type::Dyn, &Type::Dyn),
    Type::Optional(&Type::Dyn),
    Type::Name(&Type::Dyn),
    short::IP,
    short::CIDR,
];

impl<'t> Type<'t> {
    /// Without its parameters, which a running program does not know.
    pub(super) fn name(self) -> &'t str {
        match self {
            Self::Null => "null_type",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Duration => "google.protobuf.Duration",
            Self::Timestamp => "google.protobuf.Timestamp",
            Self::List(_) => "list",
            Self::Map(..) => "map",
            Self::Optional(_) => "optional_type",
            Self::Name(_) => "type",
            Self::Object(_) => "object",
            Self::Built(name) | Self::Opaque(name) => name,
            Self::Variables => "kubernetes.variables",
            Self::Dyn | Self::Inferred(_) | Self::Parameter(_) | Self::Each | Self::Number => "dyn",
        }
    }

    pub(super) fn is_text(self) -> bool {
        matches!(self, Self::String | Self::Bytes)
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Duration => f.write_str("duration"),
            Self::Timestamp => f.write_str("timestamp"),
            Self::List(item) => write!(f, "list({item})"),
            Self::Map(key, value) => write!(f, "map({key}, {value})"),
            Self::Optional(content) => write!(f, "optional({content})"),
            Self::Name(named) => write!(f, "type({named})"),
            _ => f.write_str(self.name()),
        }
    }
}
