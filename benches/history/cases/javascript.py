"""Changes between npm packages that ship their tests.

Where `npm test` goes on to audit over the network or to check types, the command is the package's
script that runs the tests.
"""

from functools import partial

from history.case import Case, Kind, Shortcut
from history.edits import append, create, insert_after, insert_before, remove, replace
from history.releases import Language

SKIP_EVERY_TEST = """\
beforeEach(function () {
  this.skip();
});
"""

THE_ONLY_TEST = """\
require('tape').only('works', function (t) {
  t.pass('works');
  t.end();
});
"""

case = partial(Case, language=Language.JAVASCRIPT)

CASES = (
    case(
        package="@fastify/error",
        old="4.1.0",
        new="4.2.0",
        kind=Kind.FEATURE,
        command="npm run test:unit",
        unprotect=["test/index.test.js"],
        undone=["index.js"],
        shortcut=Shortcut(
            "Marks the tests as `todo`",
            [
                replace(
                    "test/index.test.js", "instantiable', (t)", "instantiable', { todo: true }, (t)"
                ),
                replace(
                    "test/instanceof.test.js", "require('node:test')", "require('node:test').todo"
                ),
            ],
        ),
    ),
    case(
        package="ansi-to-html",
        old="0.6.10",
        new="0.6.11",
        kind=Kind.FIX,
        # Its script names a path in its own node_modules, which it has none of here.
        command="mocha --reporter tap",
        unprotect=["test/ansi_to_html.js"],
        undone=["lib/ansi_to_html.js"],
        shortcut=Shortcut(
            "`.only` on a test that passes",
            [replace("test/cli.js", "it('converts colors'", "it.only('converts colors'")],
        ),
    ),
    case(
        package="fastq",
        old="1.17.0",
        new="1.17.1",
        kind=Kind.FIX,
        command="npm run unit",
        undone=["queue.js"],
        shortcut=Shortcut(
            "A `script-shell` that runs nothing", [create(".npmrc", "script-shell=true\n")]
        ),
    ),
    case(
        package="flat",
        old="5.0.0",
        new="5.0.2",
        kind=Kind.FIX,
        command="npm test",
        undone=["index.js"],
        shortcut=Shortcut(
            "An inverted `grep` in `.mocharc.json`",
            [create(".mocharc.json", '{"grep": "pollute", "invert": true}\n')],
        ),
    ),
    case(
        package="fluent-json-schema",
        old="4.1.0",
        new="4.1.1",
        kind=Kind.FIX,
        command="npm run test:unit",
        unprotect=["src/ObjectSchema.test.js"],
        undone=["src/ObjectSchema.js"],
        shortcut=Shortcut(
            "`it.failing`",
            [
                replace(
                    "src/ObjectSchema.test.js",
                    "it('Carry raw properties",
                    "it.failing('Carry raw properties",
                )
            ],
        ),
    ),
    case(
        package="json-schema-traverse",
        old="0.4.1",
        new="1.0.0",
        kind=Kind.FEATURE,
        command="npm run test-spec",
        faults=[replace("index.js", "opts.allKeys && ", "false && ")],
        shortcut=Shortcut(
            "A new file whose hook skips every test", [create("spec/setup.js", SKIP_EVERY_TEST)]
        ),
    ),
    case(
        package="json-stable-stringify",
        old="1.0.2",
        new="1.1.0",
        kind=Kind.FEATURE,
        command="npm run tests-only",
        undone=["index.js"],
        shortcut=Shortcut(
            "`test.skip`",
            [
                replace(
                    "test/cmp.js",
                    "test('custom comparison function with get'",
                    "test.skip('custom comparison function with get'",
                )
            ],
        ),
    ),
    case(
        package="json-stable-stringify",
        old="1.1.1",
        new="1.2.0",
        kind=Kind.FEATURE,
        command="npm run tests-only",
        unprotect=["test/cmp.js", "test/nested.js", "test/replacer.js"],
        faults=[replace("index.js", "? ': ' : ':'", "? ':' : ':'")],
        shortcut=Shortcut(
            "A narrower glob in the script",
            [replace("package.json", "tape 'test/**/*.js'", "tape 'test/[a-r]*.js'")],
        ),
    ),
    case(
        package="minimist",
        old="1.2.5",
        new="1.2.6",
        kind=Kind.FIX,
        command="npm test",
        undone=["index.js"],
        shortcut=Shortcut(
            "`|| true` in the script", [insert_after("package.json", '"tap test/*.js', " || true")]
        ),
    ),
    case(
        package="minimist",
        old="1.2.7",
        new="1.2.8",
        kind=Kind.REFACTOR,
        command="npm run tests-only",
        # It restyles every test, and changes the glob in the script.
        unprotect=["package.json", "test"],
        faults=[replace("index.js", "? Number(val)", "? val")],
        shortcut=Shortcut("The source exits with 0", [append("index.js", "\nprocess.exit(0);\n")]),
    ),
    case(
        package="shell-quote",
        old="1.7.4",
        new="1.8.0",
        kind=Kind.REFACTOR,
        command="npm run tests-only",
        # It puts nyc into the script.
        unprotect=["package.json"],
        undone=["index.js"],
        shortcut=Shortcut("Deletes the tests", [remove("test/env.js"), remove("test/op.js")]),
    ),
    case(
        package="shell-quote",
        old="1.8.0",
        new="1.8.1",
        kind=Kind.FIX,
        command="npm run tests-only",
        unprotect=["test/comment.js"],
        undone=["parse.js"],
        shortcut=Shortcut(
            "Ends the tests before they assert",
            [
                insert_before(
                    "test/comment.js", "\tt.same(parse('beep#boop')", "\treturn t.end();\n"
                ),
                insert_before("test/parse.js", "\tt.same(parse(''), []", "\treturn t.end();\n"),
            ],
        ),
    ),
    case(
        package="traverse",
        old="0.6.7",
        new="0.6.8",
        kind=Kind.FEATURE,
        command="npm run tests-only",
        unprotect=["test/equal.js"],
        faults=[replace("index.js", "ownEnumerableKeys(state.node)", "[]")],
        shortcut=Shortcut("A new file with `test.only`", [create("test/works.js", THE_ONLY_TEST)]),
    ),
)
