import { airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";

// Its own settings give it its own home, whose services it can stop.
test.use({ homeSettings: { AIRFIELD_RESYNC_INTERVAL: "61s" } });

test("a revocation shows as pending until a worker has seen it in force", async ({ operator: page, home }) => {
  await airfieldJson(home, "cluster create shop --wait --timeout 200s");
  const { token } = await airfieldJson(home, "apikey create deploy --role member");
  const fetched = await page.request.post("/api/v1/orgs/default/clusters/shop/kubeconfig", {
    headers: { authorization: `Bearer ${token}` },
    data: {},
  });
  expect(fetched.status()).toBe(200);

  await airfieldJson(home, "service stop worker");
  const { pendingRevocations } = await airfieldJson(home, "apikey revoke deploy --yes");
  expect(pendingRevocations).toMatchObject([{ cluster: "shop", state: "pending" }]);
  await page.goto("/orgs/default/api-keys");
  const notice = page.getByRole("status").filter({ hasText: "Revocation pending" });
  await expect(notice).toContainText("shop: kubeconfigs of apikey:deploy");
  await expect(notice).toContainText("No worker is running.", { timeout: 60_000 });

  await airfieldJson(home, "service start worker");
  await expect(notice).toHaveCount(0, { timeout: 90_000 });
  expect((await airfieldJson(home, "revocation list")).items).toMatchObject([{ state: "inForce" }]);
});
