import { startHome, type TestHome } from "@airfield/testkit";
import { test as base, type Cookie, expect, type Page } from "@playwright/test";
import { setOperatorPassword, watchForFaults } from "./browser.ts";

export { expect };

interface TestFixtures {
  /** `page`, signed in as the operator. */
  operator: Page;
}

interface WorkerFixtures {
  /** Settings for the home's `up`. A file that sets them with `test.use` gets a home of its own. */
  homeSettings: Record<string, string>;
  /** One running platform, shared by every test of the worker. Leave its services running. */
  home: TestHome;
  /** The operator's session. Using it also sets `operatorPassword`. */
  operatorCookies: Cookie[];
}

export const test = base.extend<TestFixtures, WorkerFixtures>({
  homeSettings: [{}, { scope: "worker", option: true }],

  home: [
    async ({ homeSettings }, use) => {
      const home = await startHome({ env: homeSettings });
      await use(home);
      await home.close();
    },
    { scope: "worker", timeout: 600_000 },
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

  operator: async ({ page, operatorCookies }, use) => {
    await page.context().addCookies(operatorCookies);
    await use(page);
  },
});
