//! How unittest refers to a test: `test_adds (shop.test_cart.Cart.test_adds)`.

pub struct Id<'a> {
    method: &'a str,
    /// The class with its module, or only a module.
    place: &'a str,
    /// What follows on the line, such as the parameters of a subtest.
    pub rest: &'a str,
}

impl<'a> Id<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (method, after) = text.split_once(" (")?;
        let (path, rest) = after.split_once(')')?;
        if method.is_empty() || method.contains(' ') || path.contains(' ') {
            return None;
        }
        // Before Python 3.11, the method was not repeated.
        let class = path
            .strip_suffix(method)
            .and_then(|it| it.strip_suffix('.'));
        Some(Self {
            method,
            place: class.unwrap_or(path),
            rest,
        })
    }

    /// A test that describes itself in another way, as a file of doctests does.
    pub fn other(description: &'a str) -> Self {
        Self {
            method: description,
            place: "",
            rest: "",
        }
    }

    pub fn name(&self) -> String {
        if self.place.is_empty() {
            return self.method.to_owned();
        }
        format!("{}::{}", self.place, self.method)
    }

    pub fn suite(&self) -> &'a str {
        if self.is_import() {
            return last_part(self.method);
        }
        if self.is_fixture() && self.method.ends_with("Module") {
            return last_part(self.place);
        }
        module(if self.place.is_empty() {
            self.method
        } else {
            self.place
        })
    }

    /// Other programs print lines like `Fetching (origin) ...` too.
    pub fn is_plainly_a_test(&self) -> bool {
        self.method.starts_with("test") && self.place.contains('.')
    }

    /// A module that cannot be imported runs as one failing test.
    pub fn is_import(&self) -> bool {
        self.place == "unittest.loader._FailedTest"
    }

    /// When one of these fails, the tests that need it do not run.
    pub fn is_set_up(&self) -> bool {
        matches!(self.method, "setUpClass" | "setUpModule")
    }

    pub fn is_fixture(&self) -> bool {
        self.is_set_up() || matches!(self.method, "tearDownClass" | "tearDownModule")
    }
}

/// The suite of the test with this [name](Id::name).
pub fn suite_of(name: &str) -> &str {
    // A module that skips itself runs as one test too.
    if let Some(skipped) = name.strip_prefix("unittest.loader.ModuleSkipped::") {
        return last_part(skipped);
    }
    module(name.split_once("::").map_or(name, |(place, _)| place))
}

fn module(class: &str) -> &str {
    last_part(class.rsplit_once('.').map_or(class, |(module, _)| module))
}

fn last_part(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}
