//! The steps of one approval.

use permdock_approvals::{PermDock, Refusal, Request};
use permdock_core::Token;

use crate::Result;
use crate::payouts::{All, Role, member, numbered_in, payout};

pub const ALICE: Caller = Caller { org: "acme", name: "alice" };

/// A clerk, whose releases Bob of the same tenant approves.
#[derive(Clone, Copy)]
pub struct Caller {
    pub org: &'static str,
    pub name: &'static str,
}

impl Caller {
    pub async fn ask(self, permdock: &PermDock<All>, id: u64) -> Result<Box<Request>> {
        let (clerk, row) = (member(self.org, self.name, Role::Clerk), numbered_in(self.org, id));
        match permdock.enforce(&clerk, payout::Release, &row).await {
            Err(Refusal::ApprovalRequired(request)) => Ok(request),
            _ => Err("a release should need approval".into()),
        }
    }

    pub async fn approved(self, permdock: &PermDock<All>, id: u64) -> Result<(u64, Token)> {
        let request = self.ask(permdock, id).await?;
        permdock.approve(&member(self.org, "bob", Role::Finance), request.id, None).await?;
        Ok((id, request.token))
    }

    pub async fn resume(self, permdock: &PermDock<All>, (id, token): (u64, Token)) -> Result {
        let (clerk, row) = (member(self.org, self.name, Role::Clerk), numbered_in(self.org, id));
        permdock.resume(&clerk, payout::Release, &row, token).await?;
        Ok(())
    }

    pub async fn cycle(self, permdock: &PermDock<All>, id: u64) -> Result {
        self.resume(permdock, self.approved(permdock, id).await?).await
    }
}
