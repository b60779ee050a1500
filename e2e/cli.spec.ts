import { kubectl } from "@airfield/testkit";
import { airfield } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";

test("a viewer's kubeconfig reads but does not write", async ({ home, cluster }) => {
  const kubeconfig = await airfield(home, `cluster kubeconfig ${cluster} --role viewer --ttl 10m`);
  const read = () => kubectl(kubeconfig, ["get", "namespace", "default", "-o", "name"]);
  // The role `view` is empty until the controller manager has aggregated it.
  await expect.poll(read).toMatchObject({ code: 0, stdout: "namespace/default\n", stderr: "" });
  expect((await kubectl(kubeconfig, ["create", "namespace", "mine"])).stderr).toContain("forbidden");
});
