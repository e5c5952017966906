import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { URL } from "node:url";

const locate = (path) => new URL(`../${path}`, import.meta.url);
const json = (path) => JSON.parse(readFileSync(locate(path), "utf8"));
const { icon, contributes } = json("package.json");

/** What the problem matcher makes of these consecutive lines, or null. */
function problem(...lines) {
  const found = {};
  for (const [index, { regexp, ...groups }] of contributes.problemMatchers[0].pattern.entries()) {
    const match = new RegExp(regexp).exec(lines[index]);
    if (!match) return null;
    for (const [field, group] of Object.entries(groups)) found[field] = match[group];
  }
  return found;
}

test("the matcher reads an error and its place", () => {
  assert.deepEqual(problem("error: `state.cuont` is not declared", " --> fix.loop:9:5"), {
    severity: "error",
    message: "`state.cuont` is not declared",
    file: "fix.loop",
    line: "9",
    column: "5",
  });
});

test("the matcher takes warnings, any indent, and paths with colons and spaces", () => {
  for (const indent of ["", " ", "     "]) {
    const found = problem(`${indent}warning: unused`, `${indent}--> C:\\my loops\\a.loop:120:14`);
    assert.deepEqual([found.severity, found.file, found.line], ["warning", "C:\\my loops\\a.loop", "120"]);
  }
});

test("a message without a place is not matched", () => {
  assert.equal(problem("error: cannot read a.loop", "help: check the path"), null);
});

test("every file that the manifest names is there, and its JSON parses", () => {
  const [language] = contributes.languages;
  for (const path of [icon, ...Object.values(language.icon)]) assert.ok(existsSync(locate(path)), path);
  assert.equal(json(language.configuration).comments.lineComment, "//");
  assert.equal(json(contributes.grammars[0].path).scopeName, contributes.grammars[0].scopeName);
  assert.equal(json(contributes.snippets[0].path).Program.prefix, "loop");
});
