//! The trait implementations of a generated `Role` or `Plan` enum.

use crate::table::roles::{Claim, UnknownRole};

pub fn unknown_role(name: &str) -> UnknownRole {
    UnknownRole(name.to_owned())
}

/// An element of a principal's `plans` field. A `Role` there would hold nothing.
#[diagnostic::on_unimplemented(
    message = "a plan cannot be read from `{Self}`",
    label = "this field must hold strings or `Plan`s"
)]
pub trait PlanClaims<V> {
    fn claim(&self) -> Claim<'_>;
}

macro_rules! plans_by_name {
    ($($text:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<V> PlanClaims<V> for $text {
            #[inline]
            fn claim(&self) -> Claim<'_> {
                Claim::Name(self)
            }
        }
    )*};
}

plans_by_name!(&str, String, Box<str>, std::sync::Arc<str>, std::borrow::Cow<'_, str>);

#[doc(hidden)]
#[macro_export]
macro_rules! __implement_role {
    ($role:ident, $policy:ident, $claims:ident) => {
        impl $role {
            /// The wire name.
            #[must_use]
            pub const fn name(self) -> &'static str {
                <$policy as $crate::Policy>::ROLES[self as usize].name
            }
        }

        #[diagnostic::do_not_recommend]
        impl $crate::__private::$claims<$policy> for $role {
            #[inline]
            fn claim(&self) -> $crate::__private::Claim<'_> {
                $crate::__private::Claim::Position(*self as u16)
            }
        }

        impl $crate::__private::SingleRole for $role {}

        impl ::core::fmt::Display for $role {
            fn fmt(&self, __out: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                __out.pad(self.name())
            }
        }

        impl ::core::str::FromStr for $role {
            type Err = $crate::UnknownRole;

            fn from_str(__name: &str) -> ::core::result::Result<Self, Self::Err> {
                Self::__named(__name).ok_or_else(|| $crate::__private::unknown_role(__name))
            }
        }

        impl $crate::__private::serde::Serialize for $role {
            fn serialize<S>(&self, __out: S) -> ::core::result::Result<S::Ok, S::Error>
            where
                S: $crate::__private::serde::Serializer,
            {
                __out.serialize_str(self.name())
            }
        }

        impl<'de> $crate::__private::serde::Deserialize<'de> for $role {
            fn deserialize<D>(__from: D) -> ::core::result::Result<Self, D::Error>
            where
                D: $crate::__private::serde::Deserializer<'de>,
            {
                use $crate::__private::serde::{Deserialize, de::Error};
                <::std::string::String as Deserialize>::deserialize(__from)?
                    .parse()
                    .map_err(Error::custom)
            }
        }
    };
}

pub use __implement_role as implement_role;
