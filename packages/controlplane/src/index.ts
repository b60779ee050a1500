export { bootstrapManifests } from "./bootstrap.ts";
export { currentTemplateRevision, renderBundle, restartedComponents } from "./bundle.ts";
export { personProfile } from "./identities.ts";
export type { BundleInput } from "./input.ts";
export { type KubeconfigInput, renderKubeconfig } from "./kubeconfig.ts";
export { type LeafInput, type LeafPlan, leafPlans } from "./leaves.ts";
export { checkSettings, checkTemplates } from "./settings/check.ts";
