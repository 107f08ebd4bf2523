//! Taking a mutating webhook's patch. A fault here is never passed over as a failed call.

use super::{Admission, Webhook};
use crate::apiserver::refusal::internal_error;
use crate::document::{Map, Node, json};
use crate::error::{Error, Result};
use crate::patch::json as json_patch;
use crate::path::Quoted;

impl<'a> Admission<'a> {
    /// `request` is what [`request_for`](Self::request_for) gave, and `patch` a JSON patch of its object.
    ///
    /// # Errors
    ///
    /// When the patch does not apply, or gives what is not of this write's kind.
    pub(super) fn apply_webhook_patch(
        &mut self,
        webhook: &Webhook,
        request: Map<'a>,
        patch: &[u8],
    ) -> Result<()> {
        let arena = self.arena;
        let name = Quoted(&webhook.name);
        let fault = |problem: &str| internal_error(&format!("admission webhook {name} {problem}"));
        let unusable = |error: Error| fault(&format!("gave a patch that cannot be used: {error}"));
        let sent = request.get_map("object").ok_or_else(|| fault("cannot patch a deletion"))?;
        let patch =
            json::parse(arena, arena.str(&String::from_utf8_lossy(patch))).map_err(unusable)?;
        let patched = json_patch::apply(arena, sent.into(), patch).map_err(unusable)?;
        let mut patched = patched.as_map().ok_or_else(|| fault("gave what is not an object"))?;
        for key in ["apiVersion", "kind"] {
            match patched.get(key) {
                None | Some(Node::Str("")) => {
                    patched = patched.with(arena, key, sent.get_str(key).unwrap_or_default());
                }
                given if given != sent.get(key) => {
                    return Err(fault(&format!("changed the {key}")));
                }
                _ => {}
            }
        }
        self.replace_converted(patched).map_err(unusable)
    }
}
