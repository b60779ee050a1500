import { kubectl } from "@airfield/testkit";
import { airfield } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";

const slow = { timeout: 60_000 };

const node = {
  apiVersion: "v1",
  kind: "Node",
  metadata: { name: "worker-1" },
  status: {
    addresses: [{ type: "InternalIP", address: "127.0.0.2" }],
    capacity: { cpu: "4", memory: "16777216Ki" },
    conditions: [{ type: "Ready", status: "True" }],
    nodeInfo: { kubeletVersion: "v1.34.3", osImage: "Debian GNU/Linux 12 (bookworm)", architecture: "amd64" },
  },
};

test("a person gets a join command, revokes it, and sees a node arrive and go", async ({
  operator: page,
  home,
  cluster,
}) => {
  const dialog = page.getByRole("dialog");
  const press = (label: string, within = page.locator("body")) =>
    within.getByRole("button", { name: label, exact: true }).click();

  const kubeconfig = await airfield(home, `cluster kubeconfig ${cluster}`);
  await page.goto(`/orgs/default/clusters/${cluster}/nodes`);
  await expect(page.getByText("No node has joined")).toBeVisible();

  await press("Join a node");
  await press("Make the command", dialog);
  await expect(dialog).toContainText(/kubeadm join \S+ --token \S+ --discovery-token-ca-cert-hash sha256:/, slow);
  await expect(dialog).toContainText("#cloud-config");
  await expect(dialog).toContainText("listens only on loopback");
  await press("Done", dialog);
  const tokens = page.getByRole("table", { name: "Join tokens" });
  await tokens.getByRole("button", { name: "Revoke" }).click();
  await press("Revoke", dialog);
  await expect(tokens).toContainText("Revoking");

  await kubectl(kubeconfig, ["create", "-f", "-"], { stdin: JSON.stringify(node) });
  await expect(page.getByRole("table", { name: "Nodes" })).toContainText(/worker-1.*v1\.34\.3.*4 CPU, 16\.0 GiB/, slow);
  await kubectl(kubeconfig, ["delete", "node", node.metadata.name]);
  await expect(page.getByText("No node has joined")).toBeVisible(slow);
  await expect(tokens).toContainText("Revoked", slow);
});
