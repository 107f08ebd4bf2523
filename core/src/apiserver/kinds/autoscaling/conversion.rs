//! HorizontalPodAutoscalers between version 1 and version 2, which is what a server stores.
//!
//! Version 1 has a field for the CPU utilization, and keeps all the rest in annotations.
//! The conversion changed in 1.33 and 1.36. `SINCE` is the first release that converts in one way.

use super::annotations::{self, Field};
use crate::apiserver::kinds::strategy::*;
use crate::apiserver::set;
use crate::apiserver::stored::StoredForm;
use crate::document::{Arena, Decoded, Map, Node, is_zero, json};
use crate::schema::Schema;

const WITH_TOLERANCE: u32 = 33;
const WITHOUT_ZERO_TARGET: u32 = 36;

pub(super) const CONVERSIONS: &[BuiltinConversion] =
    &[conversion::<31>(&[Before(33)]), conversion::<33>(&[Before(36)]), CONVERSION];

const fn conversion<const SINCE: u32>(when: &'static [When]) -> BuiltinConversion {
    BuiltinConversion { when, to_storage: to_v2::<SINCE>, to_older: to_v1::<SINCE>, ..CONVERSION }
}

pub(super) const CONVERSION: BuiltinConversion = BuiltinConversion {
    when: &[],
    older: "autoscaling/v1",
    storage: "autoscaling/v2",
    to_storage: to_v2::<36>,
    to_older: to_v1::<36>,
    counterparts: &[
        (TARGET_CPU, METRICS.place),
        (METRICS.annotation, METRICS.place),
        (BEHAVIOR.annotation, BEHAVIOR.place),
        // It is atomic only in version 1.
        (&["spec", "scaleTargetRef"], &["spec", "scaleTargetRef"]),
    ],
};

/// In version 1, a part of the spec is in annotations.
pub(super) const GENERATION: &[Behavior] = &[
    GenerationStartsAtOne,
    GenerationFollowsSpec,
    GenerationFollows(METRICS.annotation),
    GenerationFollows(BEHAVIOR.annotation),
];

const TARGET_CPU: Keys = &["spec", "targetCPUUtilizationPercentage"];
const CURRENT_CPU: Keys = &["status", "currentCPUUtilizationPercentage"];
const DEFAULT_CPU_PERCENTAGE: Node<'static> = Node::Int(80);

/// A field of version 2, and the annotation that holds it in version 1.
#[derive(Clone, Copy)]
struct Annotated {
    annotation: Keys,
    place: Keys,
    fields: &'static [Field],
}

const METRICS: Annotated = Annotated {
    annotation: &["metadata", "annotations", "autoscaling.alpha.kubernetes.io/metrics"],
    place: &["spec", "metrics"],
    fields: annotations::METRIC,
};
const BEHAVIOR: Annotated = Annotated {
    annotation: &["metadata", "annotations", "autoscaling.alpha.kubernetes.io/behavior"],
    place: &["spec", "behavior"],
    fields: annotations::BEHAVIOR,
};
const CURRENT_METRICS: Annotated = Annotated {
    annotation: &["metadata", "annotations", "autoscaling.alpha.kubernetes.io/current-metrics"],
    place: &["status", "currentMetrics"],
    fields: annotations::CURRENT_METRIC,
};
const CONDITIONS: Annotated = Annotated {
    annotation: &["metadata", "annotations", "autoscaling.alpha.kubernetes.io/conditions"],
    place: &["status", "conditions"],
    fields: annotations::CONDITION,
};
const ANNOTATED: [Annotated; 4] = [METRICS, BEHAVIOR, CURRENT_METRICS, CONDITIONS];

/// Only versions that are no longer served use these, but every version drops them.
const TOLERANCES: [Keys; 2] = [
    &["metadata", "annotations", "autoscaling.alpha.kubernetes.io/scale-down-tolerance"],
    &["metadata", "annotations", "autoscaling.alpha.kubernetes.io/scale-up-tolerance"],
];

impl Annotated {
    /// The value of the annotation, as the field manager compares it. A server ignores one that it
    /// cannot read.
    fn read<'a>(self, arena: &'a Arena, v1: Map<'a>) -> Option<Node<'a>> {
        let given = json::parse(arena, v1.get_at(self.annotation)?.as_str()?).ok()?;
        let alone =
            Map::EMPTY.with_at(arena, self.place, annotations::read(arena, self.fields, given));
        let (form, decoded) = decoded_v2(arena, alone)?;
        Some(form.as_compared(alone, decoded).get_at(self.place).unwrap_or(Node::Null))
    }
}

/// `None` if some value has the wrong type.
fn decoded_v2<'a>(arena: &'a Arena, v2: Map<'a>) -> Option<(StoredForm<'a>, Map<'a>)> {
    let schema = Schema::shared_builtin();
    let kind = schema.find_kind(CONVERSION.storage, "HorizontalPodAutoscaler")?;
    let form = StoredForm::new(arena, schema, kind);
    form.without_defaults(v2).ok().map(|decoded| (form, decoded))
}

fn to_v2<'a, const SINCE: u32>(arena: &'a Arena, v1: Map<'a>) -> Map<'a> {
    let cpu_metric = |side, percentage| {
        let resource = arena.map([("name", "cpu")]);
        let resource = resource.with_at(arena, &[side, "averageUtilization"], percentage);
        arena.map([("type", Node::Str("Resource")), ("resource", resource.into())])
    };
    let others = METRICS.read(arena, v1).and_then(Node::as_list).map_or(&[][..], |it| it.items());
    let cpu = v1.get_at(TARGET_CPU).or(others.is_empty().then_some(DEFAULT_CPU_PERCENTAGE));
    let metrics = others.iter().filter_map(|metric| metric.as_map());
    let metrics = metrics.chain(cpu.map(|percentage| cpu_metric("target", percentage)));
    let metrics = metrics.map(|metric| with_target_types(arena, metric));
    let metrics = arena.list(metrics.map(|metric| match SINCE {
        WITHOUT_ZERO_TARGET.. => without_zero_target(arena, metric),
        _ => metric,
    }));
    // The annotation says more than the field, so it wins.
    let current = CURRENT_METRICS
        .read(arena, v1)
        .or_else(|| Some(arena.list([cpu_metric("current", v1.get_at(CURRENT_CPU)?)]).into()));
    let changes = [
        (TARGET_CPU, None),
        (CURRENT_CPU, None),
        (METRICS.place, Some(metrics.into())),
        (BEHAVIOR.place, BEHAVIOR.read(arena, v1)),
        (CURRENT_METRICS.place, current),
        (CONDITIONS.place, CONDITIONS.read(arena, v1)),
    ];
    changes
        .into_iter()
        .fold(without_round_trip_annotations::<SINCE>(arena, v1), |v2, (keys, value)| {
            set(arena, v2, keys, value.filter(|&value| !is_zero(value)))
        })
}

/// Version 1 has no type for a target, so it follows from the value that is set.
fn with_target_types<'a>(arena: &'a Arena, metric: Map<'a>) -> Map<'a> {
    let sources = metric.into_iter().filter(|member| member.value.as_map().is_some());
    sources.fold(metric, |metric, source| {
        metric.edit(arena, &[source.key, "target"], |target| {
            let has = |key| target.get(key).is_some();
            let target_type = match source.key {
                _ if has("averageUtilization") => "Utilization",
                "object" if !has("averageValue") => "Value",
                "external" if has("value") => "Value",
                _ => "AverageValue",
            };
            target.with(arena, "type", target_type)
        })
    })
}

/// Version 1 cannot leave out an object's target value, so beside an average, zero stands for none.
fn without_zero_target<'a>(arena: &'a Arena, metric: Map<'a>) -> Map<'a> {
    let target = metric.part(&["object", "target"]);
    if target.get("averageValue").is_some() && target.text("value") == "0" {
        metric.without_at(arena, &["object", "target", "value"])
    } else {
        metric
    }
}

fn to_v1<'a, const SINCE: u32>(arena: &'a Arena, v2: Map<'a>) -> Map<'a> {
    let metrics = |annotated: Annotated| {
        let list = v2.get_at(annotated.place).and_then(Node::as_list);
        list.map_or(&[][..], |list| list.items()).iter().copied()
    };
    let target = metrics(METRICS).find_map(|metric| cpu_percentage(metric, "target"));
    let current = metrics(CURRENT_METRICS).rev().find_map(|it| cpu_percentage(it, "current"));
    let others = metrics(METRICS).filter(|&metric| cpu_percentage(metric, "target").is_none());

    let mut v1 = without_round_trip_annotations::<SINCE>(arena, v2);
    v1 = v1.with_at(arena, METRICS.place, arena.list(others));
    for Annotated { annotation, place, fields } in ANNOTATED {
        // An empty behavior is written too.
        let value = v1.get_at(place).filter(|&value| value.as_map().is_some() || !is_zero(value));
        let text = value.map(|value| annotations::write(arena, fields, value));
        let text = text.map(|text| {
            if SINCE >= WITH_TOLERANCE {
                text.into()
            } else {
                arena.str(&text.replace(r#","Tolerance":null"#, "")).into()
            }
        });
        v1 = set(arena, v1.without_at(arena, place), annotation, text);
    }
    set(arena, set(arena, v1, TARGET_CPU, target), CURRENT_CPU, current)
}

/// The `target` or `current` utilization, if the metric is the one that version 1 has a field for.
fn cpu_percentage<'a>(metric: Node<'a>, side: &str) -> Option<Node<'a>> {
    let metric = metric.as_map()?;
    let resource = metric.get_map("resource")?;
    let is_cpu = metric.text("type") == "Resource" && resource.text("name") == "cpu";
    resource.get_at(&[side, "averageUtilization"]).filter(|_| is_cpu)
}

/// A server converts what it decodes, which respells the annotations and sets the default metric.
pub(super) fn decoded_v1<'a, const SINCE: u32>(arena: &'a Arena, v1: Map<'a>) -> Map<'a> {
    let Some((_, v2)) = decoded_v2(arena, to_v2::<SINCE>(arena, v1)) else { return v1 };
    let round_trip = to_v1::<SINCE>(arena, v2);
    copied(arena, v1, round_trip_annotations(SINCE).chain([TARGET_CPU, CURRENT_CPU]), round_trip)
}

pub(super) fn without_round_trip_annotations<'a, const SINCE: u32>(
    arena: &'a Arena,
    object: Map<'a>,
) -> Map<'a> {
    copied(arena, object, round_trip_annotations(SINCE), Map::EMPTY)
}

/// In version 1, the half of the object that a write ignores is partly in annotations.
pub(super) fn prepare<'a>(request: &Preparation<'a>, new: Map<'a>) -> Map<'a> {
    if request.kind.api_version != CONVERSION.older {
        return new;
    }
    let ignored =
        if request.to_status { [METRICS, BEHAVIOR] } else { [CURRENT_METRICS, CONDITIONS] };
    let live = request.live.unwrap_or(Map::EMPTY);
    copied(request.arena, new, ignored.iter().map(|annotated| annotated.annotation), live)
}

fn round_trip_annotations(since: u32) -> impl Iterator<Item = Keys> {
    ANNOTATED
        .iter()
        .map(|annotated| annotated.annotation)
        .chain(TOLERANCES.into_iter().filter(move |_| since >= WITH_TOLERANCE))
}

/// `to` with what `from` has at these places, and without an empty map of annotations.
fn copied<'a>(
    arena: &'a Arena,
    to: Map<'a>,
    places: impl Iterator<Item = Keys>,
    from: Map<'a>,
) -> Map<'a> {
    let result = places.fold(to, |to, keys| set(arena, to, keys, from.get_at(keys)));
    if result.part(ANNOTATIONS).is_empty() { result.without_at(arena, ANNOTATIONS) } else { result }
}
