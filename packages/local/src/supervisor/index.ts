export * from "./client.ts";
export * from "./declaration.ts";
export * from "./launch.ts";
export * from "./protocol.ts";
export * from "./socket.ts";
