export * from "./connect.ts";
export { getRegion, listRegionChoices, listRegions } from "./read.ts";
export * from "./service.ts";
