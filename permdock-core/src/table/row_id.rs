//! A row's id as text, whether it is one field or several.

use std::any::Any;
use std::fmt::{self, Display, Formatter};

/// What names a row within its tenant.
#[derive(Clone, Copy)]
pub enum RowId<'a> {
    /// One field.
    One(&'a dyn Display),
    /// The row, and a function that writes its fields with [`join_id`].
    Several(&'a dyn Any, fn(&dyn Any, &mut Formatter<'_>) -> fmt::Result),
}

impl Display for RowId<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::One(id) => id.fmt(f),
            Self::Several(row, write) => write(row, f),
        }
    }
}

/// Writes `web/2`. A `/` inside a part is escaped, so that no two ids are spelt alike.
pub fn join_id(f: &mut Formatter<'_>, parts: &[&dyn Display]) -> fmt::Result {
    for (position, part) in parts.iter().enumerate() {
        let escaped = part.to_string().replace('%', "%25").replace('/', "%2F");
        write!(f, "{}{escaped}", if position == 0 { "" } else { "/" })?;
    }
    Ok(())
}

/// The parts that [`join_id`] writes as `id`, or `None` if it writes none that way.
pub fn split_id(id: &str) -> Option<Vec<String>> {
    let part = |escaped: &str| {
        let part = escaped.replace("%2F", "/").replace("%25", "%");
        (part.replace('%', "%25").replace('/', "%2F") == escaped).then_some(part)
    };
    id.split('/').map(part).collect()
}
