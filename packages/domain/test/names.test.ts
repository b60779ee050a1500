import { isIP } from "node:net";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { canonicalName, hostPort, isAirfieldError, isIpAddress, parseClusterSpec } from "../src/index.ts";
import { issuesOf, refusalOf, specOf } from "./specs.ts";

describe("a name", () => {
  it.each([
    [" HTTPS://Shop.Example.Test.:443/ ", "shop.example.test"],
    ["Bücher。example.test", "xn--bcher-kva.example.test"],
    ["bu\u0308cher.example.test", "xn--bcher-kva.example.test"],
    ["*.Example.test", "*.example.test"],
    ["localhost", "localhost"],
    ["192.0.2.4.nip.example.test", "192.0.2.4.nip.example.test"],
    ["192.0.2.4:6443", "192.0.2.4"],
    ["[2001:0DB8:0:0::1]:443", "2001:db8::1"],
    ["[::1]", "::1"],
    ["2001:db8::1:443", "2001:db8::1:443"],
    ["2001:db8::1:1:1:1:1", "2001:db8:0:1:1:1:1:1"],
    ["::ffff:192.0.2.4", "192.0.2.4"],
    ["::FFFF:c000:204", "192.0.2.4"],
    ["::192.0.2.4", "::c000:204"],
  ])("written %j is %j", (text, name) => {
    expect(canonicalName(text)).toBe(name);
    expect(isIpAddress(name)).toBe(isIP(name) !== 0);
  });

  it.each([
    ["", /empty/],
    ["a b.test", /one name per entry/],
    ["a.test,b.test", /one name per entry/],
    ["a..test", /empty part/],
    ["a.test..", /empty part/],
    ["-a.test", /start or end/],
    ["a_b.test", /only letters/],
    ["%61.test", /not a DNS name/],
    [`${"a".repeat(64)}.test`, /63/],
    [`${"a.".repeat(126)}test`, /253/],
    ["a*.example.test", /wildcard/],
    ["a.*.example.test", /wildcard/],
    ["*.test", /wildcard/],
    ["http://a.test", /https only/],
    ["a.test/api", /path/],
    ["a.test:", /not a port/],
    ["a.test:0", /not a port/],
    ["a.test:65536", /not a port/],
    ["192.0.2.04", /leading zero/],
    ["127.1", /not an IP address/],
    ["0x7f000001", /not an IP address/],
    ["192.0.2.256", /not an IP address/],
    ["fe80::1%eth0", /zone/],
    ["[[::1]]", /not an IPv6/],
    ["::ffff:192.0.2.04", /not an IPv6/],
  ])("written %j is refused", (text, message) => {
    expect(refusalOf(() => canonicalName(text)).message).toMatch(message);
  });

  it("is refused without repeating a password in it", () => {
    expect(refusalOf(() => canonicalName("https://me:hunter2@a.test")).message).not.toContain("hunter2");
  });

  it("gets brackets once, and only when it is IPv6", () => {
    expect(["a.test", "::1", "[::1]"].map((host) => hostPort(host, 1))).toEqual(["a.test:1", "[::1]:1", "[::1]:1"]);
  });

  it("has one form however it is spelled", async () => {
    const name = fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6());
    await fc.assert(
      fc.property(name, fc.boolean(), fc.boolean(), fc.integer({ min: 1, max: 65_535 }), (text, upper, url, port) => {
        const spelled = hostPort(isIP(text) ? text : `${text}.`, port);
        const cased = upper ? spelled.toUpperCase() : spelled;
        expect(canonicalName(url ? ` https://${cased}/` : cased)).toBe(canonicalName(text));
      }),
      { seed: 4, numRuns: 500 },
    );
  });

  it("is either refused or left in a plain form that reads as itself", async () => {
    const piece = fc.constantFrom(
      ..."aZ019.-:*[]%ßüİ。１＊\u00ad\u200dא".split(""),
      "xn--",
      "0x",
      "::",
      "ffff",
      "1.2.3.4",
    );
    await fc.assert(
      fc.property(fc.string({ unit: piece, maxLength: 7 }), (text) => {
        let name: string;
        try {
          name = canonicalName(text);
        } catch (error) {
          return isAirfieldError(error);
        }
        return /^[a-z0-9.:*-]+$/.test(name) && canonicalName(name) === name && isIpAddress(name) === (isIP(name) !== 0);
      }),
      { seed: 4, numRuns: 5000 },
    );
  }, 60_000);
});

describe("an endpoint", () => {
  it("takes its port from the hostname", () => {
    expect(specOf({ endpoint: { hostname: "[2001:db8::1]:443" } }).endpoint).toMatchObject({
      hostname: "2001:db8::1",
      port: 443,
    });
  });

  it("has sorted SANs and ranges without duplicates, and says what it dropped", () => {
    const { spec, warnings } = parseClusterSpec({
      endpoint: {
        extraSans: ["b.test:443", "A.test", "b.test."],
        allowedCidrs: ["2001:DB8::1", "192.0.2.7/24", "::ffff:192.0.2.0/120", "10.0.0.1"],
      },
    });
    expect(spec.endpoint.extraSans).toEqual(["a.test", "b.test"]);
    expect(spec.endpoint.allowedCidrs).toEqual(["10.0.0.1/32", "192.0.2.0/24", "2001:db8::1/128"]);
    expect(warnings).toEqual([
      expect.stringMatching(/^spec.endpoint.extraSans\[0\]: .*no ports/),
      expect.stringMatching(/^spec.endpoint.allowedCidrs\[1\]: .*host bits/),
    ]);
  });

  it.each([
    [{ hostname: "a.test:443", port: 8443 }, "port"],
    [{ port: 443 }, "port"],
    [{ hostname: "*.example.test" }, "hostname"],
    [{ hostname: "0.0.0.0" }, "hostname"],
    [{ hostname: "10.96.3.4" }, "hostname"],
    [{ hostname: "c1.Airfield.Internal." }, "hostname"],
    [{ extraSans: ["a.test", "*.airfield.internal"] }, "extraSans[1]"],
    [{ extraSans: Array(201).fill("a.test") }, "extraSans"],
    [{ allowedCidrs: ["10.0.0.0/33"] }, "allowedCidrs[0]"],
    [{ allowedCidrs: ["10.0.0.0/"] }, "allowedCidrs[0]"],
    [{ allowedCidrs: ["10/8"] }, "allowedCidrs[0]"],
  ])("%j is refused at %s", (endpoint, field) => {
    expect(issuesOf({ endpoint }).map((issue) => issue.field)).toEqual([`spec.endpoint.${field}`]);
  });
});
