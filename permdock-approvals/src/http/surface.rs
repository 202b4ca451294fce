//! The two ends of the flow, for a route that `permdock-agents` decides in between.

use permdock_core::{Permission, Policy, Subject};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::arguments::presented;
use super::exchange::Exchange;
use super::flow::authenticate;
use super::input::read_json;
use super::problems::{self, Refused};
use super::reply::Reply;
use crate::handle::{PermDock, Presented};
use crate::refusal::Refusal;

pub struct Received<V: Policy, T> {
    pub subject: Subject<V>,
    pub body: T,
    /// The body in canonical form.
    pub sent: Vec<u8>,
    pub presented: Presented,
}

/// Refuses a caller whom no allow of `P` could match, and then reads the body.
pub async fn receive<P: Permission, T: DeserializeOwned, X: Exchange<Policy = P::Policy>>(
    permdock: &PermDock<P::Policy>,
    exchange: &mut X,
) -> Result<Received<P::Policy, T>, Box<Reply>> {
    let shared = &permdock.shared;
    let attempt = async {
        shared
            .asking_layers
            .refuse_inside(P::KEY, || exchange.asking_layer())
            .map_err(problems::misconfigured)?;
        let subject = authenticate(permdock, exchange).await.map_err(problems::unavailable)?;
        let admitted = permdock.admit(permdock.call::<P>(&subject), X::ADAPTER).await;
        admitted.map_err(|refusal| problems::refusal(refusal, &shared.challenge))?;
        let (body, sent) = read_json(exchange, shared.body_limits, None).await?;
        Ok(Received { subject, body, sent, presented: presented(exchange) })
    };
    attempt.await.map_err(|problem: Refused| Box::new(Reply::problem(*problem, exchange.path())))
}

pub fn answer<V: Policy>(
    permdock: &PermDock<V>,
    path: &str,
    result: Result<impl Serialize, Refusal>,
) -> Reply {
    match result {
        Ok(value) => Reply::json(200, &value),
        Err(refusal) => {
            Reply::problem(*problems::refusal(refusal, &permdock.shared.challenge), path)
        }
    }
}
