//! Gathers what is known of a subject toward some requests, as of now.

use permdock_core::{Policy, Subject};

use super::permdock::Shared;
use super::refusal::RequestError;
use crate::deadline::within;
use crate::error::Outage;
use crate::request::{Person, Request, RequestId, ResourceRef};

/// What people are wanted for, which decides whether the relation source is asked about them.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// Nothing that depends on who the approvers are.
    Listing,
    Reading,
    Answering,
}

impl Purpose {
    fn needs_relations(self, person: &Person, request: &Request) -> bool {
        person.is_member_for(request)
            && match self {
                Self::Listing => false,
                Self::Reading => !person.made(request),
                Self::Answering => !person.is_barred_as_principal(request),
            }
    }
}

impl Shared {
    /// The subject as a possible approver of each request, found with one search of relations for
    /// all.
    pub(crate) async fn people<V: Policy>(
        &self,
        subject: &Subject<V>,
        requests: &[Request],
        purpose: Purpose,
    ) -> Result<Vec<Person>, RequestError> {
        let now = self.ledger.now();
        let people: Option<Vec<Person>> =
            requests.iter().map(|request| Person::of(subject, request, now)).collect();
        let mut people = people.ok_or(RequestError::Anonymous)?;
        people.iter_mut().for_each(|person| person.distinct = self.always_distinct);
        self.add_relations(&mut people, requests, purpose).await?;
        Ok(people)
    }

    async fn add_relations(
        &self,
        people: &mut [Person],
        requests: &[Request],
        purpose: Purpose,
    ) -> Result<(), Outage> {
        let (mut owners, mut approvers) = (Vec::new(), Vec::new());
        for (position, request) in requests
            .iter()
            .enumerate()
            .filter(|(at, request)| purpose.needs_relations(&people[*at], request))
        {
            for stage in &request.approvers.stages {
                let (kind, id) = match (&stage.row, &request.resource) {
                    (Some(row), _) => (&row.kind, &row.id),
                    (None, ResourceRef { kind, id: Some(id) }) => (kind, id),
                    (None, _) => continue,
                };
                for relation in stage.signers().flat_map(|signers| &signers.relations) {
                    owners.push((position, &stage.row));
                    approvers.push((kind.as_str(), id.as_str(), relation));
                }
            }
        }
        let Some(&(first, _)) = owners.first() else {
            return Ok(());
        };
        let search = self.relations.is_among(&people[first].identity, &approvers);
        let held = within(self.ledger.deadline, "the relation source", search).await?;
        for (((owner, row), (_, _, relation)), _) in
            owners.into_iter().zip(approvers).zip(held).filter(|(_, held)| *held)
        {
            people[owner].relations.insert((row.clone(), relation.clone()));
        }
        Ok(())
    }

    pub(crate) async fn read_as<V: Policy>(
        &self,
        subject: &Subject<V>,
        id: RequestId,
        purpose: Purpose,
    ) -> Result<(Request, Person), RequestError> {
        subject.principal().ok_or(RequestError::Anonymous)?;
        let request = self.ledger.get(id).await?.ok_or(RequestError::NotFound)?;
        let person = self.people(subject, std::slice::from_ref(&request), purpose).await?.pop();
        Ok((request, person.ok_or(RequestError::Anonymous)?))
    }
}
