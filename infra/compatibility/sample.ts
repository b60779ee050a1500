// What the stored-state fixture holds, and how it is read back.
import { createAirfieldClient } from "@airfield/client";
import { eventually, kubectl, type TestHome } from "@airfield/testkit";
import { startReceiver } from "@airfield/testkit/billing";

const org = "default";
export const sample = { cluster: "shop", secret: "door", word: "sesame", deletedAfterBackup: "keepsake" };

const readPaths = [
  "/orgs",
  "/orgs/default/clusters",
  "/orgs/default/members",
  "/orgs/default/api-keys",
  "/orgs/default/backups",
  "/orgs/default/bundles",
  "/orgs/default/events?limit=500",
  "/orgs/default/audit?limit=500",
  "/orgs/acme/hooks",
  "/admin/users",
  "/admin/plans",
];
/** They change with time, or with the home. */
const passingFields = ["status", "lastUsedAt", "clusters"];

export type Answers = Record<string, object[]>;

/** The items of each list. */
export async function readAnswers({ url, token }: { url: string; token: string }, paths = readPaths): Promise<Answers> {
  const answers = paths.map(async (path) => {
    const response = await fetch(`${url}/api/v1${path}`, { headers: { authorization: `Bearer ${token}` } });
    const text = await response.text();
    if (!response.ok) throw new Error(`GET ${path} answered ${response.status}: ${text}`);
    const lasting = (item: object): object =>
      Object.fromEntries(Object.entries(item).filter(([field]) => !passingFields.includes(field)));
    return [path, JSON.parse(text).items.map(lasting)];
  });
  return Object.fromEntries(await Promise.all(answers));
}

export function outputOf({ code, stdout, stderr }: { code: number; stdout: string; stderr: string }): string {
  if (code !== 0) throw new Error(`A command ended with exit code ${code}:\n${stderr}`);
  return stdout;
}

export async function storeSample(home: TestHome): Promise<void> {
  const api = createAirfieldClient(home);
  const name = sample.cluster;
  const prices = { currency: "EUR", replicaHourMicros: 50_000 };
  await api.admin.plans.create.mutate({ name: "starter", limits: { clusters: 5 }, prices });
  await api.admin.orgs.setPlan.mutate({ org, plan: "starter" });
  await api.apiKeys.create.mutate({ org, name: "reader", role: "viewer", expiresIn: "never" });
  const spec = { timeZone: "Europe/Berlin", endpoint: { extraSans: ["shop.example.test"] } };
  await api.clusters.create.mutate({ org, name, labels: { team: "web" }, spec });
  const manifest = "apiVersion: v1\nkind: Namespace\nmetadata: {name: bundled}";
  await api.bundles.create.mutate({ org, name: "base", manifest, cluster: name });

  // Its organisation never has an event, so nothing is ever sent to this hook.
  await api.orgs.create.mutate({ name: "acme" });
  const receiver = await startReceiver();
  await api.hooks.create.mutate({ org: "acme", url: receiver.url }).finally(receiver.stop);

  await eventually(async () => (await api.clusters.get.query({ org, name })).status.phase === "Ready");
  const { kubeconfig } = await api.clusters.kubeconfig.mutate({ org, name });
  outputOf(
    await kubectl(kubeconfig, ["create", "secret", "generic", sample.secret, `--from-literal=word=${sample.word}`]),
  );
  outputOf(await kubectl(kubeconfig, ["create", "configmap", sample.deletedAfterBackup]));
  outputOf(await home.cli(["backup", "create", name, "--org", org, "--wait"]));
  outputOf(await kubectl(kubeconfig, ["delete", "configmap", sample.deletedAfterBackup]));
  await api.clusters.joinTokens.create.mutate({ org, name });
}
