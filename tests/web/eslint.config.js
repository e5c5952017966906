// ESLint is run from the root of the checkout, so the paths start there.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    rules: {
      curly: "error",
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["assets/web/script/**"],
    languageOptions: { globals: globals.browser },
  },
  {
    // Some functions of a test are run in the page.
    files: ["tests/web/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
