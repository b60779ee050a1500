import { airfield } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";

test("an operator adds a warm pool, sees a create claim from it, and empties it", async ({ operator: page, home }) => {
  await page.goto("/admin/pool");
  await expect(page.getByText("No warm pool")).toBeVisible();
  await page.getByRole("button", { name: "Add pool" }).click();
  await page.getByRole("button", { name: "Save" }).click();
  const row = page.getByRole("row", { name: /in local/ });
  await expect(row.getByText("1 ready")).toBeVisible({ timeout: 90_000 });

  await airfield(home, "cluster create claimed --wait");
  await expect(row.getByRole("cell").nth(3)).toHaveText("1");
  await row.getByRole("button", { name: /^Resize the pool/ }).click();
  await page.getByRole("spinbutton", { name: "Size" }).fill("0");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("No warm pool")).toBeVisible({ timeout: 90_000 });
  await airfield(home, "cluster delete claimed --yes --wait");
});
