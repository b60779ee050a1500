import { readiness } from "@/server/readiness.ts";
import { server } from "@/server/server.ts";

export function GET(): Promise<Response> {
  return readiness(server().services);
}
