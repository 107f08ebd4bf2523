//! The terms in which an API group describes its kinds.
//!
//! Unless a [`Behavior`] says otherwise, a PUT needs an existing object but no `resourceVersion`,
//! and there is no generation. Where a kind has the status subresource, writes to it ignore `spec`,
//! and all others ignore `status`. `conformance/kinds` observes these on a server.

pub(crate) use self::Behavior::*;
use std::mem::discriminant;

use crate::document::{Arena, Map};
use crate::fieldmanager::FieldSet;
use crate::release::Release;
pub(crate) use crate::release::When::*;
pub(crate) use crate::release::{Gate, When};
use crate::schema::Kind;
use crate::validation::{Field, formats, formats::Format};

/// A chain of keys from the root of an object.
pub(crate) type Keys = &'static [&'static str];

/// In [`Subresource::takes`], stands for each item of a list whose items have names.
pub(crate) const EACH_ITEM: &str = "[]";

pub(crate) const METADATA: Keys = &["metadata"];
pub(crate) const LABELS: Keys = &["metadata", "labels"];
pub(crate) const ANNOTATIONS: Keys = &["metadata", "annotations"];
pub(crate) const FINALIZERS: Keys = &["metadata", "finalizers"];
pub(crate) const OWNER_REFERENCES: Keys = &["metadata", "ownerReferences"];
pub(crate) const DELETION_TIMESTAMP: Keys = &["metadata", "deletionTimestamp"];

/// Changes one Go struct, whose members are decoded and whose constant defaults are set.
pub(crate) type StructEdit = for<'a> fn(&'a Arena, Map<'a>) -> Map<'a>;

/// An API group, or a part of the core group.
///
/// Types are written `group.Type` for every version, or `group.version.Type` for one.
pub(crate) struct Group {
    /// As in an `apiVersion`. Empty for the core group.
    pub(crate) name: &'static str,
    pub(crate) strategies: &'static [Strategy],
    /// The constant defaults, as sections of this form:
    ///
    /// ```text
    /// [apps.DeploymentStrategy, apps.OtherType]
    /// field.below = JSON if CONDITION and CONDITION
    /// ```
    ///
    /// A line fills a field that is unset; a zero counts as unset unless Go can tell the two apart.
    /// Lines apply in order. A condition is `field`, `no field` or `field is text`, or what
    /// [`When::parse`] reads.
    pub(crate) defaults: &'static str,
    /// By type, the defaults that are not constants, and what conversion to the internal type does.
    pub(crate) defaulters: &'static [(&'static str, StructEdit)],
    /// Those that only some releases have. They run after the others.
    pub(crate) defaulters_when: &'static [(&'static [When], &'static str, StructEdit)],
    /// A feature gate that takes more than one field, a type, and that type without the feature.
    /// `features/table.rs` must list the gate too. The edit must return its argument when the feature is not used.
    pub(crate) gated_features: &'static [(Gate, &'static str, StructEdit)],
}

impl Group {
    pub(crate) const EMPTY: Self = Self {
        name: "",
        strategies: &[],
        defaults: "",
        defaulters: &[],
        defaulters_when: &[],
        gated_features: &[],
    };
}

/// How a kind departs from the common rules. Upstream spreads these over its REST strategies.
#[derive(Clone, Copy)]
pub(crate) enum Behavior {
    /// These behaviors hold only in some releases.
    Only(When, &'static [Behavior]),
    /// A write to a subresource other than `status` leaves `managedFields` as they were.
    SubresourcesRecordNoOwner,
    /// An update without a `resourceVersion` is refused: `AllowUnconditionalUpdate` is false.
    RequiresResourceVersion,
    /// The same, but the alpha and beta versions still take such an update.
    RequiresResourceVersionOnceStable,
    /// A PUT creates an object that does not exist.
    AllowCreateOnUpdate,
    GenerationStartsAtOne,
    /// The generation grows with any change outside `metadata` and the status subresource.
    GenerationFollowsSpec,
    /// The generation also grows with this field.
    GenerationFollows(Keys),
    /// The generation also grows with a change that the kind's `prepare` then drops.
    GenerationFollowsDroppedFields,
    /// The generation also grows with an empty list or map where the live object has none.
    GenerationFollowsEmptyValues,
    /// An annotation counts the changes of the pod template.
    TemplateGeneration,
    /// A write to the status subresource leaves this field as it was.
    StatusUpdatePreserves(Keys),
    /// A write to the status subresource does not own this field (`GetResetFields`).
    StatusResetField(Keys),
    /// Other writes do not own this field.
    ResetField(Keys),
    /// Writes own the half of the object, spec or status, that they otherwise ignore.
    NoResetFields,
    /// The status that a new object came with is not reset, but left to `prepare`.
    CreateKeepsStatus,
    /// A write to the object itself changes its status too.
    UpdateWritesStatus,
    /// Some list may hold an item without its key, which leaves the object with no ownership.
    ListItemsMayLackKeys,
    /// The name is any DNS label, though the kind's own format wants a letter first.
    NameMayStartWithDigit,
    /// A new object without a name gets a random one.
    NameIsOptional,
    /// A finalizer needs no domain.
    AnyFinalizerName,
    /// A finalizer needs no domain in a write to the status subresource.
    AnyFinalizerNameInStatus,
    /// A `generateName` need only be able to start a path segment.
    AnyGenerateName,
    /// A `generateName` becomes the name as it is.
    GeneratedNameHasNoSuffix,
    /// An update's `generateName` is held to the rules of a create.
    UpdateRevalidatesMetadata,
}

/// What a kind's `prepare` knows about the write.
pub(crate) struct Preparation<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) kind: &'a Kind,
    /// `None` when the write creates the object.
    pub(crate) live: Option<Map<'a>>,
    /// The write goes to the status subresource.
    pub(crate) to_status: bool,
    pub(crate) now: &'a str,
    pub(crate) release: &'a Release,
}

type Prepare = for<'a> fn(&Preparation<'a>, Map<'a>) -> Map<'a>;

/// A subresource, other than `status`, whose body is the whole object.
pub(crate) struct Subresource {
    pub(crate) name: &'static str,
    /// What a write takes from its body. All else stays as it was, and what changes counts for the
    /// generation as in a write to the object.
    pub(crate) takes: &'static [Keys],
    /// The parts of `takes` that stay as they were too.
    pub(crate) preserves: &'static [Keys],
    /// What a write neither owns nor conflicts on (`GetResetFields`).
    pub(crate) reset_fields: &'static [Keys],
    /// A server has no PATCH for it.
    pub(crate) only_put: bool,
    /// Of several rows with one name, the first that the release meets counts.
    pub(crate) when: &'static [When],
    /// These two run in place of the kind's own.
    pub(crate) prepare: Prepare,
    pub(crate) validate: fn(Field<'_>),
}

/// How a built-in kind converts between two versions. The functions get objects without defaults.
pub(crate) struct BuiltinConversion {
    /// Of a kind's conversions, the first that the release meets counts.
    pub(crate) when: &'static [When],
    pub(crate) older: &'static str,
    /// The API version at which a server stores the kind.
    pub(crate) storage: &'static str,
    pub(crate) to_storage: StructEdit,
    pub(crate) to_older: StructEdit,
    /// A place in the older version and its place in the other, where their paths differ.
    pub(crate) counterparts: &'static [(Keys, Keys)],
}

/// How a kind departs from the common rules of deletion.
pub(crate) struct OnDelete {
    /// The answer is the object's last state, and not a `Status`.
    pub(crate) returns_object: bool,
    /// Its dependents stay unless the request says otherwise.
    pub(crate) orphans_by_default: bool,
    /// It never gets the garbage collector's finalizers.
    pub(crate) ignores_propagation: bool,
    /// The seconds that an object has to end, given those that the request asks for.
    pub(crate) grace_period: Option<fn(Map<'_>, Option<i64>) -> i64>,
    /// The first deletion only marks the object this way, and a controller then removes its contents.
    pub(crate) terminate: Option<Prepare>,
}

impl OnDelete {
    pub(crate) const COMMON: Self = Self {
        returns_object: false,
        orphans_by_default: false,
        ignores_propagation: false,
        grace_period: None,
        terminate: None,
    };
    pub(crate) const RETURN_OBJECT: Self = Self { returns_object: true, ..Self::COMMON };
    pub(crate) const ORPHAN: Self = Self { orphans_by_default: true, ..Self::COMMON };
    pub(crate) const IGNORE_PROPAGATION: Self = Self { ignores_propagation: true, ..Self::COMMON };
}

/// How a server treats one kind.
pub(crate) struct Strategy {
    pub(crate) kind: &'static str,
    behaviors: &'static [Behavior],
    /// `PrepareForCreate` and `PrepareForUpdate`. They run after ownership is recorded, so what they
    /// add has no owner. The result is decoded again, so it may lack defaults and hold zero values.
    pub(crate) prepare: Prepare,
    /// What `metadata.name` must look like.
    pub(crate) name_format: Format,
    /// The rules for a create or an update, given the whole object. Those for metadata are common.
    /// A kind that needs none says so with a rule that does nothing.
    validate: Option<fn(Field<'_>)>,
    /// The rules for a write to the status subresource.
    validate_status: fn(Field<'_>),
    /// `WarningsOnCreate` and `WarningsOnUpdate`, given a valid object.
    warn: fn(Field<'_>),
    /// The same for a write to the status subresource.
    warn_status: fn(Field<'_>),
    pub(crate) subresources: &'static [Subresource],
    /// The subresources that a server has for other things than writing the object's fields.
    pub(crate) unmodelled_subresources: &'static [&'static str],
    conversions: &'static [BuiltinConversion],
    pub(crate) on_delete: &'static OnDelete,
}

impl Strategy {
    pub(crate) const fn of(kind: &'static str) -> Self {
        Self {
            kind,
            behaviors: &[],
            prepare: |_, object| object,
            name_format: formats::dns_subdomain,
            validate: None,
            validate_status: |_| {},
            warn: |_| {},
            warn_status: |_| {},
            subresources: &[],
            unmodelled_subresources: &[],
            conversions: &[],
            on_delete: &OnDelete::COMMON,
        }
    }

    pub(crate) const fn with(self, behaviors: &'static [Behavior]) -> Self {
        Self { behaviors, ..self }
    }

    pub(crate) const fn prepare(self, prepare: Prepare) -> Self {
        Self { prepare, ..self }
    }

    pub(crate) const fn named(self, name_format: Format) -> Self {
        Self { name_format, ..self }
    }

    pub(crate) const fn validate(self, validate: fn(Field<'_>)) -> Self {
        Self { validate: Some(validate), ..self }
    }

    pub(crate) const fn validate_status(self, validate_status: fn(Field<'_>)) -> Self {
        Self { validate_status, ..self }
    }

    pub(crate) const fn warn(self, warn: fn(Field<'_>)) -> Self {
        Self { warn, ..self }
    }

    pub(crate) const fn warn_status(self, warn_status: fn(Field<'_>)) -> Self {
        Self { warn_status, ..self }
    }

    pub(crate) const fn subresources(self, subresources: &'static [Subresource]) -> Self {
        Self { subresources, ..self }
    }

    pub(crate) const fn unmodelled_subresources(self, names: &'static [&'static str]) -> Self {
        Self { unmodelled_subresources: names, ..self }
    }

    pub(crate) const fn on_delete(self, on_delete: &'static OnDelete) -> Self {
        Self { on_delete, ..self }
    }

    pub(crate) const fn converted(self, conversions: &'static [BuiltinConversion]) -> Self {
        Self { conversions, ..self }
    }
}

/// How one release treats a kind.
#[derive(Clone, Copy)]
pub(crate) struct StrategyIn<'r> {
    pub(super) strategy: &'static Strategy,
    pub(super) release: &'r Release,
}

impl std::ops::Deref for StrategyIn<'_> {
    type Target = Strategy;

    fn deref(&self) -> &Strategy {
        self.strategy
    }
}

impl StrategyIn<'_> {
    pub(crate) fn conversion(&self) -> Option<&'static BuiltinConversion> {
        self.strategy.conversions.iter().find(|it| self.release.meets(it.when))
    }

    pub(crate) fn subresource(&self, name: &str) -> Option<&'static Subresource> {
        self.strategy.subresources.iter().find(|it| it.name == name && self.release.meets(it.when))
    }

    /// The rules for a write to `kind`. Those of a built-in kind are written for its stable version.
    pub(crate) fn rules(&self, kind: &Kind, subresource: &str) -> fn(Field<'_>) {
        match (self.validate.filter(|_| kind.is_stable()), subresource) {
            (None, _) => |object| {
                object.unchecked("a server's own rules for this kind and version are not checked")
            },
            (Some(_), "status") => self.validate_status,
            (Some(validate), name) => self.subresource(name).map_or(validate, |it| it.validate),
        }
    }

    /// The warnings for a write that a server takes.
    pub(crate) fn warnings(&self, subresource: &str) -> fn(Field<'_>) {
        match subresource {
            "" | "scale" => self.warn,
            "status" => self.warn_status,
            _ => |_| {},
        }
    }

    /// For a behavior that holds no data.
    pub(crate) fn has(&self, behavior: Behavior) -> bool {
        self.behaviors().any(|it| discriminant(&it) == discriminant(&behavior))
    }

    pub(crate) fn behaviors(&self) -> impl Iterator<Item = Behavior> {
        self.strategy
            .behaviors
            .iter()
            .flat_map(|behavior| match behavior {
                Only(when, some) if self.release.meets(&[*when]) => some,
                _ => std::slice::from_ref(behavior),
            })
            .copied()
    }

    /// What a write neither owns nor conflicts on.
    pub(crate) fn reset_fields<'a>(
        &self,
        arena: &'a Arena,
        kind: &Kind,
        subresource: &str,
    ) -> FieldSet<'a> {
        if let Some(special) = self.subresource(subresource) {
            let sets = special.reset_fields.iter().map(|keys| FieldSet::of_fields(arena, keys));
            return FieldSet::union_of(arena, &arena.collect(sets));
        }
        let to_status = subresource == "status";
        if !kind.status || self.has(NoResetFields) {
            return FieldSet::EMPTY;
        }
        let other_half = FieldSet::of_fields(arena, &[if to_status { "spec" } else { "status" }]);
        self.behaviors().fold(other_half, |reset, behavior| match (behavior, to_status) {
            (StatusResetField(keys), true) | (ResetField(keys), false) => {
                reset.union(arena, FieldSet::of_fields(arena, keys))
            }
            _ => reset,
        })
    }
}
