//! How far a request has come through its stages.

use jiff::Timestamp;
use permdock_core::Signers;

use super::text::{self, Moment};
use crate::request::{Request, Signature, Status};

/// The most pips to draw for a stage. Past this, only the count shows the rest.
const MAX_PIPS: usize = 10;

pub(super) struct Stage {
    pub(super) who: String,
    pub(super) quorum: usize,
    /// One for each signature that the stage needs: whether it has been given.
    pub(super) pips: Vec<bool>,
    pub(super) signatures: Vec<Signed>,
    pub(super) remarks: Vec<String>,
}

pub(super) struct Signed {
    pub(super) by: String,
    pub(super) at: Moment,
    pub(super) note: String,
    pub(super) remark: &'static str,
}

impl Signed {
    fn of(signature: &Signature, remark: &'static str, now: Timestamp) -> Self {
        Self {
            by: text::line(&signature.signer()),
            at: Moment::of(signature.at, now),
            note: text::note(signature.note.as_deref()),
            remark,
        }
    }
}

/// The stages, and the signatures that count toward none of them.
pub(super) fn of(request: &Request, now: Timestamp) -> (Vec<Stage>, Vec<Signed>) {
    let seating = request.seating();
    let age = now.duration_since(request.created_at).as_secs();
    let states = seating.open.iter().zip(&seating.full);
    let stages = request.approvers.stages.iter().zip(states).enumerate();
    let stages = stages.map(|(position, (stage, (open, full)))| {
        let signatures: Vec<Signed> = seating
            .seated(position, stage.row.is_none())
            .into_iter()
            .filter_map(|at| request.approvals.get(at))
            .map(|signature| Signed::of(signature, "signed", now))
            .collect();
        let mut remarks = Vec::new();
        if request.status == Status::Pending && !full {
            if !open {
                remarks.push("Opens after the earlier stages.".to_owned());
            }
            remarks.extend(stage.escalations.iter().map(|escalation| {
                let to = names(&escalation.to);
                match i64::from(escalation.after) - age {
                    ..=0 => format!("Escalated: {to} may sign too."),
                    wait => format!("Escalates to {to} in {}.", text::span(wait)),
                }
            }));
        }
        let quorum = stage.quorum as usize;
        let pips = (0..quorum).take(MAX_PIPS).map(|seat| seat < signatures.len()).collect();
        let of_row = stage.row.as_ref().map(|row| text::line(&format!(" of {row}")));
        Stage {
            who: names(&stage.by) + &of_row.unwrap_or_default(),
            quorum,
            pips,
            signatures,
            remarks,
        }
    });
    let unseated =
        request.approvals.iter().enumerate().filter(|&(at, _)| seating.seat(at).is_none());
    let unseated = unseated.map(|(_, signature)| Signed::of(signature, "signed", now));
    let voided = request.voided.iter().map(|it| Signed::of(it, "no longer counts; signed", now));
    (stages.collect(), unseated.chain(voided).collect())
}

fn names(signers: &[Signers]) -> String {
    text::line(&signers.iter().map(Signers::to_string).collect::<Vec<_>>().join(" or "))
}
