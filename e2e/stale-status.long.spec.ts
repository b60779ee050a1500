import { airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";

// Its own settings give it its own home, whose services it can stop.
test.use({ homeSettings: { AIRFIELD_DATASTORE_CHECK_INTERVAL: "2s" } });

test("a cluster's page marks its status as stale without a worker, and blames a datastore that is down", async ({
  operator: page,
  home,
}) => {
  await airfieldJson(home, "cluster create watched --wait");
  await page.goto("/orgs/default/clusters/watched");
  const notice = (text) => page.getByRole("main").getByText(text);
  await expect(notice("1/1 ready")).toHaveCount(3);

  await airfieldJson(home, "service stop worker");
  await expect(notice("This status is stale")).toBeVisible({ timeout: 60_000 });
  await expect(notice("Components, as last seen")).toBeVisible();

  await airfieldJson(home, "service stop etcd");
  await airfieldJson(home, "service start worker");
  await expect(notice("The control plane is degraded")).toBeVisible({ timeout: 90_000 });
  await expect(notice("Datastore local refused the connection.").first()).toBeVisible();
  await expect(notice("Read the logs")).toHaveCount(0);
  await expect(notice("as last seen")).toHaveCount(0);
});
