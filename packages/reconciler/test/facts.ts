import { initialStatus, parseClusterSpec } from "@airfield/domain";

export const now = new Date("2027-01-01T12:00:00Z");
export const specWith = (fields = {}) => parseClusterSpec({ version: "1.33", ...fields }).spec;

/** A Ready cluster, changed by `cluster` and `status`. */
export function factsWith(cluster = {}, status = {}, datastore = {}) {
  const spec = specWith();
  const none = [
    "asleepSince",
    "wokenAt",
    "deletionRequestedAt",
    "upgrade",
    "rotation",
    "transfer",
    "window",
    "suspension",
  ];
  const ready = { phase: "Ready", observedGeneration: 1, version: spec.version, directEndpoint: "https://127.0.0.1:1" };
  return {
    now,
    cluster: {
      ...Object.fromEntries([...none, "earlierGoodSpec"].map((field) => [field, null])),
      ...{ id: "c1", name: "shop", organizationName: "acme", generation: 1, port: 1, firstReadyAt: new Date(0) },
      ...{
        spec,
        lastGoodSpec: spec,
        region: { name: "local", access: "embedded", state: "active", health: { cause: null } },
      },
      status: { ...initialStatus, ...ready, ...status },
      ...cluster,
    },
    placement: {
      ...{ id: "p1", prefix: "/p1/", incarnation: null },
      datastore: { name: "local", state: "active", health: { cause: null, incarnation: null }, ...datastore },
    },
    credentials: [],
    revocations: { pending: [], joinTokenIds: [], cutAt: null },
    storage: { state: "ok" },
    diagnosis: { webhooks: [], apiServices: [] },
  };
}
