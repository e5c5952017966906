//! The calls that read, write and seek through a descriptor.

use super::abi::Errno;
use super::descriptors::{Descriptor, OpenFile};
use super::memory::Vector;
use super::{Served, Syscall};
use crate::tools::wasm::runtime::overlay::{Buffer, Contents};

/// Where `fd_seek` counts from.
const FROM_START: u32 = 0;
const FROM_POSITION: u32 = 1;
const FROM_END: u32 = 2;

impl Syscall<'_> {
    pub fn fd_read(&mut self, fd: u32, vectors: u32, count: u32, result: u32) -> Served {
        let position = self.process.descriptors.file(fd)?.position;
        let read = self.read_at(fd, vectors, count, position)?;
        self.process.descriptors.file(fd)?.position += read as u64;
        Ok(self.memory.write_size(result, read)?)
    }

    pub fn fd_pread(
        &mut self,
        fd: u32,
        vectors: u32,
        count: u32,
        offset: u64,
        result: u32,
    ) -> Served {
        let read = self.read_at(fd, vectors, count, offset)?;
        Ok(self.memory.write_size(result, read)?)
    }

    /// Returns how many bytes it has read.
    fn read_at(&mut self, fd: u32, vectors: u32, count: u32, offset: u64) -> Served<usize> {
        let contents = &self.process.descriptors.file(fd)?.contents;
        let mut total = 0;
        for Vector { address, length } in self.memory.vectors(vectors, count)? {
            // Each of many vectors may span the whole memory.
            self.process.leash.check()?;
            let buffer = self.memory.slice_mut(address, length)?;
            let read = contents.read_at(offset.saturating_add(total as u64), buffer)?;
            total += read;
            if read < buffer.len() {
                break;
            }
        }
        Ok(total)
    }

    pub fn fd_write(&mut self, fd: u32, vectors: u32, count: u32, result: u32) -> Served {
        let mut total = 0;
        for Vector { address, length } in self.memory.vectors(vectors, count)? {
            let bytes = self.memory.slice(address, length)?;
            match self.process.descriptors.get(fd)? {
                Descriptor::Output(stream) => self.process.output.print(*stream, bytes)?,
                Descriptor::File(file) => {
                    let buffer = writable(file)?;
                    if file.appends {
                        file.position = buffer.len();
                    }
                    let files = self.process.workdir.files()?;
                    files.write_at(&buffer, file.position, bytes)?;
                    file.position += u64::from(length);
                }
                Descriptor::Folder(_) | Descriptor::Attachments => {
                    return Err(Errno::BadDescriptor.into());
                }
            }
            total += bytes.len();
        }
        Ok(self.memory.write_size(result, total)?)
    }

    pub fn fd_pwrite(
        &mut self,
        fd: u32,
        vectors: u32,
        count: u32,
        offset: u64,
        result: u32,
    ) -> Served {
        let buffer = writable(self.process.descriptors.file(fd)?)?;
        let files = self.process.workdir.files()?;
        let mut total = 0;
        for Vector { address, length } in self.memory.vectors(vectors, count)? {
            let bytes = self.memory.slice(address, length)?;
            files.write_at(&buffer, offset.saturating_add(total as u64), bytes)?;
            total += bytes.len();
        }
        Ok(self.memory.write_size(result, total)?)
    }

    pub fn fd_filestat_set_size(&mut self, fd: u32, size: u64) -> Served {
        let buffer = writable(self.process.descriptors.file(fd)?)?;
        Ok(self.process.workdir.files()?.resize(&buffer, size)?)
    }

    pub fn fd_seek(&mut self, fd: u32, offset: i64, whence: u32, result: u32) -> Served {
        let file = self.process.descriptors.file(fd)?;
        let origin = match whence {
            FROM_START => 0,
            FROM_POSITION => file.position,
            FROM_END => file.contents.status()?.size,
            _ => return Err(Errno::Invalid.into()),
        };
        file.position = origin.checked_add_signed(offset).ok_or(Errno::Invalid)?;
        Ok(self.memory.write(result, &file.position.to_le_bytes())?)
    }

    pub fn fd_tell(&mut self, fd: u32, result: u32) -> Served {
        self.fd_seek(fd, 0, FROM_POSITION, result)
    }
}

fn writable(file: &OpenFile) -> Result<Buffer, Errno> {
    match &file.contents {
        Contents::Memory(buffer) if file.is_writable => Ok(buffer.clone()),
        _ => Err(Errno::BadDescriptor),
    }
}
