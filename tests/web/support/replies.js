// What a model can reply, in the form of a script.

export function say(thought) {
  return { thought };
}

export function call(thought, name, args) {
  return { thought, tool_calls: [{ name, arguments: args }] };
}

export function write(path, content = `This is ${path}.\n`) {
  return call(`I will write ${path}.`, "write_file", { path, content });
}

/** A step for each file, and then a last one. */
export function writeAndStop(...paths) {
  return [...paths.map((path) => write(path)), say("That is all.")];
}

/** Flags for a gate that is green once this file exists. */
export function gateOn(path) {
  return ["--verify", `test -f ${path}`];
}
