//! Reads a form, URL-encoded or multipart, into names and values.

use bytes::Bytes;
use percent_encoding::percent_decode;
use permdock_core::Problem;

use super::input::{NOT_JSON, essence};
use super::problems::invalid;
use crate::named_values::{Entry, NamedValues};

pub(super) const URL_ENCODED: &str = "application/x-www-form-urlencoded";
const MAX_FIELDS: usize = 10_000;

/// Whether a body of this type can be read as a form.
pub(super) fn is_form(content_type: &[u8]) -> bool {
    let essence = essence(content_type);
    essence == URL_ENCODED || cfg!(feature = "multipart") && essence == "multipart/form-data"
}

#[cfg_attr(not(feature = "multipart"), allow(unused_variables, clippy::unused_async))]
pub(super) async fn read(content_type: &[u8], body: Bytes) -> Result<NamedValues, Box<Problem>> {
    #[cfg(feature = "multipart")]
    if essence(content_type) != URL_ENCODED {
        let fields = multipart(content_type, body).await;
        return collect(
            fields.map_err(|cause| invalid("", &format!("the form is malformed: {cause}")))?,
        );
    }
    // `curl -d` labels JSON as a form, which would read as one unknown field, and so as no change.
    if matches!(body.trim_ascii_start(), [b'{' | b'[', ..]) {
        return Err(invalid("", NOT_JSON));
    }
    percent_decode(&body).decode_utf8().map_err(|_| invalid("", "the form is not UTF-8"))?;
    collect(
        form_urlencoded::parse(&body).map(|(name, text)| (name.into(), Entry::Text(text.into()))),
    )
}

fn collect(fields: impl IntoIterator<Item = (String, Entry)>) -> Result<NamedValues, Box<Problem>> {
    let mut values = NamedValues::default();
    for (position, (name, entry)) in fields.into_iter().enumerate() {
        if position == MAX_FIELDS {
            return Err(invalid("", &format!("a form has at most {MAX_FIELDS} fields")));
        }
        values.add(name, entry);
    }
    Ok(values)
}

#[cfg(feature = "multipart")]
async fn multipart(
    content_type: &[u8],
    body: Bytes,
) -> Result<Vec<(String, Entry)>, crate::BoxError> {
    let boundary = multer::parse_boundary(str::from_utf8(content_type)?)?;
    let body = futures_util::stream::iter([Ok::<_, std::convert::Infallible>(body)]);
    let (mut parts, mut fields) = (multer::Multipart::new(body, boundary), Vec::new());
    while let Some(part) = parts.next_field().await?.filter(|_| fields.len() <= MAX_FIELDS) {
        let name = part.name().ok_or("a part has no name")?.to_owned();
        let file_name = part.file_name().map(str::to_owned);
        let kind =
            part.content_type().map_or("application/octet-stream", |kind| kind.essence_str());
        let (kind, bytes) = (kind.to_ascii_lowercase(), part.bytes().await?);
        match file_name {
            // What a browser sends when no file was chosen.
            Some(file_name) if file_name.is_empty() && bytes.is_empty() => {}
            Some(file_name) => {
                fields.push((name, Entry::File(crate::Upload::new(file_name, kind, bytes))))
            }
            None => fields.push((name, Entry::Text(String::from_utf8(bytes.into())?))),
        }
    }
    Ok(fields)
}
