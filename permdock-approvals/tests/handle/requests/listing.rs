//! Pages of requests, and the cap on pending ones.

use permdock_approvals::{Page, Paging, RequestError, RequestId};

use crate::requests::policy::*;
use crate::requests::world::{MINUTE, World, asked, outcome};

on_every_store!(
    pending_lists_what_this_person_can_sign_now,
    mine_lists_the_callers_own,
    paging_survives_answers_between_pages,
    a_page_is_filled_from_behind_other_peoples_requests,
    bad_paging_is_refused,
    pending_requests_are_capped,
);

fn ids(page: Result<Page, RequestError>) -> Vec<RequestId> {
    page.unwrap().items.iter().map(|request| request.id).collect()
}

async fn pay(world: &World, subject: &Subject, id: u32) -> RequestId {
    let org = subject.principal().unwrap().org.unwrap();
    asked(world.enforce(subject, bill::Pay, &Bill { id, org, ..bill() }).await).id
}

async fn pending_lists_what_this_person_can_sign_now(world: World) {
    let erin = person("erin", &[Role::Clerk, Role::Finance]);
    let gina = in_org(Some("globex"), alice());
    let (release, erins) = (world.release().await.id, pay(&world, &erin, 1).await);
    let foreign = pay(&world, &gina, 2).await;
    let pending = async |subject: Subject| ids(world.pending(&subject, Paging::default()).await);

    assert_eq!(pending(finance("bob")).await, [release, erins]);
    assert_eq!(pending(erin).await, [release]);
    assert_eq!(pending(in_org(Some("globex"), finance("bob"))).await, [foreign]);
    world.approve(&finance("bob"), release, None).await.unwrap();
    assert_eq!(pending(finance("bob")).await, [erins]);
    assert_eq!(pending(finance("carol")).await, [release, erins]);
    world.advance(30 * MINUTE);
    assert_eq!(pending(finance("carol")).await, [erins]);
}

async fn mine_lists_the_callers_own(world: World) {
    let callers = [
        alice(),
        through("bot", alice()),
        in_org(Some("globex"), alice()),
        from_issuer(None, alice()),
    ];
    let mut made = Vec::new();
    for caller in &callers {
        made.push(pay(&world, caller, 1).await);
    }
    world.reject(&finance("bob"), made[0], None).await.unwrap();
    for (caller, expected) in callers.iter().zip([0..2, 1..2, 2..3, 3..4]) {
        assert_eq!(ids(world.mine(caller, Paging::default()).await), made[expected], "{caller:?}");
    }
}

async fn paging_survives_answers_between_pages(world: World) {
    let (bob, mut made) = (finance("bob"), Vec::new());
    for id in 0..6 {
        made.push(pay(&world, &alice(), id).await);
    }
    let mut cursor = None;
    for expected in made.chunks(2) {
        let page =
            world.pending(&bob, Paging { limit: 2, cursor, newest_first: false }).await.unwrap();
        assert_eq!(
            ids(world.mine(&alice(), Paging { limit: 2, cursor, newest_first: false }).await),
            expected
        );
        cursor = page.next;
        assert_eq!(ids(Ok(page)), expected);
        world.approve(&bob, expected[1], None).await.unwrap();
    }
    assert_eq!(cursor, None);
}

async fn a_page_is_filled_from_behind_other_peoples_requests(world: World) {
    for id in 0..5 {
        pay(&world, &alice(), id).await;
    }
    let wanted = asked(world.enforce(&alice(), bill::Staged, &bill()).await).id;
    pay(&world, &alice(), 9).await;
    let page = world
        .pending(
            &person("lena", &[Role::Legal]),
            Paging { limit: 1, cursor: None, newest_first: false },
        )
        .await;
    assert_eq!(page.as_ref().unwrap().next, None);
    assert_eq!(ids(page), [wanted]);
}

async fn bad_paging_is_refused(world: World) {
    let foreign = pay(&world, &in_org(Some("globex"), alice()), 1).await;
    let unknown = uuid::Uuid::nil().to_string().parse().unwrap();
    for (limit, cursor, expected) in [
        (0, None, "limit"),
        (201, None, "limit"),
        (u32::MAX, None, "limit"),
        (200, Some(unknown), "cursor"),
        (1, Some(foreign), "cursor"),
    ] {
        let paging = Paging { limit, cursor, newest_first: false };
        for page in [world.pending(&alice(), paging).await, world.mine(&alice(), paging).await] {
            assert!(matches!(page, Err(RequestError::Invalid { name, .. }) if name == expected));
        }
    }
}

async fn pending_requests_are_capped(world: World) {
    let capped = world.instance().await.max_pending(2).build().unwrap();
    let ask = async |subject: Subject, id| {
        outcome(capped.enforce(&subject, bill::Pay, &Bill { id, ..bill() }).await)
    };
    let first = pay(&world, &alice(), 1).await;
    assert_eq!(ask(alice(), 2).await, "waits, pending");
    assert_eq!(ask(alice(), 3).await, "too many");
    assert_eq!(ask(through("bot", alice()), 3).await, "too many");
    assert_eq!(ask(alice(), 2).await, "waits, pending");
    assert_eq!(ask(person("erin", &[Role::Clerk]), 3).await, "waits, pending");

    world.approve(&finance("bob"), first, None).await.unwrap();
    assert_eq!(ask(alice(), 3).await, "waits, pending");
    assert_eq!(ask(alice(), 4).await, "too many");
    world.advance(120 * MINUTE);
    assert_eq!(ask(alice(), 4).await, "waits, pending");
}
