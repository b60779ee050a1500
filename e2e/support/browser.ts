import type { TestHome } from "@airfield/testkit";
import { expect, type Page } from "@playwright/test";

export const operatorPassword = "the operator's test password";

/** Uses the one-time link that `up` prints, which leaves `page` signed in as the operator. */
export async function setOperatorPassword(page: Page, home: TestHome): Promise<void> {
  await page.goto(home.setupUrl);
  await page.getByLabel("New password").fill(operatorPassword);
  await page.getByRole("button", { name: "Set password" }).click();
  await expect(page.getByRole("heading", { name: "Clusters", exact: true })).toBeVisible();
}

/** Fills in the sign-in page that `page` is on. */
export async function signIn(page: Page, email: string, password: string): Promise<void> {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in", exact: true }).click();
  await expect(page.getByRole("navigation", { name: "Main", includeHidden: true })).toBeAttached();
}

/** Leaves the portal first: an open page that loses its session goes to sign in, which cuts off the next `goto`. */
export async function forgetSession(page: Page): Promise<void> {
  await page.goto("about:blank");
  await page.context().clearCookies();
}

// Chromium logs a refusal by the API, and a server that is restarting, as errors. Pages are meant to meet both.
const expectedFailure = /^Failed to load resource: (net::ERR_(CONNECTION|INCOMPLETE|EMPTY)|.* status of 4\d\d)/;

/** Collects uncaught errors, console errors (where policy violations appear), and requests to other servers. */
export function watchForFaults(page: Page, origin: string): string[] {
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => {
    const { url } = message.location();
    const expected = expectedFailure.test(message.text()) && !url.includes("/_next/");
    if (message.type() === "error" && !expected) faults.push(`${message.text()} (${url})`);
  });
  page.on("request", (request) => {
    const outside = !request.isNavigationRequest() && new URL(request.url()).origin !== origin;
    if (outside && request.frame().url().startsWith(origin)) faults.push(`Outside request: ${request.url()}`);
  });
  // A violation that a script catches, as a probe for `eval` does, reaches no console by itself.
  void page.addInitScript(() =>
    addEventListener("securitypolicyviolation", (event) =>
      console.error(`Policy violation: ${event.violatedDirective} ${event.blockedURI} in ${event.sourceFile}`),
    ),
  );
  return faults;
}
