// What a script finds defined, as far as our own scripts use it.

declare var args: Record<string, any>;
declare function print(...values: unknown[]): void;
declare function readFile(path: string): string;
declare function writeFile(path: string, text: string): void;
declare function removeFile(path: string): void;
declare function renameFile(from: string, to: string): void;
declare function listFiles(folder?: string): string[];
declare function require(name: string): any;

/** What the prelude lends to node.js. */
interface Files {
  /** All of standard input. */
  input: string;
  describeEntry(path: string): Status;
  exists(path: string): boolean;
  makeFolders(path: string): void;
  namesIn(folder: string): string[];
  readBytes(path: string): Uint8Array;
  stat(path: string): Status;
  write(path: string, contents: string | Uint8Array, mode: string): void;
}

interface Status {
  size: number;
  isFile(): boolean;
  isDirectory(): boolean;
}

// The rest is QuickJS's own.

interface StdFile {
  close(): number;
  flush(): void;
  puts(text: string): void;
  readAsString(): string;
  seek(offset: number, whence: number): number;
  write(buffer: ArrayBufferLike, position: number, length: number): number;
}

declare var std: {
  in: StdFile;
  out: StdFile;
  err: StdFile;
  Error: { ENOENT: number };
  SEEK_SET: number;
  loadFile(path: string): string | null;
  loadFile(path: string, options: { binary: true }): Uint8Array | null;
  /** It gives the script's last value. Only node.js is loaded so. */
  loadScript(path: string): (files: Files) => Record<string, object>;
  open(path: string, mode: string, error: { errno: number }): StdFile | null;
  strerror(errno: number): string;
};

interface OsStatus {
  mode: number;
  size: number;
}

declare var os: {
  S_IFDIR: number;
  S_IFMT: number;
  S_IFREG: number;
  mkdir(path: string): number;
  readdir(path: string): [names: string[], errno: number];
  remove(path: string): number;
  rename(from: string, to: string): number;
  stat(path: string): [status: OsStatus | null, errno: number];
};
