import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import { projectRoot } from "@airfield/local";
import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

/** The route of every page.tsx, as in `/orgs/[org]/clusters`. */
export function portalRoutes(): string[] {
  return globSync("**/page.tsx", { cwd: join(projectRoot, "apps/web/src/app") })
    .map((file) => dirname(`/${file}`).replace(/\/\([^)]+\)/g, "") || "/")
    .sort();
}

async function axe(page: Page, rules?: string[]): Promise<string[]> {
  // Text that is still fading in has too little contrast.
  await page.waitForFunction(() =>
    document.getAnimations().every(({ effect }) => effect?.getTiming().iterations === Number.POSITIVE_INFINITY),
  );
  const axeSource = (await page.evaluate(() => "axe" in window)) ? "/* already loaded */" : undefined;
  // The portal has no frames, and the other mode opens a page of its own for each run.
  const builder = new AxeBuilder({ page, axeSource }).setLegacyMode().options({ resultTypes: ["violations"] });
  const { violations } = await (rules ? builder.withRules(rules) : builder).analyze();
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`));
}

async function useTheme(page: Page, colorScheme: "light" | "dark"): Promise<void> {
  await page.emulateMedia({ colorScheme });
  await expect(page.locator("html")).toContainClass(colorScheme);
}

/** Runs all rules of axe, then on a phone those that width affects, and in the dark theme those that colour affects. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  const light = await axe(page);

  const phoneWidth = 360;
  await page.setViewportSize({ width: phoneWidth, height: 740 });
  const overflow = (await page.evaluate(() => document.documentElement.scrollWidth)) - phoneWidth;
  const phone = await axe(page, ["scrollable-region-focusable", "button-name", "link-name"]);
  if (overflow > 0) phone.push(`The page is ${overflow} px too wide.`);

  await page.setViewportSize({ width: 1280, height: 720 });
  await useTheme(page, "dark");
  const dark = await axe(page, ["color-contrast", "link-in-text-block"]);
  await useTheme(page, "light");
  return [...light, ...phone.map((fault) => `On a phone: ${fault}`), ...dark.map((fault) => `In the dark: ${fault}`)];
}
