import { BlockList } from "node:net";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { firstAddress, parseClusterSpec } from "../src/index.ts";
import { issuesOf, specOf } from "./specs.ts";

describe("a network", () => {
  it("follows the family order of its service ranges", () => {
    const { spec, warnings } = parseClusterSpec({
      network: { serviceCidrs: ["FD00:1::/112", "10.95.0.0/16"], podCidrs: ["10.1.0.0/16", "fd00:2:0::/56"] },
    });
    expect(spec.network).toMatchObject({
      serviceCidrs: ["fd00:1::/112", "10.95.0.0/16"],
      podCidrs: ["fd00:2::/56", "10.1.0.0/16"],
      dnsServiceIps: ["fd00:1::a", "10.95.0.10"],
    });
    expect(firstAddress(spec.network.serviceCidrs[0])).toBe("fd00:1::1");
    expect(warnings).toEqual([expect.stringContaining("is put first")]);
  });

  it("has its derived addresses inside any service range", async () => {
    await fc.assert(
      fc.property(fc.nat(255), fc.nat(255), fc.integer({ min: 12, max: 29 }), (third, fourth, prefix) => {
        const { network } = specOf({ network: { serviceCidrs: [`172.20.${third}.${fourth}/${prefix}`] } });
        const range = new BlockList();
        range.addSubnet(`172.20.${third}.${fourth}`, prefix);
        expect(range.check(network.dnsServiceIps[0])).toBe(true);
        expect(range.check(firstAddress(network.serviceCidrs[0]))).toBe(true);
        expect(specOf({ network }).network).toEqual(network);
      }),
      { seed: 4 },
    );
  });

  it.each([
    [{ serviceCidrs: ["10.0.0.0/11"] }, "serviceCidrs[0]", /too large/],
    [{ serviceCidrs: ["fd00::/64"] }, "serviceCidrs[0]", /too large/],
    [{ serviceCidrs: ["10.0.0.0/30"] }, "serviceCidrs[0]", /too small/],
    [{ serviceCidrs: ["127.0.0.0/16"] }, "serviceCidrs[0]", /not routed/],
    [{ serviceCidrs: ["10.1.0.0/16", "10.2.0.0/16"] }, "serviceCidrs[1]", /one family/],
    [{ serviceCidrs: ["10.244.8.0/24"] }, "serviceCidrs[0]", /overlaps/],
    [{ podCidrs: ["10.0.0.0/8"] }, "podCidrs[0]", /overlaps/],
    [{ serviceCidrs: ["fd00::/112"] }, "podCidrs", /no pod range/],
    [{ podCidrs: ["10.1.0.0/25"] }, "podCidrs[0]", /\/24 for each node/],
    [{ podCidrs: ["10.1.0.0/16", "fd00::/40"] }, "podCidrs[1]", /from 40 to 56/],
    [{ dnsServiceIps: ["fd00::a"] }, "dnsServiceIps[0]", /outside/],
    [{ dnsServiceIps: ["10.96.0.1"] }, "dnsServiceIps[0]", /taken/],
    [{ dnsServiceIps: ["10.96.255.255"] }, "dnsServiceIps[0]", /taken/],
    [{ clusterDomain: "cluster.local:53" }, "clusterDomain", /plain DNS name/],
    [{ clusterDomain: "airfield.internal" }, "clusterDomain", /reserved/],
  ])("%j is refused at %s", (network, field, message) => {
    expect(issuesOf({ network })).toEqual([
      { field: `spec.network.${field}`, message: expect.stringMatching(message) },
    ]);
  });

  it.each(["--node-cidr-mask-size=28", "--allocate-node-cidrs=false"])("may have a small pod range with %s", (flag) => {
    const { network } = specOf({ network: { podCidrs: ["10.1.0.0/25"] }, extraArgs: { controllerManager: [flag] } });
    expect(network.podCidrs).toEqual(["10.1.0.0/25"]);
  });
});
