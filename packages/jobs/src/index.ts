export * from "./catalogue.ts";
export * from "./datastore-requests.ts";
export * from "./jobs.ts";
export * from "./region-requests.ts";
