//! What a team does around its runs: shares their options, finds them again, and takes results out.

mod background;
mod exports;
mod listing;
mod project_file;
