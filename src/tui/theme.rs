//! Themes, and the last pass over a frame for terminals without colour or UTF-8.

use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};

use crate::domain::{Error, Result, text};
use crate::host::{self, Dirs};

const BUILT_IN: [(&str, &str); 4] = [
    ("default", include_str!("../../themes/default.toml")),
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    (
        "colour-blind",
        include_str!("../../themes/colour-blind.toml"),
    ),
];

/// Picks a style from whichever theme is in use.
pub type Tone = fn(&Theme) -> Style;

macro_rules! theme {
    ($($role:ident),*) => {
        #[derive(Clone, Debug, Default)]
        pub struct Theme {
            pub name: String,
            $(pub $role: Style),*
        }

        impl Theme {
            const ROLES: &[&str] = &[$(stringify!($role)),*];

            fn role(&mut self, name: &str) -> Option<&mut Style> {
                match name {
                    $(stringify!($role) => Some(&mut self.$role),)*
                    _ => None,
                }
            }
        }
    };
}

theme!(
    text,
    dim,
    strong,
    accent,
    border,
    selected,
    pass,
    fail,
    warn,
    person,
    added,
    removed,
    added_word,
    removed_word,
    keyword,
    string,
    number,
    comment,
    function
);

impl Theme {
    pub fn names(dirs: &Dirs) -> Vec<String> {
        let files = std::fs::read_dir(dirs.config.join("themes"))
            .into_iter()
            .flatten()
            .flatten();
        let mut own: Vec<_> = files
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned()))
            .collect();
        own.retain(|own| BUILT_IN.iter().all(|(name, _)| name != own));
        own.sort();
        BUILT_IN
            .iter()
            .map(|(name, _)| name.to_string())
            .chain(own)
            .collect()
    }

    /// What a theme leaves out is as in the default one.
    pub fn load(dirs: &Dirs, name: &str) -> Result<Self> {
        let file = dirs.config.join("themes").join(format!("{name}.toml"));
        let source = match BUILT_IN
            .iter()
            .find(|(known, _)| *known == name.replace("color-", "colour-"))
        {
            _ if file.exists() => host::fs::read_text(&file, "the theme", 1)?,
            Some((_, source)) => source.to_string(),
            None => {
                return Err(Error::input(format!("there is no theme `{name}`"))
                    .help(format!("use one of {}", Self::names(dirs).join(", "))));
            }
        };
        let mut theme = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        let broken = |why| {
            Error::input(format!("the theme {} is broken: {why}", file.display()))
                .help("write lines like pass = \"bold green on #102010\"")
        };
        theme
            .read(BUILT_IN[0].1)
            .and_then(|()| theme.read(&source))
            .map(|()| theme)
            .map_err(broken)
    }

    fn read(&mut self, source: &str) -> Result<(), String> {
        for (role, words) in
            toml::from_str::<HashMap<String, String>>(source).map_err(|error| error.to_string())?
        {
            let unknown = || {
                format!(
                    "`{role}` is not a role; they are {}",
                    text::some_of(Self::ROLES, 30)
                )
            };
            *self.role(&role).ok_or_else(unknown)? = style(&words)?;
        }
        Ok(())
    }
}

fn style(words: &str) -> Result<Style, String> {
    let colour = |word: &str| {
        word.parse::<Color>()
            .map_err(|_| format!("`{word}` is not a colour"))
    };
    let (mut style, mut words) = (Style::new(), words.split_whitespace());
    while let Some(word) = words.next() {
        style = match word {
            "bold" => style.bold(),
            "dim" => style.dim(),
            "italic" => style.italic(),
            "underline" => style.underlined(),
            "reverse" => style.reversed(),
            "on" => style.bg(colour(words.next().unwrap_or_default())?),
            word => style.fg(colour(word)?),
        };
    }
    Ok(style)
}

/// What the terminal can show.
#[derive(Clone, Copy)]
pub struct Abilities {
    colour: bool,
    unicode: bool,
}

impl Abilities {
    pub fn detect() -> Self {
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
            .into_iter()
            .find_map(host::var)
            .unwrap_or_default();
        Self {
            colour: host::var("NO_COLOR").is_none(),
            unicode: locale.to_lowercase().replace('-', "").contains("utf8"),
        }
    }

    pub fn fit(self, buffer: &mut Buffer) {
        for cell in buffer
            .content
            .iter_mut()
            .filter(|_| !self.colour || !self.unicode)
        {
            if !self.colour {
                cell.set_fg(Color::Reset)
                    .set_bg(Color::Reset)
                    .modifier
                    .remove(Modifier::ITALIC);
            }
            if let Some(glyph) = cell
                .symbol()
                .chars()
                .next()
                .filter(|_| !self.unicode && !cell.symbol().is_ascii())
            {
                cell.set_char(ascii(glyph));
            }
        }
    }
}

fn ascii(glyph: char) -> char {
    const STAND_INS: [(&str, char); 17] = [
        ("╭╮╰╯└├┤", '+'),
        ("│‖", '|'),
        ("─", '-'),
        ("●◉■", '*'),
        ("○", 'o'),
        ("✓", '+'),
        ("✗", 'x'),
        ("▼↓", 'v'),
        ("▲↑", '^'),
        ("↺←", '<'),
        ("▶›▌→↳", '>'),
        ("·░…", '.'),
        ("▁▂", '_'),
        ("▃▄▅", '='),
        ("▆▇█┃", '#'),
        ("⠋⠹⠼⠦⠇", '/'),
        ("⠙⠸⠴⠧⠏", '\\'),
    ];
    STAND_INS
        .iter()
        .find(|(glyphs, _)| glyphs.contains(glyph))
        .map_or(if glyph.is_ascii() { glyph } else { '?' }, |(_, plain)| {
            *plain
        })
}
