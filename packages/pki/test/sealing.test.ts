import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createKeyring, createSealer, generateMasterKeyFile, sealingKeyOf, UnsealError } from "../src/index.ts";

const file = generateMasterKeyFile();
const keyring = createKeyring(file);
const sealer = createSealer(sealingKeyOf(file));

describe("sealing", () => {
  it("opens whatever the public half sealed, and never seals alike twice", async () => {
    const text = fc.string({ unit: "binary" });
    const property = fc.property(text, text, (secret, context) => {
      const sealed = sealer.seal(secret, context);
      expect(keyring.unseal(sealed, context)).toBe(secret);
      expect(sealer.seal(secret, context)).not.toBe(sealed);
    });
    await fc.assert(property, { seed: 1 });
  });

  it("does not open under another context, or with any part changed or cut", () => {
    const sealed = sealer.seal("secret", "cluster/a");
    expect(() => keyring.unseal(sealed, "cluster/b")).toThrow("another purpose");
    const other = sealer.seal("secret", "cluster/a").split(".");
    for (const index of [2, 3, 4]) {
      expect(() => keyring.unseal(sealed.split(".").with(index, other[index]).join("."), "cluster/a")).toThrow(
        UnsealError,
      );
    }
    for (let end = 0; end < sealed.length; end += 1) {
      expect(() => keyring.unseal(sealed.slice(0, end), "cluster/a")).toThrow(UnsealError);
    }
  });

  it("says so when the master key is another installation's", () => {
    const stranger = createKeyring(generateMasterKeyFile());
    expect(() => stranger.unseal(sealer.seal("s", "c"), "c")).toThrow("Restore the file that belongs to this database");
  });

  it("seals with the newest version and still opens the older ones", () => {
    const newer = createKeyring(generateMasterKeyFile(file));
    expect(newer.unseal(sealer.seal("old", "c"), "c")).toBe("old");
    expect(() => keyring.unseal(newer.seal("new", "c"), "c")).toThrow("master key 2-");
  });

  it("refuses malformed keys without echoing them", () => {
    expect(() => createKeyring(file.slice(0, -5))).toThrow(
      /^Line 2 of the master key file is not a master key\. [\w ]+\.$/,
    );
    expect(() => createKeyring("")).toThrow("holds no key");
    expect(() => createKeyring(sealingKeyOf(file))).toThrow("not a master key");
    expect(() => createSealer(file)).toThrow("malformed");
  });
});
