//! The Common Expression Language, as a CustomResourceDefinition's rules and admission policies use it.
//!
//! An [`Environment`] declares the variables, and compiles a text into a [`Program`]: `syntax` parses
//! it, `check` gives each part a type, and `cost` makes the estimate by which a server refuses a
//! rule. An [`Evaluation`] binds the variables and runs programs. All of these stages read the one
//! table of overloads in `library`.
//!
//! What we cannot be sure of never refuses a write: see [`Problem::is_certain`] and [`Stop::Unknown`].

mod admission;
mod check;
mod cost;
mod declaration;
mod environment;
mod eval;
mod library;
mod names;
mod problem;
mod syntax;
mod types;

pub(crate) use declaration::{Declaration, ListType, MAX_REQUEST_BYTES, MAX_STRING_BYTES, Shape};
pub(crate) use environment::{
    Environment, Estimated, Libraries, OldSelf, Program, Returns, Variable,
};
pub(crate) use eval::{Budget, Evaluation, Stop, Unknown, identity};
pub use library::{Access, Authorizer, Decision};
pub(crate) use names::is_reserved;
pub(crate) use problem::Problem;
pub(crate) use syntax::unescaped;
pub(crate) use types::Type;
