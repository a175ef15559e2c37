// npm run build:images
import { findEngine } from "../../harness/runtime/docker/engine.js";
import { UsageError } from "../../harness/support/errors.js";
import { cases } from "../../suites/index.js";
import { announce, runScript } from "../script.js";
import { buildImages } from "./build.js";
import { imageRecipes, pinnedIn } from "./contents.js";

await runScript(async () => {
  if (process.platform !== "linux")
    throw new UsageError("The images hold this machine's programs, so it must be Linux.");
  const engine = await findEngine();
  if (!engine) throw new UsageError("No container engine answers.");
  await buildImages(engine.docker, announce, imageRecipes(pinnedIn(cases)));
  console.log("The images are built. Use them with BROKERPROOF_IMAGES=built.");
  return 0;
});
