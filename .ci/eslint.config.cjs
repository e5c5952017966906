// For the scripts that run on QuickJS. This is CommonJS, so that NODE_PATH can find the rules.
const js = require("@eslint/js");

module.exports = [
  js.configs.recommended,
  // tsc checks the names, against assets/quickjs/globals.d.ts.
  { rules: { "no-undef": "off" } },
];
