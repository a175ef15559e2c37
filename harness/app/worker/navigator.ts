// Where there is no `navigator`, as on Node 20, pg makes a `Response` to tell its runtime. That loads all of `fetch`,
// which is an eighth of a worker's start.
(globalThis as { navigator?: object }).navigator ??= { userAgent: "Node.js" };
