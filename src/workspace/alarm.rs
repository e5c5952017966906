//! Says whether anything has happened in the workdir's folders since the last scan.
//!
//! That spares the scan before a command or a watched agent's request, which mostly finds nothing.
//! No other scan relies on it, because the kernel reports no write through a memory map or a link
//! from outside.

#[cfg(target_os = "linux")]
pub use with_inotify::ChangeAlarm;
#[cfg(not(target_os = "linux"))]
pub use without::ChangeAlarm;

#[cfg(target_os = "linux")]
mod with_inotify {
    use std::io;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::path::Path;

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    use crate::domain::LogFailure;

    /// Each takes one of the person's watches, which their editor needs too.
    const MAX_FOLDERS: usize = 8192;

    /// ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs, as `statfs` names them. On a disk that is
    /// shared with another machine or a container's host, a save from there raises no event.
    const LOCAL_DISKS: [u32; 7] = [
        0xef53,
        0x5846_5342,
        0x9123_683e,
        0x2fc1_2fc1,
        0xf2f5_2010,
        0x0102_1994,
        0x794c_7630,
    ];

    const ANY_CHANGE: WatchFlags = WatchFlags::ALL_EVENTS
        .difference(WatchFlags::ACCESS)
        .difference(WatchFlags::OPEN)
        .difference(WatchFlags::CLOSE_NOWRITE);

    /// After one of these, some folder may have no watch.
    const NEWS_OF_FOLDERS: ReadFlags = ReadFlags::ISDIR
        .union(ReadFlags::QUEUE_OVERFLOW)
        .union(ReadFlags::IGNORED)
        .union(ReadFlags::MOVE_SELF);

    #[derive(Default)]
    pub struct ChangeAlarm {
        /// `None` until it is first asked, and for good once watching has failed.
        events: Option<OwnedFd>,
        was_asked: bool,
        covers_every_folder: bool,
        has_rung: bool,
    }

    impl ChangeAlarm {
        pub fn is_silent(&mut self) -> bool {
            if !std::mem::replace(&mut self.was_asked, true) {
                let flags = CreateFlags::CLOEXEC | CreateFlags::NONBLOCK;
                self.events = inotify::init(flags).or_log("listen for changes");
            }
            self.take_in_events();
            self.covers_every_folder && !self.has_rung
        }

        pub fn ring(&mut self) {
            self.has_rung = true;
        }

        /// For the start of a scan.
        pub fn reset(&mut self) {
            self.take_in_events();
            self.has_rung = false;
        }

        /// For the end of a scan, with the folders that it has read.
        pub fn cover(&mut self, root: &Path, folders: &[String]) {
            let Some(events) = self.events.as_ref().filter(|_| !self.covers_every_folder) else {
                return;
            };
            match watch_all(events, root, folders).or_log("watch the workdir") {
                Some(()) => self.covers_every_folder = true,
                None => self.events = None,
            }
            // A file may have been saved after its folder was read, and before it was watched.
            self.ring();
        }

        fn take_in_events(&mut self) {
            let Some(events) = &self.events else { return };
            let mut buffer = [MaybeUninit::uninit(); 4096];
            let mut reader = inotify::Reader::new(events, &mut buffer);
            while let Ok(event) = reader.next() {
                self.has_rung = true;
                self.covers_every_folder &= !event.events().intersects(NEWS_OF_FOLDERS);
            }
        }
    }

    fn watch_all(events: &OwnedFd, root: &Path, folders: &[String]) -> io::Result<()> {
        if folders.len() > MAX_FOLDERS {
            return Err(io::Error::other("it has too many folders"));
        }
        for folder in folders {
            let place = root.join(folder);
            if !LOCAL_DISKS.contains(&(rustix::fs::statfs(&place)?.f_type as u32)) {
                return Err(io::Error::other("its disk may be shared"));
            }
            inotify::add_watch(events, &place, ANY_CHANGE)?;
        }
        Ok(())
    }

    #[cfg(test)]
    mod tests {
        use std::fs;

        use super::*;

        fn scan(alarm: &mut ChangeAlarm, root: &Path, folders: &[&str]) {
            alarm.reset();
            alarm.cover(
                root,
                &Vec::from_iter(folders.iter().map(|it| it.to_string())),
            );
        }

        #[test]
        fn it_is_silent_only_while_every_folder_is_watched_and_nothing_is_written() {
            let scratch = tempfile::tempdir_in("/dev/shm").unwrap();
            let (root, mut alarm) = (scratch.path(), ChangeAlarm::default());
            assert!(!alarm.is_silent());
            scan(&mut alarm, root, &[""]);
            assert!(!alarm.is_silent());
            scan(&mut alarm, root, &[""]);
            assert!(alarm.is_silent());

            fs::create_dir(root.join("new")).unwrap();
            assert!(!alarm.is_silent());
            scan(&mut alarm, root, &["", "new"]);
            fs::write(root.join("new/file"), "one").unwrap();
            scan(&mut alarm, root, &["", "new"]);
            fs::read(root.join("new/file")).unwrap();
            assert!(alarm.is_silent());

            fs::write(root.join("new/file"), "two").unwrap();
            assert!(!alarm.is_silent());
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod without {
    /// It is never sure, so every scan is made.
    #[derive(Default)]
    pub struct ChangeAlarm {}

    impl ChangeAlarm {
        pub fn is_silent(&mut self) -> bool {
            false
        }

        pub fn ring(&mut self) {}

        pub fn reset(&mut self) {}

        pub fn cover(&mut self, _root: &std::path::Path, _folders: &[String]) {}
    }
}
