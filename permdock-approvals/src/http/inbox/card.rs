//! One request, as one person sees it.

use jiff::Timestamp;
use permdock_core::Policy;

use super::Inbox;
use super::progress::{self, Signed, Stage};
use super::text::{self, Field, Moment};
use crate::handle::{Paging, Purpose, RequestError};
use crate::request::{Ballot, Person, Request, RequestId, Status};
use crate::store::Selection;

const EARLIER_SHOWN: u32 = 5;
/// A request is marked as ending soon once it has fewer than this many seconds left.
const SOON: i64 = 300;

/// What names a request in a list.
pub(super) struct Heading {
    pub(super) id: RequestId,
    pub(super) title: String,
    pub(super) state: &'static str,
    pub(super) asker: String,
    pub(super) asked: Moment,
    pub(super) fields: Vec<(String, String)>,
}

impl Heading {
    fn of(request: &Request, now: Timestamp) -> Self {
        let fields = request.summary.iter();
        Self {
            id: request.id,
            title: title(request),
            state: if request.consumed_at.is_some() { "used" } else { request.status.as_str() },
            asker: text::line(&request.subject.principal.label()),
            asked: Moment::of(request.created_at, now),
            fields: fields.map(|(name, value)| (text::label(name), text::glimpse(value))).collect(),
        }
    }
}

/// A request that looks like the card's own.
pub(super) struct Twin {
    pub(super) id: RequestId,
    pub(super) asked: Moment,
    pub(super) outcome: String,
    pub(super) has_run: bool,
}

pub(super) struct Card {
    pub(super) head: Heading,
    pub(super) permission: String,
    /// The kind and the id of the agent that made the call, if one did.
    pub(super) actor: Option<(String, String)>,
    pub(super) plan: Option<(String, u32)>,
    pub(super) fields: Vec<Field>,
    pub(super) address: Option<String>,
    pub(super) tool: Option<String>,
    pub(super) unshown: Vec<String>,
    pub(super) is_preview: bool,
    /// The labels of the values that were cut when it was stored.
    pub(super) cut: Vec<String>,
    pub(super) twins: Vec<Twin>,
    pub(super) repeats: Option<RequestId>,
    pub(super) time_left: Option<String>,
    pub(super) ends_soon: bool,
    pub(super) stages: Vec<Stage>,
    pub(super) other_signatures: Vec<Signed>,
    pub(super) ending: Option<String>,
    pub(super) ending_note: String,
    pub(super) earlier: Vec<Heading>,
    pub(super) has_more_earlier: bool,
    pub(super) may_answer: bool,
    /// Why this person may not answer it, while it is pending.
    pub(super) obstacle: Option<String>,
    pub(super) may_cancel: bool,
    pub(super) may_repeat: bool,
    /// Why the form that was just sent was refused.
    pub(super) error: Option<String>,
}

impl Card {
    /// Whether to offer the approve button. It is withheld if the card lacks any part of a shown
    /// value.
    pub(super) fn may_approve(&self) -> bool {
        self.may_answer && !self.is_preview && self.cut.is_empty()
    }
}

impl<V: Policy> Inbox<'_, V> {
    pub(super) async fn cards(&self, requests: &[Request]) -> Result<Vec<Card>, RequestError> {
        let people = |purpose| self.permdock.shared.people(self.subject, requests, purpose);
        let people = match people(Purpose::Answering).await {
            // If the relation source is down, requesters can still see and cancel their own
            // requests.
            Err(RequestError::Unavailable(_)) => people(Purpose::Reading).await,
            known => known,
        }?;
        let mut cards = Vec::new();
        for (request, person) in requests.iter().zip(&people) {
            cards.push(self.card(request, person).await?);
        }
        Ok(cards)
    }

    async fn card(&self, request: &Request, person: &Person) -> Result<Card, RequestError> {
        let shared = &self.permdock.shared;
        let now = shared.ledger.now();
        let (mut earlier, mut has_more_earlier) = (Vec::new(), false);
        if let Some(row) = request.row_key() {
            let before =
                Paging { limit: EARLIER_SHOWN, cursor: Some(request.id), newest_first: true };
            let page = |purpose| {
                shared.page(
                    Selection::Row(&row),
                    before,
                    self.subject,
                    purpose,
                    Request::is_visible_to,
                )
            };
            let page = match page(Purpose::Reading).await {
                Err(RequestError::Unavailable(_)) if person.made(request) => {
                    page(Purpose::Listing).await
                }
                known => known,
            }?;
            earlier = page.items.iter().map(|request| Heading::of(request, now)).collect();
            has_more_earlier = page.next.is_some();
        }
        let obstacle = request.answered(Ballot::APPROVE, person, now).err();
        let is_own = person.made(request);
        let is_pending = request.status == Status::Pending;
        let left = request.expires_at.duration_since(now).as_secs();
        let (stages, other_signatures) = progress::of(request, now);
        let actor = request.subject.actor.as_ref();
        let fields = request.summary.iter();
        let twins = request.similar.iter().map(|other| Twin {
            id: other.id,
            asked: Moment::of(other.created_at, now),
            outcome: text::line(&other.outcome()),
            has_run: other.consumed_at.is_some(),
        });
        Ok(Card {
            head: Heading::of(request, now),
            permission: text::line(&request.permission),
            actor: actor.map(|actor| (text::line(&actor.kind), text::line(&actor.id))),
            plan: request.plan.as_ref().map(|plan| (plan.id.clone(), plan.step)),
            fields: fields.map(|(name, value)| Field::of(name, &text::value(value))).collect(),
            address: request.address.as_deref().map(text::line),
            tool: request.tool.as_deref().map(text::line),
            unshown: request.unshown.iter().map(|name| text::line(name)).collect(),
            is_preview: request.preview,
            cut: request.cut.iter().map(|name| text::label(name)).collect(),
            twins: twins.collect(),
            repeats: request.repeats,
            time_left: request.is_open().then(|| text::span(left)),
            ends_soon: left < SOON,
            stages,
            other_signatures,
            ending: ending(request, now),
            // The last approver's note is already beside their signature.
            ending_note: text::note(
                request
                    .note
                    .as_deref()
                    .filter(|_| matches!(request.status, Status::Rejected | Status::Cancelled)),
            ),
            earlier,
            has_more_earlier,
            may_answer: obstacle.is_none(),
            obstacle: obstacle
                .filter(|_| is_pending)
                .map(|why| RequestError::from(why).to_string()),
            may_cancel: is_own && request.is_open(),
            may_repeat: is_own && request.is_repeatable(),
            error: None,
        })
    }
}

/// Reads `Release payout 7`.
pub(super) fn title(request: &Request) -> String {
    let action = request.permission.rsplit('.').next().unwrap_or_default();
    let title = text::label(&format!("{action} {}", request.resource.kind));
    let title = match &request.resource.id {
        Some(id) => format!("{title} {}", text::line(id)),
        None => title,
    };
    match request.checks.len() {
        ..=1 => title,
        checks => format!("{title} and {} more", checks - 1),
    }
}

fn ending(request: &Request, now: Timestamp) -> Option<String> {
    let ago = |then| Moment::of(then, now).ago;
    let by = request.resolver().map(|person| format!(" by {}", text::line(&person)));
    let rule = request.vouched.as_ref().map(|rule| format!(" under “{}”", text::line(rule)));
    let (by, rule) = (by.unwrap_or_default(), rule.unwrap_or_default());
    let when = ago(request.resolved_at.unwrap_or(request.created_at));
    Some(match (request.status, request.consumed_at) {
        (Status::Pending, _) => return None,
        (_, Some(used)) => format!("Approved{rule}, and used {}.", ago(used)),
        (Status::Approved, _) => {
            format!("Approved{rule} {when}. It runs when the call is retried.")
        }
        (Status::Rejected, _) => format!("Rejected{by}{rule} {when}."),
        (Status::Cancelled, _) => format!("Cancelled{by} {when}."),
        (Status::Expired, _) => format!("Expired {}. Nothing ran.", ago(request.expires_at)),
    })
}
