import { tell, upgraded, type Experiment } from "../../harness/index.js";
import { POSITIONS_REUSED, RESENT } from "../node-failure/common.js";

type Told = Omit<Experiment, "name" | "shows">;

const handling = { inbox: "same-transaction" } as const;

export const keptThrough = (twin: string, keepsDisks: boolean): Told => ({
  expect: [],
  tolerate: RESENT,
  twin,
  handling,
  ...tell(upgraded(keepsDisks)),
});

export const lostIn = (keepsDisks: boolean): Told => ({
  expect: ["lost-event"],
  tolerate: { ...RESENT, ...POSITIONS_REUSED },
  handling,
  ...tell(upgraded(keepsDisks)),
});
