//! A credential that was narrowed for some other purpose does not answer requests.

use permdock_approvals::{Ineligible, RequestError, Status};

use crate::enforcement::bank::*;
use crate::enforcement::policy::account;

on_each_store!(a_narrowed_person_needs_the_scope_to_answer);

async fn a_narrowed_person_needs_the_scope_to_answer(bank: Bank) {
    let id = asked(bank.enforce(&teller(), account::Wire, (&account(), &transfer(500))).await).id;
    for max in [
        manager().with_scopes(["account:wire"]),
        manager().with_scopes([""; 0]),
        manager().read_only(),
        manager().with_scopes(["approvals:answer"]).read_only(),
    ] {
        for verdict in [bank.approve(&max, id, None).await, bank.reject(&max, id, None).await] {
            assert!(
                matches!(verdict, Err(RequestError::Ineligible(Ineligible::NotEligible))),
                "{verdict:?}"
            );
        }
    }
    let max = manager().with_scopes(["approvals:answer"]);
    assert_eq!(bank.approve(&max, id, None).await.unwrap().status, Status::Approved);
}
