//! A jiff `Timestamp` is taken wherever a `SystemTime` is.

use jiff::Timestamp;
use permdock_approvals::PermDock;
use permdock_core::prelude::*;

use crate::support::{User, user};

define_permissions! {
    principal: User { id: id, roles: roles },
    roles: [Admin],
    vault { collection: [Open] },
}

#[policy]
fn vaults() {
    allow(vault::Open).to(assurance(amr("mfa").max_age("5m")));
}

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

#[tokio::test]
async fn a_sign_in_and_a_simulation_take_timestamps() {
    let signed_in = Assurance::new().amr(["mfa"]).signed_in_at(at(1_000));
    let ann = Subject::new(user(&["admin"])).with_assurance(signed_in);
    let (checks, permdock) = ([Check::new(vault::Open, ())], PermDock::builder().build().unwrap());
    for (second, granted) in [(1_300, true), (1_301, false)] {
        assert_eq!(ann.simulate(&checks, at(second))[0].is_granted(), granted);
        let reports = permdock.simulate(&ann, &checks, at(second)).await.unwrap();
        assert_eq!(reports[0].is_granted(), granted);
    }
}

#[test]
fn a_membership_ends_at_a_timestamp() {
    let acme = || Membership::of("acme");
    assert_eq!(acme().until(at(9)), acme().until(crate::support::second(9)));
    assert_eq!(acme().until(Timestamp::MIN), acme().until(at(0)));
}
