import { expect, it } from "vitest";
import { windowNamespaces } from "../src/cluster/operations/recovery/namespaces.ts";

const daemonSet = (namespace, hostNetwork) => ({
  metadata: { namespace },
  spec: { template: { spec: { hostNetwork } } },
});
const opening = { state: "opening", namespaces: [], extraNamespaces: ["certs"] };
const covered = ["certs", "cni", "kube-node-lease", "kube-public", "kube-system", "policy"];

it("opens a window on the namespaces of the system, the webhooks and the network plugin", () => {
  expect(windowNamespaces(opening, ["policy"], [daemonSet("cni", true), daemonSet("logs", false)])).toEqual(covered);
});

it("does not let a new DaemonSet widen a window that is open", () => {
  const open = { ...opening, state: "open", namespaces: covered };
  expect(windowNamespaces(open, ["policy"], [daemonSet("cni", true), daemonSet("app", true)])).toEqual(covered);
});
