import { readFile } from "node:fs/promises";
import { eventually, kubectl } from "@airfield/testkit";
import type { Page } from "@playwright/test";
import { forgetSession, signIn } from "./support/browser.ts";
import { expect, test } from "./support/fixtures.ts";

async function invite(operator: Page, email: string, role: string): Promise<void> {
  await operator.goto("/orgs/default/members");
  await expect(operator.getByRole("table", { name: "Members" })).toBeVisible();
  await operator.getByRole("button", { name: "Invite", exact: true }).click();
  await operator.getByLabel("Email").fill(email);
  await operator.getByLabel("Role").selectOption(role);
  await operator.getByRole("button", { name: "Create invitation" }).click();
  await expect(operator.getByRole("heading", { name: `Mailed to ${email}` })).toBeVisible();
  await operator.getByRole("button", { name: "Done" }).click();
}

async function downloaded(page: Page, button: string): Promise<string> {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: button, exact: true }).click(),
  ]);
  return readFile(await download.path(), "utf8");
}

test("someone invited joins through single sign-on, uses kubectl, and is refused once removed", async ({
  operator,
  guest,
  home,
  cluster,
  mailbox,
}) => {
  const email = "developer@example.test";
  await invite(operator, email, "Member");

  await guest.goto(await mailbox.nextLink(email));
  await guest.getByRole("button", { name: "Continue with Example ID" }).click();
  await guest.getByLabel("Provider account").fill(email);
  await guest.getByRole("button", { name: "Continue" }).click();
  await guest.getByRole("button", { name: "Accept invitation" }).click();
  await guest.getByRole("link", { name: cluster, exact: true }).click();
  await guest.getByRole("button", { name: "Download kubeconfig" }).click();
  const kubeconfig = await downloaded(guest, "Download");
  expect((await kubectl(kubeconfig, ["auth", "whoami"])).stdout).toContain(email);
  expect((await kubectl(kubeconfig, ["create", "configmap", "notes"])).code).toBe(0);

  // Without a reload: the page heard of the new member.
  await operator.getByRole("button", { name: `Actions for ${email}` }).click();
  await operator.getByRole("menuitem", { name: "Remove" }).click();
  await operator.getByRole("button", { name: "Remove member" }).click();
  await eventually(async () => (await kubectl(kubeconfig, ["get", "configmap", "notes"])).stderr.includes("revoked"));
  await expect(guest.getByRole("heading", { name: cluster, exact: true })).toBeHidden();
  const own = (await home.cli(["cluster", "kubeconfig", cluster])).stdout;
  expect((await kubectl(own, ["get", "configmap", "notes"])).code).toBe(0);

  await operator.getByRole("link", { name: "Audit log" }).click();
  await operator.getByLabel("Who did it").fill("developer");
  await expect(operator.getByRole("table").getByRole("button")).toHaveText([
    "cluster.issue_credential",
    "invitation.accept",
  ]);
  expect(await downloaded(operator, "Export CSV")).toMatch(
    /"developer@example.test","cluster.issue_credential".*"127.0.0.1"/,
  );
});

test("someone invited chooses a password, forgets it, and resets it by mail", async ({ operator, guest, mailbox }) => {
  const email = "auditor@example.test";
  await invite(operator, email, "Viewer");
  const invitation = await mailbox.nextLink(email);
  await guest.goto(invitation);
  await guest.getByLabel("Your name").fill("<b>Auditor</b>");
  await guest.getByLabel("New password").fill("short");
  await guest.getByRole("button", { name: "Create account and join" }).click();
  await expect(guest.getByText("Use at least 12 characters")).toBeVisible();
  await guest.getByLabel("New password").fill("the first test password");
  await guest.getByRole("button", { name: "Create account and join" }).click();
  await guest.getByRole("link", { name: "Members" }).click();
  await expect(guest.getByText("<b>Auditor</b> (you)")).toBeVisible();
  await expect(guest.getByRole("button", { name: "Invite", exact: true })).toBeHidden();

  await forgetSession(guest);
  await guest.goto(invitation);
  await expect(guest.getByRole("heading", { name: "This link no longer works" })).toBeVisible();
  await guest.goto("/forgot-password");
  await guest.getByLabel("Email").fill(email);
  await guest.getByRole("button", { name: "Send the link" }).click();
  await guest.goto(await mailbox.nextLink(email));
  await guest.getByLabel("New password").fill("the second test password");
  await guest.getByRole("button", { name: "Set password" }).click();
  await expect(guest.getByRole("heading", { name: "Clusters", exact: true })).toBeVisible();

  await forgetSession(guest);
  await guest.goto("/account");
  await signIn(guest, email, "the second test password");
  await expect(guest.getByRole("heading", { name: "Your account" })).toBeVisible();
});

test("a key made in the portal works until it is revoked there, and cannot choose the address it is audited under", async ({
  operator,
  request,
}) => {
  await operator.goto("/orgs/default/api-keys");
  await expect(operator.getByText("No API keys yet")).toBeVisible();
  await operator.getByRole("button", { name: "Create key" }).click();
  await operator.getByLabel("Name").fill("pipeline");
  await operator.getByLabel("Role").selectOption("Admin");
  await operator.getByRole("button", { name: "Create", exact: true }).click();
  const token = await operator.getByRole("dialog").getByText(/^afk_/).textContent();
  await operator.getByRole("button", { name: "Done" }).click();

  const headers = { authorization: `Bearer ${token}`, "x-forwarded-for": "192.0.2.7" };
  await request.post("/api/v1/orgs/default/invitations", { headers, data: { email: "tester@example.test" } });
  const audit = await request.get("/api/v1/orgs/default/audit?actor=pipeline", { headers });
  expect((await audit.json()).items).toMatchObject([{ action: "invitation.create", ip: "127.0.0.1" }]);

  await operator.getByRole("button", { name: "Revoke pipeline" }).click();
  await operator.getByRole("button", { name: "Revoke", exact: true }).click();
  await expect(operator.getByText("No API keys yet")).toBeVisible();
  expect((await request.get("/api/v1/me", { headers })).status()).toBe(401);
});
