export * from "./request-deletion.ts";
