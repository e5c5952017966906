//! A module's memory. Every address and length comes from the module, and is checked here.

use super::abi::Errno;

/// As many as Linux takes in one call.
const MAX_VECTORS: u32 = 1024;
const MAX_PATH_BYTES: u32 = 1024;

pub struct Memory<'call> {
    bytes: &'call mut [u8],
}

/// One of the buffers of a scattered read or a gathered write.
pub struct Vector {
    pub address: u32,
    pub length: u32,
}

impl<'call> Memory<'call> {
    pub fn new(bytes: &'call mut [u8]) -> Self {
        Self { bytes }
    }

    pub fn slice(&self, address: u32, length: u32) -> Result<&[u8], Errno> {
        let rest = self.bytes.get(address as usize..);
        rest.and_then(|rest| rest.get(..length as usize))
            .ok_or(Errno::BadAddress)
    }

    pub fn slice_mut(&mut self, address: u32, length: u32) -> Result<&mut [u8], Errno> {
        let rest = self.bytes.get_mut(address as usize..);
        rest.and_then(|rest| rest.get_mut(..length as usize))
            .ok_or(Errno::BadAddress)
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Errno> {
        let length = u32::try_from(bytes.len()).or(Err(Errno::BadAddress))?;
        self.slice_mut(address, length)?.copy_from_slice(bytes);
        Ok(())
    }

    /// A size, a count or a descriptor, each of which has 32 bits in a module.
    pub fn write_size(&mut self, address: u32, size: usize) -> Result<(), Errno> {
        let size = u32::try_from(size).or(Err(Errno::Invalid))?;
        self.write(address, &size.to_le_bytes())
    }

    pub fn path(&self, address: u32, length: u32) -> Result<&str, Errno> {
        if length > MAX_PATH_BYTES {
            return Err(Errno::NameTooLong);
        }
        let bytes = self.slice(address, length)?;
        if bytes.contains(&0) {
            return Err(Errno::Invalid);
        }
        str::from_utf8(bytes).or(Err(Errno::NotUtf8))
    }

    pub fn vectors(&self, address: u32, count: u32) -> Result<Vec<Vector>, Errno> {
        if count > MAX_VECTORS {
            return Err(Errno::Invalid);
        }
        let (words, _) = self.slice(address, count * 8)?.as_chunks();
        let (pairs, _) = words.as_chunks();
        let vector = |&[address, length]: &[[u8; 4]; 2]| Vector {
            address: u32::from_le_bytes(address),
            length: u32::from_le_bytes(length),
        };
        Ok(pairs.iter().map(vector).collect())
    }
}
