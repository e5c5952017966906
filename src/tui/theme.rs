//! Themes: a style for each role that text can have on a screen.
//!
//! Screens name only roles and never colours, so a theme file can change every one of them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ratatui::style::{Color, Style};

use crate::domain::{Error, LogFailure, Result};
use crate::host::{self, Dirs};
use crate::tui::key::Seek;

pub const DEFAULT_NAME: &str = "default";
const DEFAULT_SOURCE: &str = include_str!("../../themes/default.toml");

/// Each name with its file, in the order in which the theme key goes through them.
const BUILT_IN: [(&str, &str); 4] = [
    (DEFAULT_NAME, DEFAULT_SOURCE),
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    (
        "colour-blind",
        include_str!("../../themes/colour-blind.toml"),
    ),
];

/// A theme is a few lines, so anything larger is some other file.
const MAX_FILE_MEGABYTES: u64 = 1;

/// `docs/screens.md` says what each role is used for.
#[derive(Clone, Debug, Default)]
pub struct Theme {
    pub name: String,

    pub text: Style,
    pub dim: Style,
    pub strong: Style,

    pub accent: Style,
    pub border: Style,
    pub selected: Style,

    pub pass: Style,
    pub fail: Style,
    pub warn: Style,
    pub person: Style,

    pub added: Style,
    pub removed: Style,
    pub added_word: Style,
    pub removed_word: Style,

    pub keyword: Style,
    pub string: Style,
    pub number: Style,
    pub comment: Style,
    pub function: Style,
}

/// Picks a role's style from whichever theme is in use.
pub type Tone = fn(&Theme) -> Style;

impl Theme {
    /// The person's own file of this name, or else the built-in theme. The roles that it leaves
    /// out are as in the default theme.
    pub fn load(dirs: &Dirs, name: &str) -> Result<Self> {
        let file = folder(dirs).join(format!("{name}.toml"));
        let source = if file.exists() {
            host::fs::read_text(&file, "the theme", MAX_FILE_MEGABYTES)?
        } else if let Some(source) = built_in(name) {
            source.to_owned()
        } else {
            return Err(Error::input(format!("there is no theme `{name}`"))
                .help(format!("use one of {}", names(dirs).join(", "))));
        };
        Self::parse(name, &source).map_err(|why| {
            Error::input(format!("the theme {} is broken: {why}", file.display()))
                .help("write lines like pass = \"bold green on #102010\"")
        })
    }

    /// The theme after this one, around the end of the list. A broken file is passed over.
    pub fn next(&self, dirs: &Dirs) -> Self {
        let names = names(dirs);
        let own = names.iter().position(|name| *name == self.name);
        for index in Seek::Forwards.around(own.unwrap_or(0), names.len()) {
            if let Some(theme) = Self::load(dirs, &names[index]).or_log("load the next theme") {
                return theme;
            }
        }
        Self::default()
    }

    fn parse(name: &str, source: &str) -> Result<Self, String> {
        let mut theme = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        theme.set_roles(DEFAULT_SOURCE)?;
        theme.set_roles(source)?;
        Ok(theme)
    }

    fn set_roles(&mut self, source: &str) -> Result<(), String> {
        let lines: BTreeMap<String, String> =
            toml::from_str(source).map_err(|error| error.to_string())?;
        for (role, words) in lines {
            let style = parse_style(&words)?;
            let Some((_, slot)) = self.roles().into_iter().find(|(name, _)| *name == role) else {
                let roles = self.roles().map(|(name, _)| name).join(", ");
                return Err(format!("`{role}` is not a role; they are {roles}"));
            };
            *slot = style;
        }
        Ok(())
    }

    /// Each role, by the name that it has in a theme file.
    fn roles(&mut self) -> [(&'static str, &mut Style); 19] {
        [
            ("text", &mut self.text),
            ("dim", &mut self.dim),
            ("strong", &mut self.strong),
            ("accent", &mut self.accent),
            ("border", &mut self.border),
            ("selected", &mut self.selected),
            ("pass", &mut self.pass),
            ("fail", &mut self.fail),
            ("warn", &mut self.warn),
            ("person", &mut self.person),
            ("added", &mut self.added),
            ("removed", &mut self.removed),
            ("added_word", &mut self.added_word),
            ("removed_word", &mut self.removed_word),
            ("keyword", &mut self.keyword),
            ("string", &mut self.string),
            ("number", &mut self.number),
            ("comment", &mut self.comment),
            ("function", &mut self.function),
        ]
    }
}

fn folder(dirs: &Dirs) -> PathBuf {
    dirs.config.join("themes")
}

/// Takes the American spelling too.
fn built_in(name: &str) -> Option<&'static str> {
    let name = name.replace("color-", "colour-");
    let (_, source) = BUILT_IN.into_iter().find(|(known, _)| *known == name)?;
    Some(source)
}

/// The built-in themes, and then the person's own in alphabetical order.
fn names(dirs: &Dirs) -> Vec<String> {
    let mut names: Vec<String> = BUILT_IN.map(|(name, _)| name.to_owned()).into();
    // Most people have no such folder.
    let Ok(files) = std::fs::read_dir(folder(dirs)) else {
        return names;
    };
    for file in files.flatten() {
        if let Some(file_name) = file.file_name().to_str()
            && let Some(name) = file_name.strip_suffix(".toml")
            && !names.iter().any(|known| known == name)
        {
            names.push(name.to_owned());
        }
    }
    names[BUILT_IN.len()..].sort();
    names
}

/// Reads words such as `bold green on #102010`.
fn parse_style(words: &str) -> Result<Style, String> {
    let mut style = Style::new();
    let mut words = words.split_whitespace();
    while let Some(word) = words.next() {
        style = match word {
            "bold" => style.bold(),
            "dim" => style.dim(),
            "italic" => style.italic(),
            "underline" => style.underlined(),
            "reverse" => style.reversed(),
            "on" => style.bg(parse_colour(words.next().unwrap_or_default())?),
            colour => style.fg(parse_colour(colour)?),
        };
    }
    Ok(style)
}

fn parse_colour(word: &str) -> Result<Color, String> {
    word.parse()
        .map_err(|_| format!("`{word}` is not a colour"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_theme_parses() {
        for (name, source) in BUILT_IN {
            Theme::parse(name, source).unwrap();
        }
    }

    #[test]
    fn a_role_that_a_theme_leaves_out_is_as_in_the_default() {
        let theme = Theme::parse("own", "pass = 'bold blue on white'").unwrap();

        assert_eq!(theme.pass, Style::new().bold().blue().on_white());
        assert_eq!(theme.fail, Style::new().red());
    }

    #[test]
    fn an_unknown_role_or_colour_is_refused() {
        assert!(Theme::parse("own", "passed = 'blue'").is_err());
        assert!(Theme::parse("own", "pass = 'bluish'").is_err());
        assert!(Theme::parse("own", "pass = 'blue'").is_ok());
    }
}
