const fs = globalThis.require("fs");

export default fs;
export const { appendFileSync, copyFileSync, existsSync, mkdirSync, promises, readdirSync } = fs;
export const { readFileSync, renameSync, statSync, unlinkSync, writeFileSync } = fs;
