import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { toolBinary } from "@airfield/local";
import { readKubeconfig, removeFolder, scratchFolder } from "@airfield/testkit";
import { startSimulation } from "@airfield/testkit/simulation";
import { expect, it, onTestFinished } from "vitest";

const org = "default";

it("puts an imported intermediate's chain in kubeconfigs, and warns of one that ends before its root", async () => {
  const [sim, cwd] = [await startSimulation(), scratchFolder("ca")];
  onTestFinished(() => sim.close().then(() => removeFolder(cwd)));
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  for (const [name, issuer] of [
    ["root", ""],
    ["ours", " -CA root.crt -CAkey root.key"],
  ]) {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=${name}${issuer}`;
    execFileSync(toolBinary("openssl"), `${request} -keyout ${name}.key -out ${name}.crt`.split(" "), {
      cwd,
      stdio: "ignore",
    });
  }
  await sim.advance("1m");
  const create = (name, certificate) =>
    sim.api.clusters.create.mutate({ org, name, certificateAuthority: { certificate, privateKey: read("ours.key") } });

  const chain = read("ours.crt") + read("root.crt");
  expect((await create("whole", chain)).warnings).toEqual([]);
  expect((await create("bare", read("ours.crt"))).warnings).toEqual([expect.stringContaining("ends before its root")]);
  await sim.ready("whole");
  const { kubeconfig } = await sim.api.clusters.kubeconfig.mutate({ org, name: "whole" });
  expect(readKubeconfig(kubeconfig).ca).toBe(chain);
});
