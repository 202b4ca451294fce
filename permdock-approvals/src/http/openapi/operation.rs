//! Adds to an operation whatever the app has not written itself.

use serde_json::Value;
use utoipa::openapi::path::{Operation, Parameter, ParameterIn, Paths};
use utoipa::openapi::request_body::RequestBody;
use utoipa::openapi::schema::{Object, OneOf, SchemaType, Type};
use utoipa::openapi::{Components, Content, Header, Ref, RefOr, Required, Response, Schema};

use super::paths::{Place, slot};
use crate::http::manifest::parameters;
use crate::http::problems::ProblemType;

pub(super) const JSON: &str = "application/json";

pub(super) struct Draft<'a> {
    pub(super) operation: &'a mut Operation,
    /// The parameters that it has, its path's included.
    known: Vec<(ParameterIn, String)>,
}

impl<'a> Draft<'a> {
    pub(super) fn at(paths: &'a mut Paths, place: &Place, components: &Components) -> Option<Self> {
        let item = paths.paths.entry(place.path.clone()).or_default();
        let shared = item.parameters.clone();
        let operation = slot(item, place.method)?.get_or_insert_default();
        let stated = shared.iter().chain(&operation.parameters).flatten();
        let known = stated.filter_map(|parameter| resolve(parameter, components));
        let known = known.map(|known| (known.parameter_in.clone(), known.name.clone())).collect();
        Some(Self { operation, known })
    }

    pub(super) fn extend(&mut self, name: &str, value: impl Into<Value>) {
        self.operation.extensions.get_or_insert_default().insert(name.to_owned(), value.into());
    }

    pub(super) fn title(&mut self, tag: &str, summary: &str) {
        self.operation.tags.get_or_insert_with(|| vec![tag.to_owned()]);
        self.operation.summary.get_or_insert_with(|| summary.to_owned());
    }

    pub(super) fn add_path_parameters(&mut self, path: &str) {
        for (_, name) in parameters(path) {
            self.parameter(ParameterIn::Path, name, Object::with_type(Type::String), None);
        }
    }

    pub(super) fn parameter(
        &mut self,
        place: ParameterIn,
        name: &str,
        schema: Object,
        description: Option<&str>,
    ) {
        let is_same = |known: &str| match place {
            ParameterIn::Header => known.eq_ignore_ascii_case(name),
            _ => known == name,
        };
        if self.known.iter().any(|(at, known)| *at == place && is_same(known)) {
            return;
        }
        let mut parameter = Parameter::new(name);
        parameter.required = required(place == ParameterIn::Path);
        parameter.parameter_in = place.clone();
        parameter.schema = Some(schema.into());
        parameter.description = description.map(str::to_owned);
        self.operation.parameters.get_or_insert_default().push(RefOr::T(parameter));
        self.known.push((place, name.to_owned()));
    }

    /// A JSON body of the named schema, or of any.
    pub(super) fn body(&mut self, schema: Option<&str>, is_required: bool) {
        let anything = || Object::with_type(SchemaType::AnyValue).into();
        let mut body = RequestBody::new();
        body.required = Some(required(is_required));
        let schema = schema.map_or_else(anything, named);
        body.content.insert(JSON.to_owned(), RefOr::T(Content::new(Some(schema))));
        self.operation.request_body.get_or_insert(RefOr::T(body));
    }

    /// Says that the handler has answers too, unless the app has described some.
    pub(super) fn leave_the_rest_to_the_handler(&mut self) {
        let responses = &mut self.operation.responses.responses;
        if responses.is_empty() {
            responses.insert("default".into(), RefOr::T(Response::new("The handler's answer.")));
        }
    }

    pub(super) fn respond(
        &mut self,
        status: u16,
        description: &str,
        media_type: &str,
        schema: RefOr<Schema>,
    ) {
        if let Some(response) = self.response(status) {
            if response.description.is_empty() {
                description.clone_into(&mut response.description);
            }
            let content = RefOr::T(Content::new(Some(schema)));
            response.content.entry(media_type.to_owned()).or_insert(content);
        }
    }

    /// Adds a response for each status among `problems`. Those of one status must be adjacent.
    pub(super) fn refuse(&mut self, problems: &[ProblemType]) {
        let definitions = Vec::from_iter(problems.iter().map(|kind| kind.definition()));
        for group in definitions.chunk_by(|one, next| one.status == next.status) {
            let schema = match group {
                [only] => named(only.schema),
                several => {
                    let mut one_of = OneOf::new();
                    one_of.items = several.iter().map(|problem| named(problem.schema)).collect();
                    RefOr::T(Schema::OneOf(one_of))
                }
            };
            self.fail(group[0].status, "application/problem+json", schema);
        }
    }

    pub(super) fn fail(&mut self, status: u16, media_type: &str, schema: RefOr<Schema>) {
        let description = match status {
            400 => "The input is not valid.",
            401 => "The caller must sign in.",
            403 => "The caller may not do this, or not yet.",
            404 => "There is nothing here that the caller can see.",
            408 => "The body took too long to arrive.",
            409 => "The request's state does not allow this.",
            413 => "The body is too large.",
            429 => "A quota is used up, or too many requests are waiting for approval.",
            _ => "Something that authorization depends on is down.",
        };
        self.respond(status, description, media_type, schema);
        match status {
            401 => self.header(status, "WWW-Authenticate", "How to sign in."),
            429 => self.header(status, "Retry-After", "The seconds to wait."),
            _ => {}
        }
    }

    pub(super) fn header(&mut self, status: u16, name: &str, description: &str) {
        if let Some(response) = self.response(status)
            && !response.headers.keys().any(|known| known.eq_ignore_ascii_case(name))
        {
            let mut header = Header::new(Object::with_type(Type::String));
            header.description = Some(description.to_owned());
            response.headers.insert(name.to_owned(), RefOr::T(header));
        }
    }

    /// The response for a status, added if it is missing. `None` if it is a `$ref`, which must not
    /// be edited since other operations share its target.
    fn response(&mut self, status: u16) -> Option<&mut Response> {
        let response = self.operation.responses.responses.entry(status.to_string());
        match response.or_insert_with(|| RefOr::T(Response::default())) {
            RefOr::T(response) => Some(response),
            RefOr::Ref(_) => None,
        }
    }
}

pub(super) fn named(schema: &str) -> RefOr<Schema> {
    Ref::from_schema_name(schema).into()
}

pub(super) fn text() -> RefOr<Schema> {
    Object::with_type(Type::String).into()
}

fn required(is_required: bool) -> Required {
    if is_required { Required::True } else { Required::False }
}

fn resolve<'a>(parameter: &'a RefOr<Parameter>, known: &'a Components) -> Option<&'a Parameter> {
    let target = match parameter {
        RefOr::Ref(to) => known.parameters.get(to.ref_location.rsplit('/').next()?)?,
        RefOr::T(_) => parameter,
    };
    match target {
        RefOr::T(parameter) => Some(parameter),
        RefOr::Ref(_) => None,
    }
}
