import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "brokerproof-runs", ".stryker-tmp"] },
  { languageOptions: { globals: globals.node } },
  { files: ["harness/report/page/*.js"], languageOptions: { globals: globals.browser } },
  js.configs.recommended,
  ts.configs.recommended,
  { files: ["**/*.cts"], rules: { "@typescript-eslint/no-require-imports": ["error", { allowAsImport: true }] } },
  {
    files: ["{bench,bin,docker,harness,suites,trust}/**/*.ts"],
    ignores: ["**/*.test.ts"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true, allowBoolean: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
    },
  },
);
