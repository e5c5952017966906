//! The numbers and the records of WASI preview 1. All numbers are little-endian.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::time::{Duration, SystemTime};

use crate::tools::wasm::runtime::overlay::{Kind, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errno {
    Success = 0,
    Access = 2,
    BadDescriptor = 8,
    Exists = 20,
    BadAddress = 21,
    NotUtf8 = 25,
    Invalid = 28,
    Io = 29,
    IsAFolder = 31,
    TooManyOpenFiles = 33,
    NameTooLong = 37,
    NotFound = 44,
    NotAFolder = 54,
    NotEmpty = 55,
    NotSupported = 58,
    NotSeekable = 70,
}

impl From<ErrorKind> for Errno {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::AlreadyExists => Self::Exists,
            ErrorKind::DirectoryNotEmpty => Self::NotEmpty,
            ErrorKind::InvalidFilename => Self::NameTooLong,
            ErrorKind::InvalidInput => Self::Invalid,
            ErrorKind::IsADirectory => Self::IsAFolder,
            ErrorKind::NotADirectory => Self::NotAFolder,
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::PermissionDenied => Self::Access,
            ErrorKind::Unsupported => Self::NotSupported,
            _ => Self::Io,
        }
    }
}

/// How `path_open` is to open.
pub mod open {
    pub const CREATE: u32 = 1 << 0;
    pub const FOLDER: u32 = 1 << 1;
    pub const EXCLUSIVE: u32 = 1 << 2;
    pub const TRUNCATE: u32 = 1 << 3;
}

/// The flag of a lookup, and the one of a descriptor, that mean something here.
pub const FOLLOW_LINKS: u32 = 1 << 0;
pub const APPEND: u32 = 1 << 0;

/// A program says that it opens a file for writing by asking for this right.
pub const RIGHT_TO_WRITE: u64 = 1 << 6;
const ALL_RIGHTS: u64 = (1 << 30) - 1;

fn file_type(kind: Kind) -> u8 {
    match kind {
        Kind::Other => 0,
        Kind::Folder => 3,
        Kind::File => 4,
        Kind::Link => 7,
    }
}

/// Programs tell files apart by this number, so each path has its own.
fn inode(path: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    path.hash(&mut hasher);
    hasher.finish()
}

pub fn nanoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}

pub fn since_1970(moment: SystemTime) -> Duration {
    let time = moment.duration_since(SystemTime::UNIX_EPOCH);
    time.unwrap_or_default()
}

/// A record whose fields each take eight bytes, with their padding.
fn record(fields: &[u64]) -> Vec<u8> {
    let fields = fields.iter();
    fields.flat_map(|field| field.to_le_bytes()).collect()
}

/// It claims every right, because what is allowed is decided at each call.
pub fn fdstat(kind: Kind, appends: bool) -> Vec<u8> {
    let flags = if appends { APPEND } else { 0 };
    let type_and_flags = u64::from(file_type(kind)) | (u64::from(flags) << 16);
    record(&[type_and_flags, ALL_RIGHTS, ALL_RIGHTS])
}

pub fn filestat(path: &str, status: &Status) -> Vec<u8> {
    const DEVICE: u64 = 1;
    const LINKS: u64 = 1;

    let kind = file_type(status.kind).into();
    let time = nanoseconds(since_1970(status.modified));
    record(&[
        DEVICE,
        inode(path),
        kind,
        LINKS,
        status.size,
        time,
        time,
        time,
    ])
}

/// Says that a descriptor is a folder, and how long its name is.
pub fn prestat(name: &str) -> Vec<u8> {
    record(&[(name.len() as u64) << 32])
}

/// `next` is the cookie of the entry after this one.
pub fn dirent(next: u64, path: &str, name: &str, kind: Kind) -> Vec<u8> {
    let length_and_type = name.len() as u64 | (u64::from(file_type(kind)) << 32);
    let mut entry = record(&[next, inode(path), length_and_type]);
    entry.extend(name.as_bytes());
    entry
}

/// Something that a module waits for.
pub struct Subscription {
    /// The module's own mark, which the event carries back.
    mark: u64,
    tag: u8,
    /// There if it waits for a time, and not for a descriptor.
    pub alarm: Option<Alarm>,
}

pub struct Alarm {
    pub clock: u32,
    pub time: Duration,
    /// The time is a reading of the clock, and not counted from now.
    pub is_absolute: bool,
}

impl Subscription {
    pub const SIZE: usize = 48;

    pub fn read(bytes: &[u8; Self::SIZE]) -> Self {
        const CLOCK_TAG: u8 = 0;

        let (fields, _) = bytes.as_chunks();
        let field = |index: usize| u64::from_le_bytes(fields[index]);
        let tag = field(1) as u8;
        let alarm = Alarm {
            clock: field(2) as u32,
            time: Duration::from_nanos(field(3)),
            is_absolute: field(5) & 1 != 0,
        };
        Self {
            mark: field(0),
            tag,
            alarm: (tag == CLOCK_TAG).then_some(alarm),
        }
    }

    /// Says that it has happened.
    pub fn event(&self) -> Vec<u8> {
        record(&[self.mark, u64::from(self.tag) << 16, 0, 0])
    }
}
