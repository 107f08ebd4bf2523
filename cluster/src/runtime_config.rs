//! kube-apiserver's `--runtime-config`: which built-in API versions are served.

use std::collections::HashMap;

use kubepatch::Schema;
use kubepatch::internal::server::Resource;

use crate::Status;

const STAGES: [&str; 4] = ["api/all", "api/ga", "api/beta", "api/alpha"];

#[derive(Clone, Debug, Default)]
pub(crate) struct RuntimeConfig(HashMap<String, bool>);

impl RuntimeConfig {
    /// `setting` is as `api/all=true` or `storage.k8s.io/v1beta1`.
    pub(crate) fn set(&mut self, setting: &str) -> Result<(), Status> {
        let (key, value) = setting.split_once('=').unwrap_or((setting, "true"));
        let refuse = |problem| Err(Status::bad_request(format!("{setting:?} {problem}")));
        let Ok(is_served) = value.trim().to_ascii_lowercase().parse::<bool>() else {
            return refuse("must end in =true or =false");
        };
        let key = match key.trim() {
            "api/v1" | "/v1" => "v1",
            key => key,
        };
        let is_stage = STAGES.contains(&key);
        if !(is_stage || key == "v1" || key.contains('/')) {
            return refuse("must name GROUP/VERSION, or api/all, api/ga, api/beta or api/alpha");
        }
        if !is_served && matches!(key, "v1" | "api/all" | "api/ga") {
            return refuse("switches off what the in-memory server needs");
        }
        self.0.insert(key.to_owned(), is_served);
        Ok(())
    }

    /// The built-in resources to serve.
    pub(crate) fn resources(&self, schema: &Schema) -> Vec<Resource> {
        let mut resources = Resource::builtin(schema);
        if !self.0.is_empty() {
            resources.retain(|resource| self.serves(resource) != Some(false));
            let others = Resource::off_by_default(schema).into_iter();
            resources.extend(others.filter(|resource| self.serves(resource) == Some(true)));
        }
        resources
    }

    /// The narrowest setting counts.
    fn serves(&self, resource: &Resource) -> Option<bool> {
        let stage = match resource.version() {
            version if version.contains("alpha") => "api/alpha",
            version if version.contains("beta") => "api/beta",
            _ => "api/ga",
        };
        let own = format!("{}/{}", resource.api_version, resource.plural);
        [&own, &resource.api_version, stage, "api/all"]
            .iter()
            .find_map(|&key| self.0.get(key).copied())
    }
}
