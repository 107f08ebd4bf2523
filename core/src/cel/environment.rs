//! What an expression may name, and compiling it.

use std::sync::Arc;

use super::problem::Compiled;
use super::syntax::{self, Expr};
use super::types::{JSON_PATCH, OBJECT, Type};
use super::{Declaration, Problem, admission, check, cost};
use crate::document::Arena;
use crate::document::hash::HashMap;

/// Which functions there are.
#[derive(Clone, Copy)]
pub(crate) struct Libraries {
    /// The server's minor version.
    pub(super) release: u8,
    /// The last minor version whose libraries may be used.
    pub(super) level: u8,
    pub(super) has_patch_types: bool,
}

impl Libraries {
    /// For an expression that a server already holds.
    pub(crate) fn stored(release: u8) -> Self {
        Self { release, level: release, has_patch_types: false }
    }

    /// A new expression gets only the previous release's libraries, so that a rollback is safe.
    pub(crate) fn for_new(release: u8) -> Self {
        Self { level: release - 1, ..Self::stored(release) }
    }
}

/// The type that an expression must have.
#[derive(Clone, Copy)]
pub(crate) enum Returns {
    Any,
    Bool,
    String,
    StringOrNull,
    /// An apply configuration.
    Object,
    JsonPatches,
}

impl Returns {
    pub(super) fn types(self) -> &'static [Type<'static>] {
        match self {
            Self::Any => &[],
            Self::Bool => &[Type::Bool],
            Self::String => &[Type::String],
            Self::StringOrNull => &[Type::String, Type::Null],
            Self::Object => &[Type::Built(OBJECT)],
            Self::JsonPatches => &[Type::List(&Type::Built(JSON_PATCH))],
        }
    }
}

/// What `oldSelf` is in a rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OldSelf {
    Plain,
    /// An optional value, which is empty where there is no old one.
    Optional,
}

/// What a name stands for.
#[derive(Clone)]
pub(super) enum Input {
    Data(Arc<Declaration>),
    OptionalData(Arc<Declaration>),
    Authorizer,
    /// A check of the request's own resource.
    RequestResource,
    Variables,
}

#[derive(Clone)]
pub(crate) struct Environment {
    pub(super) libraries: Libraries,
    /// A name with a dot comes before its first part.
    pub(super) inputs: Vec<(&'static str, Input)>,
    /// The members of `variables`.
    pub(super) variables: HashMap<Box<str>, Arc<Declaration>>,
}

/// A checked expression, which threads can share.
pub(crate) struct Program {
    pub(super) root: Expr,
    pub(crate) uses_old_self: bool,
}

/// A program, and the most that a server expects one evaluation of it to cost.
pub(crate) struct Estimated {
    pub(crate) program: Program,
    pub(crate) cost: u64,
}

/// One of a policy's `variables`.
pub(crate) struct Variable {
    pub(crate) name: Box<str>,
    pub(crate) program: Result<Program, Problem>,
}

impl Environment {
    /// With `self` and `oldSelf`.
    pub(crate) fn for_rule(libraries: Libraries, data: &Arc<Declaration>, old: OldSelf) -> Self {
        let old = match old {
            OldSelf::Plain => Input::Data(data.clone()),
            OldSelf::Optional => Input::OptionalData(data.clone()),
        };
        let inputs = vec![("self", Input::Data(data.clone())), ("oldSelf", old)];
        Self { libraries, inputs, variables: HashMap::default() }
    }

    /// With `object`, `oldObject`, `request` and `namespaceObject`.
    pub(crate) fn for_policy(libraries: Libraries) -> Self {
        let inputs = vec![
            ("object", Input::Data(Declaration::of_type(Type::Dyn))),
            ("oldObject", Input::Data(Declaration::of_type(Type::Dyn))),
            ("request", Input::Data(admission::REQUEST.clone())),
            ("namespaceObject", Input::Data(admission::NAMESPACE.clone())),
        ];
        Self { libraries, inputs, variables: HashMap::default() }
    }

    pub(crate) fn with_params(mut self) -> Self {
        self.inputs.push(("params", Input::Data(Declaration::of_type(Type::Dyn))));
        self
    }

    pub(crate) fn with_authorizer(mut self) -> Self {
        self.inputs.push(("authorizer.requestResource", Input::RequestResource));
        self.inputs.push(("authorizer", Input::Authorizer));
        self
    }

    pub(crate) fn without_authorizer(mut self) -> Self {
        self.inputs.retain(|(_, it)| !matches!(it, Input::Authorizer | Input::RequestResource));
        self
    }

    /// With `Object{}`, `JSONPatch{}` and `jsonpatch.escapeKey`.
    pub(crate) fn with_patch_types(mut self) -> Self {
        self.libraries.has_patch_types = true;
        self
    }

    pub(crate) fn use_libraries(&mut self, libraries: Libraries) {
        self.libraries = Libraries { has_patch_types: self.libraries.has_patch_types, ..libraries };
    }

    /// Compiles a variable, and lets later expressions read it as `variables.NAME`.
    pub(crate) fn define_variable(&mut self, name: &str, source: &str) -> Variable {
        if self.variables.is_empty() {
            self.inputs.push(("variables", Input::Variables));
        }
        let mut declaration = Declaration::of_type(Type::Dyn);
        let program = self.compile_and(source, Returns::Any, |root, types| {
            declaration = Declaration::of_type(types[root.id]);
        });
        self.variables.insert(name.into(), declaration);
        Variable { name: name.into(), program }
    }

    pub(crate) fn compile(&self, source: &str, returns: Returns) -> Compiled<Program> {
        self.compile_and(source, returns, |_, _| {})
    }

    /// Compiles a rule about `data`, and estimates its cost.
    pub(crate) fn estimate(
        &self,
        source: &str,
        returns: Returns,
        data: &Declaration,
    ) -> Compiled<Estimated> {
        let mut cost = 0;
        let program = self.compile_and(source, returns, |root, types| {
            cost = cost::estimate(root, types, data, self.libraries.release);
        })?;
        Ok(Estimated { program, cost })
    }

    /// `inspect` sees the tree with the type of each node, which the program does not keep.
    fn compile_and(
        &self,
        source: &str,
        returns: Returns,
        inspect: impl FnOnce(&Expr, &[Type<'_>]),
    ) -> Compiled<Program> {
        let located = |problem: Problem| problem.located_in(source);
        let tree = syntax::parse(source, self).map_err(located)?;
        let arena = Arena::new();
        let types = check::types(&arena, self, &tree, returns).map_err(located)?;
        inspect(&tree.root, &types);
        Ok(Program { root: tree.root, uses_old_self: tree.uses_old_self })
    }
}
