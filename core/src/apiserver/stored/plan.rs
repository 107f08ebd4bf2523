//! What the round trip does for each struct, worked out when a schema first meets it.

use std::sync::OnceLock;

use super::table::{self, Constant};
use crate::apiserver::features::{DroppedBy, GatedField, Gates};
use crate::apiserver::kinds::GROUPS;
use crate::apiserver::kinds::strategy::StructEdit;
use crate::release::Gate;
use crate::schema::{Field, ObjectType, Scalar, Schema, Shape, TypeId};

/// Defaulters that fill a nil map. An empty one is not nil until it has been stored.
const WAITS_ON_EMPTY: [(&str, &str); 1] = [("core.NodeStatus", "allocatable")];

/// One slot for each type of a schema.
pub(super) struct Plans(Box<[OnceLock<Box<Plan>>]>);

pub(super) struct Plan {
    /// In the order of the type's fields.
    pub(super) fields: Box<[FieldPlan]>,
    /// The positions of the fields that Go writes even when they are unset.
    pub(super) always_written: Box<[usize]>,
    pub(super) constants: Box<[(&'static Constant, Fills)]>,
    pub(super) gated: Box<[(Gates, &'static GatedField)]>,
    pub(super) gated_features: Box<[(Gates, StructEdit)]>,
    pub(super) defaulters: Box<[StructEdit]>,
    /// The defaulter belongs to a feature gate, so it runs only on what that gate has let through.
    pub(super) defaulter_is_gated: bool,
    pub(super) waits_on_empty: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(super) struct FieldPlan {
    pub(super) is_always_written: bool,
    pub(super) holds: Holds,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Scalar(Scalar),
    /// A map of quantities in the core group, which keeps only thousandths.
    ResourceList,
    Other,
}

impl FieldPlan {
    fn new(schema: &Schema, owner: &TypeName<'_>, field: &Field) -> Self {
        let is_quantity = |id| matches!(schema.ty(id).shape, Shape::Scalar(Scalar::Quantity));
        let holds = match &schema.ty(field.ty).shape {
            Shape::Scalar(scalar) => Holds::Scalar(*scalar),
            Shape::Object(map) if owner.group == "core" && map.values.is_some_and(is_quantity) => {
                Holds::ResourceList
            }
            _ => Holds::Other,
        };
        Self { is_always_written: is_always_written(schema, field), holds }
    }
}

/// What a constant default takes for unset.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fills {
    Absent,
    /// The Go field is no pointer, so a server cannot tell its zero from its absence.
    AbsentOrZero,
}

impl Plans {
    pub(super) fn of(schema: &Schema) -> &Self {
        schema.derived(|| Self((0..schema.type_count()).map(|_| OnceLock::new()).collect()))
    }

    #[inline]
    pub(super) fn get(&self, schema: &Schema, id: TypeId, object: &ObjectType) -> &Plan {
        self.0[id.0 as usize].get_or_init(|| Box::new(Plan::new(schema, id, object)))
    }
}

impl Plan {
    fn new(schema: &Schema, id: TypeId, object: &ObjectType) -> Self {
        let name = TypeName::of(&schema.ty(id).name);
        let release = schema.release();
        let constants = table::constants().iter().filter(|constant| name.is(constant.owner));
        let constants = constants.filter(|constant| constant.is_in(release));
        let constants = constants.filter_map(|constant| {
            let field = object.field(constant.keys[0])?;
            let is_plain_value = constant.keys.len() == 1 && !field.pointer;
            Some((constant, if is_plain_value { Fills::AbsentOrZero } else { Fills::Absent }))
        });
        let fields: Box<[_]> =
            object.fields.iter().map(|field| FieldPlan::new(schema, &name, field)).collect();
        let gated = GatedField::dropped(&name, release)
            .filter(|(_, field)| field.dropped_by != DroppedBy::ItsGroup);
        let features = GROUPS.iter().flat_map(|group| group.gated_features);
        let features =
            features.filter(|&&(gate, owner, _)| name.is(owner) && release.has_disabled(gate));
        let of_release = GROUPS.iter().flat_map(|group| group.defaulters_when);
        let of_release =
            of_release.filter(|(when, owner, _)| name.is(owner) && release.meets(when));
        let defaulter = GROUPS.iter().find_map(|group| name.row(group.defaulters));
        Self {
            always_written: (0..fields.len()).filter(|&at| fields[at].is_always_written).collect(),
            fields,
            constants: constants.collect(),
            gated: gated.map(|(gate, field)| (Gates::of(gate), field)).collect(),
            gated_features: features
                .map(|&(gate, _, without)| (Gates::of(gate), without))
                .collect(),

            defaulters: defaulter.into_iter().chain(of_release.map(|&(_, _, edit)| edit)).collect(),
            defaulter_is_gated: name.is("core.ImageVolumeSource")
                && !release.is_enabled(Gate::ImageVolume),
            waits_on_empty: name.row(&WAITS_ON_EMPTY),
        }
    }
}

/// The type of a Go map's values. A struct has none, not even one without fields.
#[inline]
pub(super) fn map_values(object: &ObjectType) -> Option<TypeId> {
    object.values.filter(|_| !object.prunes)
}

/// `omitempty` has no effect on a Go struct, and that includes times and quantities.
fn is_always_written(schema: &Schema, field: &Field) -> bool {
    let is_struct = || match &schema.ty(field.ty).shape {
        Shape::Object(object) => map_values(object).is_none(),
        Shape::Any { .. } => true,
        Shape::List(_) => false,
        Shape::Scalar(scalar) => matches!(
            scalar,
            Scalar::IntOrString
                | Scalar::Quantity
                | Scalar::Time
                | Scalar::MicroTime
                | Scalar::Duration
        ),
    };
    !field.omit_zero && (!field.omit_empty || (!field.pointer && is_struct()))
}

/// The end of a definition name of Kubernetes' own, such as `io.k8s.api.apps.v1.Deployment`.
#[derive(Default)]
pub(in crate::apiserver) struct TypeName<'n> {
    group: &'n str,
    version: &'n str,
    short: &'n str,
}

impl<'n> TypeName<'n> {
    pub(in crate::apiserver) fn of(full_name: &'n str) -> Self {
        let mut parts = full_name.strip_prefix("io.k8s.").unwrap_or_default().rsplit('.');
        match (parts.next(), parts.next(), parts.next()) {
            (Some(short), Some(version), Some(group)) => Self { group, version, short },
            _ => Self::default(),
        }
    }

    fn row<T: Copy>(&self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(owner, _)| self.is(owner)).map(|&(_, value)| value)
    }

    /// Whether this is `group.Type` or `group.version.Type`, as the tables spell types.
    pub(in crate::apiserver) fn is(&self, owner: &str) -> bool {
        let middle = owner.strip_suffix(self.short).and_then(|rest| rest.strip_prefix(self.group));
        let middle = middle.and_then(|middle| middle.strip_prefix('.'));
        middle.is_some_and(|rest| rest.is_empty() || rest.strip_suffix('.') == Some(self.version))
    }
}

#[cfg(test)]
mod tests {
    //! A misspelt name in a table would otherwise go unnoticed: its row would never apply.

    use super::*;
    use crate::apiserver::stored::table::Condition;
    use crate::document::Arena;

    fn exists(owner: &str, keys: &[&str]) -> bool {
        let schema = Schema::shared_builtin();
        let field = |id, key: &&str| match &schema.ty(id).shape {
            Shape::Object(object) => object.field(key).map(|field| field.ty),
            _ => None,
        };
        let mut owners = schema.types().filter(|(_, ty)| TypeName::of(&ty.name).is(owner));
        owners.any(|(id, _)| keys.iter().try_fold(id, field).is_some())
    }

    fn is_known_value(text: &str) -> bool {
        const ENUMS: &str = include_str!("../../../../schemas/src/enums.rs");
        // The kinds of a binding's subjects are no enum in Go.
        ENUMS.contains(&format!("(\"{text}\", ")) || matches!(text, "User" | "Group")
    }

    fn is_well_spelt(Constant { owner, keys, conditions, .. }: &Constant) -> bool {
        let is_known = |condition: &Condition| match condition {
            Condition::Set(keys) | Condition::Unset(keys) => exists(owner, keys),
            Condition::Is(keys, text) => exists(owner, keys) && is_known_value(text),
            Condition::Release(_) => true,
        };
        exists(owner, keys) && conditions.iter().all(is_known)
    }

    #[test]
    fn every_default_names_built_in_fields_values_and_gates() {
        for constant in table::constants() {
            assert!(is_well_spelt(constant), "{} {:?}", constant.owner, constant.keys);
        }
    }

    #[test]
    fn a_misspelt_condition_is_noticed() {
        const LINES: &str = "
[core.ServiceSpec]
type = 1 if type is NodePort and no ports and selector and since 35 and gate EnvFiles
type = 1 if type is Nodeport
type = 1 if typ is NodePort
type = 1 if no port
type = 1 if selectors
type = 1 if since 3.5
type = 1 if gate EnvFile
";
        let arena: &'static Arena = Box::leak(Box::default());
        let verdicts: Vec<_> = table::parse(arena, LINES).iter().map(is_well_spelt).collect();
        assert_eq!(verdicts, [true, false, false, false, false, false, false]);
    }

    #[test]
    fn every_other_row_names_a_built_in_type() {
        for (_, field) in GatedField::all() {
            assert!(exists(field.owner, &[field.key]), "{} has no {}", field.owner, field.key);
        }
        for (owner, key) in WAITS_ON_EMPTY {
            assert!(exists(owner, &[key]), "{owner} has no {key}");
        }
        for group in GROUPS {
            for &(gate, owner, _) in group.gated_features {
                assert!(Gates::of(gate) != Gates::NONE && exists(owner, &[]), "{owner}");
            }
            let of_some_releases = group.defaulters_when.iter().map(|&(_, owner, _)| owner);
            for owner in group.defaulters.iter().map(|&(owner, _)| owner).chain(of_some_releases) {
                assert!(exists(owner, &[]), "there is no {owner}");
            }
        }
    }
}
