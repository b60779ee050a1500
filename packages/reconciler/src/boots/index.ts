export { tendBootQueues } from "./queue.ts";
export { noteMemoryShortage } from "./shortage.ts";
