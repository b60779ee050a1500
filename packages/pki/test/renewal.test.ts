import { X509Certificate } from "node:crypto";
import { addSeconds, canonicalName, isIpAddress } from "@airfield/domain";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  createAuthority,
  generateKeyPair,
  inspectCertificate,
  issueCertificate,
  nextRenewal,
  renewalReason,
  renewalTime,
  signPublicKey,
  trustBundle,
} from "../src/index.ts";
import { verifyChain } from "./openssl.ts";

const now = new Date(Math.floor(Date.now() / 1000) * 1000);
const newAuthority = (lifetimeSeconds = 1e8) => createAuthority({ commonName: "ca", lifetimeSeconds, now });
const ca = await newAuthority();
const base = { commonName: "a", organizations: ["o"], usages: ["server"], names: ["a.test"], lifetimeSeconds: 3600 };
const issue = async (profile, signer = ca, at = now) =>
  (await issueCertificate({ profile, signer, now: at })).certificate;
const reason = (profile, certificate, at = now, signer = ca) =>
  renewalReason({ profile, certificate, signerCertificate: signer.certificate, now: at })?.code;

function accepted(text) {
  try {
    return [canonicalName(text)];
  } catch {
    return [];
  }
}
const sparseIpv6 = fc.array(fc.constantFrom("0", "0", "0000", "1", "FFFF", "a0"), { minLength: 8, maxLength: 8 });
const host = fc.oneof(
  fc.domain(),
  fc.ipV4(),
  fc.ipV6(),
  sparseIpv6.map((groups) => groups.join(":")),
  fc.domain().map((name) => `*.${name}`),
  fc.constantFrom("bücher.example.test", "192.0.2.4.nip.example.test", "kubernetes", "::ffff:192.0.2.1", "1::", "::1"),
);
const spelling = fc.constantFrom(
  (name) => name,
  (name) => ` ${name.toUpperCase()} `,
  (name) => (name.includes(":") ? `[${name}]:443` : `https://${name}:443`),
  (name) => `${name}.`,
);
const names = fc
  .array(fc.tuple(host, spelling), { maxLength: 6 })
  .map((all) => all.flatMap(([name, spell]) => accepted(spell(name))));

describe("issuing and renewal", () => {
  it("asks for no reissue for any accepted names, and for exactly one after any real change", async () => {
    const property = fc.asyncProperty(names, names, async (first, added) => {
      const before = { ...base, names: first };
      const certificate = await issue(before);
      expect(inspectCertificate(certificate).names).toEqual([...new Set(first)].sort());
      expect(reason({ ...base, names: [...first, ...first].reverse() }, certificate)).toBeUndefined();

      for (const wanted of [[...first, ...added], first.slice(1)]) {
        const after = { ...base, names: wanted };
        const changed = new Set(wanted).symmetricDifference(new Set(first)).size > 0;
        expect(reason(after, certificate)).toBe(changed ? "namesDiffer" : undefined);
        expect(reason(after, await issue(after))).toBeUndefined();
      }
    });
    await fc.assert(property, { seed: 4, numRuns: 100 });
  });

  it("makes chains that OpenSSL verifies strictly, for each name", async () => {
    for (const sample of await fc.sample(names, { seed: 5, numRuns: 8 })) {
      const certificate = await issue({ ...base, names: sample });
      for (const name of sample) {
        const check = isIpAddress(name) ? ["-verify_ip", name] : ["-verify_hostname", name.replace("*", "any")];
        expect(verifyChain(certificate, ca.certificate, "-x509_strict", "-purpose", "sslserver", ...check)).toBe(
          "leaf.pem: OK",
        );
      }
    }
    const certificate = await issue(base);
    expect(() => verifyChain(certificate, ca.certificate, "-verify_hostname", "b.test")).toThrow("hostname mismatch");
  });

  it("keeps any character of a subject as text", async () => {
    const awkward = fc.constantFrom("a,O=system:masters", '"q"', "#00", "a\\0a+b", " a ", "a\nO=b", "a\0b", "\ufeffa");
    const part = fc.oneof(awkward, fc.string({ unit: "binary", minLength: 1, maxLength: 64 }));
    const property = fc.asyncProperty(part, fc.array(part, { maxLength: 3 }), async (commonName, organizations) => {
      const profile = { ...base, commonName, organizations };
      const certificate = await issue(profile);
      expect(inspectCertificate(certificate)).toMatchObject({ commonName, organizations });
      expect(reason(profile, certificate)).toBeUndefined();
    });
    await fc.assert(property, { seed: 6, numRuns: 80 });
    await expect(issue({ ...base, commonName: "x".repeat(65) })).rejects.toThrow("1 to 64 characters");
  });

  it("names each reason, and none for a new lifetime or another spelling", async () => {
    const certificate = await issue({ ...base, names: ["a.test", "2001:db8::1"] });
    const same = { ...base, names: ["A.test", "2001:DB8:0:0:0:0:0:1"], lifetimeSeconds: 10 };
    expect(reason(same, certificate)).toBeUndefined();
    expect(reason(same, undefined)).toBe("missing");
    expect(reason(same, "junk")).toBe("unreadable");
    expect(reason(same, certificate, now, await newAuthority())).toBe("signerChanged");
    expect(reason({ ...same, organizations: [] }, certificate)).toBe("subjectDiffers");
    expect(reason({ ...same, usages: ["client"] }, certificate)).toBe("usagesDiffer");
    expect(reason(same, certificate, addSeconds(now, -3600))).toBe("notYetValid");
    expect(reason(same, certificate, addSeconds(now, 1e6))).toBe("due");
  });

  it.each([10, 3600, 31_536_000])("renews a life of %i s at about two thirds, backdating aside", async (life) => {
    const profile = { ...base, lifetimeSeconds: life };
    const certificate = await issue(profile);
    const time = renewalTime(certificate);
    expect(inspectCertificate(certificate).notBefore).toEqual(addSeconds(now, -300));
    expect((time - now) / 1000 / life).toBeGreaterThan(0.63);
    expect((time - now) / 1000 / life).toBeLessThanOrEqual(2 / 3);
    expect(reason(profile, certificate, new Date(time - 1))).toBeUndefined();
    expect(reason(profile, certificate, time)).toBe("due");
  });

  it("ends a leaf with its signer, and then stops asking to renew it", async () => {
    const dying = await newAuthority(100);
    const certificate = await issue(base, dying);
    expect(inspectCertificate(certificate).notAfter).toEqual(addSeconds(now, 100));
    expect(nextRenewal(certificate, dying.certificate)).toBeUndefined();
    expect(reason(base, certificate, addSeconds(now, 99), dying)).toBeUndefined();
    await expect(issue(base, dying, addSeconds(now, 100))).rejects.toThrow("Rotate the CA");
  });

  it("signs a key that someone else holds", async () => {
    const { publicKey } = await generateKeyPair();
    const certificate = await signPublicKey({ profile: base, publicKey, signer: ca, now });
    expect(new X509Certificate(certificate).publicKey.export({ type: "spki", format: "pem" })).toBe(publicKey);
  });

  it("builds no trust bundle with an input missing", () => {
    expect(trustBundle({ a: ca.certificate, b: ca.certificate })).toBe(ca.certificate);
    expect(() => trustBundle({ a: ca.certificate, "people-ca": undefined })).toThrow("people-ca is missing");
    expect(() => trustBundle({})).toThrow("no inputs");
  });
});
