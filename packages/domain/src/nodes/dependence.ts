import type { CredentialSlot, RotationStage, RotationTarget } from "../credentials.ts";
import { listed } from "../spec/wording.ts";
import type { NodeView } from "./views.ts";

/** How a node got its credentials. Null stands for not known, and such a node is taken to depend on everything. */
export interface Enrolment {
  endpoint: string | null;
  /** The stored CA that signed its certificate, if it also trusts that one. */
  authorityId: string | null;
}

interface KnownNode extends Enrolment {
  facts: { kubeletVersion: string };
}

/** A Node object that someone made by hand has no kubelet to cut off. */
function isOnlyAnObject({ facts }: KnownNode): boolean {
  return facts.kubeletVersion === "";
}

interface StoredKey {
  id: string;
  name: string;
  slot: CredentialSlot;
  notAfter: Date | null;
}

export function dependsOnHostname(node: KnownNode, hostname: string): boolean {
  return !isOnlyAnObject(node) && (node.endpoint === null || new URL(node.endpoint).hostname === hostname);
}

/** Whether the last stage of the rotation under way would cut the node off. */
export function dependsOnFormerAuthority(
  node: KnownNode,
  rotation: { target: RotationTarget; stage: RotationStage } | null,
  keys: readonly StoredKey[],
  now: Date,
): boolean {
  if (rotation?.target !== "ca" || isOnlyAnObject(node)) return false;
  const slot = rotation.stage === "trusting" ? "current" : "previous";
  const authorities = keys.filter(({ name }) => name === "cluster-ca");
  const former = authorities.find((key) => key.slot === slot);
  // One that has expired or is gone serves no node any more.
  if (!former?.notAfter || former.notAfter <= now) return false;
  return !authorities.some((key) => key !== former && key.id === node.authorityId);
}

/** What a node depends on, in words. */
export function formerThings({ dependsOn }: NodeView): string[] {
  return [...(dependsOn.formerAuthority ? ["the old CA"] : []), ...dependsOn.formerHostnames];
}

const namesShown = 5;

/** "Nodes a, b still depend". */
export function nodesDepend(nodes: readonly { name: string }[]): string {
  const names = nodes.map(({ name }) => name);
  return nodes.length === 1 ? `Node ${names[0]} still depends` : `Nodes ${listed(names, namesShown)} still depend`;
}

/** Names the nodes that stand in the way of retiring `what`, and the ways out. */
export function dependenceMessage(
  cluster: { name: string; organizationName: string },
  nodes: readonly { name: string }[],
  what: string,
): string {
  const command = `airfield cluster move-command ${cluster.name} --org ${cluster.organizationName}`;
  return (
    `${nodesDepend(nodes)} on ${what}. Run on each what \`${command}\` prints, and delete nodes that are gone. ` +
    "To cut them off instead, use --force."
  );
}
