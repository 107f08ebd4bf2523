//! Random objects, edits and patches of built-in kinds.

mod dice;
mod edit;
mod json_patch;
mod strategic_patch;
mod value;

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::types::{Definition, Field, definitions};
pub use dice::Dice;

/// The oddities that a case may hold. Most cases have few, or they would all end in an error.
#[derive(Clone, Copy, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is chosen on its own")]
pub struct Oddities {
    /// Items of a merged list that share a key.
    pub duplicates: bool,
    /// Members that are null.
    pub nulls: bool,
    /// Merged lists of more than twelve items.
    pub long_lists: bool,
    /// Integers that a float cannot hold.
    pub big_integers: bool,
    /// Wrong types, unknown fields, missing merge keys and bad directives.
    pub faults: bool,
}

/// Makes the documents of one case.
#[derive(Debug)]
pub struct Generator<'a> {
    /// The source of every choice.
    pub dice: Dice<'a>,
    /// What the documents may hold.
    pub oddities: Oddities,
    /// The type of the documents.
    pub root: Field,
    /// The definition of that type.
    pub definition: &'static Definition,
    /// How many more fields the document in hand may get.
    budget: usize,
}

/// Kinds, and the parts of them that have a patch strategy. Those with more come up more often.
static ROOTS: LazyLock<[Vec<usize>; 2]> = LazyLock::new(|| {
    let roots = |kinds: bool| {
        let all = definitions().iter().enumerate();
        all.filter(|(_, definition)| definition.api_version.is_some() == kinds)
            .flat_map(|(index, definition)| vec![index; definition.strategic.len().pow(2)])
            .collect()
    };
    [roots(true), roots(false)]
});

impl<'a> Generator<'a> {
    /// Chooses a kind or a fragment, and oddities.
    #[must_use]
    pub fn new(mut dice: Dice<'a>) -> Self {
        let oddities = Oddities {
            duplicates: dice.one_in(3),
            nulls: dice.one_in(4),
            long_lists: dice.one_in(12),
            big_integers: dice.one_in(10),
            faults: dice.one_in(4),
        };
        let roots = &ROOTS[usize::from(dice.one_in(3))];
        let root = *dice.pick(roots);
        Generator::of(dice, root, oddities)
    }

    /// Generates the definition that has this index.
    #[must_use]
    pub fn of(dice: Dice<'a>, definition: usize, oddities: Oddities) -> Self {
        Generator {
            dice,
            oddities,
            root: Field::root(definition),
            definition: &definitions()[definition],
            budget: 0,
        }
    }

    /// A new document.
    pub fn object(&mut self) -> Value {
        self.budget = 8 + self.dice.below(24);
        let root = self.root.clone();
        let object = Value::Object(self.members(&root));
        self.with_kind(object)
    }

    /// The document after some changes.
    pub fn edited(&mut self, object: &Value) -> Value {
        let (mut object, root) = (object.clone(), self.root.clone());
        for _ in 0..=self.dice.below(4) {
            self.budget = 6;
            self.edit_inside(&mut object, &root);
        }
        self.with_kind(object)
    }

    /// A strategic patch that meets the document in many places.
    pub fn strategic_patch(&mut self, object: &Value) -> Value {
        self.budget = 12;
        let root = self.root.clone();
        self.object_patch(object, &root)
    }

    fn with_kind(&self, mut object: Value) -> Value {
        if let Some(api_version) = &self.definition.api_version {
            object["apiVersion"] = json!(api_version);
            object["kind"] = json!(self.definition.name.rsplit('.').next());
        }
        object
    }

    fn fault(&mut self, one_in: usize) -> bool {
        self.oddities.faults && self.dice.one_in(one_in)
    }
}
