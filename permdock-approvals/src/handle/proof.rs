//! With a signing key, a request counts only as a holder of a key wrote it.

use std::collections::BTreeSet;
use std::slice;

use jiff::{SignedDuration, Timestamp};

use super::ledger::{Ledger, failed};
use crate::error::Outage;
use crate::evidence::Search;
use crate::evidence::witness::{RECORD_TYPE, offered};
use crate::request::{Proof, Request, Status};

const LINKS_AT_ONCE: u32 = 1_000;
const WORTH_RECORDING: SignedDuration = SignedDuration::from_hours(7 * 24);
const FORGED: &str = "No holder of the signing key recorded this request as it was found.";

impl Ledger {
    pub(super) fn proof_offered_by(&self, document: &str) -> Proof {
        match (offered(document), &self.keys) {
            (proof, Some(_)) => proof,
            (Proof::Unsigned, None) => Proof::Sound,
            (_, None) => Proof::OtherKey,
        }
    }

    /// Whether only an instance with another key may change this request.
    pub(super) fn lacks_key_of(&self, request: &Request) -> bool {
        self.lacks_key_for(&request.bookkeeping.proof)
    }

    pub(super) fn lacks_key_for(&self, proof: &Proof) -> bool {
        *proof == Proof::OtherKey || self.keys.as_ref().is_some_and(|it| it.lacks_key_of(proof))
    }

    pub(super) fn refuse_other_key(&self, request: &Request) -> Result<(), Outage> {
        let fix = match self.keys {
            _ if !self.lacks_key_of(request) => return Ok(()),
            Some(_) => "pass its public key to `.accept_key(…)`",
            None => "give every instance the `.signing_key(…)`",
        };
        Err(failed(format!(
            "request {} is signed with a key that this instance lacks; {fix}",
            request.id
        )))
    }

    /// The request once [`prove_open`](Self::prove_open) has judged it. One that is open under an
    /// unknown key is an outage, since asking anew would bury an approval over a missing setting.
    pub(super) async fn proven(&self, found: Option<Request>) -> Result<Option<Request>, Outage> {
        let Some(mut request) = found else { return Ok(None) };
        if request.is_open() && self.keys.is_some() {
            self.refuse_other_key(&request)?;
        }
        self.prove_open(slice::from_mut(&mut request)).await?;
        Ok(Some(request))
    }

    /// Checks each request's signature. An open one without proof then reads as cancelled, which
    /// lets its call be asked again. That is not stored, in case it is this instance that is wrong.
    pub(super) async fn prove_open(&self, requests: &mut [Request]) -> Result<(), Outage> {
        let Some(keys) = &self.keys else { return Ok(()) };
        for proof in requests.iter_mut().map(|request| &mut request.bookkeeping.proof) {
            *proof = keys.check(RECORD_TYPE, std::mem::take(proof));
        }
        // One that lapsed long ago is not worth a search of the whole chain, and ends unrecorded.
        let recently = self.now().checked_sub(WORTH_RECORDING).unwrap_or(Timestamp::MIN);
        let matters =
            |it: &Request| it.is_open() || it.bookkeeping.lapsed && it.expires_at > recently;
        self.search_chains(requests, &matters).await?;
        for request in
            requests.iter_mut().filter(|it| it.bookkeeping.proof != Proof::Sound && matters(it))
        {
            let why =
                self.refuse_other_key(request).err().map_or(FORGED.to_owned(), |it| it.to_string());
            self.report(&request.id.to_string(), &why);
            if request.is_open() {
                (request.status, request.note) = (Status::Cancelled, Some(why));
            }
        }
        Ok(())
    }

    /// Whether a request that was [`proven`](Self::proven) is sound, even if it has ended.
    pub(super) async fn is_sound(&self, request: &mut Request) -> Result<bool, Outage> {
        self.refuse_other_key(request)?;
        let was_unsigned = request.bookkeeping.proof == Proof::Unsigned;
        self.search_chains(slice::from_mut(request), &|_| true).await?;
        let is_sound = request.bookkeeping.proof == Proof::Sound;
        if was_unsigned && is_sound {
            // Signs it, so that the chain is searched only once.
            _ = self.replace(request, request.clone()).await;
        }
        Ok(is_sound)
    }

    /// Decides on the `wanted` requests that have no signature, with one search for each tenant.
    async fn search_chains(
        &self,
        requests: &mut [Request],
        wanted: &(dyn Fn(&Request) -> bool + Sync),
    ) -> Result<(), Outage> {
        let Some(keys) = &self.keys else { return Ok(()) };
        let is_sought = |it: &Request| it.bookkeeping.proof == Proof::Unsigned && wanted(it);
        let mut tenants = BTreeSet::new();
        tenants.extend(requests.iter().filter(|it| is_sought(it)).map(|it| it.tenant.clone()));
        for tenant in tenants {
            let (store, tenant) = (self.store()?, tenant.as_deref());
            let is_sought = |it: &Request| is_sought(it) && it.tenant() == tenant;
            let head = self.in_time(store.head(tenant)).await?.unwrap_or_default();
            let mut search = Search::new(keys, head, requests.iter().filter(|it| is_sought(it)));
            while let Some(last) = search.wants() {
                let count = u32::try_from(last).map_or(LINKS_AT_ONCE, |all| all.min(LINKS_AT_ONCE));
                search
                    .read(self.in_time(store.links(tenant, last - i64::from(count), count)).await?);
            }
            for request in requests.iter_mut().filter(|it| is_sought(it)) {
                let is_proven = search.proves(request);
                request.bookkeeping.proof = if is_proven { Proof::Sound } else { Proof::Forged };
            }
        }
        Ok(())
    }
}
