// The functions that every script has, built on QuickJS's own `std` and `os`.
//
// This is no part of the sandbox. A script that goes around it meets the same limits.
(() => {
  const { std, os } = globalThis;

  function fail(errno, path) {
    throw new Error(`${path}: ${std.strerror(Math.abs(errno))}`);
  }

  // The workdir is the root here, so "/tmp/x" would quietly become a file of the project.
  function relative(path) {
    if (typeof path !== "string") throw new TypeError(`a path is a string, not ${typeof path}`);
    if (path.startsWith("/")) throw new Error(`${path}: paths are relative to the project`);
    return path;
  }

  function withFile(path, mode, use) {
    const error = {};
    const file = std.open(path, mode, error) ?? fail(error.errno, path);
    try {
      return use(file);
    } finally {
      file.close();
    }
  }

  // Some of `os` returns a result beside the error number, and some the number alone.
  function checked(returned, path) {
    const [result, errno] = Array.isArray(returned) ? returned : [undefined, returned];
    return errno ? fail(errno, path) : result;
  }

  function exists(path) {
    const [, errno] = os.stat(relative(path));
    return errno === 0;
  }

  const stat = (path) => describe(checked(os.stat(relative(path)), path));

  function describe({ mode, size }) {
    const type = mode & os.S_IFMT;
    return { size, isFile: () => type === os.S_IFREG, isDirectory: () => type === os.S_IFDIR };
  }

  function makeFolders(path) {
    const names = relative(path).split("/");
    for (let count = 1; count <= names.length; count++) {
      const folder = names.slice(0, count).join("/");
      if (folder === "") continue;
      const [, errno] = os.stat(folder);
      checked(errno === std.Error.ENOENT ? os.mkdir(folder) : errno, folder);
    }
  }

  function readFile(path) {
    if (stat(path).isDirectory()) throw new Error(`${path}: it is a folder; use listFiles`);
    // Where `loadFile` fails it does not say why, and opening the file does.
    return std.loadFile(path) ?? withFile(path, "r", (file) => file.readAsString());
  }

  function write(path, text, mode) {
    if (typeof text !== "string") throw new TypeError(`${path}: give a string, not ${typeof text}`);
    makeFolders(relative(path).slice(0, path.lastIndexOf("/") + 1));
    withFile(path, mode, (file) => file.puts(text));
  }

  const writeFile = (path, text) => write(path, text, "w");
  const removeFile = (path) => checked(os.remove(relative(path)), path);
  const renameFile = (from, to) => checked(os.rename(relative(from), relative(to)), from);

  function listFiles(folder = ".") {
    if (!stat(folder).isDirectory()) throw new Error(`${folder}: it is not a folder`);
    const names = folder.split("/").filter((name) => name !== "" && name !== ".");
    const prefix = names.map((name) => `${name}/`).join("");
    const paths = std.loadFile("/.spinloop/own/listing").split("\0").slice(0, -1);
    return paths.filter((path) => path.startsWith(prefix));
  }

  function listFolder(folder, options) {
    if (options?.recursive) throw new Error("use listFiles(folder) for every file below a folder");
    const entries = checked(os.readdir(relative(folder)), folder);
    const names = entries.filter((name) => name !== "." && name !== "..");
    if (!options?.withFileTypes) return names;
    // A link that leads out of reach is neither a file nor a folder.
    return names.map((name) => ({ name, ...describe(os.stat(`${folder}/${name}`)[0] ?? {}) }));
  }

  // An object prints as JSON, which a typed tool can return and a model can read.
  function show(value) {
    if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
    return JSON.stringify(value, (_key, part) => {
      if (part instanceof Map) return Object.fromEntries(part);
      if (part instanceof Set) return [...part];
      return typeof part === "bigint" ? String(part) : part;
    });
  }

  function printerTo(stream) {
    return (...values) => {
      stream.puts(`${values.map(show).join(" ")}\n`);
      // What was printed must be seen even if the script is stopped.
      stream.flush();
    };
  }

  const print = printerTo(std.out);
  const warn = printerTo(std.err);

  // Models reach for Node.js from habit, so the few calls that they mostly want are answered.
  const fs = {
    appendFileSync: (path, text) => write(path, text, "a"),
    existsSync: exists,
    mkdirSync: makeFolders,
    readdirSync: listFolder,
    readFileSync: readFile,
    renameSync: renameFile,
    statSync: stat,
    unlinkSync: removeFile,
    writeFileSync: writeFile,
  };

  function require(name) {
    if (name === "fs" || name === "node:fs") return fs;
    throw new Error(`there is no module "${name}"; use readFile, writeFile and listFiles`);
  }

  const input = std.in.readAsString();
  Object.assign(globalThis, {
    args: input === "" ? {} : JSON.parse(input),
    console: { log: print, info: print, warn, error: warn },
    listFiles,
    print,
    readFile,
    removeFile,
    renameFile,
    require,
    writeFile,
  });
})();
