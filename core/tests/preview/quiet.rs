//! No false alarms on an object that one writer manages.

use kubepatch::{Diff, PatchType, Preview, Schema, Via, WarningCode};
use serde_json::Value;

use crate::recorded::{schema_of, writes};
use crate::support::{applied, cases, deployment, preview, without_managed_fields};

const DAMAGE: [WarningCode; 3] =
    [WarningCode::ForeignFieldLost, WarningCode::ListReplaced, WarningCode::RemovalHasNoEffect];

fn with_new_images(object: &Value) -> Value {
    let mut bumped = object.clone();
    for template in ["", "/spec/template", "/spec/jobTemplate/spec/template"] {
        let containers = bumped.pointer_mut(&format!("{template}/spec/containers"));
        for container in containers.and_then(Value::as_array_mut).into_iter().flatten() {
            container["image"] = "example.test/bumped:2".into();
        }
    }
    bumped
}

/// The false alarms of applying `manifest` again, as it is and with new images, in every way.
fn false_alarms(schema: &Schema, manifest: &Value) -> Vec<String> {
    let mut alarms = Vec::new();
    let mut check = |preview: Preview<'_>, live: &Value, body: &Value, is_bump: bool| {
        let Ok(report) = preview.run(Some(live), body) else { return };
        let does_damage = |path: &kubepatch::Path| {
            report.changes.iter().any(|change| change.path.segments().starts_with(path.segments()))
        };
        let found = report.warnings.iter().filter(|warning| match warning.code {
            // kubectl can mangle such a list, or delete such a key, even on a re-apply.
            WarningCode::DuplicateMergeKey => !does_damage(&warning.path),
            WarningCode::NullNotStored => {
                is_bump && !report.changes.iter().any(|c| c.after.is_none())
            }
            WarningCode::UnknownField | WarningCode::ServerWarning => false,
            code => is_bump || DAMAGE.contains(&code),
        });
        alarms.extend(found.map(|warning| {
            format!("{} {}: {warning}", manifest["kind"], manifest["metadata"]["name"])
        }));
    };
    let bumped = with_new_images(manifest);
    for via in [Via::ServerSide, Via::KubectlServerSide, Via::ClientSide] {
        let apply = Preview::new().schema(schema).via(via).field_manager("ci");
        let Ok(created) = apply.create(manifest) else { continue };
        let hidden =
            (via == Via::ClientSide).then(|| without_managed_fields(created.object.clone()));
        for live in [created.object].iter().chain(&hidden) {
            check(apply, live, manifest, false);
            check(apply.via(Via::Update), live, manifest, false);
            if bumped == *manifest {
                continue;
            }
            check(apply, live, &bumped, true);
            let edited = with_new_images(live);
            check(apply.via(Via::Update), live, &edited, true);
            for patch_type in [PatchType::Strategic, PatchType::Merge, PatchType::Json] {
                let patch =
                    Diff::new().schema(schema).patch_type(patch_type).two_way(live, &edited);
                let via = patch_type.as_str().parse().expect("each patch type is a way to write");
                let anonymous = Preview::new().schema(schema).via(via);
                check(anonymous, live, &patch.expect("the images can be diffed"), true);
            }
        }
    }
    alarms
}

#[test]
fn recorded_manifests_draw_no_false_alarm() {
    let all = [writes(), cases("reports.jsonl")].concat();
    let applies =
        all.iter().filter(|case| case["manifest"].is_object() && case["expect"].is_object());
    let applies: Vec<_> = applies.filter(|case| case["subresource"].is_null()).collect();
    println!("tried {} manifests", applies.len());
    assert!(applies.len() > 80);
    let alarms = applies.iter().flat_map(|case| false_alarms(&schema_of(case), &case["manifest"]));
    assert_eq!(alarms.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn real_releases_draw_no_false_alarm() {
    let Some(projects) = crate::shared::folder("manifests") else { return };
    for project in projects.read_dir().unwrap() {
        let project = project.unwrap().path();
        for release in ["old.yaml", "new.yaml"] {
            for manifest in
                kubepatch::load_yaml(std::fs::read(project.join(release)).unwrap()).unwrap()
            {
                assert_eq!(false_alarms(&Schema::builtin(), &manifest), [""; 0]);
                for via in [Via::ServerSide, Via::ClientSide] {
                    let preview = Preview::new().via(via).field_manager("ci");
                    let created = preview.create(&manifest).unwrap();
                    assert_eq!(created.warnings, []);
                    assert_eq!(
                        preview.run(Some(&created.object), &manifest).unwrap().to_string(),
                        "no change"
                    );
                }
            }
        }
    }
}

#[test]
fn an_item_that_leaves_its_key_to_the_defaults_has_not_left_the_manifest() {
    let manifest = deployment("", "ports: [{name: web}]");
    let live = applied("other", Some(&applied("ci", None, &manifest)), &manifest);
    assert_eq!(preview(Via::ServerSide, &live, &manifest).warnings, []);
}
