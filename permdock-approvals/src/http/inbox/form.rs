//! Takes the inbox's forms.

use permdock_core::{Policy, Problem};

use super::page::{Page, problem_with_note};
use super::{Inbox, text};
use crate::handle::RequestError;
use crate::http::body::announced_length;
use crate::http::endpoint::{Endpoint, request_id};
use crate::http::exchange::Exchange;
use crate::http::problems::{invalid, not_found};
use crate::http::reply::Reply;
use crate::request::RequestId;

/// Whether a browser sent a form. A form without `Sec-Fetch-Site` or `Origin` cannot be checked for
/// coming from this site, so it is left to the JSON routes, which refuse its body.
pub(in crate::http) fn is_form(exchange: &impl Exchange) -> bool {
    let essence = exchange.header("content-type").and_then(|it| it.split(|&b| b == b';').next());
    exchange.method() == "POST"
        && exchange.header("sec-fetch-site").or(exchange.header("origin")).is_some()
        && essence.is_some_and(|essence| {
            essence.trim_ascii().eq_ignore_ascii_case(b"application/x-www-form-urlencoded")
        })
}

type Results = Vec<Result<RequestId, RequestError>>;

impl<V: Policy> Inbox<'_, V> {
    pub(in crate::http) async fn submit(
        mut self,
        exchange: &mut impl Exchange,
        endpoint: Endpoint,
    ) -> Result<Reply, Box<Problem>> {
        let limits = self.permdock.shared.http.body_limits;
        let body = limits.read(announced_length(exchange), exchange.body(limits.bytes)).await?;
        let (mut ids, mut note, mut stray) = (Vec::new(), None, None);
        for (name, value) in form_urlencoded::parse(&body) {
            match &*name {
                "id" if endpoint == Endpoint::ApproveEach => {
                    ids.push(value.parse().map_err(|_| not_found())?);
                }
                // A browser sends each line break as CRLF, which would count twice toward the
                // note's limit.
                "note" if note.is_none() => note = Some(value.replace("\r\n", "\n")),
                // The form says whether the inbox's path ends with a slash, which the path that it
                // posts to cannot show.
                "home" if value.strip_suffix('/') == Some(&self.home) => self.home.push('/'),
                "home" => {}
                _ => stray = Some(name),
            }
        }
        let note = note.unwrap_or_default();
        if let Some(name) = stray {
            let problem = invalid(&text::line(&name), "this field is unknown or repeated");
            return Ok(problem_with_note(*problem, self.home, note));
        }
        if endpoint != Endpoint::ApproveEach {
            ids = vec![request_id(exchange).await?];
        }
        let reply = match self.act(endpoint, &ids, note.trim()).await {
            Ok(results) if results.iter().all(Result::is_ok) => Ok(self.back(endpoint, results)),
            Ok(results) => self.refused(&ids, results, &note).await,
            Err(error @ RequestError::Invalid { name: "note", .. }) => {
                self.refused(&ids, vec![Err(error)], &note).await
            }
            Err(error) => Err(self.refuse(error)),
        };
        Ok(reply.unwrap_or_else(|problem| problem_with_note(*problem, self.home, note)))
    }

    async fn act(
        &self,
        endpoint: Endpoint,
        ids: &[RequestId],
        note: &str,
    ) -> Result<Results, RequestError> {
        let Self { permdock, subject, .. } = self;
        let results = match (endpoint, ids) {
            (Endpoint::Approve | Endpoint::ApproveEach, _) => {
                permdock.approve_each(subject, ids, Some(note)).await?
            }
            (Endpoint::Reject, &[id]) => vec![permdock.reject(subject, id, Some(note)).await],
            (Endpoint::Cancel, &[id]) => vec![permdock.cancel(subject, id).await],
            (Endpoint::Repeat, &[id]) => vec![permdock.repeat(subject, id).await],
            _ => return Err(RequestError::NotFound),
        };
        Ok(results.into_iter().map(|result| result.map(|request| request.id)).collect())
    }

    /// A redirect, so that reloading the page sends nothing again.
    fn back(&self, endpoint: Endpoint, results: Results) -> Reply {
        let is_own = matches!(endpoint, Endpoint::Cancel | Endpoint::Repeat);
        let done = results.into_iter().flatten().map(|id| format!("done={id}"));
        let query: Vec<String> =
            is_own.then(|| "view=mine".to_owned()).into_iter().chain(done).collect();
        let location = format!("{}?{}", self.home, query.join("&"));
        let headers = vec![("location", location), ("cache-control", "no-store".to_owned())];
        Reply { status: 303, headers, body: Vec::new() }
    }

    /// The page for a form that was refused in whole or in part. It shows each request as it is
    /// now, with the reason for its refusal, and keeps the note that was typed.
    async fn refused(
        &self,
        ids: &[RequestId],
        results: Results,
        note: &str,
    ) -> Result<Reply, Box<Problem>> {
        let signed = results.iter().flatten().count();
        let errors = ids.iter().zip(results).filter_map(|(id, it)| Some((*id, it.err()?)));
        let (mut reasons, mut first) = (Vec::new(), None);
        for (id, error) in errors {
            let reason = match &error {
                RequestError::Invalid { name, problem } => format!("The {name} {problem}."),
                // An outage's cause is logged and never shown, so it gets the general error page.
                RequestError::Unavailable(_) => return Err(self.refuse(error)),
                error => error.to_string(),
            };
            reasons.push((id, reason));
            first.get_or_insert_with(|| self.refuse(error));
        }
        let problem = first.unwrap_or_else(not_found);
        let cards = async { self.cards(&self.visible(ids).await?).await };
        let mut cards = cards.await.map_err(|error| self.refuse(error))?;
        if cards.is_empty() {
            return Err(problem);
        }
        let (title, error) = if signed == 0 {
            ("Nothing was changed", reasons.first().map(|(_, reason)| reason.clone()))
        } else {
            for card in &mut cards {
                let own = reasons.iter().find(|(id, _)| *id == card.head.id);
                card.error = own.map(|(_, reason)| reason.clone());
            }
            ("Partly signed", Some(format!("You signed {signed} of {} steps.", ids.len())))
        };
        let page = Page { error, typed: note.to_owned(), ..self.page(title, cards) };
        Ok(page.reply(problem.status))
    }
}
