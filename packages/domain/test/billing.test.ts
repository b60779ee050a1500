import * as fc from "fast-check";
import { expect, it } from "vitest";
import {
  costInMicros,
  formatMicros,
  formatSize,
  hookUrl,
  lastReportBoundary,
  parseCpuMillis,
  parseMicros,
  parseSize,
  periodOf,
  spanOfPeriod,
  splitByMonth,
} from "../src/index.ts";

const seeded = { seed: 5 };
const second = fc.integer({ min: 1.7e9, max: 1.9e9 }).map((seconds) => new Date(seconds * 1000));

it("splits a span into touching parts, each within one month", async () => {
  await fc.assert(
    fc.property(second, second, (from, to) => {
      const parts = splitByMonth({ from, to });
      expect([from, ...parts.map((part) => part.to)]).toEqual([
        ...parts.map((part) => part.from),
        new Date(Math.max(from, to)),
      ]);
      for (const part of parts) expect(periodOf(new Date(part.to - 1))).toBe(periodOf(part.from));
    }),
    seeded,
  );
});

it("knows leap years and the turn of the year", () => {
  expect(spanOfPeriod("2028-02").to - spanOfPeriod("2028-02").from).toBe(29 * 86_400_000);
  expect(spanOfPeriod("2027-12").to.toISOString()).toBe("2028-01-01T00:00:00.000Z");
});

it("ends a report at a month's end, whatever the interval", () => {
  const now = new Date("2030-02-01T00:00:01Z");
  expect(lastReportBoundary(now, 7 * 86_400 + 1).toISOString()).toBe("2030-02-01T00:00:00.000Z");
  expect(lastReportBoundary(new Date("2030-02-03T10:59:59Z"), 3600).toISOString()).toBe("2030-02-03T10:00:00.000Z");
});

it("reads back every price and size that it writes", async () => {
  await fc.assert(
    fc.property(fc.nat(), (micros) => parseMicros(formatMicros(micros)) === micros),
    seeded,
  );
  await fc.assert(
    fc.property(
      fc.nat(5000),
      fc.nat(4),
      (count, power) => parseSize(formatSize(count * 1024 ** power)) === count * 1024 ** power,
    ),
    seeded,
  );
  expect([50_000, 1, 12_000_000].map(formatMicros)).toEqual(["0.05", "0.000001", "12.00"]);
  expect(["-1", "1e3", "0.0000001", "1,5", ""].map(parseMicros).filter((value) => value !== undefined)).toEqual([]);
  expect(["2GB", "1.5GiB", "", "999999999TiB"].map(parseSize).filter((value) => value !== undefined)).toEqual([]);
});

it("prices amounts that are too large for floating point exactly", () => {
  const prices = {
    currency: "EUR",
    replicaHourMicros: 50_000,
    asleepHourMicros: 1000,
    storageGibMonthMicros: 1_000_000,
  };
  const terabyteMonth = 2n ** 40n * 730n * 3600n;
  expect(
    costInMicros({ controlPlaneSeconds: 3601, asleepSeconds: 3, storageByteSeconds: terabyteMonth - 1n }, prices),
  ).toBe(50_013 + 1_023_999_999);
});

it.each([
  "ftp://example.test",
  "example.test",
  "https:example.test",
  "https://a:b@example.test",
  "https://example.test/#x",
  "http://example.test:0",
])("refuses %s as a hook's address", (url) => expect(hookUrl.safeParse(url).success).toBe(false));

it("reads cores and millicores as the same amount, and nothing else", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 0, max: 256_000 }), (millis) => {
      expect([`${millis}m`, String(millis / 1000)].map(parseCpuMillis)).toEqual([millis, millis]);
    }),
    { seed: 7 },
  );
  expect(["", "-1", "0.0001", "1.5m", "1e3", "2 "].map(parseCpuMillis)).toEqual(Array(6).fill(undefined));
});
