import { defineCases, redis } from "../../harness/index.js";
import { fillUnderLoad, unwritten, writtenFirst } from "./experiments.js";

const syncing = (appendfsync: string) => redis({ config: { appendonly: "yes", appendfsync }, ownDisks: true });

export default defineCases("disk-full", syncing("always"), [
  {
    ...unwritten,
    setting: "one server, appendfsync everysec",
    cluster: syncing("everysec"),
    story: fillUnderLoad({ refuses: true }),
  },
  { ...writtenFirst, setting: "one server, appendfsync always" },
]);
