//! Go's regular expressions, translated for `regex-lite`.
//!
//! The two differ in escapes, classes and braces, so a pattern is read by Go's grammar and written
//! out again with every class and literal spelled in full.
//!
//! A short source such as `a{1000}` or `\pL` compiles into a large matcher. A schema keeps only the
//! matchers that are in proportion to their sources, and each write pays for the others in steps.

mod classes;
mod translate;

use std::sync::{Arc, OnceLock};

use regex_lite::{Regex, RegexBuilder};

use self::Problem::Unsupported;
use self::translate::{MAX_NESTING, Translator};
use crate::document::hash::HashMap;

const MAX_COMPILED_BYTES: usize = 2 << 20;
/// How many visits to a state of the matcher count as one step.
const VISITS_PER_STEP: u64 = 16;
/// How many states one write keeps of the patterns that it has paid for. Each takes about 200 bytes.
const MAX_PAID_STATES: u64 = 50_000;

/// Why a text has no compiled form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    /// A server certainly refuses it.
    Invalid(&'static str),
    /// A server may accept it.
    Unsupported(&'static str),
}

impl Problem {
    pub(crate) fn text(self) -> &'static str {
        let (Self::Invalid(text) | Self::Unsupported(text)) = self;
        text
    }
}

#[derive(Debug)]
pub(crate) struct Pattern {
    pub(crate) regex: Regex,
    /// It folds case, which the translation does only for ASCII letters.
    ascii_only: bool,
    /// About how many states the matcher has.
    states: u64,
}

type Compiled = Result<Arc<Pattern>, Problem>;

/// A pattern of a schema or a program, which is compiled when it is first needed.
#[derive(Debug)]
pub(crate) struct LazyPattern {
    pub(crate) source: Box<str>,
    /// `None` if the matcher is too large to keep.
    kept: OnceLock<Option<Compiled>>,
}

/// The large and the computed patterns of one write, by their sources.
#[derive(Default)]
pub(crate) struct Patterns {
    paid: HashMap<Box<str>, Arc<Pattern>>,
    states: u64,
}

/// Reads a pattern without compiling it.
pub(crate) fn check_syntax(source: &str) -> Result<(), Problem> {
    Translator::new(source).translate().map(drop)
}

impl LazyPattern {
    pub(crate) fn new(source: &str) -> Self {
        Self { source: source.into(), kept: OnceLock::new() }
    }

    fn compile_if_small(&self) -> Option<Compiled> {
        let mut translator = Translator::new(&self.source);
        match translator.translate() {
            Ok(states) if states > 64 + 4 * self.source.len() as u64 => None,
            Ok(states) => Some(Pattern::build(&translator, states)),
            Err(problem) => Some(Err(problem)),
        }
    }
}

impl Patterns {
    /// Takes from `steps`, if the pattern is too large to be kept with its schema.
    pub(crate) fn of_literal(&mut self, literal: &LazyPattern, steps: &mut u64) -> Compiled {
        match literal.kept.get_or_init(|| literal.compile_if_small()) {
            Some(kept) => kept.clone(),
            None => self.of_source(&literal.source, steps),
        }
    }

    /// Takes from `steps`, unless the pattern was compiled a short while ago.
    pub(crate) fn of_source(&mut self, source: &str, steps: &mut u64) -> Compiled {
        if let Some(paid) = self.paid.get(source) {
            return Ok(paid.clone());
        }
        pay(steps, 100 + source.len() as u64)?;
        let mut translator = Translator::new(source);
        let translated = translator.translate();
        pay(steps, translator.output.len() as u64)?;
        let states = translated?;
        pay(steps, states.min(MAX_PAID_STATES))?;
        let pattern = Pattern::build(&translator, states)?;
        // Any matcher has some weight of its own.
        self.states += states + 16;
        if self.states > MAX_PAID_STATES {
            *self = Self { paid: HashMap::default(), states };
        }
        self.paid.insert(source.into(), pattern.clone());
        Ok(pattern)
    }
}

fn pay(steps: &mut u64, price: u64) -> Result<(), Problem> {
    let left = steps.checked_sub(price);
    *steps = left.unwrap_or(0);
    left.map(drop).ok_or(Unsupported("it takes too many steps"))
}

impl Pattern {
    fn build(translator: &Translator<'_>, states: u64) -> Compiled {
        let regex = RegexBuilder::new(&translator.output)
            .size_limit(MAX_COMPILED_BYTES)
            .nest_limit(4 * MAX_NESTING as u32)
            .build()
            .map_err(|_| Unsupported("the pattern is too large or too unusual"))?;
        Ok(Arc::new(Self { regex, ascii_only: translator.ascii_only, states }))
    }

    /// Whether the matcher gives Go's answers on `text`.
    pub(crate) fn can_judge(&self, text: &str) -> Result<(), &'static str> {
        if self.ascii_only && !text.is_ascii() {
            return Err("case folding is known only for ASCII text");
        }
        Ok(())
    }

    /// The most that one search through so many bytes can cost.
    pub(crate) fn steps(&self, bytes: usize) -> u64 {
        self.states.saturating_mul(bytes as u64 + 1) / VISITS_PER_STEP + 1
    }
}
