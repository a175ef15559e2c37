// Vitest is the user's, and isn't installed here. bin/package.long.test.ts runs the real one.
declare module "vitest" {
  export const { afterAll, beforeAll, test }: import("./declare.js").TestRunner;
}
