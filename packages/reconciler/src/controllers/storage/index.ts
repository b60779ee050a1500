export { considerDefragmenting, runDefragmentation } from "./defragment.ts";
export { StorageGuard } from "./guard.ts";
