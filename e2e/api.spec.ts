import { expect, test } from "./support/fixtures.ts";

test("the API reference shows every route of the OpenAPI document", async ({ operator: page }) => {
  const { paths } = await (await page.request.get("/api/v1/openapi.json")).json();
  await page.goto("/api-reference");
  await expect(page.locator("details")).toHaveCount(Object.values(paths).flatMap(Object.keys).length);
  await page.getByLabel("Search routes").fill("post /orgs/{org}/hooks create");
  await page.getByText("/orgs/{org}/hooks", { exact: true }).and(page.locator("summary:has-text('POST') code")).click();
  await expect(page.getByText("Shown only this once")).toBeVisible();
});

test("Stripe's endpoint says when it is not set up", async ({ request }) => {
  expect((await (await request.post("/api/stripe", { data: {} })).json()).message).toContain("not set up");
});
