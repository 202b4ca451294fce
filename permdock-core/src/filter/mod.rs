//! A permission as a SQL condition, which selects the rows for which `can` is true.
//!
//! Start from [`sql_filter!`](crate::sql_filter).

// This folder may use `eval` and the folders below it.

mod decide;
mod memberships;
mod render;
mod times;
pub(crate) mod trees;

use std::fmt;

use sea_query::{Condition, DynIden, Expr, IntoIden};

use self::render::Schema;
use self::trees::Trees;
pub use crate::condition::sql::error::FilterError;
use crate::subject::Subject;
use crate::table::vocabulary::{Permission, PrincipalOf};

/// Makes the [`SqlFilter`](crate::filter::SqlFilter) of a permission, or fails to compile with the
/// rule that SQL cannot express.
///
/// It takes the permission, the name or alias that the table has in the query, and optionally the
/// fields whose columns are named differently. Each stored relation that the rules name follows as
/// `doc::Viewer => |user| …`, which gives the SQL for the rows on which `user` holds it.
///
/// ```
/// # use permdock_core::prelude::*;
/// use permdock_core::{filter::Dialect, sql_filter};
/// # struct User { id: i64 }
/// # struct Post { id: i64, author: i64 }
/// # define_permissions! { principal: User { id: id }, post: Post { id: id, actions: [Edit] } }
///
/// #[policy]
/// fn posts() {
///     allow(post::Edit).to(authenticated()).when(|post, user| post.author == user.id);
/// }
///
/// let editable = sql_filter!(post::Edit, "posts", { author: "author_id" });
/// // "posts"."author_id" = $1
/// let condition = editable.condition(&Subject::new(User { id: 1 }), Dialect::Postgres)?;
/// # Ok::<(), permdock_core::filter::FilterError>(())
/// ```
#[macro_export]
macro_rules! sql_filter {
    ($permission:ty, $table:expr $(, { $($($field:tt).+ : $column:expr),* $(,)? })? $(, $relation:path => $held:expr)* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::__private::Unowned as _;
        const __PERMDOCK_TREES: $crate::__private::sql::Trees<$permission> = $crate::__private::sql::Trees {
            own: $crate::__private::Lookup::<$permission>::FOUND_TREES,
            wildcard: $crate::__private::Lookup::<<$permission as $crate::Permission>::Resource>::FOUND_TREES,
            related: &[$($crate::__private::sql::position_of::<$permission, _>(&$relation)),*],
        };
        // An item, because `cargo check` does not evaluate what a generic function asserts.
        const _: () = $crate::__private::sql::require_translation(&__PERMDOCK_TREES);
        $crate::filter::SqlFilter::checked(__PERMDOCK_TREES, $table)
            $($(.column(&[$(::core::stringify!($field)),+], |row| _ = &raw const row.$($field).+, $column))*)?
            $(.related($held))*
    }};
}

/// The database that a condition is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// PostgreSQL.
    Postgres,
    /// SQLite.
    Sqlite,
}

/// Where a field is stored: a column of the filter's table by name, or any expression.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name a column",
    label = "expected a name, or an expression such as `Expr::col((\"table\", \"column\"))`"
)]
pub trait IntoColumn {
    /// The expression that reads it.
    fn into_column(self, table: &DynIden) -> Expr;
}

impl IntoColumn for &str {
    fn into_column(self, table: &DynIden) -> Expr {
        Expr::col((table.clone(), self.to_owned()))
    }
}

impl IntoColumn for Expr {
    fn into_column(self, _: &DynIden) -> Expr {
        self
    }
}

/// A permission's rules over one table. [`sql_filter!`](crate::sql_filter) makes it.
#[must_use]
pub struct SqlFilter<P: Permission> {
    trees: Trees<P>,
    schema: Schema,
    related: Vec<Related<P>>,
}

/// The rows on which the source gives a principal some relation.
type Related<P> = Box<dyn Fn(&PrincipalOf<P>) -> Expr + Send + Sync>;

impl<P: Permission> SqlFilter<P> {
    #[doc(hidden)]
    pub fn checked(trees: Trees<P>, table: impl IntoIden) -> Self {
        let schema = Schema { table: table.into_iden(), renamed: Vec::new() };
        Self { trees, schema, related: Vec::new() }
    }

    #[doc(hidden)]
    pub fn column(mut self, path: &[&str], _exists: fn(&P::Row), column: impl IntoColumn) -> Self {
        let column = column.into_column(&self.schema.table);
        self.schema.renamed.push((path.join(".").replace("r#", ""), column));
        self
    }

    #[doc(hidden)]
    pub fn related(
        mut self,
        held: impl Fn(&PrincipalOf<P>) -> Expr + Send + Sync + 'static,
    ) -> Self {
        self.related.push(Box::new(held));
        self
    }

    /// The condition that holds for exactly the rows on which `subject.can(…)` is true, now.
    ///
    /// On the other rows it is false or NULL, so its negation need not select them.
    pub fn condition(
        &self,
        subject: &Subject<P::Policy>,
        dialect: Dialect,
    ) -> Result<Condition, FilterError> {
        let related = Vec::from_iter(subject.principal().into_iter().flat_map(|principal| {
            self.trees.related.iter().copied().zip(self.related.iter().map(|held| held(principal)))
        }));
        self.schema.render(&decide::granted(subject, &self.trees)?, &related, dialect)
    }
}

impl<P: Permission> fmt::Debug for SqlFilter<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SqlFilter")
            .field("permission", &P::KEY)
            .field("schema", &self.schema)
            .finish()
    }
}
