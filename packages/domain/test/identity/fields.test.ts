import * as fc from "fast-check";
import { expect, it } from "vitest";
import { auditFilter, emailAddress, portalPath } from "../../src/index.ts";

it("accepts no path after sign-in that a browser would take to another site", async () => {
  const origin = "https://airfield.example.test";
  const path = fc
    .string({ unit: fc.constantFrom("/", "\\", "\t", "\n", " ", ".", "@", ":", "?", "a") })
    .map((rest) => `/${rest}`);
  await fc.assert(
    fc.property(path, (text) => !portalPath.safeParse(text).success || new URL(text, origin).origin === origin),
    { seed: 1, numRuns: 2000 },
  );
  expect(portalPath.parse("/orgs/acme/clusters?search=a%20b")).toBe("/orgs/acme/clusters?search=a%20b");
});

it("gives an email address one spelling, and refuses what could add a recipient or a header", () => {
  expect(emailAddress.parse(" Admin@Example.Test ")).toBe("admin@example.test");
  for (const text of ["a@example.test,b@example.test", "a@example.test\nBcc: b@example.test", "A <a@example.test>"]) {
    expect(emailAddress.safeParse(text).success).toBe(false);
  }
});

it("refuses audit times whose year the database cannot take", () => {
  const accepted = (since: string) => auditFilter.safeParse({ since }).success;
  expect(["0000-01-01", "0001-01-01T00:00:00+01:00", "9999-12-31T23:00:00-05:00"].filter(accepted)).toEqual([]);
  expect(["0001-01-01", "2027-01-31T12:00:00+01:00", "9999-12-31"].every(accepted)).toBe(true);
});
