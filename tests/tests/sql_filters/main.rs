//! SQL filters select exactly the rows for which `can` is true, on real databases.

mod compatible;
mod composite;
mod conditions;
mod model;
mod shared;
mod standing;
mod table;
mod times;
mod written;

use table::Table;

macro_rules! on_both {
    ($($module:ident::$test:ident),* $(,)?) => {
        mod sqlite {
            $(#[tokio::test]
            async fn $test() {
                crate::$module::$test(&crate::Table::sqlite().await).await;
            })*
        }

        mod postgres {
            $(#[tokio::test]
            #[ignore = "needs PERMDOCK_POSTGRES_URL"]
            async fn $test() {
                crate::$module::$test(&crate::Table::postgres().await).await;
            })*
        }
    };
}

on_both! {
    conditions::every_condition_agrees_under_an_allow_and_a_deny,
    conditions::lists_longer_than_a_statement_can_bind_agree,
    shared::stored_relations_agree_with_the_handle,
    times::every_comparison_of_times_agrees,
    standing::every_kind_of_rule_and_subject_agrees,
    standing::thousands_of_row_memberships_agree,
}
