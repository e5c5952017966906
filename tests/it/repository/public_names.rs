//! Whatever the library exports is supported for good, so nothing may join it by accident.
//!
//! `released::rust_api` shows that nothing has left. To add a name on purpose, list it here.

use std::collections::BTreeSet;

use regex::Regex;

use super::imports::{ImportKind, imports_of};
use super::source::{self, SourceFile};

const EXPORTS: &str =
    "CanStop Endless Error Evidence Gate Loop Outcome Reason Stage Stoppable judge shell main";
const METHODS_OF_LOOP: &str = "new from_file model tool without_file_tools \
    without_instructions autonomous stop_at_green verify max_steps timeout budget price workdir \
    container home print_steps screen scripts mcp allow_tool run";
const METHODS_OF_OUTCOME: &str = "run done reason evidence summary cost steps state";

fn names(list: &str) -> BTreeSet<String> {
    list.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn the_root_exports_only_the_listed_names() {
    let files = source::product_files();
    let root = files.iter().find(|file| file.module().is_empty()).unwrap();
    let code = root.product_code();

    let exported: BTreeSet<_> = imports_of(&code, &[])
        .into_iter()
        .filter(|import| import.kind == ImportKind::Export)
        .filter_map(|mut import| import.path.pop())
        .collect();
    let own_items: Vec<_> = code
        .lines()
        .filter(|line| line.starts_with("pub ") && !line.starts_with("pub use "))
        .collect();

    assert_eq!(exported, names(EXPORTS));
    assert!(own_items.is_empty(), "{own_items:?}");
}

#[test]
fn the_exported_types_have_only_the_listed_members() {
    let files = source::product_files();

    assert_eq!(members_of("Loop", &files), names(METHODS_OF_LOOP));
    assert_eq!(members_of("Outcome", &files), names(METHODS_OF_OUTCOME));
    assert_eq!(members_of("Error", &files), names("is_bad_input"));
    assert_eq!(members_of("Reason", &files), names(""));
    assert_eq!(members_of("Evidence", &files), names(""));
}

#[test]
fn a_stage_has_no_public_member() {
    let mut files = source::product_files();
    files.retain(|file| file.path.starts_with("src/api/"));

    assert_eq!(members_of("Stage", &files), names(""));
}

/// The `pub` methods, constants and fields of a type. rustfmt starts and ends each of its blocks
/// in the first column.
fn members_of(type_name: &str, files: &[SourceFile]) -> BTreeSet<String> {
    let head = format!(r"(?:impl(?:<[^>]*>)?|pub struct) {type_name}(?:<[^>]*>)?(?: \{{|\nwhere)");
    let block = Regex::new(&format!(r"(?ms)^{head}.*?^\}}")).unwrap();
    let member = Regex::new(r"(?m)^    pub (?:(?:const|async|fn) )*(\w+)").unwrap();
    let mut members = BTreeSet::new();
    for file in files {
        for found in block.find_iter(&file.product_code()) {
            let public = member.captures_iter(found.as_str());
            members.extend(public.map(|member| member[1].to_owned()));
        }
    }
    members
}
