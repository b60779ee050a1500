import { accessibilityFaults } from "./support/accessibility.ts";
import { expect, test } from "./support/fixtures.ts";
import { listPath, phaseOf } from "./support/portal.ts";

// Every page is checked in the long tier.
test("a cluster's page passes axe, in light and dark and on a phone", async ({ operator: page, cluster }) => {
  await page.goto(`${listPath}/${cluster}`);
  await expect(phaseOf(page)).toHaveText("Ready");
  expect(await accessibilityFaults(page)).toEqual([]);
});
