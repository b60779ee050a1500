import { runChecked, toolBinary } from "@airfield/local";
import { airfield, airfieldJson } from "./support/cli.ts";
import { expect, test } from "./support/fixtures.ts";
import { button } from "./support/portal.ts";

test("an admin's keys are listed before they end, and each page says why someone cannot see it", async ({
  operator,
  guest,
  home,
  cluster,
  mailbox,
}) => {
  const email = "leaver@example.test";
  const { url } = await airfieldJson(home, `invitation create ${email} --role admin`);
  await mailbox.nextLink(email);
  await guest.goto(url);
  await guest.getByLabel("Your name").fill("Leaver");
  await guest.getByLabel("New password").fill("the first test password");
  await button(guest, "Create account and join").click();
  await expect(guest.getByRole("heading", { name: "Clusters", exact: true })).toBeVisible();
  const post = async (path, data, headers = { origin: home.url }) =>
    (await guest.request.post(`/api/v1/orgs/default/${path}`, { data, headers })).json();
  const deploy = await post("api-keys", { name: "deploy", role: "admin" });
  await post("api-keys", { name: "nightly", role: "viewer" }, { authorization: `Bearer ${deploy.token}` });
  await post("api-keys", { name: "scratch", role: "admin" });
  await post("hooks", { url: "http://127.0.0.1:1/events" });
  await post(`clusters/${cluster}/kubeconfig`, {});

  // She used the link that the inviter saw, so her first reset would end all of that.
  await guest.goto("/forgot-password");
  await guest.getByLabel("Email").fill(email);
  await button(guest, "Send the link").click();
  await guest.goto(await mailbox.nextLink(email));
  await expect(guest.getByRole("group", { name: "This also ends" }).getByText("Ends", { exact: true })).toHaveCount(5);

  await operator.goto("/orgs/default/members");
  await button(operator, `Actions for ${email}`).click();
  await operator.getByRole("menuitem", { name: "Change role" }).click();
  const dialog = operator.getByRole("dialog");
  await dialog.getByLabel("Role").selectOption("Viewer");
  await dialog.getByLabel("API key deploy").check();
  await expect(dialog.getByText(/^(Stays|Ends)$/)).toHaveText(["Stays", "Stays", "Ends", "Ends", "Ends"]);
  await expect(dialog.getByRole("link", { name: `default/${cluster}` })).toHaveAttribute("href", /certificates$/);
  await button(dialog, "Change role").click();
  await expect(dialog).toBeHidden();
  expect((await airfieldJson(home, "apikey list")).items.map(({ name }) => name)).toEqual(["deploy", "nightly"]);

  for (const path of ["hooks", "audit", `clusters/${cluster}/logs`, "api-keys"]) {
    await guest.goto(`/orgs/default/${path}`);
    await expect(guest.getByText(/needs the \w+ role in default/)).toBeVisible();
    await expect(button(guest, "Try again")).toBeHidden();
  }

  const sql = `UPDATE "Member" SET unconfirmed = true WHERE role = 'viewer';
    UPDATE "ApiKey" SET unconfirmed = true WHERE name IN ('deploy', 'nightly')`;
  const env = await airfieldJson(home, "service env postgres");
  await runChecked("mark access as a restore does", toolBinary("psql"), ["-c", sql], { env });
  await guest.goto("/orgs/default/clusters");
  await expect(guest.getByText("has to confirm that you are still a member")).toBeVisible();
  await operator.reload();
  await operator.getByRole("button", { name: /^Review/ }).click();
  await dialog.getByLabel(`Member ${email}`).check();
  await button(dialog, "Confirm").click();
  await expect(dialog).toBeHidden();
  await guest.reload();
  await expect(guest.getByRole("heading", { name: "Clusters", exact: true })).toBeVisible();
  expect(await airfield(home, "access list")).toMatch(/API key deploy .*\n.*API key nightly/);
  await airfield(home, "admin access confirm all");
  await airfield(home, "apikey revoke deploy");

  await operator.goto("/admin/clusters");
  await button(operator, "Assign a hostname").click();
  await dialog.getByLabel("Hostname").fill("api.assigned.example.test");
  await dialog.getByLabel("Organisation").fill("default");
  await dialog.getByLabel("Reason").fill("They own the domain.");
  await button(dialog, "Assign").click();
  await expect(dialog).toBeHidden();
  await operator.goto("/admin/audit");
  const entry = operator.getByRole("row", { name: /hostname\.assign/ });
  await expect(entry.getByRole("cell", { name: "default", exact: true })).toBeVisible();
});
