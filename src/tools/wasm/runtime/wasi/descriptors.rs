//! A module's table of open files, and the calls that ask about one.

use super::abi::{self, Errno};
use super::process::Stream;
use super::{Served, Syscall};
use crate::tools::wasm::job::ATTACHMENTS;
use crate::tools::wasm::runtime::overlay::{Contents, Kind, Status};

/// Each may hold one of ours, of which macOS allows a process only 256.
const MAX_OPEN: usize = 64;

pub struct Descriptors {
    /// A descriptor's number is its place here.
    slots: Vec<Option<Descriptor>>,
}

pub enum Descriptor {
    Output(Stream),
    File(OpenFile),
    Folder(OpenFolder),
    Attachments,
}

pub struct OpenFile {
    /// Empty for standard input.
    pub path: String,
    pub contents: Contents,
    pub position: u64,
    pub is_writable: bool,
    pub appends: bool,
}

#[derive(Default)]
pub struct OpenFolder {
    pub path: String,
    /// Under this name the module finds it open at its start.
    pub mounted_at: Option<&'static str>,
    /// As they were when the listing began, so that removing one skips no other.
    pub entries: Vec<(String, Kind)>,
}

impl OpenFile {
    pub fn for_reading(path: String, contents: Contents) -> Self {
        Self {
            path,
            contents,
            position: 0,
            is_writable: false,
            appends: false,
        }
    }
}

impl Descriptors {
    /// The workdir is there even for a module that is granted none of it, so that a try at a file
    /// comes to us, and can be refused with a reason.
    pub fn new(input: Vec<u8>, has_attachments: bool) -> Self {
        let stdin = OpenFile::for_reading(String::new(), Contents::Memory(input.into()));
        let workdir = OpenFolder {
            mounted_at: Some("/"),
            ..OpenFolder::default()
        };
        let slots = vec![
            Some(Descriptor::File(stdin)),
            Some(Descriptor::Output(Stream::Stdout)),
            Some(Descriptor::Output(Stream::Stderr)),
            Some(Descriptor::Folder(workdir)),
            has_attachments.then_some(Descriptor::Attachments),
        ];
        Self { slots }
    }

    pub fn get(&mut self, fd: u32) -> Result<&mut Descriptor, Errno> {
        let slot = self.slots.get_mut(fd as usize);
        slot.and_then(Option::as_mut).ok_or(Errno::BadDescriptor)
    }

    pub fn file(&mut self, fd: u32) -> Result<&mut OpenFile, Errno> {
        match self.get(fd)? {
            Descriptor::File(file) => Ok(file),
            Descriptor::Output(_) => Err(Errno::NotSeekable),
            Descriptor::Folder(_) | Descriptor::Attachments => Err(Errno::IsAFolder),
        }
    }

    pub fn folder(&mut self, fd: u32) -> Result<&mut OpenFolder, Errno> {
        match self.get(fd)? {
            Descriptor::Folder(folder) => Ok(folder),
            Descriptor::Attachments => Err(Errno::NotSupported),
            Descriptor::File(_) | Descriptor::Output(_) => Err(Errno::NotAFolder),
        }
    }

    /// Gives the lowest free number to what `open` returns. That is not called if none is free.
    pub fn insert(&mut self, open: impl FnOnce() -> Served<Descriptor>) -> Served<usize> {
        let free = self.slots.iter().position(Option::is_none);
        let fd = free.unwrap_or(self.slots.len());
        if fd >= MAX_OPEN {
            return Err(Errno::TooManyOpenFiles.into());
        }
        if free.is_none() {
            self.slots.push(None);
        }
        self.slots[fd] = Some(open()?);
        Ok(fd)
    }

    fn mount_point(&mut self, fd: u32) -> Result<&'static str, Errno> {
        match self.get(fd)? {
            Descriptor::Folder(folder) => folder.mounted_at.ok_or(Errno::BadDescriptor),
            Descriptor::Attachments => Ok(ATTACHMENTS),
            Descriptor::File(_) | Descriptor::Output(_) => Err(Errno::BadDescriptor),
        }
    }
}

impl Syscall<'_> {
    pub fn fd_close(&mut self, fd: u32) -> Served {
        self.process.descriptors.get(fd)?;
        self.process.descriptors.slots[fd as usize] = None;
        Ok(())
    }

    pub fn fd_fdstat_get(&mut self, fd: u32, result: u32) -> Served {
        let record = match self.process.descriptors.get(fd)? {
            Descriptor::Output(_) => abi::fdstat(Kind::Other, false),
            Descriptor::File(file) => abi::fdstat(Kind::File, file.appends),
            Descriptor::Folder(_) | Descriptor::Attachments => abi::fdstat(Kind::Folder, false),
        };
        Ok(self.memory.write(result, &record)?)
    }

    /// Nothing here ever blocks, so only appending makes a difference.
    pub fn fd_fdstat_set_flags(&mut self, fd: u32, flags: u32) -> Served {
        if let Descriptor::File(file) = self.process.descriptors.get(fd)? {
            file.appends = flags & abi::APPEND != 0;
        }
        Ok(())
    }

    pub fn fd_filestat_get(&mut self, fd: u32, result: u32) -> Served {
        let (path, status) = match self.process.descriptors.get(fd)? {
            Descriptor::Output(_) => ("", Status::unsaved(Kind::Other, 0)),
            Descriptor::Attachments => (ATTACHMENTS, Status::unsaved(Kind::Folder, 0)),
            Descriptor::File(file) => (&*file.path, file.contents.status()?),
            Descriptor::Folder(OpenFolder { path, .. }) => {
                (&**path, self.process.workdir.files()?.status(path)?)
            }
        };
        Ok(self.memory.write(result, &abi::filestat(path, &status))?)
    }

    pub fn fd_prestat_get(&mut self, fd: u32, result: u32) -> Served {
        let name = self.process.descriptors.mount_point(fd)?;
        Ok(self.memory.write(result, &abi::prestat(name))?)
    }

    pub fn fd_prestat_dir_name(&mut self, fd: u32, buffer: u32, length: u32) -> Served {
        let name = self.process.descriptors.mount_point(fd)?;
        if name.len() > length as usize {
            return Err(Errno::NameTooLong.into());
        }
        Ok(self.memory.write(buffer, name.as_bytes())?)
    }
}
