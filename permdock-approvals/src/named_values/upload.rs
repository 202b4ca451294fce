//! A file in a declared input.

use std::fmt;

use bytes::Bytes;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use sha2::{Digest, Sha256};

/// A file that came in a multipart body. Make it a field of a permission's input.
///
/// It serialises as its name, size, type and SHA-256 digest. So an approval is bound to its content,
/// and `.show` tells approvers of it without storing it.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Upload {
    name: String,
    size: usize,
    #[serde(rename = "type")]
    content_type: String,
    sha256: String,
    #[serde(skip)]
    bytes: Bytes,
}

#[cfg_attr(not(feature = "multipart"), allow(dead_code))]
impl Upload {
    pub(super) const SERDE_NAME: &str = "permdock::Upload";

    /// A file for a call that is made in process.
    pub fn new(
        name: impl Into<String>,
        content_type: impl Into<String>,
        bytes: impl Into<Bytes>,
    ) -> Self {
        let bytes = bytes.into();
        let sha256 = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        Self {
            name: name.into(),
            size: bytes.len(),
            content_type: content_type.into(),
            sha256,
            bytes,
        }
    }

    /// The name that the client gave it. Never use that as a path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The media type that the client claimed, such as `application/pdf`, in lower case and
    /// without parameters.
    pub fn content_type(&self) -> &str {
        &self.content_type
    }

    /// Its content.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// What its `Deserialize` reads.
    pub(super) fn parts(&self) -> [&[u8]; 3] {
        [self.name.as_bytes(), self.content_type.as_bytes(), &self.bytes]
    }
}

impl fmt::Debug for Upload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Upload")
            .field("name", &self.name)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}

impl<'de> Deserialize<'de> for Upload {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_newtype_struct(Self::SERDE_NAME, Parts)
    }
}

struct Parts;

impl<'de> Visitor<'de> for Parts {
    type Value = Upload;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a file, in a body of type `multipart/form-data`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Upload, A::Error> {
        let (name, kind): (Option<String>, Option<String>) =
            (parts.next_element()?, parts.next_element()?);
        let ((name, kind), bytes) = name
            .zip(kind)
            .zip(parts.next_element::<Bytes>()?)
            .ok_or_else(|| A::Error::custom("expected a file"))?;
        Ok(Upload::new(name, kind, bytes))
    }
}
