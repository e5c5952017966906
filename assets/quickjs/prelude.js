// The functions that every script has, built on QuickJS's own `std` and `os`.
//
// This is no part of the sandbox. A script that goes around it meets the same limits.
(() => {
  const { std, os } = globalThis;

  const OWN = "/.spinloop/own";

  /**
   * Node's names for WASI's error numbers.
   * @type {Record<number, string>}
   */
  const CODES = {
    2: "EACCES",
    20: "EEXIST",
    28: "EINVAL",
    31: "EISDIR",
    33: "EMFILE",
    37: "ENAMETOOLONG",
    44: "ENOENT",
    54: "ENOTDIR",
    55: "ENOTEMPTY",
  };

  /** @type {(code: string, path: string, why: string) => never} */
  function refuse(code, path, why) {
    throw Object.assign(new Error(`${path}: ${why}`), { code, path });
  }

  /** @type {(errno: number, path: string) => never} */
  function fail(errno, path) {
    const number = Math.abs(errno);
    refuse(CODES[number] ?? "EIO", path, std.strerror(number));
  }

  /**
   * The workdir is the root here, so "/tmp/x" would quietly become a file of the project.
   * @param {string} path
   */
  function relative(path) {
    if (typeof path !== "string") throw new TypeError(`a path is a string, not ${typeof path}`);
    if (!path.startsWith("/")) return path;
    const workdir = std.loadFile(`${OWN}/workdir`);
    if (workdir && `${path}/`.startsWith(`${workdir}/`)) return `.${path.slice(workdir.length)}`;
    refuse("EACCES", path, "it is outside the project; paths are relative to the project");
  }

  /** @type {(path: string, mode: string) => StdFile} */
  function open(path, mode) {
    const error = { errno: 0 };
    return std.open(path, mode, error) ?? fail(error.errno, path);
  }

  /**
   * Where `loadFile` fails it does not say why, and opening the file does.
   * @type {(path: string) => never}
   */
  function failToLoad(path) {
    open(path, "r").close();
    refuse("EIO", path, "it cannot be read");
  }

  /**
   * A refusal is no answer, so it is thrown.
   * @param {string} path
   */
  function exists(path) {
    const [, errno] = os.stat(relative(path));
    if (errno === 0) return true;
    return ["ENOENT", "ENOTDIR"].includes(CODES[errno]) ? false : fail(errno, path);
  }

  /** @param {string} path */
  function stat(path) {
    const [status, errno] = os.stat(relative(path));
    return status ? describe(status) : fail(errno, path);
  }

  /** @param {OsStatus} status */
  function describe({ mode, size }) {
    const type = mode & os.S_IFMT;
    return { size, isFile: () => type === os.S_IFREG, isDirectory: () => type === os.S_IFDIR };
  }

  /** @param {string} path */
  function makeFolders(path) {
    const names = relative(path).split("/");
    for (let count = 1; count <= names.length; count++) {
      const folder = names.slice(0, count).join("/");
      if (folder === "" || exists(folder)) continue;
      const errno = os.mkdir(folder);
      if (errno) fail(errno, folder);
    }
  }

  /** @param {string} path */
  function makeFoldersAbove(path) {
    makeFolders(relative(path).split("/").slice(0, -1).join("/"));
  }

  /** @param {string} path */
  function checkIsNoFolder(path) {
    if (stat(path).isDirectory()) refuse("EISDIR", path, "it is a folder; use listFiles");
  }

  /** @param {string} path */
  function readBytes(path) {
    checkIsNoFolder(path);
    return std.loadFile(relative(path), { binary: true }) ?? failToLoad(relative(path));
  }

  /** @param {string} path */
  function readFile(path) {
    checkIsNoFolder(path);
    const text = std.loadFile(relative(path)) ?? failToLoad(relative(path));
    if (!isFaithful(text, path)) {
      refuse("EILSEQ", path, "it is not UTF-8 text; to copy it, use require('fs').copyFileSync");
    }
    return text;
  }

  /**
   * QuickJS reads bytes that are not UTF-8 as U+FFFD, which a file may also hold in earnest.
   * @type {(text: string, path: string) => boolean}
   */
  function isFaithful(text, path) {
    if (!text.isWellFormed()) return false;
    if (!text.includes("\uFFFD")) return true;
    const bytes = readBytes(path);
    let inFile = 0;
    for (let at = bytes.indexOf(0xef); at !== -1; at = bytes.indexOf(0xef, at + 1)) {
      if (bytes[at + 1] === 0xbf && bytes[at + 2] === 0xbd) inFile++;
    }
    const inText = text.split("\uFFFD", inFile + 2).length - 1;
    return inText === inFile;
  }

  /** @type {Files["write"]} */
  function write(path, contents, mode) {
    const isText = typeof contents === "string";
    if (!isText && !(contents instanceof Uint8Array)) {
      throw new TypeError(`${path}: give a string, not ${typeof contents}`);
    }
    if (isText && !contents.isWellFormed()) {
      refuse("EILSEQ", path, "the text has half of a character, which UTF-8 cannot hold");
    }
    makeFoldersAbove(path);
    const file = open(relative(path), mode);
    if (isText) file.puts(contents);
    else file.write(contents.buffer, contents.byteOffset, contents.length);
    file.close();
  }

  /** @type {(path: string, text: string) => void} */
  function writeFile(path, text) {
    write(path, text, "w");
  }

  /** @param {string} path */
  function removeFile(path) {
    const errno = os.remove(relative(path));
    if (errno) fail(errno, path);
  }

  /** @type {(from: string, to: string) => void} */
  function renameFile(from, to) {
    if (!exists(from)) fail(std.Error.ENOENT, from);
    makeFoldersAbove(to);
    const errno = os.rename(relative(from), relative(to));
    if (errno) fail(errno, `${from} -> ${to}`);
  }

  function listFiles(folder = ".") {
    if (!stat(folder).isDirectory()) refuse("ENOTDIR", folder, "it is not a folder");
    const listing = std.loadFile(`${OWN}/listing:${relative(folder)}`);
    if (listing === null) refuse("EIO", folder, "it cannot be listed");
    return listing.split("\0").slice(0, -1);
  }

  /** @param {string} folder */
  function namesIn(folder) {
    const [names, errno] = os.readdir(relative(folder));
    if (errno) fail(errno, folder);
    return names.filter((name) => name !== "." && name !== "..");
  }

  /**
   * A link that leads out of reach is neither a file nor a folder.
   * @param {string} path
   */
  function describeEntry(path) {
    const [status] = os.stat(relative(path));
    return describe(status ?? { mode: 0, size: 0 });
  }

  /**
   * An object prints as JSON, which a typed tool can return and a model can read.
   * @param {unknown} value
   */
  function show(value) {
    if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
    return JSON.stringify(value, (_key, part) => {
      if (part instanceof Map) return Object.fromEntries(part);
      if (part instanceof Set) return [...part];
      return typeof part === "bigint" ? String(part) : part;
    });
  }

  /** @type {(stream: StdFile) => (...values: unknown[]) => void} */
  function printerTo(stream) {
    return (...values) => {
      stream.puts(`${values.map(show).join(" ")}\n`);
      // What was printed must be seen even if the script is stopped.
      stream.flush();
    };
  }

  const print = printerTo(std.out);
  const warn = printerTo(std.err);

  const input = std.in.readAsString();
  // The script may read its arguments from there too.
  std.in.seek(0, std.SEEK_SET);

  /** @type {Files} */
  const files = {
    describeEntry,
    exists,
    input,
    makeFolders,
    namesIn,
    readBytes,
    stat,
    write,
  };

  /** @type {Record<string, object> | undefined} */
  let nodeModules;

  /** @param {string} name */
  function require(name) {
    nodeModules ??= std.loadScript(`${OWN}/node.js`)(files);
    const bareName = name.replace(/^node:/, "");
    if (Object.hasOwn(nodeModules, bareName)) return nodeModules[bareName];
    const names = Object.keys(nodeModules).join(", ");
    throw new Error(`there is no module "${name}"; this is not Node.js, and has only ${names}`);
  }

  Object.assign(globalThis, {
    args: input === "" ? {} : JSON.parse(input),
    console: { log: print, info: print, debug: print, dir: print, table: print, warn, error: warn },
    listFiles,
    print,
    readFile,
    removeFile,
    renameFile,
    require,
    writeFile,
  });
})();
