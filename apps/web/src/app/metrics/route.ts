import { metrics } from "@/server/metrics.ts";
import { server } from "@/server/server.ts";

export function GET(): Promise<Response> {
  return metrics(server().services);
}
