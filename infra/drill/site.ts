import { join } from "node:path";
import { type AirfieldClient, createAirfieldClient, isTransient } from "@airfield/client";
import type { ClusterView, Page } from "@airfield/domain";
import { eventually, startHome, type TestHome } from "@airfield/testkit";
import { type Receiver, startReceiver } from "@airfield/testkit/billing";
import { mountSmallFilesystem, type SmallFilesystem } from "./filesystem.ts";

export const org = "default";
/** For anything to come right once the faults are over. The longest pause between retries is a minute. */
export const patience = { timeoutMs: 120_000, intervalMs: 500 };

export interface Site {
  home: TestHome;
  api: AirfieldClient;
  receiver: Receiver;
  /** Holds the home, and nothing else. */
  disk: SmallFilesystem;
  say(line: string): void;
  close(): Promise<void>;
}

const settings = {
  AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.1/32",
  AIRFIELD_USAGE_REPORT_INTERVAL: "5s",
  AIRFIELD_TOMBSTONE_INTERVAL: "10s",
  AIRFIELD_ROTATION_PAUSE: "1s",
  AIRFIELD_WARM_POOL: "1",
  AIRFIELD_WAKES_PER_HOUR: "1000",
};

const diskBytes = 2 * 2 ** 30;

/** A home of the drill's own, with a hook for every event. */
export async function openSite(): Promise<Site> {
  const disk = mountSmallFilesystem(diskBytes);
  const home = await startHome({ env: settings, dir: join(disk.dir, "home") }).catch((error: unknown) => {
    disk.close();
    throw error;
  });
  const receiver = await startReceiver();
  const api = createAirfieldClient(home);
  const startedAt = Date.now();
  const site: Site = {
    home,
    api,
    receiver,
    disk,
    say: (line) => console.error(`${((Date.now() - startedAt) / 1000).toFixed(1).padStart(6)} s  ${line}`),
    close: () => receiver.stop().finally(disk.empty).finally(home.close).finally(disk.close),
  };
  try {
    receiver.secret = (await api.admin.hooks.create.mutate({ url: receiver.url })).secret;
    return site;
  } catch (error) {
    await site.close();
    throw error;
  }
}

/** Repeats a call until Airfield answers it, with its result or with a refusal. */
export async function answered<Result>(call: () => Promise<Result>): Promise<Result> {
  const outcome = await eventually(
    () =>
      call().then(
        (result) => ({ result }),
        (error: unknown) => (isTransient(error) ? Promise.reject(error) : { error }),
      ),
    patience,
  );
  if ("error" in outcome) throw outcome.error;
  return outcome.result;
}

export async function everyItem<Item>(read: (page: { cursor?: string }) => Promise<Page<Item>>): Promise<Item[]> {
  let page = await read({});
  const items = [...page.items];
  while (page.nextCursor !== null) {
    page = await read({ cursor: page.nextCursor });
    items.push(...page.items);
  }
  return items;
}

/** Of whoever `api` acts as. */
export async function kubeconfigOf(api: AirfieldClient, name: string): Promise<string> {
  return (await api.clusters.kubeconfig.mutate({ org, name })).kubeconfig;
}

export function isSettled({ generation, status }: ClusterView): boolean {
  return status.phase === "Ready" && status.observedGeneration === generation && status.rotation === null;
}
