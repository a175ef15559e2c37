import { setMaxListeners } from "node:events";

function freshController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

let abandoning = freshController();

/** Every step of an install that may take long ends at this. */
export const installSignal = (): AbortSignal => abandoning.signal;

/** Has this process's installs fail at once, until `ended` settles. They would otherwise keep it from exiting. */
export async function abandonInstalls(ended: Promise<unknown>): Promise<void> {
  abandoning.abort(new Error("the install was given up"));
  await ended.finally(() => (abandoning = freshController()));
}
