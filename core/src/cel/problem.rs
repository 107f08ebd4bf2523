//! Why an expression does not compile.

use std::fmt;

/// Boxed, which keeps the frames of the parser and the checker small.
#[derive(Clone, Debug)]
pub(crate) struct Problem(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    is_certain: bool,
    message: String,
    /// A byte of the source.
    position: usize,
    line: usize,
    column: usize,
}

pub(super) type Compiled<T> = Result<T, Problem>;

impl Problem {
    /// A server refuses the expression too.
    #[cold]
    pub(super) fn invalid(position: usize, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self(Box::new(Details { is_certain: true, message, position, line: 1, column: 1 }))
    }

    /// A server may accept the expression.
    #[cold]
    pub(super) fn unsupported(position: usize, message: impl fmt::Display) -> Self {
        let mut problem = Self::invalid(position, message);
        problem.0.is_certain = false;
        problem
    }

    pub(super) fn located_in(mut self, source: &str) -> Self {
        let before = &source[..self.0.position];
        self.0.line = 1 + before.matches('\n').count();
        self.0.column = 1 + before.chars().rev().take_while(|&it| it != '\n').count();
        self
    }

    /// Whether a server fails to compile the expression too.
    pub(crate) fn is_certain(&self) -> bool {
        self.0.is_certain
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { line, column, message, .. } = &*self.0;
        write!(f, "{line}:{column}: {message}")
    }
}
