//! Compares kubepatch with Kubernetes' Go libraries on generated cases.

mod causes;
mod ceilings;
mod check;
mod error_kinds;
mod excuses;
mod faults;
mod judge;
mod record;
mod shrink;
mod twins;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use clap::Parser;
use kubepatch_conformance::case::Case;
use kubepatch_conformance::generate::{Dice, Generator};

use check::{BOTH_REFUSE, SAME_CONFLICT, SAME_RESULT, check};
use judge::Judge;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How many differences of each operation are shown in full.
const SHOWN: usize = 10;

/// Compares kubepatch with Kubernetes' Go libraries on generated cases.
#[derive(Parser)]
struct Options {
    /// The program built from conformance/judge
    judge: PathBuf,
    /// How many cases to run
    #[arg(long, default_value_t = 20_000)]
    cases: u64,
    /// The seed of the first case; each further case takes the next number
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write the cases on which both agree to this file
    #[arg(long)]
    record: Option<PathBuf>,
    /// Hold each known difference to its count in ceilings.txt, which is for the default cases and seed
    #[arg(long)]
    ceilings: bool,
    /// Check the judge instead: spoil kubepatch's answers in several ways, and require it to notice
    #[arg(long)]
    spoil: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut judge = Judge::start(&options.judge)?;
    if options.spoil {
        return faults::are_noticed(&mut judge, options.seed..options.seed + options.cases);
    }
    let mut recording = options.record.map(File::create).transpose()?;
    let mut counts: BTreeMap<(String, &str), usize> = BTreeMap::new();
    let (mut definitions, mut differences) = (BTreeSet::new(), 0);

    for seed in options.seed..options.seed + options.cases {
        let case = Case::generate(&mut Generator::new(Dice::seeded(seed)));
        definitions.insert((case.definition.api_version.is_some(), &case.definition.name));
        let verdict = check(&mut judge, &case);
        let count =
            counts.entry((case.label(), *verdict.as_ref().unwrap_or(&"DIFFERENT"))).or_default();
        *count += 1;
        match (verdict, &mut recording) {
            (Ok(SAME_RESULT | SAME_CONFLICT | BOTH_REFUSE), Some(file)) => {
                if let Some(line) = record::line(&mut judge, seed, &case) {
                    writeln!(file, "{line}")?;
                }
            }
            (Ok(_), _) => {}
            (Err(finding), _) => {
                differences += 1;
                if *count <= SHOWN {
                    show(&mut judge, seed, case, &finding);
                }
            }
        }
    }

    let kinds = definitions.iter().filter(|(is_kind, _)| *is_kind).count();
    let fragments = definitions.len() - kinds;
    println!("{} cases of {kinds} kinds and {fragments} fragments\n", options.cases);
    println!("| Call | Outcome | Cases |\n|---|---|--:|");
    let mut totals: BTreeMap<&str, usize> = BTreeMap::new();
    for ((label, outcome), count) in counts {
        println!("| {label} | {outcome} | {count} |");
        *totals.entry(outcome).or_default() += count;
    }
    match differences {
        0 if options.ceilings => ceilings::check(&totals),
        0 => Ok(()),
        _ => Err(format!("{differences} cases differ from Go").into()),
    }
}

fn show(judge: &mut Judge, seed: u64, case: Case, finding: &str) {
    let same_finding = |other: String| other.lines().next() == finding.lines().next();
    let small = shrink::shrink(case, |smaller| check(judge, smaller).is_err_and(same_finding));
    let finding = check(judge, &small).err().unwrap_or_else(|| finding.to_owned());
    println!("seed {seed}, {}: {finding}\n{}\n", small.label(), small.to_json());
}
