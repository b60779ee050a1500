import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import pg from "pg";

// The least that can do the job: no rights, no read, and the notification carries the whole event.
const readers = new Set<ServerResponse>();
const database = new pg.Client(process.env.DATABASE_URL);
await database.connect();
await database.query("LISTEN bare");
database.on("notification", ({ payload }) => {
  const event = Buffer.from(`data: ${payload}\n\n`);
  for (const reader of readers) reader.write(event);
});

const server = createServer((_, response) => {
  response.writeHead(200, { "content-type": "text/event-stream" }).write("data: first\n\n");
  readers.add(response.on("close", () => readers.delete(response)));
});
server.listen(0, "127.0.0.1", () => process.send?.((server.address() as AddressInfo).port));
process.on("disconnect", () => process.exit(0));
