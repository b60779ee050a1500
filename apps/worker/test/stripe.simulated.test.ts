import { handleStripeRequest } from "@airfield/api";
import { signedStripeEvent, startStripeStandIn } from "@airfield/testkit/billing";
import { startSimulation } from "@airfield/testkit/simulation";
import { afterEach, beforeEach, describe, expect, it } from "vitest";

const secretKey = "sk_test_standin";
const webhookSecret = "whsec_standin";
const charged = { status: "open", collection_method: "charge_automatically", attempted: true };
let sim;
let api;
let stripe;
let made = 0;

const inDays = (days) => Math.floor(sim.clock.now().getTime() / 1000) + days * 86_400;

async function customer() {
  const [org, customerId] = [`org-${++made}`, `cus_${made}`];
  const organizationId = (await api.orgs.create.mutate({ name: org })).id;
  stripe.customers.set(customerId, {});
  await api.admin.orgs.linkStripe.mutate({ org, customerId });
  const account = () => api.billing.get.query({ org });
  const change = (number, fields) => {
    const id = `in_${org}_${number}`;
    const fresh = { ...charged, id, number, customer: customerId, due_date: null, next_payment_attempt: null };
    stripe.invoices.set(id, { ...(stripe.invoices.get(id) ?? fresh), ...fields });
    return stripe.invoices.get(id);
  };
  return {
    org,
    organizationId,
    customerId,
    account,
    change,
    async tell(type, number, fields) {
      const event = signedStripeEvent(webhookSecret, type, change(number, fields));
      expect((await handleStripeRequest(event, sim.core)).status).toBe(200);
      return (await account()).suspension;
    },
    link: async () => (await api.admin.orgs.list.query({ search: org })).items[0].stripe,
    events: async () =>
      (await api.events.list.query({ org })).items.map(({ type }) => type.replace("organization.", "")),
    /** Time asleep needs no cluster that answers probes. */
    async startMeters(id) {
      const cluster = { id, name: "shop", organizationId };
      await sim.core.store.transaction((tx) =>
        tx.meters.sleep(cluster).then(() => tx.meters.setStorage(cluster, 3 * 2 ** 20)),
      );
    },
  };
}

beforeEach(async () => {
  stripe = await startStripeStandIn(secretKey, () => sim.clock.now());
  sim = await startSimulation({
    startAt: "2040-01-31T23:00:00Z",
    settings: {
      AIRFIELD_STRIPE_SECRET_KEY: secretKey,
      AIRFIELD_STRIPE_WEBHOOK_SECRET: webhookSecret,
      AIRFIELD_STRIPE_API_URL: stripe.url,
    },
  });
  ({ api } = sim);
});
afterEach(async () => {
  await sim?.close();
  await stripe?.close();
});

describe("meter events", () => {
  it("counts all usage once, in its own month, though Stripe is down, fails and loses answers", async () => {
    const { org, customerId, link } = await customer();
    await sim.advance(new Date("2040-01-31T23:30:00Z"));
    await api.clusters.create.mutate({ org, name: "shop", spec: { replicas: 2 } });
    await sim.ready("shop", org);
    await sim.advance("30s");
    stripe.trouble = "unavailable";
    await sim.advance(new Date("2040-02-01T01:00:00Z"));
    expect(await link()).toEqual({ customerId, unsentReports: 4, lastError: expect.any(String) });
    stripe.trouble = "internal errors";
    await sim.advance("1m");
    stripe.trouble = "answers are lost";
    await sim.advance("1m");
    expect([stripe.events.length, (await link()).unsentReports]).toEqual([4, 4]);
    stripe.trouble = undefined;
    await sim.advance("1m");
    expect(await link()).toEqual({ customerId, unsentReports: 0, lastError: null });

    const counted = stripe.events.map(({ event_name, timestamp, payload }) =>
      [new Date(timestamp * 1000).toISOString(), event_name, payload.stripe_customer_id, payload.value].join(" "),
    );
    expect(counted.sort()).toEqual([
      `2040-01-31T23:59:59.000Z airfield_control_plane_seconds ${customerId} 3600`,
      `2040-01-31T23:59:59.000Z airfield_storage_mib_seconds ${customerId} 1770`,
      `2040-02-01T00:59:59.000Z airfield_control_plane_seconds ${customerId} 7200`,
      `2040-02-01T00:59:59.000Z airfield_storage_mib_seconds ${customerId} 3600`,
    ]);
  });

  it("links only a customer that Stripe has and nobody else does, and shows usage that Stripe drops", async () => {
    const { org, customerId, link, startMeters } = await customer();
    const linkDefault = (id) => api.admin.orgs.linkStripe.mutate({ org: "default", customerId: id });
    await expect(linkDefault(customerId)).rejects.toThrow(`It belongs to ${org}.`);
    await expect(linkDefault("cus_mistyped")).rejects.toThrow("customerId: Stripe has no customer cus_mistyped.");
    stripe.customers.set(customerId, { deleted: true });
    await expect(linkDefault(customerId)).rejects.toThrow("Stripe has no customer");
    stripe.trouble = "unavailable";
    await expect(linkDefault(customerId)).rejects.toThrow("Stripe could not confirm the customer.");
    stripe.trouble = undefined;

    await startMeters("c1");
    await sim.advance("1h");
    await sim.advance("5m");
    expect((await link()).lastError).toMatch(/^Stripe dropped usage at 2040-02-01T00:00.*was not found/);
    stripe.customers.set("cus_new", {});
    await api.admin.orgs.linkStripe.mutate({ org, customerId: "cus_new" });
    await sim.advance("5m");
    expect((await link()).lastError).toBeNull();
  });

  it("frees the customer of a deleted organisation once its last usage is reported", async () => {
    const { org, organizationId, customerId, startMeters } = await customer();
    await sim.advance(new Date("2040-02-01T10:10:00Z"));
    await startMeters("c2");
    await sim.advance(new Date("2040-02-01T10:20:00Z"));
    await sim.core.store.transaction((tx) => tx.meters.stop(organizationId));
    await api.orgs.delete.mutate({ org });
    await api.orgs.create.mutate({ name: "returning" });
    const link = () => api.admin.orgs.linkStripe.mutate({ org: "returning", customerId });
    await expect(link()).rejects.toThrow("has yet to be reported");

    await sim.advance(new Date("2040-02-01T11:00:00Z"));
    const payloads = stripe.events.map(({ payload }) => payload);
    expect(payloads).toContainEqual({ stripe_customer_id: customerId, value: "600" });
    expect((await link()).stripe).toMatchObject({ customerId });
  });
});

describe("payment events", () => {
  it("warns of a sent invoice only past its due date, however often it is declined, and suspends a week later", async () => {
    const [declined, silent] = [await customer(), await customer()];
    const sent = { collection_method: "send_invoice", due_date: inDays(30) };
    expect(await declined.tell("invoice.payment_failed", "A", sent)).toBeNull();
    await silent.tell("invoice.finalized", "B", { ...sent, attempted: false });
    await sim.advance("29d");
    expect([await declined.events(), await silent.events()]).toEqual([[], []]);

    await sim.advance("1d");
    const suspendAt = expect.stringContaining(new Date(inDays(7) * 1000).toISOString().slice(0, 16));
    expect(await declined.account()).toMatchObject({ suspension: null, overdue: { invoice: "A", suspendAt } });
    await sim.advance("6d");
    // Its event is lost.
    declined.change("A", { status: "paid" });
    stripe.trouble = "unavailable";
    await sim.advance("2d");
    expect(await silent.events()).toEqual(["payment_overdue"]);
    expect((await silent.link()).lastError).toContain("could not be checked");
    stripe.trouble = undefined;
    await sim.advance("1m");
    expect(await declined.events()).toEqual(["payment_overdue", "payment_settled"]);
    expect(await silent.account()).toMatchObject({ overdue: null, suspension: { sources: ["billing"] } });
  });

  it("suspends once after Stripe has stopped trying, and resumes when the last invoice is settled", async () => {
    const [retried, two, replayed, abusive, mislinked] = [
      await customer(),
      await customer(),
      await customer(),
      await customer(),
      await customer(),
    ];
    await retried.tell("invoice.payment_failed", "A");
    // Under an Automation, the next attempt comes after the event.
    retried.change("A", { next_payment_attempt: inDays(3) });
    await two.tell("invoice.marked_uncollectible", "B", { status: "uncollectible" });
    await replayed.tell("invoice.paid", "B");
    await replayed.tell("invoice.payment_failed", "B");
    for (const each of [two, replayed, abusive, mislinked])
      expect(await each.tell("invoice.payment_failed", "A")).toBeNull();
    await sim.advance("61s");
    await sim.advance("7d");
    expect([await retried.events(), await replayed.events()]).toEqual([[], ["payment_overdue", "suspended"]]);

    expect((await two.account()).suspension.reason).toMatch(/^Invoice [AB] is unpaid/);
    expect(await two.tell("invoice.paid", "C")).not.toBeNull();
    expect(await two.tell("invoice.paid", "A")).not.toBeNull();
    expect(await two.tell("invoice.voided", "B")).toBeNull();

    await api.admin.orgs.suspend.mutate({ org: abusive.org, reason: "Abuse." });
    expect(await abusive.tell("invoice.paid", "A")).toMatchObject({ sources: ["operator"], reason: "Abuse." });

    await api.admin.orgs.resume.mutate({ org: replayed.org });
    await replayed.tell("invoice.payment_failed", "A");
    await api.admin.orgs.linkStripe.mutate({ org: mislinked.org, customerId: null });
    await sim.advance("61s");
    await sim.advance("8d");
    expect([(await replayed.account()).suspension, (await mislinked.account()).suspension]).toEqual([null, null]);
  });

  it("refuses a wrong, old or missing signature, and changes nothing", async () => {
    const { change } = await customer();
    const event = ["invoice.overdue", change("A")];
    const unsigned = signedStripeEvent(webhookSecret, ...event);
    unsigned.headers.delete("stripe-signature");
    const old = signedStripeEvent(webhookSecret, ...event, new Date(Date.now() - 600_000));
    for (const request of [signedStripeEvent("whsec_other", ...event), old, unsigned]) {
      expect((await handleStripeRequest(request, sim.core)).status).toBe(400);
    }
    expect(await sim.sql(`SELECT id FROM "StripeInvoice"`)).toEqual([]);
  });
});
