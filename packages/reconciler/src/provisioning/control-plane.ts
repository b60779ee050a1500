import { type ComponentObservation, componentTitles } from "@airfield/domain";
import { backUpBeforeUpgrade } from "../backups/before-upgrade.ts";
import { startsFromNothing, takeBootSlot } from "../boots/slot.ts";
import { createDatastoreUser } from "../datastores/index.ts";
import { blocked, done, type Step, type StepResult, waiting } from "../engine/step.ts";
import { holdClientsWhileWaking } from "../sleep/waker-door.ts";
import { wantedBundle } from "./bundle.ts";
import { issueCertificates } from "./certificates.ts";
import { grantAccessEarly } from "./early-access.ts";
import { waitForProcesses } from "./patience.ts";
import { found, type ProvisionPass } from "./provision-pass.ts";
import { accountForRestarts } from "./restarts.ts";

export const fetchVersion: Step<ProvisionPass> = {
  name: "fetchVersion",
  title: "Fetch Kubernetes",
  needs: [],
  async run(pass) {
    const { runtime } = pass;
    const { version } = pass.spec;
    const binaries = await runtime.prepare(version);
    const backup = binaries.state === "ready" ? await backUpBeforeUpgrade(pass) : undefined;
    // The old version serves on meanwhile, and no later step will look.
    if (backup !== done) pass.observation = await runtime.observe(pass.cluster.id);
    if (binaries.state === "fetching") return waiting(`Fetching Kubernetes ${version} for its first use here.`, 500);
    if (binaries.state === "ready") return backup ?? done;
    return blocked(
      "VersionUnavailable",
      `Kubernetes ${version} could not be fetched: ${binaries.cause}`,
      "Airfield keeps trying.",
    );
  },
};

/** Kubernetes components end with their error, but may follow it with usage text or a stack. */
function errorLine(logLines: readonly string[]): string {
  return (logLines.findLast((line) => /^(Error|panic|[EF]\d{4})\b/.test(line)) ?? logLines.at(-1) ?? "").slice(0, 1000);
}

function crashOf(pass: ProvisionPass, components: ComponentObservation[]): StepResult | undefined {
  const trouble = components.find((candidate) => candidate.trouble)?.trouble;
  if (trouble) return blocked(trouble.reason, trouble.message, "");
  const { component, crash } = components.find((candidate) => candidate.crash !== null) ?? {};
  if (!component || !crash) return undefined;
  const cause = `The ${componentTitles[component]} stopped (${crash.exit}). ${errorLine(crash.logLines)}`.trim();
  if (crash.cannotStart) pass.startFailure = cause;
  return blocked("ComponentCrashed", cause, "");
}

export const awaitBootSlot: Step<ProvisionPass> = {
  name: "awaitBootSlot",
  title: "Get room to start",
  needs: [fetchVersion, issueCertificates, createDatastoreUser],
  async run(pass) {
    pass.observation = await pass.runtime.observe(pass.cluster.id);
    // A change to a running cluster, such as a revocation, never waits behind other clusters' starts.
    return startsFromNothing(pass.observation) ? takeBootSlot(pass) : done;
  },
};

export const startApiServer: Step<ProvisionPass> = {
  name: "startApiServer",
  title: "Start the API server",
  needs: [awaitBootSlot],
  async run(pass) {
    const { runtime } = pass;
    let { observation } = pass;
    const bundle = await holdClientsWhileWaking(pass, await wantedBundle(pass), observation);
    pass.bundle = bundle;
    const { budget, refusal } =
      observation && observation.hash !== bundle.hash ? await accountForRestarts(pass, bundle, observation) : {};
    if (refusal) return refusal;
    const { firstReadyAt, wokenAt } = pass.cluster;
    if (observation?.hash !== bundle.hash || observation.applyNeeded) {
      pass.bundleChanged = observation?.hash !== bundle.hash;
      // This bundle ends the waker's hold, so the clients' roles go first.
      if (firstReadyAt === null && wokenAt !== null && observation?.servers?.length) await grantAccessEarly(pass);
      observation = await pass.effect("apply the bundle", (epoch) => runtime.apply(bundle, epoch));
      pass.observation = observation;
      if (budget) await pass.commit("count a restart", budget.charge);
    }
    const servers = observation.components.filter(({ component }) => component === "apiServer");
    if (!bundle.route.waker && servers.some(({ ready }) => ready > 0)) return done;
    if (firstReadyAt === null && servers.some(({ answering }) => answering)) await grantAccessEarly(pass);
    return (
      crashOf(pass, servers) ?? waitForProcesses(pass, startApiServer.name, "Waiting for the API server to answer.")
    );
  },
};

const handovers = {
  priming: "Running the new API server once in private, without webhooks.",
  starting: "Starting the new API server beside the old.",
};

export const startControllers: Step<ProvisionPass> = {
  name: "startControllers",
  title: "Start the controller manager and scheduler",
  needs: [startApiServer],
  async run(pass) {
    const { settled, components, apiServer } = found(pass.observation, "the observation");
    if (settled) return done;
    if (apiServer !== "serving")
      return crashOf(pass, components) ?? waitForProcesses(pass, startControllers.name, handovers[apiServer]);
    const behind = components.flatMap(({ component, ready, wanted }) =>
      ready < wanted ? [componentTitles[component]] : [],
    );
    const message =
      behind.length > 0 ? `Waiting for the ${behind.join(" and the ")}.` : "Switching routes and processes over.";
    return crashOf(pass, components) ?? waitForProcesses(pass, startControllers.name, message);
  },
};
