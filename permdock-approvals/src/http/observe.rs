//! Brings a request that is only observed to the flow.

use permdock_core::Permission;
use permdock_core::engine::{has_input, has_row};
use serde::de::DeserializeOwned;

use super::body::announced_length;
use super::exchange::Exchange;
use super::input::Posted;
use super::protect::locate;
use super::tape::{Chunks, Tape};
use crate::flow::{Fetch, Watching, authenticate, could_use};
use crate::handle::PermDock;

/// Decides `P` on a request, and never fails. The declared input is read from `body`, which the
/// handler then reads as if nothing had.
pub async fn observe<P, X, State>(
    permdock: &PermDock<P::Policy>,
    exchange: &mut X,
    body: Option<Tape<impl Chunks>>,
) -> Watching
where
    P: Permission<Input: DeserializeOwned, Shape: Fetch<P, X, State>>,
    X: Exchange<Policy = P::Policy>,
{
    let decided = async {
        let subject = authenticate(permdock, exchange.subject()).await?;
        let mut input = (None, None);
        if let Some(body) = body.filter(|_| has_input::<P>() && could_use::<P>(permdock, &subject))
        {
            body.keep(permdock);
            let bytes = permdock
                .shared
                .http
                .body_limits
                .read(announced_length(exchange), body.whole())
                .await?;
            let (posted, sent) = Posted::of(exchange, bytes).await?;
            input = (Some(posted.parse()?), Some(sent));
        }
        let mut loader = None;
        if const { has_row::<P>() } {
            loader = locate::<P, X, State>(exchange, &subject).await?.0;
        }
        permdock.observe::<P>(&subject, loader, input, X::ADAPTER).await
    };
    Watching::new(&permdock.shared, P::KEY, decided.await)
}

/// Records the decision, with what the handler's status says of the old code's verdict.
pub fn conclude(watching: Watching, status: u16) {
    if matches!(status, 200..300 | 401 | 403 | 404) {
        watching.observed.old_code_allows(status < 300);
    }
}
