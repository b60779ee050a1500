import { groupOf } from "@airfield/domain";
import type { KindRef } from "@airfield/k8s";
import { valueAt } from "./fields.ts";
import type { Wanted } from "./sets.ts";

const builtInGroups = new RegExp(
  "^(\\w*|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|" +
    "(flowcontrol|internal)\\.apiserver|networking|node|rbac\\.authorization|resource|scheduling|storage(migration)?)" +
    "\\.k8s\\.io)$",
);

export function isCustom({ apiVersion }: Pick<KindRef, "apiVersion">): boolean {
  return !builtInGroups.test(groupOf(apiVersion));
}

export function kindOf({ apiVersion, kind }: Omit<KindRef, "namespace">): string {
  return `${kind}.${groupOf(apiVersion)}`;
}

/** A CRD's name is its plural, a dot, and its group. */
export function groupDefinedBy(definitionName: string): string {
  return definitionName.slice(definitionName.indexOf(".") + 1);
}

/** The kind that the object defines, if it is a CRD. */
export function kindDefinedBy({ ref, object }: Pick<Wanted, "ref" | "object">): string | undefined {
  if (ref.kind !== "CustomResourceDefinition") return undefined;
  return `${valueAt(object, ["spec", "names", "kind"])}.${valueAt(object, ["spec", "group"])}`;
}
