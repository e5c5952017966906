import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { URL } from "node:url";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const example = (name) => read(`../../../examples/${name}`);

const wasm = createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm");
await oniguruma.loadWASM(readFileSync(wasm));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(read("../syntaxes/loop.tmLanguage.json")),
}).loadGrammar("source.loop");

/** The tokens that are not blank, each with its innermost scope, and how many rules stay open. */
function tokenise(source) {
  const tokens = [];
  let stack = textmate.INITIAL;
  for (const line of source.split(/\r?\n/)) {
    const result = grammar.tokenizeLine(line, stack);
    for (const { startIndex, endIndex, scopes } of result.tokens) {
      const text = line.slice(startIndex, endIndex).trim();
      if (text) tokens.push({ text, scope: scopes.at(-1).replace(/\.loop$/, "") });
    }
    stack = result.ruleStack;
  }
  return { tokens, open: stack.depth - 1 };
}

/** Compares the scope of the first token with each text. */
function assertScopes(source, expected) {
  const { tokens } = tokenise(source);
  const scopeOf = (text) => tokens.find((token) => token.text === text)?.scope;
  const actual = Object.fromEntries(Object.keys(expected).map((text) => [text, scopeOf(text)]));
  assert.deepEqual(actual, expected);
}

const examples = readdirSync(new URL("../../../examples", import.meta.url));
for (const name of examples.filter((file) => file.endsWith(".loop"))) {
  test(`every word of ${name} has a scope, and everything that opens closes`, () => {
    const { tokens, open } = tokenise(example(name));
    const unknown = ({ text, scope }) => /^(source|meta|invalid)/.test(scope) && /\w/.test(text);
    assert.deepEqual(tokens.filter(unknown), []);
    assert.equal(open, 0);
    assertScopes(example(name), { task: "keyword.control.block" });
  });
}

test("a tool declaration is told apart piece by piece", () => {
  assertScopes(example("migrate_client.loop"), {
    tool: "storage.type.function",
    uses: "entity.name.function",
    word: "variable.parameter",
    string: "support.type.primitive",
    "->": "keyword.operator.arrow",
    int: "support.type.primitive",
    shell: "keyword.other.shell",
    '\\"': "constant.character.escape",
  });
});

test("a helper's kind and its grant are keywords, and elsewhere they are names", () => {
  assertScopes('tools { tool a() { wasm "a" files write } tool b() { script "b" files read } }', {
    wasm: "keyword.other.helper",
    script: "keyword.other.helper",
    "files write": "storage.modifier.files",
    "files read": "storage.modifier.files",
  });
  assertScopes("state { wasm: 1 } until { script(state.files) }", {
    wasm: "variable.other.property",
    script: "entity.name.function.call",
    files: "variable.other.property",
  });
});

test("state fields and conditions are coloured", () => {
  assertScopes(example("raise_coverage.loop"), {
    state: "keyword.control.block",
    percent: "variable.other.property",
    "90.0": "constant.numeric",
    ">=": "keyword.operator.comparison",
  });
  assertScopes("until { !done() && len(state.task) % 2 == 0 || false }", {
    "!": "keyword.operator.logical",
    done: "entity.name.function.call",
    len: "support.function.builtin",
    state: "variable.language.state",
    task: "variable.other.property",
    "%": "keyword.operator.arithmetic",
    false: "constant.language.boolean",
  });
});

test("a keyword used as a name is a name", () => {
  assertScopes("state { model: 1, shell: 2 } tools { tool verify(int: bool) }", {
    model: "variable.other.property",
    shell: "variable.other.property",
    verify: "entity.name.function",
    int: "variable.parameter",
  });
});

test("comments and strings span lines and hide each other's marks", () => {
  assertScopes('/* "\nuntil\n*/ task { "\n// text\n\\q" } // note\n/// doc', {
    until: "comment.block",
    "// text": "string.quoted.double",
    "\\q": "invalid.illegal.escape",
    "// note": "comment.line.double-slash",
    "/// doc": "comment.line.documentation",
  });
});

test("a half-typed tool does not spoil the next block", () => {
  assertScopes("tools { tool count(word: }\nuntil { true }", { until: "keyword.control.block" });
});
