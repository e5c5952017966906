const path = globalThis.require("path");

export default path;
export const { basename, dirname, extname, join, sep } = path;
