const promises = globalThis.require("fs/promises");

export default promises;
export const { appendFile, copyFile, mkdir, readdir, readFile } = promises;
export const { rename, stat, unlink, writeFile } = promises;
