import { server } from "@/server/server.ts";

function handle(request: Request): Promise<Response> {
  return server().handleApi(request);
}

export { handle as GET, handle as POST };
