//! The calls that name a file, and the one that lists a folder.

use super::abi::{self, Errno, open};
use super::descriptors::{Descriptor, OpenFile, OpenFolder};
use super::{Served, Syscall};
use crate::tools::wasm::job::Attachment;
use crate::tools::wasm::runtime::overlay::{Contents, Kind, Overlay, join};

/// What a module asks of `path_open`.
struct OpenRequest {
    how: u32,
    wants_to_write: bool,
    appends: bool,
}

impl Syscall<'_> {
    #[expect(clippy::too_many_arguments, reason = "WASI has this signature")]
    pub fn path_open(
        &mut self,
        fd: u32,
        _lookup: u32,
        path: u32,
        length: u32,
        how: u32,
        rights: u64,
        _inherited: u64,
        flags: u32,
        result: u32,
    ) -> Served {
        let opened = if matches!(self.process.descriptors.get(fd)?, Descriptor::Attachments) {
            let name = self.memory.path(path, length)?.to_owned();
            let contents = Contents::Memory(self.attachment(&name)?.into());
            let file = Descriptor::File(OpenFile::for_reading(name, contents));
            self.process.descriptors.insert(|| Ok(file))?
        } else {
            let request = OpenRequest {
                how,
                wants_to_write: rights & abi::RIGHT_TO_WRITE != 0,
                appends: flags & abi::APPEND != 0,
            };
            let given = self.given(fd, path, length)?;
            let files = self.process.workdir.files()?;
            let open = || request.open(files.resolve(&given)?, files);
            self.process.descriptors.insert(open)?
        };
        Ok(self.memory.write_size(result, opened)?)
    }

    fn attachment(&mut self, name: &str) -> Served<Vec<u8>> {
        for (attached, attachment) in &self.process.attachments {
            match (attachment, name.strip_prefix(attached)) {
                (Attachment::Text(text), Some("")) => return Ok(text.clone().into_bytes()),
                (Attachment::Listing { checkpointed }, Some(folder)) => {
                    let files = self.process.workdir.files()?;
                    let paths = files.files_below(&files.resolve(folder)?, checkpointed)?;
                    let listing: String = paths.into_iter().map(|path| path + "\0").collect();
                    return Ok(listing.into_bytes());
                }
                _ => {}
            }
        }
        Err(Errno::NotFound.into())
    }

    pub fn path_filestat_get(
        &mut self,
        fd: u32,
        lookup: u32,
        path: u32,
        length: u32,
        result: u32,
    ) -> Served {
        let given = self.given(fd, path, length)?;
        let files = self.process.workdir.files()?;
        let path = if lookup & abi::FOLLOW_LINKS == 0 {
            files.resolve_entry(&given)?
        } else {
            files.resolve(&given)?
        };
        let record = abi::filestat(&path, &files.status(&path)?);
        Ok(self.memory.write(result, &record)?)
    }

    pub fn path_create_directory(&mut self, fd: u32, path: u32, length: u32) -> Served {
        let path = self.entry(fd, path, length)?;
        Ok(self.process.workdir.files()?.make_folder(&path)?)
    }

    pub fn path_remove_directory(&mut self, fd: u32, path: u32, length: u32) -> Served {
        let path = self.entry(fd, path, length)?;
        Ok(self.process.workdir.files()?.remove_folder(&path)?)
    }

    pub fn path_unlink_file(&mut self, fd: u32, path: u32, length: u32) -> Served {
        let path = self.entry(fd, path, length)?;
        Ok(self.process.workdir.files()?.remove_file(&path)?)
    }

    pub fn path_rename(
        &mut self,
        fd: u32,
        path: u32,
        length: u32,
        to_fd: u32,
        to_path: u32,
        to_length: u32,
    ) -> Served {
        let from = self.entry(fd, path, length)?;
        let to = self.entry(to_fd, to_path, to_length)?;
        Ok(self.process.workdir.files()?.rename(&from, &to)?)
    }

    /// Fills the buffer from the entry whose number is `cookie`. The last one may be cut short,
    /// which tells the module to ask again.
    pub fn fd_readdir(
        &mut self,
        fd: u32,
        buffer: u32,
        length: u32,
        cookie: u64,
        result: u32,
    ) -> Served {
        let folder = self.process.descriptors.folder(fd)?;
        if cookie == 0 {
            let entries = self.process.workdir.files()?.list(&folder.path)?;
            folder.entries = entries.into_iter().collect();
        }
        let mut listing = Vec::new();
        for (next, (name, kind)) in (1..).zip(&folder.entries).skip(cookie as usize) {
            if listing.len() >= length as usize {
                break;
            }
            listing.extend(abi::dirent(next, &join(&folder.path, name), name, *kind));
        }
        listing.truncate(length as usize);
        self.memory.write(buffer, &listing)?;
        Ok(self.memory.write_size(result, listing.len())?)
    }

    /// A path from the workdir, as the module has given it from one of its open folders.
    fn given(&mut self, fd: u32, path: u32, length: u32) -> Served<String> {
        let folder = self.process.descriptors.folder(fd)?;
        Ok(join(&folder.path, self.memory.path(path, length)?))
    }

    /// The real path of an entry that is to be made, moved or removed.
    fn entry(&mut self, fd: u32, path: u32, length: u32) -> Served<String> {
        let given = self.given(fd, path, length)?;
        Ok(self.process.workdir.files()?.resolve_entry(&given)?)
    }
}

impl OpenRequest {
    fn has(&self, flag: u32) -> bool {
        self.how & flag != 0
    }

    fn open(&self, path: String, files: &mut Overlay) -> Served<Descriptor> {
        let writes = self.wants_to_write || self.has(open::TRUNCATE);
        match files.kind(&path)? {
            Some(_) if self.has(open::CREATE) && self.has(open::EXCLUSIVE) => {
                Err(Errno::Exists.into())
            }
            Some(Kind::Folder) if writes && !self.has(open::FOLDER) => Err(Errno::IsAFolder.into()),
            Some(Kind::Folder) => Ok(Descriptor::Folder(OpenFolder {
                path,
                ..OpenFolder::default()
            })),
            Some(_) if self.has(open::FOLDER) => Err(Errno::NotAFolder.into()),
            Some(_) if !writes => {
                let contents = files.read(&path)?;
                Ok(Descriptor::File(OpenFile::for_reading(path, contents)))
            }
            None if self.has(open::FOLDER) || !self.has(open::CREATE) => {
                Err(Errno::NotFound.into())
            }
            Some(_) | None => self.open_for_writing(path, files),
        }
    }

    fn open_for_writing(&self, path: String, files: &mut Overlay) -> Served<Descriptor> {
        let buffer = files.edit(&path)?;
        if self.has(open::TRUNCATE) {
            files.resize(&buffer, 0)?;
        }
        Ok(Descriptor::File(OpenFile {
            path,
            contents: Contents::Memory(buffer),
            position: 0,
            is_writable: self.wants_to_write,
            appends: self.appends,
        }))
    }
}
