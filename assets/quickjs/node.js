// Models reach for Node.js from habit, so the few calls that they mostly want are answered.
// What is not answered throws: an option that was passed over could cost a file.
//
// The prelude loads this at the first `require`, and calls it for the modules by their names.
(function (/** @type {Files} */ files) {
  /** @typedef {{ encoding?: string | null, flag?: string, [name: string]: unknown }} Options */

  /** @type {(given: Options | string | undefined, known: string[]) => Options} */
  function optionsOf(given, known) {
    if (typeof given === "function") throw new TypeError("fs takes no callbacks here");
    const options = typeof given === "string" ? { encoding: given } : (given ?? {});
    for (const name of Object.keys(options)) {
      if (!known.includes(name)) throw new Error(`fs has no option "${name}" here`);
    }
    return options;
  }

  /** @param {Options} options */
  function isBase64({ encoding }) {
    if (encoding === "base64") return true;
    if (!encoding || /^utf-?8$/i.test(encoding)) return false;
    throw new Error(`there is no encoding "${encoding}" here; use utf8 or base64`);
  }

  /** @type {(path: string | 0, given?: Options | string) => string} */
  function readFileSync(path, given) {
    const wantsBase64 = isBase64(optionsOf(given, ["encoding"]));
    if (path === 0 || path === "/dev/stdin") {
      if (wantsBase64) throw new Error("standard input can be read only as utf8");
      return files.input;
    }
    return wantsBase64 ? files.readBytes(path).toBase64() : readFile(path);
  }

  /** @type {(usualFlag: string) => (path: string, text: string, given?: Options) => void} */
  function writerWith(usualFlag) {
    return (path, text, given) => {
      const options = optionsOf(given, ["encoding", "flag"]);
      const flag = options.flag ?? usualFlag;
      if (!["w", "a", "wx", "ax"].includes(flag)) {
        throw new Error(`there is no flag "${flag}" here; use w, a, wx or ax`);
      }
      if (flag.endsWith("x") && files.exists(path)) {
        throw Object.assign(new Error(`${path}: File exists`), { code: "EEXIST", path });
      }
      files.write(path, isBase64(options) ? Uint8Array.fromBase64(text) : text, flag[0]);
    };
  }

  /** @type {(from: string, to: string, mode?: number) => void} */
  function copyFileSync(from, to, mode) {
    if (mode) throw new Error("copyFileSync takes no mode here");
    files.write(to, files.readBytes(from), "w");
  }

  /** @type {(folder: string, given?: Options) => unknown[]} */
  function readdirSync(folder, given) {
    const options = optionsOf(given, ["encoding", "recursive", "withFileTypes"]);
    if (options.recursive) throw new Error("use listFiles(folder) for every file below a folder");
    if (isBase64(options)) throw new Error("names can be read only as utf8");
    const names = files.namesIn(folder);
    if (!options.withFileTypes) return names;
    return names.map((name) => ({ name, ...files.describeEntry(`${folder}/${name}`) }));
  }

  /** @type {(folder: string, given?: Options) => void} */
  function mkdirSync(folder, given) {
    optionsOf(given, ["recursive"]);
    files.makeFolders(folder);
  }

  /** @type {(path: string, given?: Options) => Status} */
  function statSync(path, given) {
    optionsOf(given, []);
    return files.stat(path);
  }

  /** @param {string[]} parts */
  function join(...parts) {
    const whole = parts.filter((part) => part !== "").join("/");
    const root = whole.startsWith("/") ? "/" : "";
    /** @type {string[]} */
    const names = [];
    for (const name of whole.split("/")) {
      if (name === "" || name === ".") continue;
      if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
      else names.push(name);
    }
    return root + names.join("/") || ".";
  }

  /** @param {string} path */
  function dirname(path) {
    const folder = path.replace(/\/*[^/]*\/*$/, "");
    return folder || (path.startsWith("/") ? "/" : ".");
  }

  /** @type {(path: string, suffix?: string) => string} */
  function basename(path, suffix) {
    const name = path.split("/").findLast((part) => part !== "") ?? "";
    return suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
  }

  /** @param {string} path */
  function extname(path) {
    const name = basename(path);
    const dot = name.lastIndexOf(".");
    return dot > 0 && name !== ".." ? name.slice(dot) : "";
  }

  /**
   * Asking it for a member that it lacks is an error that names those it has.
   * @type {(name: string, members: object) => object}
   */
  function moduleOf(name, members) {
    return new Proxy(members, {
      get(_members, key) {
        // `await` and `JSON.stringify` ask every object for these.
        if (typeof key === "symbol" || key in members || key === "then" || key === "toJSON") {
          return Reflect.get(members, key);
        }
        throw new Error(`there is no ${name}.${key} here; use ${Object.keys(members).join(", ")}`);
      },
    });
  }

  const fs = {
    appendFileSync: writerWith("a"),
    copyFileSync,
    mkdirSync,
    readdirSync,
    readFileSync,
    renameSync: renameFile,
    statSync,
    unlinkSync: removeFile,
    writeFileSync: writerWith("w"),
  };

  /** @type {Record<string, (...values: unknown[]) => Promise<unknown>>} */
  const promised = {};
  for (const [name, call] of Object.entries(fs)) {
    promised[name.replace("Sync", "")] = async (...values) => Reflect.apply(call, null, values);
  }
  const promises = moduleOf("fs.promises", promised);

  return {
    fs: moduleOf("fs", { ...fs, existsSync: files.exists, promises }),
    "fs/promises": promises,
    path: moduleOf("path", { basename, dirname, extname, join, sep: "/" }),
  };
});
