//! Chooses what a page shows.

use permdock_core::{Policy, Problem};

use super::card::{Card, title};
use super::page::{Page, Tab};
use super::{Inbox, text};
use crate::handle::{Paging, RequestError};
use crate::http::query::{paging, parameter};
use crate::http::reply::Reply;
use crate::request::{Request, RequestId, Status};

const PAGE_SIZE: u32 = 20;
/// The most outcomes that a page reports, which is as many requests as one form can answer.
const MAX_OUTCOMES: usize = 100;

impl<V: Policy> Inbox<'_, V> {
    pub(in crate::http) async fn show(&self, query: &str) -> Result<Reply, Box<Problem>> {
        let page = match parameter(query, "request") {
            Some(id) => self.one(&id).await,
            None => self.list(query).await,
        };
        page.map(|page| page.reply(200)).map_err(|error| self.refuse(error))
    }

    async fn one(&self, id: &str) -> Result<Page, RequestError> {
        let id = id.parse().or(Err(RequestError::NotFound))?;
        let request = self.permdock.request(self.subject, id).await?;
        Ok(self.page("Request", self.cards(&[request]).await?))
    }

    async fn list(&self, query: &str) -> Result<Page, RequestError> {
        let asked = paging(query)?;
        let limit = parameter(query, "limit").map_or(PAGE_SIZE, |_| asked.limit);
        let is_mine = parameter(query, "view").is_some_and(|view| view == "mine");
        let paging = Paging { limit, cursor: asked.cursor, newest_first: is_mine };
        let (tab, title, view, found) = if is_mine {
            let found = self.permdock.mine(self.subject, paging).await?;
            (Tab::Mine, "My requests", "view=mine&", found)
        } else {
            let found = self.permdock.pending(self.subject, paging).await?;
            (Tab::Waiting, "Waiting for you", "", found)
        };
        let done = form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| name == "done");
        let done: Vec<RequestId> =
            done.filter_map(|(_, id)| id.parse().ok()).take(MAX_OUTCOMES).collect();
        Ok(Page {
            tab,
            outcomes: self.outcomes(&done).await?,
            is_later_page: paging.cursor.is_some(),
            next: found.next.map(|cursor| format!("{view}limit={limit}&cursor={cursor}")),
            ..self.page(title, self.cards(&found.items).await?)
        })
    }

    pub(super) fn page(&self, title: &'static str, cards: Vec<Card>) -> Page {
        let plan = |card: &Card| card.plan.as_ref().map(|(id, _)| id.clone());
        let mut groups: Vec<Vec<Card>> = Vec::new();
        for card in cards {
            let own = plan(&card);
            match groups.iter_mut().find(|it| own.is_some() && it.first().and_then(plan) == own) {
                Some(group) => group.push(card),
                None => groups.push(vec![card]),
            }
        }
        for group in &mut groups {
            group.sort_by_key(|card| card.plan.as_ref().map(|(_, step)| *step));
        }
        let viewer = self.subject.identity().map(|identity| match &identity.tenant {
            Some(tenant) => text::line(&format!("{} · {tenant}", identity.label())),
            None => text::line(&identity.label()),
        });
        Page { home: self.home.clone(), title, viewer, groups, ..Page::default() }
    }

    /// The requests among `ids` that this person may see. If there are several, large ones are
    /// previews.
    pub(super) async fn visible(&self, ids: &[RequestId]) -> Result<Vec<Request>, RequestError> {
        let mut requests = Vec::new();
        for &id in ids {
            match self.permdock.request(self.subject, id).await {
                Err(RequestError::NotFound) => {}
                found if ids.len() > 1 => requests.push(found?.previewed()),
                found => requests.push(found?),
            }
        }
        Ok(requests)
    }

    /// Says what became of the requests that a form just answered. It reads their stored state, so
    /// that a made-up link cannot claim a verdict.
    async fn outcomes(&self, ids: &[RequestId]) -> Result<Vec<String>, RequestError> {
        let me = self.subject.identity().ok_or(RequestError::Anonymous)?;
        let outcome = |request: &Request| {
            let signed =
                request.approvals.iter().any(|it| it.by == me.id && it.issuer == me.issuer);
            let title = title(request);
            match request.status {
                Status::Pending if signed => {
                    format!("You signed “{title}”. It needs more approvals.")
                }
                Status::Pending => format!("“{title}” is waiting for approval."),
                status => format!("“{title}” is {status}."),
            }
        };
        Ok(self.visible(ids).await?.iter().map(outcome).collect())
    }
}
