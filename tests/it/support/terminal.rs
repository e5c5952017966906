//! The real binary in a real pseudo-terminal, with an emulator that turns its output into a screen.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::{BINARY, Project, Reply};

/// The classic size, at which the run screen's side panes are tabs.
pub const SMALL: TerminalSize = TerminalSize {
    columns: 80,
    rows: 24,
};
/// Large enough for every pane at once.
pub const LARGE: TerminalSize = TerminalSize {
    columns: 160,
    rows: 45,
};

pub const ENTER: &str = "\r";
pub const TAB: &str = "\t";
pub const SPACE: &str = " ";
/// Wait for the screen to answer it. A key right behind it would read as that key with Alt.
pub const ESC: &str = "\x1b";
pub const CTRL_A: &str = "\x01";
pub const CTRL_C: &str = "\x03";
pub const CTRL_S: &str = "\x13";
pub const CTRL_U: &str = "\x15";
pub const CTRL_Z: &str = "\x1a";

/// Only a test that fails waits this long, so it can be generous to a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

const HIDE_CURSOR: &[u8] = b"\x1b[?25l";
const BELL: &[u8] = b"\x07";

#[derive(Clone, Copy)]
pub struct TerminalSize {
    pub columns: u16,
    pub rows: u16,
}

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    received: Vec<u8>,
}

impl Terminal {
    pub fn open(project: &Project, size: TerminalSize, args: &[&str]) -> Self {
        let pty_size = PtySize {
            rows: size.rows,
            cols: size.columns,
            ..PtySize::default()
        };
        let pty = native_pty_system().openpty(pty_size).unwrap();
        let rows = size.rows.try_into().unwrap();
        let columns = size.columns.try_into().unwrap();
        let child = pty.slave.spawn_command(command(project, args)).unwrap();
        Self {
            child,
            keyboard: pty.master.take_writer().unwrap(),
            output: read_in_background(pty.master.try_clone_reader().unwrap()),
            master: pty.master,
            emulator: vt100::Parser::new(rows, columns, 0),
            received: Vec::new(),
        }
    }

    /// Runs a goal with scripted replies. `args` are further flags of `run`.
    pub fn run_script(
        project: &Project,
        size: TerminalSize,
        replies: &[Reply],
        args: &[&str],
    ) -> Self {
        let model = project.script(replies);
        Self::open(
            project,
            size,
            &[&["run", "Go.", "-m", &model], args].concat(),
        )
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Types the text, and then Enter.
    pub fn submit(&mut self, text: &str) -> &mut Self {
        self.press(&format!("{text}{ENTER}"))
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.press(&format!("\x1b[200~{text}\x1b[201~"))
    }

    /// Columns and rows count from 1.
    pub fn click(&mut self, column: u16, row: u16) -> &mut Self {
        self.press(&format!("\x1b[<0;{column};{row}M"))
    }

    pub fn wheel_down(&mut self, column: u16, row: u16) -> &mut Self {
        self.press(&format!("\x1b[<65;{column};{row}M"))
    }

    /// Waits for a whole frame that shows these words.
    #[track_caller]
    pub fn sees(&mut self, words: &str) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !(self.frame_is_whole() && self.text().contains(words)) {
            let has_more = self.receive(deadline.saturating_duration_since(Instant::now()));
            assert!(has_more, "`{words}` never showed:\n{}", self.text());
        }
        self
    }

    /// Waits for the process to end, and returns its exit status.
    #[track_caller]
    pub fn exits(&mut self) -> u32 {
        while self.receive(PATIENCE) {}
        super::until("the exit", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().exit_code()
    }

    /// What the screen shows.
    pub fn text(&self) -> String {
        let rows = self.emulator.screen().rows(0, u16::MAX);
        rows.map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    /// All that the process has written, escape sequences included.
    pub fn raw_output(&self) -> String {
        String::from_utf8_lossy(&self.received).into_owned()
    }

    /// A window's title ends in the same byte as the bell, so titles are left out.
    pub fn has_rung(&self) -> bool {
        let titles = regex::Regex::new(r"\x1b\][^\x07]*\x07").unwrap();
        titles.replace_all(&self.raw_output(), "").contains('\x07')
    }

    pub fn process_id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    /// Every mode that the full screen switches is back as a shell expects it.
    pub fn is_as_it_was(&self) -> bool {
        let local_flags = self.master.get_termios().unwrap().local_flags;
        // The type of these flags belongs to a crate that we do not depend on.
        let reads_whole_lines = format!("{local_flags:?}").contains("ICANON");
        let screen = self.emulator.screen();
        reads_whole_lines
            && !screen.alternate_screen()
            && !screen.hide_cursor()
            && !screen.bracketed_paste()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }

    /// A frame ends by hiding the cursor. Only a title or the bell can follow that.
    fn frame_is_whole(&self) -> bool {
        self.received.ends_with(HIDE_CURSOR) || self.received.ends_with(BELL)
    }

    /// Takes in the next piece of output, and says whether one came.
    fn receive(&mut self, patience: Duration) -> bool {
        let Ok(bytes) = self.output.recv_timeout(patience) else {
            return false;
        };
        self.emulator.process(&bytes);
        self.received.extend(bytes);
        true
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait()
            && let Err(cause) = self.child.kill()
        {
            eprintln!("the process in the terminal could not be ended: {cause}");
        }
    }
}

fn command(project: &Project, args: &[&str]) -> CommandBuilder {
    let mut command = CommandBuilder::new(BINARY);
    command.args(args);
    command.cwd(project.path(""));
    command.env_clear();
    command.env("TERM", "xterm-256color");
    for (name, value) in &project.env {
        command.env(name, value);
    }
    command
}

/// A read cannot time out, so a thread does it and the test waits on a channel.
fn read_in_background(mut reader: Box<dyn Read + Send>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = [0; 16 << 10];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            if sender.send(buffer[..length].to_vec()).is_err() {
                break;
            }
        }
    });
    receiver
}
