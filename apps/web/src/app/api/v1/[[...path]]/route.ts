import { server } from "@/server/server.ts";

function handle(request: Request): Promise<Response> {
  return server().handleApi(request);
}

export { handle as DELETE, handle as GET, handle as PATCH, handle as POST, handle as PUT };
