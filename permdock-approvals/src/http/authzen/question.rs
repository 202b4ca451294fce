//! Reads an AuthZEN request.
//!
//! It does not derive `Deserialize`, which would accept an array in place of an object. Also, a
//! wrong type must fail the whole batch, while a missing member must fail only its item.

use permdock_core::Problem;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::http::problems::invalid;

/// What one evaluation states, before defaults apply.
#[derive(Clone, Copy)]
pub(super) struct Question<'a> {
    subject: Option<Node<'a>>,
    action: Option<Node<'a>>,
    resource: Option<Node<'a>>,
    context: Option<Node<'a>>,
}

/// A subject or a resource, with the context that it was named in.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Named<'a> {
    /// `subject` or `resource`.
    pub(super) part: &'static str,
    pub(super) kind: &'a str,
    pub(super) id: &'a str,
    pub(super) properties: Option<&'a Value>,
    pub(super) context: Option<&'a Value>,
}

/// A JSON object whose known members have the right types.
type Node<'a> = &'a Value;

impl<'a> Question<'a> {
    /// `at` is the path to `object`, for messages.
    pub(super) fn read(object: &'a Value, at: &str) -> Result<Self, Box<Problem>> {
        let part = |name: &str, strings: &[&str]| {
            let Some(part) = typed(object, at, name, Value::is_object, "an object")? else {
                return Ok(None);
            };
            let at = format!("{at}{name}.");
            for string in strings {
                typed(part, &at, string, Value::is_string, "a string")?;
            }
            typed(part, &at, "properties", Value::is_object, "an object").map(|_| Some(part))
        };
        Ok(Self {
            subject: part("subject", &["type", "id"])?,
            action: part("action", &["name"])?,
            resource: part("resource", &["type", "id"])?,
            context: typed(object, at, "context", Value::is_object, "an object")?,
        })
    }

    /// Fills in the parts that an item lacks from the batch's defaults. Parts are never merged.
    fn or(self, defaults: Self) -> Self {
        Self {
            subject: self.subject.or(defaults.subject),
            action: self.action.or(defaults.action),
            resource: self.resource.or(defaults.resource),
            context: self.context.or(defaults.context),
        }
    }

    pub(super) fn subject(&self) -> Result<Named<'a>, Box<Problem>> {
        self.named("subject", self.subject)
    }

    pub(super) fn resource(&self) -> Result<Named<'a>, Box<Problem>> {
        self.named("resource", self.resource)
    }

    /// Its name and its properties.
    pub(super) fn action(&self) -> Result<(&'a str, Option<&'a Value>), Box<Problem>> {
        let action = self.action.ok_or_else(|| missing("action"))?;
        Ok((required(action, "action", "name")?, member(action, "properties")))
    }

    fn named(&self, part: &'static str, node: Option<Node<'a>>) -> Result<Named<'a>, Box<Problem>> {
        let node = node.ok_or_else(|| missing(part))?;
        Ok(Named {
            part,
            kind: required(node, part, "type")?,
            id: required(node, part, "id")?,
            properties: member(node, "properties"),
            context: self.context,
        })
    }
}

/// The items of a request to `evaluations`.
pub(super) struct Batch<'a> {
    pub(super) questions: Vec<Question<'a>>,
    /// The decision after which the rest go unanswered.
    pub(super) stop_at: Option<bool>,
}

impl<'a> Batch<'a> {
    pub(super) fn read(
        body: &'a Value,
        defaults: Question<'a>,
        most: usize,
    ) -> Result<Self, Box<Problem>> {
        let options = typed(body, "", "options", Value::is_object, "an object")?;
        let semantic = options.and_then(|options| member(options, "evaluations_semantic"));
        let stop_at = match semantic.map(Value::as_str) {
            None | Some(Some("execute_all")) => None,
            Some(Some("deny_on_first_deny")) => Some(false),
            Some(Some("permit_on_first_permit")) => Some(true),
            Some(_) => {
                return Err(invalid(
                    "options.evaluations_semantic",
                    "it must be `execute_all`, `deny_on_first_deny` or `permit_on_first_permit`",
                ));
            }
        };
        let items = typed(body, "", "evaluations", Value::is_array, "an array")?;
        let items = items.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        if items.len() > most {
            return Err(invalid("evaluations", &format!("send at most {most} at a time")));
        }
        let questions = items.iter().enumerate().map(|(position, item)| {
            let at = format!("evaluations[{position}]");
            match item.is_object() {
                true => Ok(Question::read(item, &format!("{at}."))?.or(defaults)),
                false => Err(invalid(&at, "it must be an object")),
            }
        });
        Ok(Self { questions: questions.collect::<Result<_, _>>()?, stop_at })
    }
}

/// An object as one of the app's types. A missing one reads as `{}`.
pub(super) fn parse<T: DeserializeOwned>(
    object: Option<&Value>,
    at: &str,
) -> Result<T, Box<Problem>> {
    let empty = Value::Object(Default::default());
    serde_path_to_error::deserialize(object.unwrap_or(&empty)).map_err(|error| {
        let path = match error.path().iter().len() {
            0 => at.to_owned(),
            _ => format!("{at}.{}", error.path()),
        };
        invalid(&path, &error.inner().to_string())
    })
}

/// A member of an object. `null` counts as missing, since some clients write it that way.
fn member<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    object.get(name).filter(|value| !value.is_null())
}

fn typed<'a>(
    object: &'a Value,
    at: &str,
    name: &str,
    fits: fn(&Value) -> bool,
    kind: &str,
) -> Result<Option<&'a Value>, Box<Problem>> {
    match member(object, name) {
        Some(value) if !fits(value) => {
            Err(invalid(&format!("{at}{name}"), &format!("it must be {kind}")))
        }
        found => Ok(found),
    }
}

fn required<'a>(node: Node<'a>, part: &str, name: &str) -> Result<&'a str, Box<Problem>> {
    node.get(name).and_then(Value::as_str).ok_or_else(|| missing(&format!("{part}.{name}")))
}

fn missing(path: &str) -> Box<Problem> {
    invalid(path, "it is required")
}
