//! Tells installed dependencies from other ignored files, and knows where they name their place.

use std::fs::Metadata;
use std::path::Path;

use crate::workspace::walk::{is_bulk, is_cache};

/// The usual names of folders that a build or a package manager fills.
const BUILD_FOLDERS: [&str; 9] = [
    "build", "_build", "dist", "out", "obj", "target", "vendor", "deps", ".yarn",
];

/// What an install leaves among the source: compiled modules, and a package's metadata.
const BUILT_EXTENSIONS: [&str; 4] = ["so", "dylib", "node", "egg-info"];
/// Written by setuptools-scm, and by Yarn without `node_modules`.
const BUILT_FILES: [&str; 3] = ["_version.py", ".pnp.cjs", ".pnp.loader.mjs"];

/// A build folder with one of these goes on compiling the source that it was set up for.
const SIGNS_OF_A_FIXED_PLACE: [&str; 2] = ["CMakeCache.txt", "meson-info"];

/// A larger file in a folder of programs is no script.
const MAX_SCRIPT_BYTES: u64 = 256 << 10;

pub fn is_a_dependency(place: &Path) -> bool {
    let name = name_of(place);
    let extension = place.extension().unwrap_or_default();
    let is_built = BUILD_FOLDERS.contains(&name)
        || BUILT_FILES.contains(&name)
        || BUILT_EXTENSIONS.iter().any(|built| extension == *built);
    !is_cache(name) && (is_built || is_bulk(place))
}

/// The Python environments in an ignored folder, such as `.direnv/python-3.12`.
pub fn environments_below(root: &Path, folder: &str) -> impl Iterator<Item = String> {
    let entries = std::fs::read_dir(root.join(folder))
        .into_iter()
        .flatten()
        .flatten();
    let environments = entries.filter(|entry| entry.path().join("pyvenv.cfg").exists());
    environments.map(move |entry| format!("{folder}/{}", entry.file_name().display()))
}

pub fn is_tied_to_its_place(place: &Path) -> bool {
    SIGNS_OF_A_FIXED_PLACE
        .iter()
        .any(|sign| place.join(sign).exists())
}

/// Cargo's incremental state is often most of its folder, and is of no use at another path.
pub fn is_not_worth_copying(folder: &Path) -> bool {
    (name_of(folder) == "incremental" && folder.with_file_name(".fingerprint").exists())
        || is_tied_to_its_place(folder)
}

/// True for launchers, and for what an editable install leaves in a Python environment.
pub fn may_name_its_place(file: &Path, meta: &Metadata) -> bool {
    let name = name_of(file);
    let may = match file.parent().map_or("", name_of) {
        "bin" | ".bin" => true,
        "site-packages" => {
            name.ends_with(".pth") || name.ends_with(".egg-link") || name.starts_with('_')
        }
        _ => name == "pyvenv.cfg" || name == "direct_url.json",
    };
    may && meta.len() <= MAX_SCRIPT_BYTES
}

fn name_of(place: &Path) -> &str {
    place
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}
