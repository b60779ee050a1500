import { eventually, kubectl } from "@airfield/testkit";
import { busyboxImage, describeWithNodes, startTestbed } from "@airfield/testkit/nodes";
import { afterAll, beforeAll, expect, it, onTestFailed } from "vitest";
import { runCli } from "./run-cli.ts";

const ref = { org: "default", name: "shop" };
const slowly = { timeoutMs: 100_000, intervalMs: 500 };
let bed, node, kubeconfig;

async function printed(line) {
  const { url, token, home } = bed.platform;
  const env = { AIRFIELD_URL: url, AIRFIELD_TOKEN: token, AIRFIELD_HOME: home };
  const { code, stdout, stderr } = await runCli(line.split(" "), env);
  expect(code, stderr).toBe(0);
  return stdout;
}

async function k(line) {
  const { code, stdout, stderr } = await kubectl(kubeconfig, line.split(" "));
  if (code !== 0) throw new Error(`kubectl ${line}: ${stdout}${stderr}`);
  return stdout;
}

async function runPod(name) {
  await eventually(() => k(`run ${name} --image=${busyboxImage.name} --command -- sleep 3600`));
  await k(`wait pod/${name} --for=condition=Ready --timeout=100s`);
}

const containerOf = (pod) => k(`get pod ${pod} -o jsonpath={.status.containerStatuses[0].containerID}`);

describeWithNodes("a joined node", () => {
  beforeAll(async () => {
    bed = await startTestbed();
    const addons = { coreDns: { enabled: false }, kubeProxy: { enabled: false } };
    await bed.platform.api.clusters.create.mutate({ ...ref, spec: { addons } });
    node = await bed.addNode({ name: "a" });
    await bed.platform.ready(ref.name);
    ({ kubeconfig } = await bed.platform.api.clusters.kubeconfig.mutate(ref));
    await node.join(await printed("cluster join-command shop"));
  });
  afterAll(() => bed?.close());

  it("carries on through a restore: it keeps a pod running, and runs one that was deleted and is back", async () => {
    onTestFailed(async () => console.error(node.logs(), await k("get pods,nodes -A").catch(String)));
    await k("create secret generic password --from-literal=word=hunter2");
    await Promise.all(["steady", "wrecked"].map(runPod));
    const container = await containerOf("steady");
    const { id } = JSON.parse(await printed("backup create shop --wait -o json"));
    await k("delete secret password");
    await k("delete pod wrecked --grace-period=1");

    await printed(`backup restore shop ${id} --yes --wait --timeout 2m`);
    expect(atob(await k("get secret password -o jsonpath={.data.word}"))).toBe("hunter2");
    await eventually(async () => expect(await k("exec wrecked -- hostname")).toBe("wrecked\n"), slowly);
    await runPod("fresh");
    expect(await k("exec steady -- hostname")).toBe("steady\n");
    expect(await containerOf("steady")).toBe(container);
    await eventually(async () => {
      expect((await bed.platform.api.clusters.nodes.query(ref)).items).toMatchObject([{ name: "a", ready: true }]);
    });
  });
});
