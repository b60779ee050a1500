import { describe, expect, it } from "vitest";
import { factsOf, parseClusterSpec, withFacts } from "../src/index.ts";

const network = { podCidrs: ["fd00:1::/56", "10.8.0.0/16"], serviceCidrs: ["fd00:2::/112", "10.9.0.0/16"] };
const { spec } = parseClusterSpec({ network });
const facts = factsOf({ name: "shop", spec, version: "1.34.3", endpoint: "https://[fd00::1]" });

describe("a cluster's facts in values", () => {
  it("keep their type alone, and become text within text", () => {
    const values = {
      alone: [
        "<<cluster.podCidrs>>",
        "<< cluster.endpointPort >>",
        "<<cluster.noKubeProxy>>",
        "<<cluster.podCidrIpv4>>",
      ],
      "<<cluster.name>>": { args: "--cidr=<<cluster.podCidrs>> <<cluster.endpointHost>>", none: null },
    };
    expect(withFacts(values, facts)).toEqual({
      alone: [network.podCidrs, 443, false, "10.8.0.0/16"],
      shop: { args: "--cidr=fd00:1::/56,10.8.0.0/16 fd00::1", none: null },
    });
  });

  it("leave other programs' placeholders as they are", () => {
    const texts = ["{{ cluster.name }}", "$" + "{cluster.name}", "$(cluster.name)", "<<.Series>>", "cat <<EOF >>a", ""];
    expect(withFacts({ texts }, facts)).toEqual({ texts });
  });

  it.each([
    ["<<cluster.podCIDR>>", 'values: a[0].b: A cluster has no fact "podCIDR". Did you mean podCidr?'],
    ["x <<cluster.constructor>>", 'no fact "constructor". Use one of name, version,'],
  ])("refuse %s by name", (b, message) => {
    expect(() => withFacts({ a: [{ b }] }, facts)).toThrow(message);
  });
});
