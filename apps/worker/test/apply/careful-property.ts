import { objectKey, objectTitle } from "@airfield/domain";
import { refOf } from "@airfield/k8s";
import { openTenant } from "@airfield/reconciler";
import * as fc from "fast-check";
import { expect } from "vitest";
import { reconcileOnce } from "./crashing-worker.ts";
import { history, objectsOf, partsOf } from "./random-revisions.ts";
import { departuresOf } from "./removal.ts";
import { manifestOf, org } from "./tenant.ts";

const keyOf = (object) => objectKey(refOf(object));
const isRunOnce = ({ name }) => /-(hook|job)$/.test(name);

/** Plays one history, and checks after each reconcile what must hold whenever a worker dies. */
class Play {
  /** By name: the revisions so far, and whether the bundle belongs in the cluster. */
  bundles = new Map();
  /** By UID: each object made, and how many events had called it kept when it was last applied. */
  made = new Map();
  deleted = new Set();
  live = new Map();
  faults = [];
  crashes = 0;

  constructor(world, admin, id) {
    Object.assign(this, world, { admin, id });
  }

  async change(letter, { action, revision }) {
    const { bundles } = this.platform.api;
    const name = `${this.id}-${letter}`;
    const stored = (await bundles.list.query({ org })).items.find((each) => each.name === name);
    const known = this.bundles.get(name);
    if (stored?.deleting || (stored === undefined && action !== "upload")) return;
    if (action === "upload") {
      const objects = objectsOf(this.id, revision);
      const frozen = objects.filter(({ immutable, kind }) => immutable && kind === "ConfigMap" && revision.replace);
      const replace = frozen.map(({ metadata }) => `ConfigMap/default/${metadata.name}`);
      const request = { org, name, cluster: "shop", manifest: manifestOf(...objects), replace };
      const saved = await (stored ? bundles.update : bundles.create).mutate(request);
      const newest = { objects, broken: revision.slip !== null, number: saved.revision };
      this.bundles.set(name, { revisions: [...(stored ? known.revisions : []), newest], attached: true, frozen });
    } else if (action === "rollBack") {
      const [, before] = (await bundles.revisions.query({ org, name })).items;
      if (before === undefined) return;
      const saved = await bundles.rollback.mutate({ org, name });
      const restored = known.revisions.find(({ number }) => number === before.revision);
      Object.assign(known, { revisions: [...known.revisions, { ...restored, number: saved.revision }], frozen: [] });
    } else {
      if (action === "delete") await bundles.delete.mutate({ org, name });
      else await bundles.update.mutate({ org, name, selector: { matches: "nothing" } });
      known.attached = false;
    }
  }

  /** Whether a bundle's newest revision names the object, and has no leave to make it anew. */
  mustStay(object) {
    const attached = [...this.bundles.values()].filter((bundle) => bundle.attached);
    const has = (objects) => objects.some((each) => keyOf(each) === keyOf(object));
    const replaced = isRunOnce(object.metadata) || attached.some(({ frozen }) => has(frozen));
    return !replaced && attached.some(({ revisions }) => has(revisions.at(-1).objects));
  }

  async onWrite({ method, headers, body }, answer) {
    if (method !== "DELETE") {
      const { uid, name, namespace } = answer.metadata;
      const ours = `${name} ${namespace} ${answer.apiVersion}`.includes(this.id);
      if (!ours || !(method === "POST" || headers["content-type"].includes("apply"))) return;
      this.made.set(uid, { object: answer, keptBefore: this.keptCount(uid) });
      return;
    }
    const { uid } = body.preconditions;
    this.deleted.add(uid);
    const { object } = this.made.get(uid);
    const fault = (what) => this.faults.push(`${objectTitle(refOf(object))} was deleted, though ${what}`);
    if (this.mustStay(object)) fault("the newest revision names it");
    if (isRunOnce(object.metadata)) return;
    if (object.kind === "PersistentVolumeClaim") fault("it is a claim");
    if (object.metadata.annotations["helm.sh/resource-policy"]) fault("it is marked to be kept");
    const [entry] = await this.platform.sql(`SELECT * FROM "AppliedObject" WHERE "deletedUid" = $1`, [uid]);
    const { attached, revisions } = this.bundles.get(entry?.set.replace("bundle/", "")) ?? {};
    if (entry?.leaving && attached && revisions.at(-1).broken) fault("the newest revision is broken");
  }

  keptCount(uid) {
    return (this.departures?.kept ?? []).filter((object) => object.uid === uid).length;
  }

  async look() {
    const objects = Object.values(partsOf(this.id)).map((make) => this.admin.read(refOf(make(0))));
    this.admin.forgetKinds();
    return new Map((await Promise.all(objects)).flatMap((live) => (live ? [[live.metadata.uid, live]] : [])));
  }

  async reconcile(crash) {
    const watch = { crash, onWrite: (request, answer) => this.onWrite(request, answer) };
    const { crashed } = await reconcileOnce(this.platform, this.services, this.clusterId, watch);
    this.crashes += Number(crashed);
    expect(this.faults).toEqual([]);

    const before = this.live;
    this.live = await this.look();
    this.departures = await departuresOf(this.platform);
    const intact = (uid) => this.live.has(uid) && !this.live.get(uid).metadata.deletionTimestamp;
    for (const [uid, object] of before) {
      if (this.deleted.has(uid) || intact(uid)) continue;
      expect.fail(`${objectTitle(refOf(object))} was taken along by another object's deletion`);
    }
    const listed = new Set((await this.inventory()).map(({ key }) => key));
    for (const [uid, object] of this.live) {
      const accounted = listed.has(keyOf(object)) || this.keptCount(uid) > this.made.get(uid).keptBefore;
      expect(accounted, `${objectTitle(refOf(object))} is neither listed, nor gone, nor kept with an event`).toBe(true);
    }
  }

  inventory() {
    return this.platform.sql(`SELECT key, state, message FROM "AppliedObject" WHERE "set" LIKE $1`, [
      `bundle/${this.id}-%`,
    ]);
  }

  async operate() {
    for (const object of this.live.values()) {
      if (object.kind !== "Widget" || !object.metadata.deletionTimestamp) continue;
      await this.admin.patch(refOf(object), "merge", { metadata: { finalizers: null } });
      this.live.delete(object.metadata.uid);
    }
  }

  async run(steps) {
    for (const { bundle, change, reconciles, operatorActs } of steps) {
      await this.change(bundle, change);
      for (const crash of reconciles) await this.reconcile(crash);
      if (operatorActs) await this.operate();
    }
    for (const letter of ["a", "b"]) await this.change(letter, { action: "delete" });
    for (let round = 0; round === 0 || (await this.inventory()).length > 0; round++) {
      expect(round, `Still listed: ${JSON.stringify(await this.inventory())}`).toBeLessThan(this.rounds);
      if (round > 0) await this.pause();
      await this.reconcile(null);
      await this.operate();
    }
    const announced = this.departures.deleted.map(({ uid }) => uid).filter((uid) => this.made.has(uid));
    expect(announced.sort()).toEqual([...this.deleted].sort());
  }

  /** So that a history that failed leaves nothing behind for the next. */
  forget() {
    const sets = [`bundle/${this.id}-%`];
    return this.platform
      .sql(`DELETE FROM "AppliedObject" WHERE "set" LIKE $1`, sets)
      .then(() => this.platform.sql(`DELETE FROM "ManifestBundle" WHERE 'bundle/' || name LIKE $1`, sets));
  }
}

/** Needs a ready cluster `shop` that no worker reconciles. Gives counts of what the histories came to. */
export async function checkHistories(world, parameters) {
  const admin = await openTenant(world.services, { id: world.clusterId });
  const totals = { made: 0, deleted: 0, crashes: 0 };
  let plays = 0;
  const property = fc.asyncProperty(history, async (steps) => {
    const play = new Play(world, admin, `play${++plays}x`);
    await play.run(steps).finally(() => play.forget());
    totals.made += play.made.size;
    totals.deleted += play.deleted.size;
    totals.crashes += play.crashes;
  });
  await fc.assert(property, { includeErrorInReport: true, ...parameters }).finally(() => admin.close());
  return { ...totals, kept: (await departuresOf(world.platform)).kept.length };
}
