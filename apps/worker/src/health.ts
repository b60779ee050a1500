import { createServer, type Server } from "node:http";
import type { ReconcilerServices } from "@airfield/reconciler";

/** /healthz says that the process lives; /readyz, that it reaches Postgres and Valkey too. */
export function serveHealth({ store, jobs }: ReconcilerServices, port: number, address: string): Server {
  async function statusOf(path: string | undefined): Promise<number> {
    if (path !== "/readyz") return path === "/healthz" ? 200 : 404;
    const checks = await Promise.allSettled([store.ping(), jobs.ping()]);
    return checks.every(({ status }) => status === "fulfilled") ? 200 : 503;
  }
  return createServer(async (request, response) => response.writeHead(await statusOf(request.url)).end()).listen(
    port,
    address,
  );
}
