import { startHome, type TestHome } from "@airfield/testkit";
import { type Mailbox, type OidcProvider, startMailbox, startOidcProvider } from "@airfield/testkit/identity";
import { test as base, type Cookie, expect, type Page } from "@playwright/test";
import { setOperatorPassword, watchForFaults } from "./browser.ts";
import { airfield } from "./cli.ts";

export { expect };

interface TestFixtures {
  /** `page`, signed in as the operator. */
  operator: Page;
  /** A page in a browser context of its own, signed in as nobody. */
  guest: Page;
}

interface WorkerFixtures {
  /** Further settings for the home's `up`. A file that sets them with `test.use` gets a home of its own. */
  homeSettings: Record<string, string>;
  /** One running platform, shared by every test of the worker. Leave its services running. */
  home: TestHome;
  /** The operator's session. Using it also sets `operatorPassword`. */
  operatorCookies: Cookie[];
  /** The name of a Ready cluster in `default`, shared like the home. Leave it Ready, at its address and without nodes. */
  cluster: string;
  /** The home's single sign-on. */
  provider: OidcProvider;
  /** Where the home sends mail. */
  mailbox: Mailbox;
}

export const test = base.extend<TestFixtures, WorkerFixtures>({
  homeSettings: [{}, { scope: "worker", option: true }],

  provider: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const provider = await startOidcProvider();
      await use(provider);
      await provider.close();
    },
    { scope: "worker" },
  ],
  mailbox: [
    // biome-ignore lint/correctness/noEmptyPattern: as above.
    async ({}, use) => {
      const mailbox = await startMailbox();
      await use(mailbox);
      await mailbox.close();
    },
    { scope: "worker" },
  ],

  home: [
    async ({ homeSettings, provider, mailbox }, use) => {
      const home = await startHome({ env: { ...provider.settings, ...mailbox.settings, ...homeSettings } });
      provider.admit(home.url);
      await use(home);
      await home.close();
    },
    { scope: "worker", timeout: 600_000 },
  ],

  cluster: [
    async ({ home }, use) => {
      await airfield(home, "cluster create storefront --wait --timeout 200s");
      await use("storefront");
    },
    { scope: "worker", timeout: 240_000 },
  ],

  operatorCookies: [
    async ({ browser, home }, use) => {
      const page = await browser.newPage();
      await setOperatorPassword(page, home);
      const cookies = await page.context().cookies();
      await page.close();
      await use(cookies);
    },
    { scope: "worker" },
  ],

  baseURL: ({ home }, use) => use(home.url),

  page: async ({ page, home }, use) => {
    const faults = watchForFaults(page, home.url);
    await use(page);
    expect(faults, "errors in the browser").toEqual([]);
  },

  guest: async ({ browser, home }, use) => {
    const guest = await browser.newPage({ baseURL: home.url });
    const faults = watchForFaults(guest, home.url);
    await use(guest);
    await guest.close();
    expect(faults, "errors in the guest's browser").toEqual([]);
  },

  operator: async ({ page, operatorCookies }, use) => {
    await page.context().addCookies(operatorCookies);
    await use(page);
  },
});
