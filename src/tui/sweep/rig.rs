//! A shell in a scratch folder that a test drives by keys, and draws at many sizes.

use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect, Size};
use serde_json::Value;
use tempfile::TempDir;

use super::generated::Generator;
use crate::app::App;
use crate::domain::Spec;
use crate::host::Dirs;
use crate::tui::shell::{MIN_SIZE, ScreenShell};
use crate::tui::theme::Theme;
use crate::tui::wakeup::{self, Wakeup};

/// Large enough to show the words that a test waits for.
const ROOMY: Size = Size::new(120, 36);

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// What may stand in the last column, between the header and the footer.
const RIGHT_BORDER: &str = "│┃╮╯─ ";

pub struct Rig {
    pub shell: ScreenShell,
    pub app: App,
    pub generator: Generator,
    wakeups: Receiver<Wakeup>,
    sizes: Vec<Size>,
    seed: u64,
    home: TempDir,
}

impl Rig {
    pub fn new(sizes: Vec<Size>, seed: u64) -> Self {
        let home = TempDir::new().unwrap();
        let app = App::at(Dirs::at(home.path().join("data")).unwrap()).unwrap();
        let theme = Theme::load(&app.dirs, "dark").unwrap();
        let (sender, wakeups) = wakeup::channel();
        Self {
            shell: ScreenShell::new(app.clone(), theme, sender),
            app,
            generator: Generator::new(seed),
            wakeups,
            sizes,
            seed,
            home,
        }
    }

    /// Gives a spec an empty workdir of its own, and a model that plays these replies.
    pub fn scripted(&self, mut spec: Spec, replies: &[Value]) -> Spec {
        let folder = TempDir::new_in(&self.home).unwrap().keep();
        let script = folder.join("script.json");
        std::fs::write(&script, serde_json::to_string(replies).unwrap()).unwrap();
        spec.model = format!("script:{}", script.display());
        spec.workdir = folder.join("work");
        std::fs::create_dir(&spec.workdir).unwrap();
        spec
    }

    pub fn scratch_file(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn press(&mut self, key: KeyCode) -> &mut Self {
        self.input(Event::Key(key.into()))
    }

    pub fn press_each(&mut self, characters: &str) -> &mut Self {
        for character in characters.chars() {
            self.press(KeyCode::Char(character));
        }
        self
    }

    pub fn paste_a_paragraph(&mut self) -> &mut Self {
        let paragraph = self.generator.paragraph();
        self.input(Event::Paste(paragraph))
    }

    fn input(&mut self, event: Event) -> &mut Self {
        self.shell.wake(Wakeup::Input(event));
        self.shell.tick();
        self
    }

    /// Lets the shell take in what other threads do, until it shows these words.
    #[track_caller]
    pub fn sees(&mut self, words: &str) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        loop {
            self.shell.tick();
            let frame = self.frame(ROOMY);
            let text: String = frame.content.iter().map(Cell::symbol).collect();
            if text.contains(words) {
                return self;
            }
            assert!(
                Instant::now() < deadline,
                "`{words}` never showed: {frame:?}"
            );
            if let Ok(wakeup) = self.wakeups.recv_timeout(self.shell.time_to_next_tick()) {
                self.shell.wake(wakeup);
            }
        }
    }

    /// Waits for the scene that shows these words, draws it at each size, and checks that its
    /// text stays inside its panes.
    #[track_caller]
    pub fn sweep(&mut self, scene: &str) -> &mut Self {
        self.sweep_checking(scene, |frame| {
            assert_is_harmless(frame);
            assert_border_is_whole(frame);
        })
    }

    /// For a scene that has no panes.
    #[track_caller]
    pub fn sweep_unframed(&mut self, scene: &str) -> &mut Self {
        self.sweep_checking(scene, assert_is_harmless)
    }

    #[track_caller]
    fn sweep_checking(&mut self, scene: &str, check: fn(&Buffer)) -> &mut Self {
        self.sees(scene);
        // A pane's scrolling depends on the size before, so sizes come in no order.
        let mut sizes = self.sizes.clone();
        self.generator.random.shuffle(&mut sizes);
        for size in sizes {
            let _frame = FrameUnderTest {
                scene,
                size,
                seed: self.seed,
            };
            check(&self.frame(size));
        }
        self
    }

    fn frame(&mut self, size: Size) -> Buffer {
        let area = Rect::from((Position::ORIGIN, size));
        let mut buffer = Buffer::empty(area);
        self.shell.fit(area);
        self.shell.draw(area, &mut buffer);
        buffer
    }
}

/// Names what was being drawn, if a panic passes through.
struct FrameUnderTest<'a> {
    scene: &'a str,
    size: Size,
    seed: u64,
}

impl Drop for FrameUnderTest<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("in `{}` at {}, seed {}", self.scene, self.size, self.seed);
        }
    }
}

fn assert_is_harmless(frame: &Buffer) {
    for cell in &frame.content {
        // Most cells are blank, and passing them over takes a good part off the full sweep.
        if !matches!(cell.symbol().as_bytes(), [b' ']) {
            assert!(!cell.symbol().contains(char::is_control), "{frame:?}");
        }
    }
}

fn assert_border_is_whole(frame: &Buffer) {
    let Rect { width, height, .. } = frame.area;
    if width < MIN_SIZE.width || height < MIN_SIZE.height {
        return;
    }
    for row in 1..height - 1 {
        let symbol = frame[(width - 1, row)].symbol();
        assert!(RIGHT_BORDER.contains(symbol), "{frame:?}");
    }
}
