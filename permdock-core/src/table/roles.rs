//! Roles as positions in a bit set.

/// Where a role or a plan must be stated to count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A role within the active tenant.
    Tenant,
    /// A role that holds in every tenant.
    Global,
    /// A plan.
    Plan,
}

/// One declared role, or plan.
#[derive(Debug)]
pub struct RoleInfo {
    /// The wire name.
    pub name: &'static str,
    /// Its doc comment.
    pub description: &'static str,
    /// Where it must be stated to count.
    pub kind: Kind,
    /// The role itself and all that it inherits, as the words of a bit set.
    pub holds: &'static [u64],
}

/// A set of roles, as wide as its vocabulary needs.
pub trait RoleSet: Copy + Send + Sync + 'static {
    const EMPTY: Self;
    fn words(&self) -> &[u64];
    fn add(&mut self, words: &[u64]);

    #[inline(always)]
    fn has(&self, role: u16) -> bool {
        has_role(self.words(), role)
    }
}

impl<const WORDS: usize> RoleSet for [u64; WORDS] {
    const EMPTY: Self = [0; WORDS];

    #[inline(always)]
    fn words(&self) -> &[u64] {
        self
    }

    #[inline(always)]
    fn add(&mut self, words: &[u64]) {
        for (own, other) in self.iter_mut().zip(words) {
            *own |= other;
        }
    }
}

#[inline(always)]
pub const fn has_role(words: &[u64], role: u16) -> bool {
    let word = role as usize / 64;
    word < words.len() && (words[word] >> (role % 64)) & 1 == 1
}

/// A role as the app's principal states it.
#[derive(Clone, Copy, Debug)]
pub enum Claim<'a> {
    /// A `Role` or a `Plan`, by its position in the vocabulary.
    Position(u16),
    /// A wire name, which the vocabulary may not know.
    Name(&'a str),
}

/// An element of a principal's `roles` field.
#[diagnostic::on_unimplemented(
    message = "a role cannot be read from `{Self}`",
    label = "this field must hold strings or `Role`s"
)]
pub trait Claims<V> {
    /// The role that this element states.
    fn claim(&self) -> Claim<'_>;
}

macro_rules! claims_by_name {
    ($($text:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<V> Claims<V> for $text {
            #[inline]
            fn claim(&self) -> Claim<'_> {
                Claim::Name(self)
            }
        }
    )*};
}

claims_by_name!(&str, String, Box<str>, std::sync::Arc<str>, std::borrow::Cow<'_, str>);

/// The text names no role, or no plan, of the vocabulary.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown role or plan {0:?}")]
pub struct UnknownRole(pub(crate) String);
