//! Where a tool's arguments hold the row's id and the input, and the schema that says so.

use rmcp::model::JsonObject;
use rmcp::schemars::Schema;
use serde_json::{Value, json};

/// The argument that holds an input which is not an object.
const INPUT: &str = "input";

/// The schemas of what a permission needs from a call.
pub struct Needs {
    pub(super) resource: &'static str,
    pub(super) id: Option<Schema>,
    pub(super) input: Option<Schema>,
    /// The definitions that the `id` and `input` schemas refer to.
    pub(super) definitions: JsonObject,
}

#[derive(Default)]
pub struct Layout {
    /// The argument that names the row.
    pub(super) id: String,
    input: Input,
    /// The arguments that were added for the permission, which the tool's own parameters must not
    /// see.
    added: Vec<String>,
}

#[derive(Default)]
enum Input {
    #[default]
    None,
    Named,
    /// The input's fields are top-level arguments. The listed arguments are not part of it.
    Beside(Vec<String>),
}

impl Layout {
    /// Adds the row's id and the permission's input to the tool's own `schema`.
    ///
    /// A tool without a permit acts on its own arguments, so they must already include everything
    /// that the policy decides on.
    pub(super) fn of(
        needs: Needs,
        schema: &mut JsonObject,
        takes_permit: bool,
    ) -> Result<Self, String> {
        let (own, has_id) = (properties(schema), needs.id.is_some());
        let (mut layout, mut additions) = (Self::default(), Vec::new());
        if let Some(id) = needs.id {
            layout.id = format!("{}_id", needs.resource);
            if !takes_permit && !own.contains(&layout.id) && own.iter().any(|name| name == "id") {
                layout.id = "id".to_owned();
            }
            additions.push(argument(&layout.id, id));
        }
        match needs.input {
            Some(input) if input.get("type").is_some_and(|kind| kind == "object") => {
                let mut input = input.as_object().cloned().unwrap_or_default();
                input.retain(|keyword, _| keyword != "title" && keyword != "description");
                let fields = properties(&input);
                // A tool without a permit acts on its own arguments, so the policy's input is given
                // all of them, unless it refuses unknown fields.
                let is_closed = input.get("additionalProperties") == Some(&Value::Bool(false));
                let mut others = if takes_permit || is_closed { own.clone() } else { Vec::new() };
                others.extend(has_id.then(|| layout.id.clone()));
                others.retain(|name| !fields.contains(name));
                layout.input = Input::Beside(others);
                additions.push(input);
            }
            Some(input) => {
                layout.input = Input::Named;
                additions.push(argument(INPUT, input));
            }
            None => {}
        }
        layout.added =
            additions.iter().flat_map(properties).filter(|name| !own.contains(name)).collect();
        if !takes_permit {
            return match layout.added.first() {
                Some(name) => Err(format!(
                    "its permission is decided on the argument `{name}`, which it does not take; \
                     add that to its parameters, or give it a permit and use `.protect(…)`"
                )),
                None => Ok(layout),
            };
        }
        if !needs.definitions.is_empty() {
            additions.push(JsonObject::from_iter([("$defs".to_owned(), needs.definitions.into())]));
        }
        additions.into_iter().try_for_each(|addition| merge(schema, addition))?;
        Ok(layout)
    }

    /// The row's id, if a string or a number was given.
    pub(super) fn id(&self, arguments: &Value) -> Option<String> {
        match arguments.get(&self.id)? {
            Value::String(id) => Some(id.clone()),
            Value::Number(id) => Some(id.to_string()),
            _ => None,
        }
    }

    pub(super) fn input(&self, arguments: &Value) -> Value {
        match &self.input {
            Input::None => Value::Null,
            Input::Named => arguments.get(INPUT).cloned().unwrap_or_default(),
            Input::Beside(others) => without(arguments, others).into(),
        }
    }

    /// What is left for the tool's own `Parameters`.
    pub(super) fn rest(&self, arguments: &Value) -> JsonObject {
        without(arguments, &self.added)
    }
}

fn without(arguments: &Value, names: &[String]) -> JsonObject {
    let kept =
        arguments.as_object().into_iter().flatten().filter(|(name, _)| !names.contains(name));
    kept.map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn properties(schema: &JsonObject) -> Vec<String> {
    let properties = schema.get("properties").and_then(Value::as_object);
    properties.into_iter().flat_map(JsonObject::keys).cloned().collect()
}

fn argument(name: &str, schema: Schema) -> JsonObject {
    JsonObject::from_iter([
        ("properties".to_owned(), json!({ name: schema })),
        ("required".to_owned(), json!([name])),
    ])
}

fn merge(schema: &mut JsonObject, addition: JsonObject) -> Result<(), String> {
    for (keyword, added) in addition {
        let Some(own) = schema.get_mut(&keyword) else {
            schema.insert(keyword, added);
            continue;
        };
        match (keyword.as_str(), own, added) {
            ("required", Value::Array(own), Value::Array(mut added)) => {
                added.retain(|name| !own.contains(name));
                own.append(&mut added);
            }
            // The tool's own description of an argument is kept.
            ("properties", Value::Object(own), Value::Object(added)) => {
                for (name, property) in added {
                    own.entry(name).or_insert(property);
                }
            }
            ("$defs", Value::Object(own), Value::Object(added)) => {
                for (name, definition) in added {
                    if *own.entry(&name).or_insert_with(|| definition.clone()) != definition {
                        return Err(format!(
                            "its parameters and its input have different types named `{name}`; \
                             rename one with `#[schemars(rename = …)]`"
                        ));
                    }
                }
            }
            (_, own, added) if *own == added => {}
            _ => {
                return Err(format!(
                    "the schemas of its parameters and its input disagree on `{keyword}`; \
                     move its parameters into the input"
                ));
            }
        }
    }
    Ok(())
}
