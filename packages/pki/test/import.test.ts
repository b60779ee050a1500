import { addSeconds } from "@airfield/domain";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { importAuthority, issueCertificate, renewalReason, splitCertificates, trustBundle } from "../src/index.ts";
import { openssl, read, verifyChain, write } from "./openssl.ts";

const curve = (name) => `ec -pkeyopt ec_paramgen_curve:${name}`;
const profile = { commonName: "a", organizations: [], usages: ["client"], names: [], lifetimeSeconds: 600 };
const accept = (source) => importAuthority(source, new Date());
const pkcs12 = (name, flags, password) =>
  openssl(`pkcs12 -export -in ${name}.crt -inkey ${name}.key ${flags}`.trim(), "-passout", `pass:${password}`);

function make(name, { key = curve("P-256"), flags = "", subject = `/CN=${name}` } = {}) {
  const command = `req -x509 -noenc -utf8 -newkey ${key} -keyout ${name}.key -out ${name}.crt ${flags}`;
  openssl(command.trim(), "-subj", subject);
  return { certificate: read(`${name}.crt`), privateKey: read(`${name}.key`) };
}

function refusal(source, now = new Date()) {
  try {
    importAuthority(source, now, "ca");
  } catch (error) {
    expect(error).toMatchObject({ name: "AirfieldError", code: "invalid" });
    return error.message;
  }
  return "accepted";
}

const byRoot = "-CA root.crt -CAkey root.key";
const root = make("root", { key: "rsa:2048" });
const middle = make("middle", { flags: byRoot });

describe("importing a CA", () => {
  write("t61.cnf", "[req]\nstring_mask=nombstr\ndistinguished_name=dn\n[dn]\n");
  write("bmp.cnf", "[req]\nstring_mask=MASK:0x800\ndistinguished_name=dn\n[dn]\n");
  const bare = "-addext basicConstraints=CA:TRUE -addext subjectKeyIdentifier=none -config";

  it.each([
    ["RSA", { key: "rsa:2048" }],
    ["P-384", { key: curve("P-384") }],
    ["P-521", { key: curve("P-521") }],
    ["an odd subject", { subject: '/C=DE/DC=test/O=Büro\\, "x"+OU=y/emailAddress=ca@example.test/CN=#1' }],
    ["a Teletex subject and no key id", { subject: "/CN=Büro", flags: `${bare} t61.cnf` }],
    ["a BMP subject", { subject: "/CN=Büro", flags: `${bare} bmp.cnf` }],
    ["an unusual alternative name", { flags: "-addext subjectAltName=otherName:1.2.3.4;UTF8:x" }],
  ])("issues leaves that verify and stay quiet, from a CA with %s", async (_, options) => {
    const signer = accept(make("ca", options));
    const now = new Date();
    const { certificate } = await issueCertificate({ profile, signer, now });
    expect(verifyChain(certificate, signer.certificate, "-purpose", "sslclient")).toBe("leaf.pem: OK");
    expect(renewalReason({ profile, certificate, signerCertificate: signer.certificate, now })).toBeUndefined();
    // Go finds a parent by the very bytes of its name.
    const dump = (pem, part) => {
      write("name.pem", pem);
      return String(openssl(`x509 -in name.pem -noout -${part} -nameopt dump_all,dump_der`)).replace(part, "");
    };
    expect(dump(certificate, "issuer")).toBe(dump(signer.certificate, "subject"));
  });

  it("orders an intermediate's chain, and trusts neither its root nor its siblings", async () => {
    const signer = accept({ ...middle, certificate: root.certificate + middle.certificate });
    expect(signer.certificate).toBe(middle.certificate + root.certificate);
    const trust = trustBundle({ ca: signer.certificate });
    const { certificate } = await issueCertificate({ profile, signer, now: new Date() });
    expect(splitCertificates(certificate).slice(1)).toEqual([middle.certificate]);
    expect(verifyChain(certificate, trust, "-partial_chain")).toBe("leaf.pem: OK");
    expect(verifyChain(certificate, root.certificate)).toBe("leaf.pem: OK");

    const sibling = accept(make("sibling", { flags: byRoot }));
    const foreign = await issueCertificate({ profile, signer: sibling, now: new Date() });
    expect(() => verifyChain(foreign.certificate, trust, "-partial_chain")).toThrow("unable to get");
  });

  describe.each([
    ["root", root],
    ["middle", middle],
  ])("in the formats of %s", (name, expected) => {
    it.each(["-traditional", "-traditional -aes256", "-aes256", "-des3"])("reads PEM made with %s", (flags) => {
      const privateKey = String(openssl(`pkey -in ${name}.key -passout pass:pässword ${flags}`));
      const pasted = (text) => `\ufeffBag Attributes\n${text}`.replaceAll("\n", "\r\n  ");
      const source = {
        certificate: pasted(expected.certificate),
        privateKey: pasted(privateKey),
        password: "pässword",
      };
      expect(accept(source)).toEqual(expected);
    });

    it.each(["", "-legacy", "-keypbe PBE-SHA1-3DES -macalg sha512", "-keypbe NONE -certpbe NONE", "-nomac"])(
      "reads PKCS#12 made with '%s' under any password",
      (flags) => {
        for (const password of ["secret", "", "pä€🔑"]) {
          expect(accept({ pkcs12: pkcs12(name, flags, password), password })).toEqual(expected);
        }
      },
    );
  });

  it("takes the chain from PKCS#12", () => {
    const source = { pkcs12: pkcs12("middle", "-certfile root.crt", "x"), password: "x" };
    expect(accept(source).certificate).toBe(middle.certificate + root.certificate);
  });

  it.each([
    [{ flags: "-addext basicConstraints=CA:FALSE" }, "Is not a CA"],
    [{ flags: "-addext keyUsage=digitalSignature" }, "keyCertSign"],
    [{ flags: "-addext extendedKeyUsage=serverAuth" }, "clientAuth"],
    [{ flags: "-addext nameConstraints=permitted;DNS:example.test" }, "name constraints"],
    [{ flags: "-addext 1.2.3.4=critical,ASN1:NULL" }, "critical extension 1.2.3.4"],
    [{ key: "rsa:1024" }, "rsa 1024"],
    [{ key: "ed25519" }, "ed25519"],
    [{ key: curve("secp256k1") }, "secp256k1"],
  ])("refuses a CA made with %j", (options, message) => {
    expect(refusal(make("bad", options))).toMatch(new RegExp(`^ca.certificate: .*${message}`));
  });

  it("refuses a CA that is expired, about to expire or not yet valid", () => {
    const inDays = (days) => refusal(root, addSeconds(new Date(), days * 86_400));
    expect(inDays(31)).toContain("Expired at");
    expect(inDays(29.5)).toContain("Expires at");
    expect(inDays(-1)).toContain("not valid until");
  });

  it("names the field that is wrong", () => {
    const encrypt = (flags) => String(openssl(`pkcs8 -topk8 -in root.key -passout pass:x ${flags}`));
    const locked = { ...root, privateKey: encrypt("-v2 aes256") };
    const cases = [
      [{ ...root, privateKey: middle.privateKey }, "ca.privateKey: The key does not belong"],
      [{ certificate: root.privateKey, privateKey: root.certificate }, "ca.certificate: Holds no certificate"],
      [{ ...root, privateKey: root.privateKey + middle.privateKey }, "ca.privateKey: Holds 2"],
      [
        { ...middle, certificate: middle.certificate + root.certificate.slice(0, 300) },
        "ca.certificate: A certificate in it is damaged",
      ],
      [{ ...root, certificate: root.certificate + make("other").certificate }, "not part of the CA's chain"],
      [{ ...root, certificate: "x".repeat(70_000) }, "ca.certificate: Is larger"],
      [locked, "ca.password: The key is encrypted"],
      [{ ...locked, password: "y" }, "ca.password: Does not open"],
      [{ ...root, privateKey: encrypt("-iter 1000001"), password: "x" }, "ca.privateKey: Its password takes over"],
      [{ ...root, privateKey: encrypt("-scrypt"), password: "x" }, "scrypt"],
      [{ pkcs12: pkcs12("root", "", "x"), password: "y" }, "ca.password: Does not open"],
      [{ pkcs12: pkcs12("root", "-iter 300001", "x"), password: "x" }, "ca.pkcs12: Its password takes over"],
      [{ pkcs12: openssl("pkcs12 -export -nokeys -in root.crt -passout pass:"), password: "" }, "Holds 0 private keys"],
      [{ pkcs12: Buffer.from(root.certificate), password: "" }, "ca.pkcs12: Is not a PKCS#12 file"],
    ];
    for (const [source, message] of cases) expect(refusal(source)).toContain(message);
  });

  it("never fails on a damaged file in any way but a refusal", async () => {
    const file = pkcs12("middle", "-keypbe NONE -certpbe NONE -nomac", "");
    const property = fc.property(fc.nat(file.length - 1), fc.integer({ min: 1, max: 255 }), (index, bits) => {
      const damaged = Uint8Array.from(file).with(index, file[index] ^ bits);
      expect(refusal({ pkcs12: damaged, password: "" })).toMatch(/^(accepted|ca\.)/);
    });
    await fc.assert(property, { seed: 2, numRuns: 400 });
  });
});
