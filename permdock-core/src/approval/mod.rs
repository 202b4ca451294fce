//! What a call that needs approval asks for: its token, what the token binds, and who must sign.
//! It may use `eval` and the folders below it.

pub(crate) mod binding;
pub(crate) mod holder;
pub(crate) mod joint;
pub(crate) mod part;
pub(crate) mod proposal;
pub(crate) mod signers;
pub(crate) mod terms;
pub(crate) mod token;
