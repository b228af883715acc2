//! The container of every stored file: a signature, a version, and checksummed blocks.
//!
//! A block is its length (u32), a checksum of that length (u32), the payload, and a checksum of the
//! payload (u64), all little-endian. The first checksum tells a damaged length from a file that was
//! cut short. Both are XXH3-64 seeded with the block's index, so blocks cannot change places.

use twox_hash::XxHash3_64;

/// A kind of file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Format {
    /// Its line ending and its high byte show when a transfer has treated the file as text.
    signature: [u8; 8],
    version: u32,
    name: &'static str,
}

pub(super) const REPLAY: Format =
    Format { signature: *b"\x89TKLR\r\n\x1a", version: 1, name: "replay" };
pub(super) const REPORT: Format =
    Format { signature: *b"\x89TKLD\r\n\x1a", version: 1, name: "desync report" };

/// Why a file cannot be opened. Its message completes "the file …".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// It has no bytes.
    #[error("is empty")]
    Empty,
    /// It is not one of Tickloom's.
    #[error("is not a Tickloom {expected}")]
    Foreign {
        /// What it was opened as.
        expected: &'static str,
    },
    /// It is one of Tickloom's, of another kind.
    #[error("is a {found}, not a {expected}")]
    OtherKind {
        /// What it is.
        found: &'static str,
        /// What it was opened as.
        expected: &'static str,
    },
    /// A later release wrote it.
    #[error("has format version {found}, and this build reads version {supported}")]
    Version {
        /// The file's version.
        found: u32,
        /// The newest that this build reads.
        supported: u32,
    },
    /// It ends before anything can be made of it.
    #[error("is incomplete: it ends after {size} bytes, inside its {part}")]
    Cut {
        /// The file's size.
        size: usize,
        /// What is missing its end.
        part: &'static str,
    },
    /// A checksum does not match.
    #[error("is damaged: block {block}, at byte {offset}, fails its checksum")]
    Damaged {
        /// The block's index, from 0.
        block: u64,
        /// Where it starts.
        offset: usize,
    },
    /// The checksums hold, but the content cannot be understood.
    #[error("cannot be read: {0}")]
    Content(String),
}

impl FileError {
    pub(super) fn content(cause: impl std::error::Error) -> Self {
        Self::Content(cause.to_string())
    }
}

/// Appends a file's blocks one by one.
#[derive(Clone, Debug)]
pub(super) struct BlockWriter {
    pub(super) next_index: u64,
}

impl BlockWriter {
    pub(super) fn begin(format: Format, out: &mut Vec<u8>) -> Self {
        out.extend(format.signature);
        out.extend(format.version.to_le_bytes());
        Self { next_index: 0 }
    }

    pub(super) fn put(&mut self, payload: &[u8], out: &mut Vec<u8>) {
        let length = u32::try_from(payload.len()).expect("quotas keep blocks small").to_le_bytes();
        out.extend(length);
        out.extend((checksum(self.next_index, &length) as u32).to_le_bytes());
        out.extend(payload);
        out.extend(checksum(self.next_index, payload).to_le_bytes());
        self.next_index += 1;
    }
}

fn checksum(index: u64, bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(index, bytes)
}

/// Takes a file's blocks one by one.
#[derive(Debug)]
pub(super) struct BlockReader<'a> {
    file: &'a [u8],
    /// The end of the last whole block.
    pub(super) offset: usize,
    pub(super) next_index: u64,
}

impl<'a> BlockReader<'a> {
    pub(super) fn open(format: Format, file: &'a [u8]) -> Result<Self, FileError> {
        let expected = format.name;
        if file.is_empty() {
            return Err(FileError::Empty);
        }
        let signature = &file[..file.len().min(8)];
        if !format.signature.starts_with(signature) {
            return Err(match [REPLAY, REPORT].iter().find(|other| other.signature == signature) {
                Some(other) => FileError::OtherKind { found: other.name, expected },
                None => FileError::Foreign { expected },
            });
        }
        let version = file.get(8..).and_then(<[u8]>::first_chunk);
        match version.copied().map(u32::from_le_bytes) {
            None => Err(FileError::Cut { size: file.len(), part: "header" }),
            Some(found) if found == format.version => Ok(Self { file, offset: 12, next_index: 0 }),
            Some(found) => Err(FileError::Version { found, supported: format.version }),
        }
    }

    /// The next block, or `None` where the file ends, even in the middle of one.
    pub(super) fn next(&mut self) -> Result<Option<&'a [u8]>, FileError> {
        let damaged = FileError::Damaged { block: self.next_index, offset: self.offset };
        let Some((head, rest)) = self.file[self.offset..].split_first_chunk::<8>() else {
            return Ok(None);
        };
        let (length, length_sum) = head.split_at(4);
        if length_sum != (checksum(self.next_index, length) as u32).to_le_bytes() {
            return Err(damaged);
        }
        let length = u32::from_le_bytes([head[0], head[1], head[2], head[3]]) as usize;
        let Some((payload, Some(sum))) =
            rest.split_at_checked(length).map(|(payload, rest)| (payload, rest.first_chunk()))
        else {
            return Ok(None);
        };
        if u64::from_le_bytes(*sum) != checksum(self.next_index, payload) {
            return Err(damaged);
        }
        self.offset += 16 + length;
        self.next_index += 1;
        Ok(Some(payload))
    }

    /// The next block, which the file is useless without.
    pub(super) fn require(&mut self, part: &'static str) -> Result<&'a [u8], FileError> {
        self.next()?.ok_or(FileError::Cut { size: self.file.len(), part })
    }
}
