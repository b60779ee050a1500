import { type BundleView, listed, type SetStatus } from "@airfield/domain";

type ClusterStanding = BundleView["clusters"][number];

/** What can be the matter with a set in a cluster, the most pressing first. */
const concerns = ["failed", "unhealthy", "removing", "applying", "progressing", "held", "unknown", "healthy"] as const;
export type Concern = (typeof concerns)[number];

export function concernOf({ state, health }: Pick<SetStatus, "state" | "health">): Concern {
  if (state === "applied") return health.state;
  return state === "held" && health.state === "unhealthy" ? "unhealthy" : state;
}

export function worstFirst(clusters: readonly ClusterStanding[]): ClusterStanding[] {
  const rank = (standing: ClusterStanding): number => concerns.indexOf(concernOf(standing));
  return clusters.toSorted((left, right) => rank(left) - rank(right));
}

export interface Verdict {
  concern: Concern | "orphaned" | "nowhere";
  title: string;
  message: string;
  /** The cluster that `message` is about. */
  worst?: ClusterStanding;
}

const headlines: Record<Concern, string> = {
  failed: "It cannot be applied in",
  unhealthy: "It is not healthy in",
  removing: "It is being removed from",
  applying: "It is being applied in",
  held: "It is held in",
  progressing: "It is applied, and not yet healthy in",
  unknown: "It is applied, but its health is not known in",
  healthy: "It is applied and healthy in",
};
const namedClusters = 3;

function whyNowhere({ deleting, selector }: BundleView): string {
  if (deleting) return "Its objects are gone.";
  return selector ? "No cluster has these labels now." : "Its cluster is gone. Change it to attach another.";
}

/** The one thing that a bundle's owner should know first. */
export function verdictOf(bundle: BundleView): Verdict {
  if (bundle.held)
    return { concern: "orphaned", title: "It is held until a member takes it over", message: bundle.held };
  const ranked = worstFirst(bundle.clusters);
  const [worst] = ranked;
  if (worst === undefined) return { concern: "nowhere", title: "It is in no cluster", message: whyNowhere(bundle) };
  const concern = concernOf(worst);
  const alike = ranked.filter((standing) => concernOf(standing) === concern).map(({ cluster }) => cluster);
  const headline = concern === "failed" && bundle.deleting ? "It cannot be removed from" : headlines[concern];
  const message = concern === worst.state ? worst.message : worst.health.message;
  return { concern, title: `${headline} ${listed(alike, namedClusters)}`, message, worst };
}

/** Whether some of its objects are what the reader came for. */
export function ails({ failed, state, health }: Omit<SetStatus, "name">): boolean {
  return failed > 0 || health.state === "unhealthy" || (state === "applied" && health.state === "progressing");
}
