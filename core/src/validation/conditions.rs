//! Lists of `metav1.Condition`.

use super::{Field, formats};
use crate::document::hash::HashSet;

pub(crate) fn conditions(list: Field<'_>) {
    let mut types = HashSet::default();
    for item in list.items() {
        item.get("type").or_empty().unique(&mut types);
        condition(item);
    }
}

pub(crate) fn condition(condition: Field<'_>) {
    // Before 1.37 a server calls these malformed when they are missing.
    let given = |key| match condition.get(key) {
        field if field.is_since(37) => field.required(),
        field => field.or_empty(),
    };
    given("type").format(formats::qualified_name);
    given("status").one_of(&["False", "True", "Unknown"]);
    condition.get("observedGeneration").at_least(0);
    condition.get("lastTransitionTime").required();
    condition.get("reason").required().format(reason).max_bytes(1024);
    condition.get("message").max_bytes(32 << 10);
}

fn reason(text: &str) -> Result<(), &'static str> {
    formats::expect(
        text.starts_with(|c: char| c.is_ascii_alphabetic())
            && formats::is_word(text, |byte| byte.is_ascii_alphanumeric() || byte == b'_', b",:"),
        "a reason has letters, digits and '_,:', with a letter first and no ',' or ':' last",
    )
}
