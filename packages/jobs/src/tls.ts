import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { bareHost } from "@airfield/domain";
import type { RedisOptions } from "ioredis";

/** For a `rediss:` URL. Its parameter `cafile` names the only CAs to trust. */
export function tlsOptions(url: string): Pick<RedisOptions, "tls"> {
  const { protocol, hostname, searchParams } = new URL(url);
  if (protocol !== "rediss:") return {};
  const caFile = searchParams.get("cafile");
  // Hosted services route by server name, which ioredis does not send by itself.
  const isName = isIP(bareHost(hostname)) === 0;
  return { tls: { ...(caFile !== null && { ca: readFileSync(caFile) }), ...(isName && { servername: hostname }) } };
}
