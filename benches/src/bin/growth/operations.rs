//! Every public operation, ready to be called on the inputs of one shape.

use kubepatch::{Diff, Patch, PatchType, Preview, Result, Via, Write};

use crate::shapes::Inputs;

/// Returns the size of its result, which the optimiser then cannot drop.
type Call<'a> = Box<dyn Fn() -> Result<usize> + Sync + 'a>;
/// Does the work that is not timed.
pub(crate) type Prepare = for<'a> fn(&'a Inputs) -> Result<Call<'a>>;

pub(crate) const OPERATIONS: &[(&str, Prepare)] = &[
    ("diff", |inputs| Ok(two_way(inputs, Diff::new()))),
    ("diff faithful", |inputs| Ok(two_way(inputs, Diff::new().faithful(true)))),
    ("diff merge", |inputs| Ok(two_way(inputs, Diff::new().patch_type(PatchType::Merge)))),
    ("diff json", |inputs| Ok(two_way(inputs, Diff::new().patch_type(PatchType::Json)))),
    ("diff3", |inputs| Ok(three_way(inputs, Diff::new().overwrite(false)))),
    ("diff3 faithful", |inputs| Ok(three_way(inputs, Diff::new().faithful(true)))),
    ("diff3 merge", |inputs| Ok(three_way(inputs, Diff::new().patch_type(PatchType::Merge)))),
    ("patch", |inputs| patch(inputs, PatchType::Strategic)),
    ("patch merge", |inputs| patch(inputs, PatchType::Merge)),
    ("patch json", |inputs| patch(inputs, PatchType::Json)),
    ("combine", |inputs| {
        let patches = [inputs.original.as_str(), inputs.modified.as_str()];
        Ok(Box::new(move || Ok(kubepatch::combine(&patches)?.len())))
    }),
    ("combine many", |inputs| {
        Ok(Box::new(move || Ok(kubepatch::combine(&inputs.one_by_one)?.len())))
    }),
    ("load_yaml", |inputs| {
        let text = format!("# YAML in flow style\n{}", inputs.modified.replace("\":", "\": "));
        Ok(Box::new(move || Ok(kubepatch::load_yaml(&text)?.len())))
    }),
    ("client_side_apply", |inputs| {
        // Only the live object grows: a manifest must fit an annotation of 256 KiB.
        Ok(Box::new(move || {
            let plan = kubepatch::client_side_apply(Some(&inputs.current), &inputs.small)?;
            Ok(plan.manifest.len())
        }))
    }),
    ("server_side_apply", |inputs| {
        on_live(inputs, |live, inputs| Ok(writer("ci").apply(Some(live), &inputs.modified)?.len()))
    }),
    ("server_side_apply conflicting", |inputs| {
        on_live(inputs, |live, inputs| {
            Ok(writer("other").apply(Some(live), &inputs.modified)?.len())
        })
    }),
    ("server_update", |inputs| {
        on_live(inputs, |live, inputs| {
            Ok(writer("other").update(Some(live), &inputs.modified)?.len())
        })
    }),
    ("server_patch", |inputs| {
        on_live(inputs, |live, inputs| {
            Ok(writer("other").patch(Some(live), &inputs.modified, PatchType::Strategic)?.len())
        })
    }),
    ("owners", |inputs| on_live(inputs, |live, _| Ok(kubepatch::owners(live)?.len()))),
    ("extract", |inputs| on_live(inputs, |live, _| Ok(kubepatch::extract(live, "ci")?.len()))),
    ("migrate", |inputs| {
        on_live(inputs, |live, _| Ok(kubepatch::migrate(live, &["editor"], "ci")?.len()))
    }),
    ("preview", |inputs| on_live(inputs, |live, inputs| preview(live, inputs, Via::ServerSide))),
    ("preview strategic", |inputs| {
        on_live(inputs, |live, inputs| preview(live, inputs, Via::Strategic))
    }),
];

fn two_way<'a>(inputs: &'a Inputs, diff: Diff<'a>) -> Call<'a> {
    Box::new(move || Ok(diff.two_way(&inputs.original, &inputs.modified)?.len()))
}

fn three_way<'a>(inputs: &'a Inputs, diff: Diff<'a>) -> Call<'a> {
    Box::new(move || Ok(diff.three_way(&inputs.original, &inputs.modified, &inputs.current)?.len()))
}

fn patch(inputs: &Inputs, patch_type: PatchType) -> Result<Call<'_>> {
    let patch = Diff::new().patch_type(patch_type).two_way(&inputs.original, &inputs.modified)?;
    Ok(Box::new(move || {
        Ok(Patch::new().patch_type(patch_type).apply(&inputs.original, &patch)?.len())
    }))
}

fn writer(manager: &str) -> Write<'_> {
    Write::by(manager).validate(false).now("2030-01-01T00:00:00Z")
}

fn preview(live: &String, inputs: &Inputs, via: Via) -> Result<usize> {
    let report =
        Preview::new().via(via).field_manager("other").run(Some(live), &inputs.modified)?;
    Ok(report.to_string().len())
}

/// Calls it on an object whose every field has an owner: "ci" by apply, or where duplicates
/// forbid that, "editor" by update.
fn on_live(inputs: &Inputs, call: fn(&String, &Inputs) -> Result<usize>) -> Result<Call<'_>> {
    let live = writer("ci").apply(None, &inputs.original).or_else(|_| {
        let small = writer("ci").apply(None, &inputs.small)?;
        writer("editor").update(Some(&small), &inputs.original)
    })?;
    let live = writer("editor").update(Some(&live), &inputs.current)?;
    Ok(Box::new(move || call(&live, inputs)))
}
