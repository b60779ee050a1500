import { isRecord, type JsonObject, keepAnnotation, recordsIn } from "@airfield/domain";
import { metadataOf } from "../ownership.ts";
import { finalizersOf, needsOperator } from "./order.ts";

const operatorPatienceMs = 60_000;
// Namespaces and claims wait for pods, whose grace periods are often minutes.
const kubernetesPatienceMs = 300_000;
// The conditions in which a namespace or a CRD says what its deletion waits for.
const telling = /^(NamespaceDeletion.*Failure|NamespaceFinalizersRemaining|Terminating)$/;

function causeOf(live: JsonObject): string {
  const finalizers = finalizersOf(live);
  if (needsOperator(live) || (finalizers.length > 0 && live.kind !== "CustomResourceDefinition")) {
    return `Its deletion waits for the finalizer${finalizers.length > 1 ? "s" : ""} ${finalizers.join(", ")}.`;
  }
  const conditions = recordsIn(isRecord(live.status) ? live.status.conditions : []);
  const told = conditions.find(({ type, status }) => status === "True" && telling.test(String(type)));
  return told ? `It is being deleted: ${String(told.message).replace(/\.$/, "")}.` : "It is being deleted.";
}

/** How an object stands that was deleted and is still there. */
export function lingering(live: JsonObject, now: Date): { state: "pending" | "blocked"; message: string } {
  const waitedMs = now.getTime() - Date.parse(String(metadataOf(live).deletionTimestamp));
  const cause = causeOf(live);
  if (waitedMs < (needsOperator(live) ? operatorPatienceMs : kubernetesPatienceMs)) {
    return { state: "pending", message: cause };
  }
  const wayOut = `Repair what should let it go, or take the finalizer off. To go on without it, annotate it ${keepAnnotation}.`;
  return { state: "blocked", message: `${cause} ${wayOut}` };
}
