//! Binds a multipart body by its parts, since clients pick a new boundary each time that they send it.

use memchr::memmem;
use mime::Mime;

use crate::flow::Extras;

/// The body as the pieces between its boundaries, and its type without the boundary.
///
/// Nothing inside a piece is parsed or changed. So two bodies that bind alike differ only in the
/// boundary's spelling, and every parser finds the same parts in both.
pub(super) fn without_boundary(content_type: &[u8], body: &[u8]) -> Option<Extras> {
    let kind: Mime = str::from_utf8(content_type).ok()?.parse().ok()?;
    let (boundaries, others): (Vec<_>, Vec<_>) =
        kind.params().partition(|(name, _)| *name == mime::BOUNDARY);
    // Parsers disagree on which of two boundaries counts, and on escapes in one.
    let [(_, boundary)] = boundaries.as_slice() else { return None };
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"'()+_,-./:=?".contains(&byte);
    if kind.type_() != mime::MULTIPART
        || boundary.as_str().is_empty()
        || !boundary.as_str().bytes().all(is_plain)
    {
        return None;
    }
    let opening = format!("--{boundary}");
    let rest = body.strip_prefix(opening.as_bytes())?;
    let delimiter = format!("\r\n{opening}");
    let (mut pieces, mut start) = (Vec::with_capacity(rest.len()), 0);
    for end in memmem::find_iter(rest, &delimiter).chain([rest.len()]) {
        let piece = &rest[start..end];
        // A lenient parser would see a boundary here, and none in a body with another one.
        if memmem::find(piece, opening.as_bytes()).is_some() {
            return None;
        }
        pieces.extend((piece.len() as u64).to_le_bytes());
        pieces.extend(piece);
        start = end + delimiter.len();
    }
    let parameters: String =
        others.iter().map(|(name, value)| format!("; {name}={:?}", value.as_str())).collect();
    let kind = format!("{}{parameters}", kind.essence_str());
    Some(vec![("multipart".to_owned(), pieces), ("content-type".to_owned(), kind.into())])
}
