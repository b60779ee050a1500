import { renderKubeconfig } from "@airfield/controlplane";
import type { ClusterRecord } from "@airfield/db";
import {
  addSeconds,
  type CredentialInput,
  conflict,
  type IssuedCredential,
  type IssuedKubeconfig,
  type KubeconfigRole,
  longestKubeconfigSeconds,
  notFound,
  readDuration,
  refuseField,
  requireAdmission,
  roleCovers,
} from "@airfield/domain";
import { generateKeyPair, inspectCertificate, serverTrustBundle } from "@airfield/pki";
import type { Call } from "../call.ts";
import { authorize, cappedByKey, holdRights, keyIdOf } from "../identity/index.ts";
import { withEndpoint } from "./endpoint.ts";
import { type ClusterRef, clusterAction, findCluster } from "./find.ts";

type CredentialRequest = ClusterRef & CredentialInput;

const shortestSeconds = 2;
const neededFor = { admin: "member", viewer: "viewer" } as const;

function lifetimeOf(ttl: string): number {
  const seconds = readDuration("ttl", ttl);
  if (seconds < shortestSeconds || seconds > longestKubeconfigSeconds) {
    throw refuseField("ttl", `${ttl} is outside 2s to 24h. For lasting access use the exec form, which renews itself.`);
  }
  return seconds;
}

async function checkRequest(
  call: Call,
  input: CredentialRequest,
): Promise<{ cluster: ClusterRecord; server: string; role: KubeconfigRole; seconds: number }> {
  const held = (await authorize(call, input.org, "viewer")).role;
  const role = input.role ?? (roleCovers(held, neededFor.admin) ? "admin" : "viewer");
  const seen = await findCluster(call, input, neededFor[role]);
  // Guards a saved kubeconfig against a new cluster of the same name.
  if (input.clusterId !== undefined && input.clusterId !== seen.id) throw notFound("cluster", input.clusterId);
  const seconds = lifetimeOf(input.ttl);
  requireAdmission(await call.store.clusters.lifeOf(seen), "use");
  const cluster = await withEndpoint(call, seen);
  if (cluster.keysCreatedAt === null || cluster.status.endpoint === null) {
    const cause = cluster.status.steps.find(({ state }) => state === "blocked")?.message ?? "Try again in a moment.";
    throw conflict(`Cluster ${cluster.name} has no endpoint yet. ${cause}`);
  }
  return { cluster, server: cluster.status.endpoint, role, seconds };
}

/** The private key is made here and never stored: the worker only sees, and signs, the public half. */
async function sign(
  call: Call,
  cluster: ClusterRecord,
  role: KubeconfigRole,
  seconds: number,
): Promise<IssuedCredential> {
  const { actor } = call;
  const { privateKey, publicKey } = await generateKeyPair();
  const expiresAt = cappedByKey(actor, addSeconds(call.clock.now(), seconds));
  const username = actor.kind === "apiKey" ? `apikey:${actor.name}` : actor.name;
  const grant = await call.store.transaction(async (tx) => {
    await tx.organizations.lock(cluster.organizationId);
    await holdRights(tx, actor, cluster.organizationName, neededFor[role]);
    if ((await tx.clusters.lock(cluster.id)) === undefined) throw notFound("cluster", cluster.name);
    const details = { role, expiresAt: expiresAt.toISOString() };
    await tx.audit.record(actor, clusterAction(cluster, "cluster.issue_credential", details));
    const keyId = keyIdOf(actor) ?? null;
    return tx.grants.create({ clusterId: cluster.id, actorId: actor.id, keyId, username, role, publicKey, expiresAt });
  });
  const { certificate } = await call.jobs.ask("signKubeconfig", { grantId: grant.id });
  return { certificate, privateKey, role, expiresAt: inspectCertificate(certificate).notAfter.toISOString() };
}

export async function issueCredential(call: Call, input: CredentialRequest): Promise<IssuedCredential> {
  const { cluster, role, seconds } = await checkRequest(call, input);
  return sign(call, cluster, role, seconds);
}

export async function issueKubeconfig(
  call: Call,
  input: CredentialRequest & { exec: boolean },
): Promise<IssuedKubeconfig> {
  const { cluster, server, role, seconds } = await checkRequest(call, input);
  const credential = input.exec ? undefined : await sign(call, cluster, role, seconds);
  const authorities = (await call.store.credentials.ofCluster(cluster.id)).filter(({ name }) => name === "cluster-ca");
  if (!authorities.some(({ slot }) => slot === "current")) {
    throw conflict(`The CA of cluster ${cluster.name} is missing. See its conditions.`);
  }
  const flags = { org: input.org, role, ttl: input.ttl, id: cluster.id, url: call.settings.AIRFIELD_PUBLIC_URL };
  const options = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  const args = ["cluster", "credential", cluster.name, ...options];
  const kubeconfig = renderKubeconfig({
    name: `${input.org}/${cluster.name}`,
    server,
    trustBundle: serverTrustBundle(Object.fromEntries(authorities.map(({ slot, publicPart }) => [slot, publicPart]))),
    user: credential ?? { exec: { command: "airfield", args, env: {} } },
  });
  return { kubeconfig, role, expiresAt: credential?.expiresAt ?? null };
}
