import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page } from "@playwright/test";

export const listPath = "/orgs/default/clusters";
export const slow = { timeout: 120_000 };

export const phaseOf = (page: Page): Locator => page.getByRole("status", { name: "Phase" });
export const button = (within: Page | Locator, label: string): Locator =>
  within.getByRole("button", { name: label, exact: true });
export const openTab = (page: Page, label: string): Promise<void> =>
  page.getByRole("navigation", { name: "Cluster" }).getByRole("link", { name: label }).click();

export async function downloadKubeconfig(page: Page, name: string): Promise<string> {
  await button(page, "Download kubeconfig").click();
  const download = page.waitForEvent("download");
  await button(page.getByRole("dialog"), "Download").click();
  expect((await download).suggestedFilename()).toBe(`${name}.kubeconfig`);
  return readFile(await (await download).path(), "utf8");
}

/** Gives a function that counts the page loads since. */
export function countLoads(page: Page): () => number {
  let loads = 0;
  page.on("load", () => {
    loads += 1;
  });
  return () => loads;
}

export async function goTo(page: Page, label: string): Promise<void> {
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: label }).click();
  await expect(page.getByRole("heading", { level: 1, name: label })).toBeVisible();
}
