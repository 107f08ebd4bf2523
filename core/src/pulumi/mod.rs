//! What Pulumi's Kubernetes provider does with a `*Patch` resource, and how its SDKs spell fields.

mod body;
mod manager;
mod spelling;

pub(crate) use self::spelling::respelled;
use crate::apiserver::{Verb, WriteOptions};
use crate::document::{Arena, Decoded, Map, Node};
use crate::error::{Conflict, Error, ErrorKind, Result};
use crate::fieldmanager::MANAGED_FIELDS;
use crate::patch::object_argument;
use crate::schema::Schema;

/// Stands for the name that the provider would make up for a new resource.
const NEW_MANAGER: &str = "pulumi-kubernetes-new";
/// No conflict depends on the time, and `wasm32` has no clock.
const ANY_TIME: &str = "2100-01-01T00:00:00Z";

/// The settings of one `*Patch` resource.
#[derive(Clone, Copy)]
pub(crate) struct PatchResource<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) schema: &'a Schema,
    /// The manager that Pulumi gave it, if it is deployed and the caller knows.
    pub(crate) field_manager: Option<&'a str>,
    /// The provider's `enablePatchForce`.
    pub(crate) force: bool,
}

impl<'a> PatchResource<'a> {
    /// The conflicts on which `pulumi up` would fail.
    pub(crate) fn conflicts(self, live: Node<'a>, args: Node<'a>) -> Result<Vec<Conflict>> {
        match self.send(live, args, WriteOptions { validate: false, ..self.write() }) {
            Err(error) if error.kind() == ErrorKind::Conflict => Ok(error.conflicts().to_vec()),
            answer => answer.map(|()| Vec::new()),
        }
    }

    /// The conflict or the refusal on which `pulumi up` would fail.
    pub(crate) fn check(self, live: Node<'a>, args: Node<'a>) -> Result<()> {
        self.send(live, args, WriteOptions { validate: true, ..self.write() })
    }

    fn send(self, live: Node<'a>, args: Node<'a>, options: WriteOptions<'a>) -> Result<()> {
        let live = object_argument("the live object", live)?;
        let body = self.body(live, object_argument("the arguments", args)?);
        let annotations = body.part(&["metadata", "annotations"]);
        let named = annotations.get_str("pulumi.com/patchFieldManager").filter(|it| !it.is_empty());
        let manager = match named.or(self.field_manager) {
            Some(manager) => manager,
            None => self.deployed_manager(live, body).unwrap_or(NEW_MANAGER),
        };
        let has_owners = !live.part(&["metadata"]).items("managedFields").is_empty();
        // The provider takes over an object with no owners, but only when it updates a resource.
        let takes_over = !has_owners && self.field_manager.is_some();
        let force = self.force || takes_over || annotations.text("pulumi.com/patchForce") == "true";
        let request =
            WriteOptions { manager, force, ..options }.request(self.arena, Verb::Apply)?;
        match request.send(Some(live.into()), body.into()) {
            Err(error) if error.kind() == ErrorKind::Conflict && !has_owners => Err(no_owners()),
            answer => answer.map(|_| ()),
        }
    }

    fn write(self) -> WriteOptions<'a> {
        WriteOptions {
            schema: Some(self.schema),
            manager: NEW_MANAGER,
            now: Some(ANY_TIME.into()),
            validate: false,
            ..WriteOptions::default()
        }
    }

    /// What a server would store if `manifest` made a new object.
    fn created(self, manifest: Map<'a>) -> Option<Map<'a>> {
        let request = self.write().request(self.arena, Verb::Apply).ok()?;
        Some(request.send(None, manifest.into()).ok()?.object)
    }
}

fn no_owners() -> Error {
    let problem = "live has no managedFields, so the owners of the changed fields are unknown";
    let cure = "read it with `kubectl get --show-managed-fields`; if the object really has none, \
                a new resource needs the annotation pulumi.com/patchForce";
    Error::new(ErrorKind::InvalidValue, problem)
        .at(MANAGED_FIELDS.into_iter().collect())
        .with_cure(cure)
}
