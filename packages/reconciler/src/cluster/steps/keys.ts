import { randomBytes } from "node:crypto";
import type { NewCredential } from "@airfield/db";
import type { CredentialSlot } from "@airfield/domain";
import { createAuthority, generateKeyPair, inspectCertificate } from "@airfield/pki";
import { blocked, made, type StepResult } from "../../engine/step.ts";
import { type RootKeyName, rootKeys, rotatedKeys, Vault } from "../../tenant/vault.ts";
import { type ClusterContext, step } from "../context.ts";

async function generate(
  ctx: ClusterContext,
  vault: Vault,
  name: RootKeyName,
  slot: CredentialSlot,
): Promise<NewCredential> {
  const { now, cluster } = ctx;
  const reason = slot === "next" ? "Made for a rotation." : "First issue.";
  const common = { name, slot, reason, issuedAt: now, notAfter: null, renewAt: null };
  if (name === "encryption-key") return vault.seal({ ...common, publicPart: "" }, randomBytes(32).toString("base64"));
  if (name === "service-account-key") {
    const { publicKey, privateKey } = await generateKeyPair();
    return vault.seal({ ...common, publicPart: publicKey }, privateKey);
  }
  const { certificate, privateKey } = await createAuthority({
    // Two CAs of one name in a bundle would leave clients guessing which signed.
    commonName: `${cluster.id} ${name} ${randomBytes(4).toString("hex")}`,
    lifetimeSeconds: ctx.services.settings.AIRFIELD_CA_LIFETIME,
    now,
  });
  const { notAfter } = inspectCertificate(certificate);
  return vault.seal({ ...common, publicPart: certificate, notAfter }, privateKey);
}

async function fillSlot(
  ctx: ClusterContext,
  vault: Vault,
  names: readonly RootKeyName[],
  slot: CredentialSlot,
): Promise<void> {
  const { id, keysCreatedAt } = ctx.cluster;
  // An imported CA is there already.
  const missing = names.filter((name) => vault.find(name, slot) === undefined);
  if (missing.length === 0) return;
  const credentials = await Promise.all(missing.map((name) => generate(ctx, vault, name, slot)));
  await ctx.commit("store the keys", async (tx) => {
    await tx.credentials.add(id, credentials);
    if (keysCreatedAt === null) await tx.clusters.update(id, { keysCreatedAt: ctx.now });
    await vault.load(tx);
  });
}

/** Every key that the cluster must have by now, as `slot name`. */
function missingKeys({ cluster: { rotation } }: ClusterContext, vault: Vault): string[] {
  const stillTrusted =
    rotation?.stage === "switching" || rotation?.stage === "waiting" ? rotatedKeys[rotation.target] : [];
  const previous = stillTrusted.filter((name) => !vault.find(name, "previous")).map((name) => `the previous ${name}`);
  return [...rootKeys.filter((name) => !vault.find(name)), ...previous];
}

export const createKeys = step({
  name: "createKeys",
  title: "Create CAs and keys",
  laterTitle: "Load CAs and keys",
  condition: "CertificatesReady",
  needs: {},
  async run(ctx): Promise<StepResult<Vault>> {
    const { keysCreatedAt, rotation } = ctx.cluster;
    const vault = new Vault(ctx.cluster.id, ctx.services.keyring, ctx.facts.credentials);
    if (keysCreatedAt === null) await fillSlot(ctx, vault, rootKeys, "current");
    const missing = missingKeys(ctx, vault);
    if (missing.length > 0) {
      return blocked(
        "KeyMissing",
        `Postgres no longer has ${missing.join(", ")}. The control plane keeps its last good files.`,
        "An operator must restore it from a backup: a new one would lock out every node and client.",
      );
    }
    if (rotation?.stage === "trusting") await fillSlot(ctx, vault, rotatedKeys[rotation.target], "next");
    return made(vault, { credentials: vault.records });
  },
});
