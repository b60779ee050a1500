import { createDatastoreUser } from "../datastores/index.ts";
import { done, runSteps, type Step, type StepOutcome } from "../engine/step.ts";
import { wantedBundle } from "./bundle.ts";
import { issueCertificates } from "./certificates.ts";
import { fetchVersion } from "./control-plane.ts";
import type { ProvisionPass } from "./provision-pass.ts";

const refreshFiles: Step<ProvisionPass> = {
  name: "refreshFiles",
  title: "Refresh the running version's files",
  needs: [],
  async run(pass) {
    const { cluster, observation } = pass;
    if (cluster.lastGoodSpec === null || observation === undefined) return done;
    const bundle = await wantedBundle(pass, { ...cluster.lastGoodSpec, endpoint: cluster.spec.endpoint });
    const restartsNothing = bundle.processes.every((wanted) =>
      observation.components.some(
        ({ component, revision }) => component === wanted.component && revision === wanted.revision,
      ),
    );
    if (restartsNothing && observation.hash !== bundle.hash) {
      await pass.effect("refresh the files", (epoch) => pass.runtime.apply(bundle, epoch));
    }
    return done;
  },
};

/** The old version serves on while a new one is fetched, and a revoked kubeconfig must not wait for that. */
export async function tendRunningVersion(pass: ProvisionPass, outcomes: readonly StepOutcome[]): Promise<void> {
  const isDone = (step: Step<ProvisionPass>): boolean =>
    outcomes.some(({ name, result }) => name === step.name && result.state === "done");
  if (!isDone(fetchVersion) && isDone(issueCertificates) && isDone(createDatastoreUser)) {
    await runSteps([refreshFiles], pass);
  }
}
