export type ReleaseAction = "install" | "upgrade" | "rollback" | "delete";
export type HelmHookEvent = `${"pre" | "post"}-${ReleaseAction}`;

/** One run of one Helm hook. */
export type HelmHookAttempt = {
  id: string;
  /** Of the hook's object, in the inventory. */
  key: string;
  /** In milliseconds. */
  startedAt: number;
  /** First what an earlier run left is cleared away. After that, an object of the hook's name is this attempt's. */
  step: "clearing" | "making" | "running" | "failed";
};

/** How far the installation, upgrade, rollback or removal of a bundle has come in one cluster. */
export type ReleaseProgress = {
  /** Of the content. */
  revision: number;
  action: ReleaseAction;
  /** Whether it took over from an installation whose post-install hooks had not all succeeded. */
  owesPostInstall: boolean;
  phase: "pre" | "objects" | "post";
  /** The keys of this phase's Helm hooks that have succeeded. */
  done: string[];
  attempt: HelmHookAttempt | null;
  /** The keys of the Jobs and Pods that run once, and have been made. */
  made: string[];
};

/** What a person asked to be done about the attempt with this id. */
export type HelmHookRequest = `${"retry" | "skip"} ${string}`;
