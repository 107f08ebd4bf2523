//! Go's regular expressions, translated for `regex-lite`.
//!
//! The two differ in escapes, classes and braces, so a pattern is read by Go's grammar and written
//! out again with every class and literal spelled in full.

mod classes;
mod translate;

use std::sync::OnceLock;

use regex_lite::{Regex, RegexBuilder};

use self::translate::{MAX_NESTING, Translator};

const MAX_COMPILED_BYTES: usize = 2 << 20;
/// How many visits to a state of the matcher count as one step.
const VISITS_PER_STEP: u64 = 16;

/// Why a text has no compiled form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    /// A server certainly refuses it.
    Invalid(&'static str),
    /// A server may accept it.
    Unsupported(&'static str),
}

use Problem::{Invalid, Unsupported};

impl Problem {
    pub(crate) fn text(self) -> &'static str {
        let (Invalid(text) | Unsupported(text)) = self;
        text
    }
}

#[derive(Debug)]
pub(crate) struct Pattern {
    regex: Regex,
    /// It folds case, which the matcher does only for ASCII letters.
    ascii_only: bool,
    /// About how many states the matcher has.
    states: u64,
}

/// A pattern that is compiled when it is first needed.
#[derive(Debug)]
pub(crate) struct LazyPattern {
    pub(crate) source: Box<str>,
    compiled: OnceLock<Result<Pattern, Problem>>,
}

impl LazyPattern {
    pub(crate) fn new(source: &str) -> Self {
        Self { source: source.into(), compiled: OnceLock::new() }
    }

    pub(crate) fn get(&self) -> Result<&Pattern, Problem> {
        self.compiled.get_or_init(|| Pattern::compile(&self.source)).as_ref().map_err(|it| *it)
    }
}

/// Reads a pattern without compiling it.
pub(crate) fn check_syntax(source: &str) -> Result<(), Problem> {
    Translator::new(source).sequence(0).map(drop)
}

impl Pattern {
    pub(crate) const MAX_COMPILE_STEPS: u64 = MAX_COMPILED_BYTES as u64 / 32;

    pub(crate) fn compile(source: &str) -> Result<Self, Problem> {
        let mut translator = Translator::new(source);
        let states = translator.sequence(0)?;
        let regex = RegexBuilder::new(&translator.output)
            .size_limit(MAX_COMPILED_BYTES)
            .nest_limit(4 * MAX_NESTING as u32)
            .build()
            .map_err(|_| Unsupported("the pattern is too large or too unusual"))?;
        Ok(Self { regex, ascii_only: translator.ascii_only, states })
    }

    /// The matcher, if it gives Go's answers on `text`.
    pub(crate) fn matcher(&self, text: &str) -> Result<&Regex, &'static str> {
        if self.ascii_only && !text.is_ascii() {
            return Err("case folding is known only for ASCII text");
        }
        Ok(&self.regex)
    }

    pub(crate) fn compile_steps(&self) -> u64 {
        self.states
    }

    /// The most that one search through so many bytes can cost.
    pub(crate) fn steps(&self, bytes: usize) -> u64 {
        self.states.saturating_mul(bytes as u64 + 1) / VISITS_PER_STEP + 1
    }
}
