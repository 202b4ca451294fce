//! The four rules in PermDock and by hand.

/// A macro, since a vocabulary names concrete types.
macro_rules! native {
    ($id:ty) => {
        use permdock_core::prelude::*;

        use super::workload::{self, Action};

        type User = workload::User<$id, Role>;
        type Post = workload::Post<$id>;

        define_permissions! {
            principal: User { id: id, tenant: org, roles: role },
            roles: [Viewer, Editor: Viewer, Admin: Editor],
            post: Post { id: id, tenant: org, actions: [Read, Update, Delete] },
        }

        #[policy]
        fn posts() {
            allow(post::Read).to(Role::Viewer);
            allow(post::Update).to(Role::Editor).when(|post, user| post.author == user.id);
            allow([post::Update, post::Delete]).to(Role::Admin);
            deny([post::Update, post::Delete]).when(|post, _| post.locked);
        }

        #[inline(always)]
        fn by_hand(user: &User, action: Action, post: &Post) -> bool {
            user.org == post.org
                && match (action, user.role) {
                    (Action::Read, _) => true,
                    (Action::Update | Action::Delete, Role::Admin) => !post.locked,
                    (Action::Update, Role::Editor) => !post.locked && post.author == user.id,
                    _ => false,
                }
        }

        #[inline(always)]
        fn can(subject: &Subject, action: Action, post: &Post) -> bool {
            match action {
                Action::Read => subject.can(post::Read, post),
                Action::Update => subject.can(post::Update, post),
                Action::Delete => subject.can(post::Delete, post),
            }
        }

        #[inline(always)]
        fn decide(subject: &Subject, action: Action, post: &Post) -> bool {
            use std::hint::black_box;

            // The black box makes it build the whole decision, and not only its tag.
            macro_rules! granted {
                ($permission:expr) => {
                    matches!(black_box(&subject.decide($permission, post)), Decision::Granted(_))
                };
            }
            match action {
                Action::Read => granted!(post::Read),
                Action::Update => granted!(post::Update),
                Action::Delete => granted!(post::Delete),
            }
        }

        /// The cases, the answers that every engine must give, and the native times.
        fn measure(id: fn(u64) -> $id) -> (Vec<workload::Case<$id, Role>>, Vec<bool>, Native) {
            let cases = workload::cases(id, [Role::Viewer, Role::Editor, Role::Admin]);
            let subjects: Vec<_> = (cases.iter())
                .map(|case| (Subject::new(case.user.clone()), case.action, case.post.clone()))
                .collect();
            let answers: Vec<bool> =
                cases.iter().map(|case| by_hand(&case.user, case.action, &case.post)).collect();
            for ((subject, action, post), &answer) in subjects.iter().zip(&answers) {
                assert_eq!(can(subject, *action, post), answer, "`can` disagrees");
                assert_eq!(decide(subject, *action, post), answer, "`decide` disagrees");
            }

            let replay = workload::Replay::seeded();
            let [by_hand, can, decide, can_built] = crate::timing::race(
                workload::REPLAY,
                [
                    &mut || replay.run(&cases, |case| by_hand(&case.user, case.action, &case.post)),
                    &mut || replay.run(&subjects, |(who, action, post)| can(who, *action, post)),
                    &mut || replay.run(&subjects, |(who, action, post)| decide(who, *action, post)),
                    &mut || {
                        replay.run(&cases, |case| {
                            can(&Subject::new(case.user.clone()), case.action, &case.post)
                        });
                    },
                ],
            );
            (cases, answers, Native { by_hand, can, decide, can_built })
        }
    };
}

pub(super) use native;

/// Nanoseconds per decision.
pub struct Native {
    pub by_hand: f64,
    pub can: f64,
    pub decide: f64,
    /// With the user cloned and the subject built for each request.
    pub can_built: f64,
}
