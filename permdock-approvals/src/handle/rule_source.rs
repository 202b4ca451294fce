//! Where the approval rules that tenants set are read from.

use async_trait::async_trait;
use permdock_core::ApprovalRule;

use crate::error::BoxError;

/// Supplies the [`ApprovalRule`]s of the permissions marked `#[tenant_rules(…)]`.
///
/// It is asked on each call that the compiled policy allows, so cache as you see fit.
#[async_trait]
pub trait ApprovalRuleSource: Send + Sync + 'static {
    /// The rules that `tenant` has set for the permission of this key. Those for other permissions
    /// are ignored. After an error, or with a rule that is not valid, the call does not run.
    async fn rules(
        &self,
        tenant: Option<&str>,
        permission: &str,
    ) -> Result<Vec<ApprovalRule>, BoxError>;
}
