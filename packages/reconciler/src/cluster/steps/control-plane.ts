import { type ComponentObservation, componentTitles } from "@airfield/domain";
import { createDatastoreUser } from "../../controllers/datastores/index.ts";
import { blocked, done, type Step, type StepResult, waiting } from "../../engine/step.ts";
import { type ClusterContext, found } from "../context.ts";
import { backUpBeforeUpgrade } from "./before-upgrade.ts";
import { startsFromNothing, takeBootSlot } from "./boot-slot.ts";
import { issueCertificates } from "./certificates.ts";
import { grantAccessEarly } from "./early-access.ts";
import { waitForProcesses } from "./patience.ts";
import { wantedBundle } from "./render.ts";
import { accountForRestarts } from "./restarts.ts";
import { holdClientsWhileWaking } from "./waker.ts";

export const fetchVersion: Step<ClusterContext> = {
  name: "fetchVersion",
  title: "Fetch Kubernetes",
  needs: [],
  async run(ctx) {
    const { runtime } = ctx;
    const { version } = ctx.spec;
    const binaries = await runtime.prepare(version);
    const backup = binaries.state === "ready" ? await backUpBeforeUpgrade(ctx) : undefined;
    // The old version serves on meanwhile, and no later step will look.
    if (backup !== done) ctx.observation = await runtime.observe(ctx.cluster.id);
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

function crashOf(ctx: ClusterContext, components: ComponentObservation[]): StepResult | undefined {
  const trouble = components.find((candidate) => candidate.trouble)?.trouble;
  if (trouble) return blocked(trouble.reason, trouble.message, "");
  const { component, crash } = components.find((candidate) => candidate.crash !== null) ?? {};
  if (!component || !crash) return undefined;
  const cause = `The ${componentTitles[component]} stopped (${crash.exit}). ${errorLine(crash.logLines)}`.trim();
  if (crash.cannotStart) ctx.startFailure = cause;
  return blocked("ComponentCrashed", cause, "");
}

export const awaitBootSlot: Step<ClusterContext> = {
  name: "awaitBootSlot",
  title: "Get room to start",
  needs: [fetchVersion, issueCertificates, createDatastoreUser],
  async run(ctx) {
    ctx.observation = await ctx.runtime.observe(ctx.cluster.id);
    // A change to a running cluster, such as a revocation, never waits behind other clusters' starts.
    return startsFromNothing(ctx.observation) ? takeBootSlot(ctx) : done;
  },
};

export const startApiServer: Step<ClusterContext> = {
  name: "startApiServer",
  title: "Start the API server",
  needs: [awaitBootSlot],
  async run(ctx) {
    const { runtime } = ctx;
    let { observation } = ctx;
    const bundle = await holdClientsWhileWaking(ctx, await wantedBundle(ctx), observation);
    ctx.bundle = bundle;
    const { budget, refusal } =
      observation && observation.hash !== bundle.hash ? await accountForRestarts(ctx, bundle, observation) : {};
    if (refusal) return refusal;
    const { firstReadyAt, wokenAt } = ctx.cluster;
    if (observation?.hash !== bundle.hash || observation.applyNeeded) {
      ctx.bundleChanged = observation?.hash !== bundle.hash;
      // This bundle ends the waker's hold, so the clients' roles go first.
      if (firstReadyAt === null && wokenAt !== null && observation?.servers?.length) await grantAccessEarly(ctx);
      observation = await ctx.effect("apply the bundle", (epoch) => runtime.apply(bundle, epoch));
      ctx.observation = observation;
      if (budget) await ctx.commit("count a restart", budget.charge);
    }
    const servers = observation.components.filter(({ component }) => component === "apiServer");
    if (!bundle.route.waker && servers.some(({ ready }) => ready > 0)) return done;
    if (firstReadyAt === null && servers.some(({ answering }) => answering)) await grantAccessEarly(ctx);
    return crashOf(ctx, servers) ?? waitForProcesses(ctx, startApiServer.name, "Waiting for the API server to answer.");
  },
};

const handovers = {
  priming: "Running the new API server once in private, without webhooks.",
  starting: "Starting the new API server beside the old.",
};

export const startControllers: Step<ClusterContext> = {
  name: "startControllers",
  title: "Start the controller manager and scheduler",
  needs: [startApiServer],
  async run(ctx) {
    const { settled, components, apiServer } = found(ctx.observation, "the observation");
    if (settled) return done;
    if (apiServer !== "serving")
      return crashOf(ctx, components) ?? waitForProcesses(ctx, startControllers.name, handovers[apiServer]);
    const behind = components.flatMap(({ component, ready, wanted }) =>
      ready < wanted ? [componentTitles[component]] : [],
    );
    const message =
      behind.length > 0 ? `Waiting for the ${behind.join(" and the ")}.` : "Switching routes and processes over.";
    return crashOf(ctx, components) ?? waitForProcesses(ctx, startControllers.name, message);
  },
};
