//! One call, and kubepatch's answer to it.

use kubepatch::{Diff, Document, ErrorKind, Form, Patch, PatchType};
use serde_json::{Value, json};

use crate::generate::{Generator, Oddities};
use crate::types::{Definition, Field};

/// The operation of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// Takes the original and the modified object.
    Diff,
    /// Takes the original, the modified and the current object.
    Diff3,
    /// Takes an object and a patch.
    Patch,
}

impl Op {
    fn names(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Op::Diff => ("diff", &["original", "modified"]),
            Op::Diff3 => ("diff3", &["original", "modified", "current"]),
            Op::Patch => ("patch", &["object", "patch"]),
        }
    }
}

/// One call, with its documents and options.
#[derive(Clone, Debug)]
pub struct Case {
    /// The operation.
    pub op: Op,
    /// The type of the patch that is computed or applied.
    pub patch_type: PatchType,
    /// The operation's arguments, in order.
    pub documents: Vec<Value>,
    /// A three-way diff overwrites other writers' changes.
    pub overwrite: bool,
    /// A diff gives the reference's patch, right or wrong.
    pub faithful: bool,
    /// The type of the documents.
    pub root: Field,
    /// The definition of that type.
    pub definition: &'static Definition,
    /// What the documents may hold.
    pub oddities: Oddities,
}

/// How a call ended.
#[derive(Clone, Debug)]
pub enum Answer {
    /// With a patch or an object.
    Document(Value),
    /// With a conflict between two writers.
    Conflict,
    /// With another error: the kinds that it can be of, and its message. kubepatch's has one kind.
    Refusal(Vec<ErrorKind>, String),
    /// With a panic, which only Go may do.
    Panic(String),
}

impl Answer {
    /// The result, if there is one.
    #[must_use]
    pub fn document(&self) -> Option<&Value> {
        match self {
            Answer::Document(document) => Some(document),
            _ => None,
        }
    }

    /// Whether both give the same document, both a conflict, or both an error of one kind.
    /// A panic has no kind, so any error agrees with it.
    #[must_use]
    pub fn agrees_with(&self, other: &Answer) -> bool {
        use Answer::{Conflict, Document, Panic, Refusal};
        match (self, other) {
            (Document(a), Document(b)) => crate::promises::equal(a, b),
            (Refusal(a, _), Refusal(b, _)) => a.iter().any(|kind| b.contains(kind)),
            (Conflict, Conflict) | (Refusal(..) | Panic(_), Refusal(..) | Panic(_)) => true,
            _ => false,
        }
    }
}

impl From<kubepatch::Result<Value>> for Answer {
    fn from(result: kubepatch::Result<Value>) -> Self {
        match result {
            Ok(document) => Answer::Document(document),
            Err(error) if error.kind() == ErrorKind::Conflict => Answer::Conflict,
            Err(error) => Answer::Refusal(vec![error.kind()], error.to_string()),
        }
    }
}

impl Case {
    /// Draws an operation, a patch type and the documents.
    pub fn generate(generator: &mut Generator) -> Self {
        let op = *generator.dice.pick(&[Op::Diff, Op::Diff3, Op::Patch]);
        let patch_type = match generator.dice.below(8) {
            0 => PatchType::Merge,
            1 if op != Op::Diff3 => PatchType::Json,
            _ => PatchType::Strategic,
        };
        let original = generator.object();
        let modified = generator.edited(&original);
        let documents = match (op, patch_type) {
            (Op::Diff, _) => vec![original, modified],
            (Op::Diff3, _) => {
                let current = match generator.dice.below(8) {
                    0 => original.clone(),
                    1 => generator.edited(&modified),
                    _ => generator.edited(&original),
                };
                vec![original, modified, current]
            }
            (Op::Patch, PatchType::Json) => vec![modified.clone(), generator.json_patch(&modified)],
            (Op::Patch, _) => vec![original, generator.strategic_patch(&modified)],
        };
        let mut case = Case {
            op,
            patch_type,
            documents,
            overwrite: patch_type == PatchType::Merge || generator.dice.one_in(2),
            faithful: op != Op::Patch && patch_type != PatchType::Json && generator.dice.one_in(2),
            root: generator.root.clone(),
            definition: generator.definition,
            oddities: generator.oddities,
        };
        if op == Op::Patch && generator.dice.one_in(5) {
            case.use_stale_diff(generator);
        }
        case
    }

    /// Most real patches are computed ones, applied to an object that has since changed.
    fn use_stale_diff(&mut self, generator: &mut Generator) {
        let original = &self.documents[0];
        let mut diff = self.with(Op::Diff, &[original, &generator.edited(original)]);
        diff.faithful = self.patch_type != PatchType::Json && generator.dice.one_in(2);
        if let Answer::Document(patch) = diff.answer() {
            self.documents = vec![generator.edited(original), patch];
        }
    }

    /// Another call on the same type of object.
    #[must_use]
    pub fn with(&self, op: Op, documents: &[&Value]) -> Case {
        Case {
            op,
            documents: documents.iter().copied().cloned().collect(),
            root: self.root.clone(),
            ..*self
        }
    }

    /// Such as `faithful strategic diff`.
    #[must_use]
    pub fn label(&self) -> String {
        let faithful = if self.faithful { "faithful " } else { "" };
        format!("{faithful}{} {}", self.type_name(), self.op.names().0)
    }

    fn type_name(&self) -> &'static str {
        match self.patch_type {
            PatchType::Merge => "merge",
            PatchType::Json => "json",
            _ => "strategic",
        }
    }

    /// The call in the format of the recorded cases.
    #[must_use]
    pub fn to_json(&self) -> Value {
        let (op, arguments) = self.op.names();
        let mut line = json!({"op": op, "type": self.type_name(), "kind": self.definition.name});
        if self.op == Op::Diff3 {
            line["overwrite"] = json!(self.overwrite);
        }
        for (name, document) in arguments.iter().zip(&self.documents) {
            line[name] = document.clone();
        }
        line
    }

    /// kubepatch's answer, given `Value`s.
    #[must_use]
    pub fn answer(&self) -> Answer {
        self.call(&self.documents, Ok, Ok).into()
    }

    /// kubepatch's answer, given JSON text.
    ///
    /// # Panics
    /// When the result is not JSON.
    #[must_use]
    pub fn answer_to_text(&self, texts: &[String]) -> Answer {
        let read = |text: String| Ok(serde_json::from_str(&text).expect("results are JSON"));
        self.call(texts, read, read).into()
    }

    fn call<F: Form, D: Document<F>>(
        &self,
        documents: &[D],
        read_object: impl Fn(F::Object) -> kubepatch::Result<Value>,
        read_patch: impl Fn(F::Patch) -> kubepatch::Result<Value>,
    ) -> kubepatch::Result<Value> {
        let mut patch = Patch::new().patch_type(self.patch_type);
        let mut diff = Diff::new().patch_type(self.patch_type);
        diff = diff.faithful(self.faithful).overwrite(self.overwrite);
        if self.definition.api_version.is_none() {
            (patch, diff) = (patch.kind(&self.definition.name), diff.kind(&self.definition.name));
        }
        let (first, second) = (&documents[0], &documents[1]);
        match self.op {
            Op::Diff => read_patch(diff.two_way(first, second)?),
            Op::Diff3 => read_patch(diff.three_way(first, second, &documents[2])?),
            Op::Patch => read_object(patch.apply(first, second)?),
        }
    }
}
