//! Reads through Zstandard, with which Codex compresses its older rollouts.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

const MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// The file's content, which is unpacked as it is read if need be.
pub fn open(path: &Path) -> io::Result<Box<dyn BufRead>> {
    let mut file = BufReader::new(File::open(path)?);
    if file.fill_buf()?.starts_with(&MAGIC) {
        return Ok(Box::new(BufReader::new(Frames::of(file)?)));
    }
    Ok(Box::new(file))
}

/// Whether the file's content is longer than `limit`. It keeps nothing of what it unpacks.
pub fn is_longer_than(limit: u64, path: &Path) -> io::Result<bool> {
    let mut file = BufReader::new(File::open(path)?);
    let length = if file.fill_buf()?.starts_with(&MAGIC) {
        io::copy(&mut Frames::of(file)?.take(limit + 1), &mut io::sink())?
    } else {
        path.metadata()?.len()
    };
    Ok(length > limit)
}

/// A file that was appended to has several frames, and a decoder stops after one.
struct Frames {
    /// `None` after the last.
    current: Option<StreamingDecoder<BufReader<File>, FrameDecoder>>,
}

impl Frames {
    fn of(mut rest: BufReader<File>) -> io::Result<Self> {
        if rest.fill_buf()?.is_empty() {
            return Ok(Self { current: None });
        }
        let current = Some(StreamingDecoder::new(rest).map_err(damaged)?);
        Ok(Self { current })
    }
}

impl Read for Frames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(frame) = &mut self.current {
            let length = frame.read(buffer).map_err(damaged)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            if let Some(finished) = self.current.take() {
                *self = Self::of(finished.into_inner())?;
            }
        }
        Ok(0)
    }
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    log::debug!("cannot unpack a trace: {cause}");
    io::Error::other("it is compressed, and is cut off or damaged")
}

#[cfg(test)]
mod tests {
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    use super::*;

    #[test]
    fn the_limit_is_on_what_a_file_unpacks_to() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let packed = compress_to_vec(&[b' '; 5000][..], CompressionLevel::Fastest);
        assert!(packed.len() < 100);
        std::fs::write(&file, packed).unwrap();

        assert!(is_longer_than(4999, file.path()).unwrap());
        assert!(!is_longer_than(5000, file.path()).unwrap());
    }
}
