import { afterAll, beforeAll, describe } from "vitest";
import { describeRolloutContract, describeRuntimeContract } from "../src/runtime-contract/index.ts";
import { MemoryRuntime } from "../src/simulation/runtime.ts";
import { sharedEtcd } from "../src/simulation/shared-etcd.ts";

describe.each([false, true])("the memory runtime, with own endpoints: %s", (ownEndpoints) => {
  const runtime = new MemoryRuntime({ address: "127.0.0.1", ownEndpoints });
  runtime.failStarts(({ args }) => args.includes("--no-such-flag"), "Error: unknown flag: --no-such-flag");
  runtime.hold(({ kind, process }) => {
    const hangs = kind === "start" && process.args.includes("--feature-gates=MutatingAdmissionPolicy=true");
    if (hangs) process.log = ["E0101 reflector.go:205] Failed to watch MutatingAdmissionPolicy"];
    return hangs;
  });
  let etcd;
  let running;

  beforeAll(async () => {
    etcd = await sharedEtcd();
    // The contract expects a runtime to go on by itself.
    running = setInterval(() => runtime.transitions()[0]?.run(), 1);
  });
  afterAll(() => clearInterval(running));

  const subject = () => ({
    runtime,
    etcd,
    inMemory: true,
    instances: async (clusterId, component) => runtime.processes(clusterId, component).map(({ id }) => String(id)),
    async crash(instance) {
      const { clusterId, component } = runtime.starts.find(({ id }) => String(id) === instance);
      runtime.crash(clusterId, component);
    },
    leftovers: async (clusterId) => (runtime.planes.has(clusterId) ? [clusterId] : []),
  });
  describeRuntimeContract(subject);
  describeRolloutContract(subject);
});
