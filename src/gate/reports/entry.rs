//! A `<testcase>` element, with what its surroundings say about it.
//!
//! JUnit XML has no specification, and a report does not say who wrote it. So a runner is known by
//! its habits, and only where they change what an entry means.

use std::path::Path;

use roxmltree::Node;

use super::xml;

pub struct Entry<'a> {
    pub node: Node<'a, 'a>,
    pub name: String,
    pub class: String,
    /// From the workdir, so that a fork in another folder has the same names.
    pub file: String,
    /// The names of the `<testsuite>` elements around it, from the outermost.
    pub groups: &'a [String],
}

impl<'a> Entry<'a> {
    pub fn new(node: Node<'a, 'a>, groups: &'a [String], workdir: &Path) -> Self {
        let file = xml::label(node, "file");
        Self {
            node,
            name: xml::label(node, "name"),
            class: xml::label(node, "classname"),
            file: from_workdir(&file, workdir),
            groups,
        }
    }

    pub fn innermost_group(&self) -> &str {
        self.groups.last().map_or("", String::as_str)
    }

    pub fn child(&self, tag: &str) -> Option<Node<'a, 'a>> {
        self.node.children().find(|child| child.has_tag_name(tag))
    }

    /// The element that says why the test failed, if it did.
    ///
    /// Surefire's `flakyFailure` is none: the test passed when it was run again.
    pub fn fault(&self) -> Option<Node<'a, 'a>> {
        self.child("failure").or_else(|| self.child("error"))
    }

    pub fn fault_message(&self) -> &str {
        let message = self.fault().and_then(|fault| fault.attribute("message"));
        message.unwrap_or_default()
    }

    pub fn is_of_pytest(&self) -> bool {
        let root = self.node.document().root_element();
        self.innermost_group() == "pytest" || root.attribute("name") == Some("pytest tests")
    }

    /// Node's own runner gives every test the same class.
    pub fn is_of_node(&self) -> bool {
        self.class == "test" && !self.is_of_pytest()
    }

    pub fn is_of_bun(&self) -> bool {
        self.node.document().root_element().attribute("name") == Some("bun test")
    }
}

fn from_workdir(file: &str, workdir: &Path) -> String {
    match Path::new(file).strip_prefix(workdir) {
        Ok(within) => within.display().to_string(),
        Err(_outside) => file.to_owned(),
    }
}
