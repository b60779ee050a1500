// Random histories of two bundles that draw on the same few objects, so that objects also pass from one to the other.
import * as fc from "fast-check";
import { annotated, claim, workload } from "./removal.ts";
import { configMap, definition, namespace } from "./tenant.ts";

export const finalizer = "example.test/clean-up";
const marks = {
  none: {},
  helm: { "helm.sh/resource-policy": "keep" },
  prune: { "argocd.argoproj.io/sync-options": "Prune=false" },
  delete: { "argocd.argoproj.io/sync-options": "Delete=false" },
};

/** The objects of one history, by their parts. `variant` is 0 or 1. */
export function partsOf(id) {
  const group = `${id}.example.test`;
  const widget = (name, variant, metadata) => ({
    apiVersion: `${group}/${variant === 0 ? "v1" : "v1beta1"}`,
    kind: "Widget",
    metadata: { name, ...metadata },
  });
  return {
    namespace: () => namespace(id),
    definition(variant) {
      const { spec, ...rest } = definition("Widget");
      const beta = { ...spec.versions[0], name: "v1beta1", served: variant === 0, storage: false };
      const versions = [...spec.versions, beta];
      return { ...rest, metadata: { name: `widgets.${group}` }, spec: { ...spec, group, versions } };
    },
    outside: (variant) => configMap(`${id}-outside`, { variant: `${variant}` }),
    inside: (variant) => configMap("inside", { variant: `${variant}` }, id),
    frozen: (variant) => ({ ...configMap(`${id}-frozen`, { variant: `${variant}` }), immutable: true }),
    claim: () => claim("data", id),
    operator: () => workload("Deployment", `${id}-operator`),
    widget: (variant) => widget("plain", variant, { namespace: id }),
    guarded: (variant) => widget("guarded", variant, { namespace: "default", finalizers: [finalizer] }),
    hook: (variant) =>
      annotated(configMap(`${id}-hook`, { variant: `${variant}` }), { "helm.sh/hook": "pre-install,post-upgrade" }),
    job(variant) {
      const containers = [{ name: "main", image: `example.test/job:${variant}` }];
      const spec = { template: { spec: { restartPolicy: "Never", containers } } };
      return { apiVersion: "batch/v1", kind: "Job", metadata: { name: `${id}-job`, namespace: "default" }, spec };
    },
  };
}

const slips = {
  kind: (object) => ({ ...object, kind: `${object.kind}x` }),
  group: (object) => ({ ...object, apiVersion: "misspelt.example.test/v1" }),
  version: (object) => ({ ...object, apiVersion: object.apiVersion.replace(/v1\w*$/, "v9") }),
  field: (object) => ({ ...object, metadata: { ...object.metadata, name: `${object.metadata.name}x` }, spek: {} }),
};

export function objectsOf(id, { parts, slip }) {
  const makers = partsOf(id);
  const objects = parts.map(({ part, variant, mark }) => {
    const object = makers[part](variant);
    return annotated(object, { ...object.metadata.annotations, ...marks[mark] });
  });
  if (slip === null) return objects;
  const index = parts.findIndex(({ part }) => part !== "hook");
  return objects.with(index, slips[slip](objects[index]));
}

const chosen = (part) =>
  fc.record({
    part,
    variant: fc.constantFrom(0, 0, 1),
    mark: fc.constantFrom("none", "none", "none", "none", "none", "none", "helm", "prune", "delete"),
  });

const needs = {
  inside: ["namespace"],
  claim: ["namespace"],
  widget: ["namespace", "definition"],
  guarded: ["definition"],
};

/** Most revisions bring the namespace and the CRD that they need. */
function completed({ parts, whole, ...rest }) {
  const named = parts.map(({ part }) => part);
  const needed = whole ? named.flatMap((part) => needs[part] ?? []) : [];
  const added = [...new Set(named.every((part) => part === "hook") ? ["outside"] : needed)];
  const extra = added.filter((part) => !named.includes(part)).map((part) => ({ part, variant: 0, mark: "none" }));
  return { ...rest, parts: [...parts, ...extra] };
}

const revision = fc
  .record({
    parts: fc.uniqueArray(chosen(fc.constantFrom(...Object.keys(partsOf("")))), {
      selector: ({ part }) => part,
      minLength: 1,
      maxLength: 6,
      size: "max",
    }),
    whole: fc.constantFrom(true, true, true, false),
    slip: fc.constantFrom(null, null, null, null, null, null, null, null, ...Object.keys(slips)),
    replace: fc.boolean(),
  })
  .map(completed);

const change = fc.oneof(
  { weight: 7, arbitrary: fc.record({ action: fc.constant("upload"), revision }) },
  { weight: 3, arbitrary: fc.record({ action: fc.constantFrom("rollBack", "delete", "detach") }) },
);

/** The worker dies at its nth request of a sort, before the request is sent or before its answer comes. */
const crash = fc.record({
  at: fc.constantFrom("any", "write", "write", "delete", "delete"),
  nth: fc.constantFrom(1, 1, 1, 2, 2, 3, 5, 8, 13),
  when: fc.constantFrom("before", "after", "after"),
});

export const history = fc.array(
  fc.record({
    bundle: fc.constantFrom("a", "a", "a", "b"),
    change,
    /** The reconciles before the next change. Null is one that is not cut short. */
    reconciles: fc.array(fc.option(crash, { freq: 2 }), { maxLength: 3 }),
    operatorActs: fc.boolean(),
  }),
  { minLength: 3, maxLength: 8, size: "max" },
);
