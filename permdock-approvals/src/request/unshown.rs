//! Names the parts of a call that approvers are not shown, and never keeps their values.

use std::collections::BTreeSet;

use permdock_core::engine::Proposal;
use serde_json::Value;

use crate::secrets::{is_secret_name, names_a_secret, secrets_in_url};

const MOST_NAMES: usize = 50;
const DEEPEST: usize = 4;
const LONGEST_NAME: usize = 40;
const MOST_DIGITS: usize = 4;

/// The JSON that a call carries, beside what is shown of it.
pub(super) struct Members<'a> {
    proposal: &'a Proposal,
    /// The input as it was sent, or as it serialises for a call in process.
    input: Option<Value>,
    /// The input as it serialises.
    typed: Option<Value>,
    /// A tool's arguments, or a JSON body, which may hold more than the input.
    around: Option<Value>,
    fields: Vec<Field<'a>>,
}

/// A shown field of the input.
struct Field<'a> {
    name: &'a str,
    value: &'a Value,
    /// `value` parsed as JSON, if it is text. A value is shown as text when it has a number that
    /// JSON readers would round.
    parsed: Option<Value>,
}

/// Collects names down to one depth.
struct Names {
    found: BTreeSet<String>,
    deepest: usize,
}

impl<'a> Members<'a> {
    pub(super) fn of(proposal: &'a Proposal) -> Self {
        let carried = &proposal.carried;
        // JSON that is nested too deeply to parse is treated as having no members, so it is named
        // as a whole.
        let parse = |json: &[u8]| serde_json::from_slice(json).unwrap_or(Value::Null);
        let typed = carried.typed_input.as_deref().map(parse);
        let sent = carried.sent_input.as_deref().filter(|_| typed.is_some()).map(parse);
        let around = carried.extra("arguments").or(carried.extra("json")).map(parse);
        let fields = proposal.summary.iter().filter_map(|(label, value)| {
            // In a row action, a label without `input.` names a field of the row and not of the
            // input.
            let name = label.strip_prefix("input.").or(proposal.row.is_none().then_some(label))?;
            let parsed = value.as_str().and_then(|text| serde_json::from_str(text).ok());
            Some(Field { name, value, parsed })
        });
        let input = sent.or_else(|| typed.clone());
        Self { proposal, input, typed, around, fields: fields.collect() }
    }

    /// Whether any member, at any depth and shown or not, has the name of a secret.
    pub(super) fn has_secret(&self) -> bool {
        let carried = &self.proposal.carried;
        let body = carried.extra("body").or(carried.extra("multipart"));
        let in_body = body.is_some_and(|body| match serde_json::from_slice(body) {
            Ok(json) => names_a_secret(&json),
            Err(_) => form_has_secret(&String::from_utf8_lossy(body)),
        });
        in_body
            || [&self.input, &self.typed, &self.around].into_iter().flatten().any(names_a_secret)
    }

    /// The sorted names of what approvers are not shown. If there are too many, an outer name
    /// stands for those inside it.
    pub(super) fn unshown(&self) -> Vec<String> {
        let mut names = self.down_to(1);
        for deepest in 2..=DEEPEST {
            match self.down_to(deepest) {
                deeper if deeper.len() <= MOST_NAMES => names = deeper,
                _ => break,
            }
        }
        let more = names.len().saturating_sub(MOST_NAMES);
        let more = (more > 0).then(|| format!("and {more} more"));
        names.into_iter().take(MOST_NAMES).chain(more).collect()
    }

    fn down_to(&self, deepest: usize) -> BTreeSet<String> {
        let mut names = Names { found: BTreeSet::new(), deepest };
        match &self.input {
            Some(_) if self.proposal.carried.is_gated => self.of_gate(&mut names),
            Some(Value::Object(members)) => {
                for (key, value) in members {
                    names.add(name(key).to_owned(), value, self.shown(key, value), 1);
                }
            }
            Some(_) => _ = names.found.insert("input".to_owned()),
            None => {}
        }
        match &self.around {
            Some(Value::Object(members)) => {
                for (key, value) in members.iter().filter(|(key, value)| !self.is_known(key, value))
                {
                    names.add(name(key).to_owned(), value, None, 1);
                }
            }
            Some(_) => _ = names.found.insert("body".to_owned()),
            None => {}
        }
        // Any other bound part of the call is some form of body, so it is listed as `body`.
        let is_accounted_for = |extra: &str| {
            extra.starts_with("path:")
                || matches!(extra, "query" | "target" | "tool" | "arguments" | "json" | "form")
        };
        if !self.proposal.carried.extras.iter().all(|(extra, _)| is_accounted_for(extra)) {
            names.found.insert("body".to_owned());
        }
        names.found
    }

    /// Adds the unshown parts of a call to the gate. Showing either `summary` or `arguments` shows
    /// the tool's whole input.
    fn of_gate(&self, names: &mut Names) {
        let is_shown = |field: &str| self.shown_as(field).next().is_some();
        let is_set = |field: &str| self.typed.as_ref().is_some_and(|call| !call[field].is_null());
        let fields = ["tool", "resource", "workspace"].into_iter();
        names.found.extend(fields.filter(|it| is_set(it) && !is_shown(it)).map(str::to_owned));
        if !is_shown("summary") && !is_shown("arguments") {
            names.found.insert("input".to_owned());
        }
    }

    /// The shown value of an input's member. The value must agree as well as the name, or an
    /// ignored `Amount` would pass for `amount`.
    fn shown(&self, key: &str, sent: &Value) -> Option<&'a Value> {
        let typed = self.typed.as_ref().and_then(|typed| typed.get(key));
        let field = self.shown_as(key).find(|field| {
            let agrees = |value| value == field.value || Some(value) == field.parsed.as_ref();
            agrees(sent) || typed.is_some_and(agrees)
        });
        field.map(|field| field.value)
    }

    /// The shown fields that serde's `rename_all` could spell as `key`.
    fn shown_as(&self, key: &str) -> impl Iterator<Item = &Field<'a>> {
        fn letters(name: &str) -> impl Iterator<Item = char> {
            name.chars().filter(|c| !matches!(c, '_' | '-')).flat_map(char::to_lowercase)
        }
        self.fields.iter().filter(move |field| letters(field.name).eq(letters(key)))
    }

    /// Whether a member beside the input is the input, a part of it, or the row's id.
    fn is_known(&self, key: &str, value: &Value) -> bool {
        let Proposal { row, resource, .. } = self.proposal;
        let names_row = key == "id" || key.strip_suffix("_id") == Some(resource);
        let id = || value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        names_row && *row == Some(id())
            || self.input.as_ref().is_some_and(|input| {
                input.get(key) == Some(value) || key == "input" && input == value
            })
    }
}

impl Names {
    /// Adds the parts of `sent` that `shown` lacks.
    fn add(&mut self, path: String, sent: &Value, shown: Option<&Value>, depth: usize) {
        let is_deepest = depth >= self.deepest;
        match (sent, shown) {
            (Value::Object(members), None | Some(Value::Object(_)))
                if !is_deepest && !members.is_empty() =>
            {
                for (key, value) in members {
                    let shown = shown.and_then(|shown| shown.get(key));
                    self.add(format!("{path}.{}", name(key)), value, shown, depth + 1);
                }
            }
            (Value::Array(items), None | Some(Value::Array(_)))
                if !is_deepest && items.iter().any(Value::is_object) =>
            {
                for (position, item) in items.iter().enumerate() {
                    let shown = shown.and_then(|shown| shown.get(position));
                    self.add(format!("{path}[]"), item, shown, depth);
                }
            }
            (_, None) => _ = self.found.insert(path),
            (_, Some(shown)) if lacks_some(shown, sent) => _ = self.found.insert(path + ".*"),
            (_, Some(_)) => {}
        }
    }
}

/// Whether `sent` has a member that the typed value ignored, and so `shown` does not have.
fn lacks_some(shown: &Value, sent: &Value) -> bool {
    match (shown, sent) {
        (Value::Object(shown), Value::Object(sent)) => (sent.iter())
            .any(|(key, sent)| shown.get(key).is_none_or(|shown| lacks_some(shown, sent))),
        (Value::Array(shown), Value::Array(sent)) => {
            shown.iter().zip(sent).any(|(shown, sent)| lacks_some(shown, sent))
        }
        _ => false,
    }
}

/// The name under which a member is listed. A map's keys can be data, such as addresses or card
/// numbers, so anything but a plain word becomes `*`.
fn name(key: &str) -> &str {
    let is_word = (1..=LONGEST_NAME).contains(&key.len())
        && !key.starts_with(char::is_numeric)
        && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '$'))
        && key.matches(char::is_numeric).count() <= MOST_DIGITS;
    if is_word { key } else { "*" }
}

/// Whether a form, URL-encoded or multipart, has a field with the name of a secret.
fn form_has_secret(form: &str) -> bool {
    let mut parts = form.split("name=\"").skip(1).filter_map(|rest| rest.split_once('"'));
    parts.any(|(name, _)| is_secret_name(name)) || !secrets_in_url(&format!("?{form}")).is_empty()
}
