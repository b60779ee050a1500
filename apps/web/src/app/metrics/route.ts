import { server } from "@/server/server.ts";

export function GET(request: Request): Promise<Response> {
  return server().handleMetrics(request);
}
