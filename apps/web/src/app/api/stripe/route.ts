import { server } from "@/server/server.ts";

export function POST(request: Request): Promise<Response> {
  return server().handleStripe(request);
}
