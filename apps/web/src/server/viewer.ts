import type { ApiOutputs } from "@airfield/api";
import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { cache } from "react";
import { signInPath } from "@/api/sign-in-path.ts";
import { pathHeader } from "./request-headers.ts";
import { server } from "./server.ts";

export type Viewer = ApiOutputs["me"]["get"];

/** Who asks for this page, by the same door as every other call. Strangers are sent to sign in. */
export const requireViewer = cache(async (): Promise<Viewer> => {
  const incoming = await headers();
  const { services, handleApi } = server();
  const url = new URL("/api/trpc/me.get", services.settings.AIRFIELD_PUBLIC_URL);
  // A page may be opened from a link on another site; this call is the portal's own.
  const forwarded = [...incoming].filter(([name]) => ["cookie", "user-agent", "x-forwarded-for"].includes(name));
  const response = await handleApi(new Request(url, { headers: forwarded }));
  if (response.status === 401) redirect(signInPath(incoming.get(pathHeader) ?? "/"));
  if (!response.ok) throw new Error(`Reading the session ended with status ${response.status}.`);
  const { result }: { result: { data: Viewer } } = await response.json();
  return result.data;
});
