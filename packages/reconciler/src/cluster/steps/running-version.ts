import { createDatastoreUser } from "../../controllers/datastores/index.ts";
import { done, runSteps, type Step, type StepOutcome } from "../../engine/step.ts";
import type { ClusterContext } from "../context.ts";
import { issueCertificates } from "./certificates.ts";
import { fetchVersion } from "./control-plane.ts";
import { wantedBundle } from "./render.ts";

const refreshFiles: Step<ClusterContext> = {
  name: "refreshFiles",
  title: "Refresh the running version's files",
  needs: [],
  async run(ctx) {
    const { cluster, observation } = ctx;
    if (cluster.lastGoodSpec === null || observation === undefined) return done;
    const bundle = await wantedBundle(ctx, { ...cluster.lastGoodSpec, endpoint: cluster.spec.endpoint });
    const restartsNothing = bundle.processes.every((wanted) =>
      observation.components.some(
        ({ component, revision }) => component === wanted.component && revision === wanted.revision,
      ),
    );
    if (restartsNothing && observation.hash !== bundle.hash) {
      await ctx.effect("refresh the files", (epoch) => ctx.runtime.apply(bundle, epoch));
    }
    return done;
  },
};

/** The old version serves on while a new one is fetched, and a revoked kubeconfig must not wait for that. */
export async function tendRunningVersion(ctx: ClusterContext, outcomes: readonly StepOutcome[]): Promise<void> {
  const isDone = (step: Step<ClusterContext>): boolean =>
    outcomes.some(({ name, result }) => name === step.name && result.state === "done");
  if (!isDone(fetchVersion) && isDone(issueCertificates) && isDone(createDatastoreUser)) {
    await runSteps([refreshFiles], ctx);
  }
}
