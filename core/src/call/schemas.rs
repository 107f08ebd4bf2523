//! The four ways to make a schema.
//!
//! `options` is null, or has `version` (text), `featureGates` (names with true or false) and
//! `disableAdmissionPlugins` (names). Several documents may come one by one, or as one list.

use crate::document::{Arena, Member, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;
use crate::release::Release;
use crate::schema::Schema;

const RELEASE_OPTIONS: [&str; 3] = ["version", "featureGates", "disableAdmissionPlugins"];

/// Runs `builtin`, `fromOpenapi`, `withCrds` or `withJsonSchemas`. Only the last two use `base`, and
/// they have no options.
pub fn build(
    operation: &str,
    base: &Schema,
    documents: &[Node<'_>],
    options: Node<'_>,
) -> Result<Schema> {
    let arena = &Arena::new();
    let all = match *documents {
        [only] => only,
        ref several => arena.list(several.iter().copied()).into(),
    };
    let has_options = options.as_map().map_or(!options.is_null(), |options| !options.is_empty());
    match operation {
        "builtin" if documents.is_empty() => Ok(Schema::for_release(&release(options)?)),
        "builtin" => refuse("builtin takes no documents".to_owned()),
        "fromOpenapi" => Schema::load_openapi(all, &release(options)?),
        "withCrds" | "withJsonSchemas" if has_options => {
            refuse(format!("{operation} takes no options; the schema keeps its version"))
        }
        "withCrds" => base.load_crds(all),
        "withJsonSchemas" => base.load_json_schemas(all),
        other => refuse(format!(
            "a schema is made by builtin, fromOpenapi, withCrds or withJsonSchemas, not by {}",
            Quoted(other)
        )),
    }
}

/// The release that `options` name.
pub fn release(options: Node<'_>) -> Result<Release> {
    let options = match options {
        Node::Null => return Ok(Release::default()),
        Node::Map(options) => options,
        other => {
            return refuse(format!("the options must be an object, not {}", other.type_name()));
        }
    };
    if let Some(other) = options.iter().find(|it| !RELEASE_OPTIONS.contains(&it.key)) {
        let name = Quoted(other.key);
        let known = RELEASE_OPTIONS.join(", ");
        return refuse(format!("there is no option {name}; the options are {known}"));
    }
    let release = match options.get("version") {
        None | Some(Node::Null) => Release::default(),
        Some(Node::Str(version)) => Release::new(version)?,
        // As a number, 1.40 would be 1.4.
        Some(_) => return refuse("the version must be a string, such as \"1.36\"".to_owned()),
    };
    let release = match options.get("featureGates") {
        None | Some(Node::Null) => release,
        Some(Node::Map(gates)) => gates.into_iter().try_fold(release, with_gate)?,
        Some(_) => return refuse("the feature gates must map names to true or false".to_owned()),
    };
    match options.get("disableAdmissionPlugins") {
        None | Some(Node::Null) => Ok(release),
        Some(Node::List(names)) => names.into_iter().try_fold(release, without_plugin),
        Some(_) => refuse("the admission plugins to disable must be a list of names".to_owned()),
    }
}

fn without_plugin(release: Release, name: Node<'_>) -> Result<Release> {
    match name {
        Node::Str(name) => release.disable_admission_plugin(name),
        _ => refuse(format!("an admission plugin's name is a string, not {}", name.type_name())),
    }
}

fn with_gate(release: Release, Member { key, value }: Member<'_>) -> Result<Release> {
    match value {
        Node::Bool(enabled) => release.feature_gate(key, enabled),
        _ => refuse(format!("the feature gate {} must be true or false", Quoted(key))),
    }
}

fn refuse<T>(message: String) -> Result<T> {
    Err(Error::new(ErrorKind::InvalidValue, message))
}
