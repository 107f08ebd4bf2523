//! The promises of the fuzz targets, on seeded inputs.

use std::path::Path;

use kubepatch_conformance::generate::Dice;
use kubepatch_conformance::promises::Finding;
use kubepatch_conformance::properties;

const PUNCTUATION: &[u8] = b"{}[]\",:\\ \n-.019eE&*#|>'!";

fn check(property: fn(&[u8]) -> Finding, input: &[u8]) {
    if let Err(finding) = property(input) {
        panic!("{finding}\ninput: {}", input.escape_ascii());
    }
}

/// Each of a target's seed files, as it is and with a few bytes changed.
fn check_mutations(target: &str, property: fn(&[u8]) -> Finding, rounds: u64) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds").join(target);
    for file in folder.read_dir().expect("the seeds are there").flatten() {
        let seed = std::fs::read(file.path()).expect("a seed is readable");
        check(property, &seed);
        for round in 0..rounds {
            let (mut dice, mut input) = (Dice::seeded(round), seed.clone());
            for _ in 0..=dice.below(3) {
                let start = dice.below(input.len() + 1);
                let end = input.len().min(start + dice.below(4));
                let piece = seed[dice.below(seed.len())..].iter().take(dice.below(12)).copied();
                let inserted =
                    if dice.one_in(2) { piece.collect() } else { vec![*dice.pick(PUNCTUATION)] };
                input.splice(start..end, inserted);
            }
            check(property, &input);
        }
    }
}

fn check_random_choices(property: fn(&[u8]) -> Finding, rounds: u64) {
    for round in 0..rounds {
        let mut rng = fastrand::Rng::with_seed(round);
        check(property, &(0..1000).map(|_| rng.u8(..)).collect::<Vec<_>>());
    }
}

#[test]
fn json_agrees_with_serde_json() {
    check_mutations("json", properties::json, 3000);
}

#[test]
fn written_yaml_reads_back() {
    check_mutations("yaml", properties::yaml, 1000);
}

#[test]
fn field_sets_and_quantities_read_back() {
    check_mutations("stored", properties::stored, 500);
}

#[test]
fn a_damaged_schema_is_refused_or_gives_right_patches() {
    check_mutations("schema", properties::schema, 500);
}

#[test]
fn a_rule_and_its_negation_disagree() {
    check_mutations("rule", properties::rule, 150);
}

#[test]
fn a_pattern_matches_alike_in_schemas_and_rules() {
    check_mutations("pattern", properties::pattern, 200);
}

#[test]
fn computed_patches_are_right() {
    check_mutations("patch", properties::patch, 0);
    check_random_choices(properties::patch, 4000);
}

#[test]
fn a_second_apply_changes_nothing() {
    check_random_choices(properties::apply, 1000);
}
