import type { AirfieldClient, ApiInputs } from "@airfield/client";
import type { Command } from "commander";
import { chooseOrg, findTarget, leaf, print, type Target, warn } from "../frame/index.ts";
import { type CachedCredential, cacheFile, dropCached, readCached, writeCached } from "./credential-cache.ts";
import { type AccessFlags, withAccessFlags } from "./kubeconfig.ts";

type Request = ApiInputs["clusters"]["credential"];

// With a credential in hand, kubectl should not wait long for a portal that hangs.
const checkTimeoutMs = 2000;

// A role that was lowered and raised again looks unchanged, though its credentials were revoked in between.
const longestReuseMs = 5 * 60_000;

async function currentTerms(api: AirfieldClient, { org, name }: Request): Promise<string> {
  const [{ items }, { organizations }] = await Promise.all([
    api.clusters.certificates.query({ org, name }),
    api.me.get.query(),
  ]);
  const signer = items.find((certificate) => certificate.name === "people-ca" && certificate.slot === "current");
  return `${signer?.fingerprint} ${organizations.find((organization) => organization.name === org)?.role}`;
}

function isFresh({ issuedAt, expiresAt }: CachedCredential): boolean {
  const lifetimeMs = Date.parse(expiresAt) - Date.parse(issuedAt);
  return Date.now() - Date.parse(issuedAt) < Math.min(longestReuseMs, 0.8 * lifetimeMs);
}

/** While Airfield answers, a cached credential is checked before each use. While it does not, one lasts to its expiry. */
async function obtain(target: Target, request: Request): Promise<CachedCredential> {
  const { createAirfieldClient, isTransient } = await import("@airfield/client");
  const file = await cacheFile({ url: target.url, token: target.token, ...request });
  let cached = await readCached(file);
  const api = createAirfieldClient({ ...target, timeoutMs: cached && checkTimeoutMs });
  try {
    // Read first: terms that change during the issue then differ at the next check.
    const terms = await currentTerms(api, request);
    if (cached?.terms === terms && isFresh(cached)) return cached;
    if (cached?.terms !== terms) {
      cached = undefined;
      await dropCached(file).catch(() => undefined);
    }
    const issuer = cached ? api : createAirfieldClient(target);
    const { certificate, privateKey, expiresAt } = await issuer.clusters.credential.mutate(request);
    const issued = { certificate, privateKey, issuedAt: new Date().toISOString(), expiresAt, terms };
    await writeCached(file, issued).catch((error: Error) =>
      warn(`The credential could not be cached: ${error.message}`),
    );
    return issued;
  } catch (error) {
    if (cached && isTransient(error)) return cached;
    if (cached) await dropCached(file);
    throw error;
  }
}

async function printCredential(
  name: string,
  flags: AccessFlags & { id?: string; url?: string },
  command: Command,
): Promise<void> {
  const [target, { createAirfieldClient }] = await Promise.all([findTarget(flags.url), import("@airfield/client")]);
  const org = await chooseOrg(command, { ...target, api: createAirfieldClient(target) });
  const credential = await obtain(target, { org, name, role: flags.role, ttl: flags.ttl, clusterId: flags.id });
  const document = {
    apiVersion: "client.authentication.k8s.io/v1",
    kind: "ExecCredential",
    status: {
      expirationTimestamp: credential.expiresAt.replace(/\.\d+Z$/, "Z"),
      clientCertificateData: credential.certificate,
      clientKeyData: credential.privateKey,
    },
  };
  await print(command, document, () => JSON.stringify(document));
}

export function addCredential(parent: Command): void {
  const command = leaf(
    parent,
    "credential <name>",
    "Print an ExecCredential; kubectl runs this for `kubeconfig --exec`",
    ["airfield cluster credential shop --role viewer"],
  );
  withAccessFlags(command)
    .option("--id <id>", "refuse if the name now belongs to another cluster")
    .option("--url <url>", "the portal to ask; you must be signed in to it")
    .action(printCredential);
}
