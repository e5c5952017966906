// Finds the machine's own programs.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

export function findOnPath(name) {
  const candidates = process.env.PATH.split(path.delimiter).map((it) => path.resolve(it, name));
  const found = candidates.find((file) => fs.existsSync(file));
  assert.ok(found, `${name} is not on PATH`);
  return found;
}
