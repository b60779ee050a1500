import { server } from "@/server/server.ts";

function handle(request: Request): Promise<Response> {
  return server().services.auth.handler(request);
}

export { handle as GET, handle as POST };
