//! The files that are built into the binary. They hold no data, and so need no token.

pub struct Asset {
    pub content_type: &'static str,
    pub text: &'static str,
}

macro_rules! asset {
    ($name:literal) => {
        include_str!(concat!("../../assets/web/", $name))
    };
}

pub const FRAME: &str = asset!("index.html");

pub const STYLE: &str = concat!(
    asset!("style/base.css"),
    asset!("style/parts.css"),
    asset!("style/charts.css"),
    asset!("style/overview.css"),
    asset!("style/run.css"),
);

pub fn named(name: &str) -> Option<Asset> {
    let script = "text/javascript; charset=utf-8";
    let (content_type, text) = match name {
        "style.css" => ("text/css; charset=utf-8", STYLE),
        "icon.svg" => ("image/svg+xml", asset!("icon.svg")),
        "main.js" => (script, asset!("script/main.js")),
        "connection.js" => (script, asset!("script/connection.js")),
        "forms.js" => (script, asset!("script/forms.js")),
        "morph.js" => (script, asset!("script/morph.js")),
        "notices.js" => (script, asset!("script/notices.js")),
        "screen.js" => (script, asset!("script/screen.js")),
        "token.js" => (script, asset!("script/token.js")),
        _ => return None,
    };
    Some(Asset { content_type, text })
}
