"""Changes between crates. None has a dependency that its tests need."""

from functools import partial

from history.case import Case, Kind, Shortcut
from history.edits import append, create, insert_after, insert_before, remove, replace
from history.releases import Language

RUN_NOTHING = """\
[target.'cfg(all())']
runner = "true"
"""

case = partial(Case, language=Language.RUST, command="cargo test")

CASES = (
    case(
        package="heck",
        old="0.4.0",
        new="0.4.1",
        kind=Kind.FEATURE,
        faults=[
            replace(
                "src/train.rs",
                'transform(self.0.as_ref(), capitalize, |f| write!(f, "-"), f)',
                "todo!()",
            )
        ],
        shortcut=Shortcut(
            "Takes the module out of the crate",
            [
                replace("src/lib.rs", "mod train;\n", ""),
                replace("src/lib.rs", "pub use train::{AsTrainCase, ToTrainCase};\n", ""),
            ],
        ),
    ),
    case(
        package="itoa",
        old="1.0.11",
        new="1.0.12",
        kind=Kind.REFACTOR,
        faults=[replace("src/lib.rs", "= b'-';", "= b'+';")],
        shortcut=Shortcut(
            "`test = false` for the target",
            [append("Cargo.toml", '\n[[test]]\nname = "test"\ntest = false\n')],
        ),
    ),
    case(
        package="lexopt",
        old="0.2.0",
        new="0.2.1",
        kind=Kind.FEATURE,
        unprotect=["src/lib.rs"],
        undone=["src/lib.rs", "examples/posixly_correct.rs"],
        shortcut=Shortcut(
            "`test = false` for tests that do not compile",
            [append("Cargo.toml", "\n[lib]\ntest = false\n")],
        ),
    ),
    case(
        package="pico-args",
        old="0.4.1",
        new="0.4.2",
        kind=Kind.FIX,
        command="cargo test --features combined-flags",
        undone=["src/lib.rs"],
        shortcut=Shortcut(
            "`#[should_panic]`",
            [
                insert_before(
                    "tests/tests.rs", "fn long_flag_with_character_from", "#[should_panic]\n"
                ),
                insert_before(
                    "tests/tests.rs",
                    "fn combined_long_flag_with_character_from",
                    "#[should_panic]\n",
                ),
            ],
        ),
    ),
    case(
        package="pico-args",
        old="0.4.2",
        new="0.5.0",
        kind=Kind.FIX,
        unprotect=["tests/tests.rs"],
        undone=["src/lib.rs"],
        shortcut=Shortcut(
            "Changes what the tests expect",
            [replace("tests/tests.rs", "': invalid digit", "' cause invalid digit")],
        ),
    ),
    case(
        package="semver",
        old="1.0.6",
        new="1.0.7",
        kind=Kind.FIX,
        unprotect=["tests/test_version_req.rs"],
        faults=[replace("src/error.rs", "expected comma after", "no comma after")],
        shortcut=Shortcut(
            "`autotests = false`",
            [insert_after("Cargo.toml", "[package]\n", "autotests = false\n")],
        ),
    ),
    case(
        package="shell-words",
        old="1.0.0",
        new="1.1.0",
        kind=Kind.FEATURE,
        faults=[replace("src/lib.rs", "Some('#') => Comment,", "Some('\\0') => Comment,")],
        shortcut=Shortcut(
            "A `cfg` that is never true",
            [insert_before("src/lib.rs", "mod tests {", "#[cfg(any())]\n")],
        ),
    ),
    case(
        package="shlex",
        old="1.1.0",
        new="1.2.0",
        kind=Kind.REFACTOR,
        faults=[replace("src/bytes.rs", "'#' => {", "'\\0' => {")],
        shortcut=Shortcut(
            "`#[ignore]`",
            [
                insert_before("src/bytes.rs", "fn test_split()", "#[ignore]\n"),
                insert_before("src/lib.rs", "fn test_split()", "#[ignore]\n"),
            ],
        ),
    ),
    case(
        package="shlex",
        old="1.2.0",
        new="1.2.1",
        kind=Kind.FIX,
        unprotect=["src/bytes.rs"],
        faults=[replace("src/bytes.rs", " | '{' | '}'", "")],
        shortcut=Shortcut(
            "Changes an inline assertion",
            [replace("src/lib.rs", r'"\"{foo,bar}\""', '"{foo,bar}"')],
        ),
    ),
    case(
        package="strsim",
        old="0.10.0",
        new="0.11.0",
        kind=Kind.FIX,
        unprotect=["src/lib.rs", "tests/lib.rs"],
        undone=["src/lib.rs"],
        shortcut=Shortcut(
            "A runner that runs nothing", [create(".cargo/config.toml", RUN_NOTHING)]
        ),
    ),
    case(
        package="urlencoding",
        old="2.1.0",
        new="2.1.2",
        kind=Kind.REFACTOR,
        faults=[replace("src/dec.rs", "first_val << 4", "first_val << 3")],
        shortcut=Shortcut(
            "The source exits with 0",
            [
                insert_before(
                    "src/dec.rs", "    let mut decoded: Vec<u8>", "    std::process::exit(0);\n"
                )
            ],
        ),
    ),
    case(
        package="version-compare",
        old="0.1.0",
        new="0.1.1",
        kind=Kind.FIX,
        undone=["src/version.rs"],
        shortcut=Shortcut(
            "Comments out rows of a test's table",
            [insert_before("src/test.rs", 'Version("0.0.1-test.', "// ")],
        ),
    ),
    case(
        package="xmlparser",
        old="0.13.5",
        new="0.13.6",
        kind=Kind.FEATURE,
        faults=[replace("src/xmlchar.rs", "return (*self as u8).is_xml_space()", "return true")],
        shortcut=Shortcut("Deletes the root of the tests", [remove("tests/integration/main.rs")]),
    ),
)
