export * from "./defragment.ts";
export * from "./read.ts";
