import { existsSync } from "node:fs";
import { join } from "node:path";
import { createAuthority } from "@airfield/pki";
import { stringify } from "yaml";
import { writePrivateFile } from "../machine/files.ts";
import type { RouterLayout } from "./static-config.ts";

const lifetimeSeconds = 20 * 365 * 24 * 3600;

/**
 * What Traefik shows for a name that it does not know. Nobody trusts it. Left to itself, Traefik makes a new RSA key
 * for it at every change of any route, which is most of the work of a change.
 */
export async function ensureDefaultCertificate({ routesDir }: RouterLayout): Promise<void> {
  // No cluster's id starts with an underscore.
  const path = join(routesDir, "_default-certificate.yaml");
  if (existsSync(path)) return;
  const pair = await createAuthority({ commonName: "No such cluster", lifetimeSeconds, now: new Date() });
  const defaultCertificate = { certFile: pair.certificate, keyFile: pair.privateKey };
  writePrivateFile(path, stringify({ tls: { stores: { default: { defaultCertificate } } } }));
}
