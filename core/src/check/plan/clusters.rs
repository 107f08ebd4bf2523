//! What is known of the cluster that a step is judged in.

use super::Deploy;
use super::steps::Steps;
use crate::apiserver::admission::Snapshot;
use crate::check::Object;
use crate::check::definitions::{is_definition, with_definitions};
use crate::document::hash::HashMap;
use crate::error::Result;
use crate::schema::Schema;

#[derive(Clone)]
pub(in crate::check) struct Cluster {
    pub(in crate::check) schema: Schema,
    /// Without the definitions that this deploy adds or changes.
    pub(in crate::check) earlier_schema: Schema,
    /// What admission sees, with the manifests.
    pub(in crate::check) objects: Snapshot,
    /// The same before the deploy.
    pub(in crate::check) earlier_objects: Snapshot,
    /// Positions among the steps, in order.
    pub(in crate::check) steps: Vec<usize>,
}

impl Cluster {
    /// It knows the definitions of every folder.
    pub(super) fn shared(
        schema: &Schema,
        of_snapshot: &[Object<'_>],
        deploy: &Deploy<'_>,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut learn = |schema: &Schema, objects: &[Object<'_>]| {
            with_definitions(schema, objects.iter().copied(), &mut |definition, error| {
                notes.push(format!(
                    "{}: {}: {error}; its kind is not learned from this definition",
                    definition.origin,
                    definition.identity(),
                ));
                Ok(())
            })
        };
        let earlier_schema = learn(schema, of_snapshot)?;
        let earlier_schema = learn(&earlier_schema, deploy.earlier)?;
        let schema = learn(&earlier_schema, deploy.manifests)?;
        Ok(Self {
            schema,
            earlier_schema,
            objects: Snapshot::default(),
            earlier_objects: Snapshot::default(),
            steps: Vec::new(),
        })
    }

    /// This cluster with all the steps, or one for each folder if the paths hold several.
    pub(super) fn split(self, deploy: &Deploy<'_>, steps: &Steps<'_>) -> Result<Vec<Self>> {
        if steps.in_several_folders.is_none() {
            return Ok(vec![Self { steps: Vec::from_iter(0..steps.all.len()), ..self }]);
        }
        let mut numbers = HashMap::default();
        let mut clusters: Vec<Self> = Vec::new();
        for (position, step) in steps.all.iter().enumerate() {
            let number = *numbers.entry(step.folder).or_insert(clusters.len());
            if number == clusters.len() {
                clusters.push(self.clone());
            }
            clusters[number].steps.push(position);
        }
        clusters.into_iter().map(|it| it.with_own_definitions(deploy, steps)).collect()
    }

    /// A folder's own definition wins over its namesakes in other folders.
    fn with_own_definitions(self, deploy: &Deploy<'_>, steps: &Steps<'_>) -> Result<Self> {
        let own = || self.steps.iter().map(|&position| &steps.all[position]);
        let earlier = own().flat_map(|step| &step.earlier).map(|&at| deploy.earlier[at]);
        let manifests = own().flat_map(|step| &step.manifests).map(|&at| deploy.manifests[at]);
        let earlier = Vec::from_iter(earlier.filter(is_definition));
        // The unreadable ones have had their note.
        let skip = &mut |_, _| Ok(());
        let schema =
            with_definitions(&self.schema, earlier.iter().copied().chain(manifests), skip)?;
        let earlier_schema = with_definitions(&self.earlier_schema, earlier, skip)?;
        Ok(Self { schema, earlier_schema, ..self })
    }
}
