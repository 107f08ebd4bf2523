//! Request bodies in protobuf, in which Go clients send the built-in kinds.

mod json;
mod numbers;
mod table;
#[cfg(test)]
mod tests;
mod wire;

use std::fmt::Debug;

use kubepatch::Schema;

use self::json::{Writer, text};
use self::numbers::{envelope, type_meta};
use self::table::{Releases, TABLE};
use self::wire::Records;
use crate::MAX_BODY_BYTES;
use crate::status::Status;

/// Two bytes of an empty message can stand for hundreds in JSON.
const MAX_JSON_BYTES: usize = 4 * MAX_BODY_BYTES;

/// What an envelope says that its object is.
#[derive(Clone, Copy)]
pub(crate) struct TypeMeta<'a> {
    pub(crate) api_version: &'a str,
    pub(crate) kind: &'a str,
}

/// The JSON of the Go object that a server decodes from `body`. Like that server, it drops the
/// fields that the schema's release lacks. `expected` stands in for what the envelope leaves out.
pub(crate) fn to_json(
    body: &[u8],
    schema: &Schema,
    expected: TypeMeta<'_>,
) -> std::result::Result<String, Status> {
    decode(body, Releases::of(schema), expected).map_err(|fault| match fault {
        Fault::TooLarge => {
            let limit = MAX_JSON_BYTES >> 20;
            Status::new(413, format!("the protobuf body stands for more than {limit} MiB of JSON"))
        }
        Fault::Malformed { path, problem } => {
            let place =
                path.strip_prefix('.').map(|path| format!(" at {path}")).unwrap_or_default();
            Status::bad_request(format!("the protobuf body cannot be read{place}: {problem}"))
        }
    })
}

fn decode(body: &[u8], releases: Releases, expected: TypeMeta<'_>) -> Result<String> {
    let envelope = body.strip_prefix(b"k8s\0").filter(|rest| !rest.is_empty());
    let envelope = envelope.ok_or_else(|| Fault::new(r#"expected "k8s\0" and an envelope"#))?;
    let envelope = Records::read(envelope)?;
    let type_meta = envelope.field(envelope::TYPE_META).message()?;
    let named = |number, default: &str| match type_meta.field(number).bytes()? {
        [] => Ok(default.to_owned()),
        name => Ok(text(name)),
    };
    let api_version = named(type_meta::API_VERSION, expected.api_version)?;
    let kind = named(type_meta::KIND, expected.kind)?;
    // Every API version has these options as a kind of its own.
    let package = if kind == "DeleteOptions" { "meta" } else { &api_version };
    let message = TABLE.find(package, &kind).ok_or_else(|| {
        Fault::new(format!("no kind {kind:?} is registered for version {api_version:?}"))
    })?;
    let object = Records::read(envelope.field(envelope::RAW).bytes()?)?;
    Writer::object(releases, TypeMeta { api_version: &api_version, kind: &kind }, message, &object)
}

type Result<T> = std::result::Result<T, Fault>;

enum Fault {
    TooLarge,
    Malformed { path: String, problem: String },
}

impl Fault {
    fn new(problem: impl Into<String>) -> Self {
        Self::Malformed { path: String::new(), problem: problem.into() }
    }

    fn within(self, field: &str) -> Self {
        self.below(&format!(".{field}"))
    }

    fn at(self, index_or_key: impl Debug) -> Self {
        self.below(&format!("[{index_or_key:?}]"))
    }

    fn below(mut self, step: &str) -> Self {
        if let Self::Malformed { path, .. } = &mut self {
            path.insert_str(0, step);
        }
        self
    }
}
