//! The real binary in a real pseudo-terminal.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::{BINARY, Project};

pub struct Terminal {
    pub child: Box<dyn Child + Send + Sync>,
    pub master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    pub parser: vt100::Parser,
    pub raw: Vec<u8>,
}

impl Terminal {
    pub fn open(project: &Project, (cols, rows): (u16, u16), args: &[&str]) -> Self {
        let pair = native_pty_system()
            .openpty(PtySize {
                rows,
                cols,
                ..PtySize::default()
            })
            .unwrap();
        let mut command = CommandBuilder::new(BINARY);
        command.args(args);
        command.cwd(project.path(""));
        command.env_clear();
        command.env("TERM", "xterm-256color");
        project
            .env
            .iter()
            .for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) =
            (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 16 << 10];
            while let Ok(read @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..read].to_vec());
            }
        });
        let keys = pair.master.take_writer().unwrap();
        Self {
            child,
            master: pair.master,
            keys,
            output,
            parser: vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0),
            raw: Vec::new(),
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn text(&self) -> String {
        self.parser
            .screen()
            .rows(0, u16::MAX)
            .map(|row| row.trim_end().to_owned() + "\n")
            .collect()
    }

    fn take_in(&mut self, patience: Duration) -> bool {
        let bytes = self.output.recv_timeout(patience).ok();
        bytes.iter().for_each(|bytes| self.parser.process(bytes));
        bytes.map(|bytes| self.raw.extend(bytes)).is_some()
    }

    /// Waits for a whole frame that shows these words.
    #[track_caller]
    pub fn sees(&mut self, words: &str) -> &mut Self {
        let deadline = Instant::now() + Duration::from_secs(60);
        // A frame ends by hiding the cursor.
        while !self.text().contains(words)
            || !self.raw.ends_with(b"\x1b[?25l") && !self.raw.ends_with(b"\x07")
        {
            assert!(
                self.take_in(deadline.saturating_duration_since(Instant::now())),
                "`{words}` never showed:\n{}",
                self.text()
            );
        }
        self
    }

    /// Waits for the process to end, and returns its exit status.
    #[track_caller]
    pub fn exits(&mut self) -> u32 {
        while self.take_in(Duration::from_secs(60)) {}
        super::until("the exit", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().exit_code()
    }

    pub fn is_as_it_was(&self) -> bool {
        let screen = self.parser.screen();
        let cooked =
            format!("{:?}", self.master.get_termios().unwrap().local_flags).contains("ICANON");
        cooked
            && !screen.alternate_screen()
            && !screen.hide_cursor()
            && !screen.bracketed_paste()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = self.child.kill();
        }
    }
}
