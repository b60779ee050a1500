// The runtime, which is all that a worker runs of this package.

export { createLocalRuntime } from "./local-runtime.ts";
export { openLocalRuntime } from "./open.ts";
