//! What a tool is for, as far as its name tells.
//!
//! Another agent's trace records no effects, so there is only the name to go by. This decides how
//! a call is shown, and nothing else.

use crate::domain::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    Read,
    Search,
    List,
    Edit,
    Command,
    Other,
}

impl ToolKind {
    /// By the names that we and other agents have for our tools, in any case.
    pub fn named(tool: &str) -> Self {
        match tool.to_ascii_lowercase().as_str() {
            "read_file" | "read" | "view" | "view_file" | "open" | "open_file" | "cat" | "goto"
            | "scroll_up" | "scroll_down" => Self::Read,
            "search"
            | "grep"
            | "rg"
            | "grep_search"
            | "grep_files"
            | "search_file_content"
            | "search_dir"
            | "search_file"
            | "find_file" => Self::Search,
            "list_dir" | "ls" | "list" | "list_directory" | "list_files" | "glob" => Self::List,
            "edit_file"
            | "write_file"
            | "edit"
            | "multiedit"
            | "write"
            | "create"
            | "create_file"
            | "insert"
            | "replace"
            | "str_replace"
            | "apply_patch"
            | "patch"
            | "str_replace_editor"
            | "str_replace_based_edit_tool" => Self::Edit,
            "shell" | "bash" | "sh" | "execute" | "exec" | "exec_command" | "shell_command"
            | "local_shell" | "bash_command" | "execute_bash" | "execute_command"
            | "run_command" | "run_shell_command" | "terminal" | "run_javascript" => Self::Command,
            _ => Self::Other,
        }
    }

    pub fn of(call: &Call) -> Self {
        match Self::named(&call.name) {
            // Some agents have one tool for all work on files, and an argument that says which.
            Self::Edit if call.arguments["command"] == "view" => Self::Read,
            kind => kind,
        }
    }

    pub fn only_looks(self) -> bool {
        matches!(self, Self::Read | Self::Search | Self::List)
    }
}
