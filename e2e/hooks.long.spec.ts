import { startReceiver } from "@airfield/testkit/billing";
import { expect, test } from "./support/fixtures.ts";

test.use({ homeSettings: { AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.0/8" } });

test("a hook that its receiver has disabled says so, and is resumed", async ({ operator: page, home }) => {
  const receiver = await startReceiver();
  try {
    receiver.answer = () => 410;
    const { stdout } = await home.cli(["hook", "create", "--url", receiver.url, "--org", "default", "-o", "json"]);
    receiver.secret = JSON.parse(stdout).secret;
    await page.goto("/orgs/default/hooks");
    await page.getByRole("button", { name: "Send test" }).click();
    await expect(page.getByText("the receiver answered 410 Gone at")).toBeVisible();

    receiver.answer = () => 200;
    await page.getByRole("button", { name: "Resume" }).click();
    await expect(page.getByText("Up to date")).toBeVisible();
    await expect(page.getByRole("row", { name: /hook\.test.*Delivered/ })).toBeVisible();
  } finally {
    await receiver.stop();
  }
});
