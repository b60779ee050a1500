import { handleStripeRequest } from "@airfield/api";
import { signedStripeEvent, startStripeStandIn } from "@airfield/testkit/billing";
import { startSimulation } from "@airfield/testkit/simulation";
import { afterEach, beforeEach, describe, expect, it } from "vitest";

const secretKey = "sk_test_standin";
const webhookSecret = "whsec_standin";
let sim;
let api;
let stripe;
let made = 0;

async function customer() {
  const [org, customerId] = [`org-${++made}`, `cus_${made}`];
  const organizationId = (await api.orgs.create.mutate({ name: org })).id;
  await api.admin.orgs.linkStripe.mutate({ org, customerId });
  const tell = async (type, invoice, fields = {}) => {
    const object = {
      id: `in_${org}_${invoice}`,
      number: invoice,
      customer: customerId,
      next_payment_attempt: null,
      ...fields,
    };
    expect((await handleStripeRequest(signedStripeEvent(webhookSecret, type, object), sim.core)).status).toBe(200);
    return (await api.billing.get.query({ org })).suspension;
  };
  return { org, organizationId, customerId, tell };
}

beforeEach(async () => {
  stripe = await startStripeStandIn(secretKey);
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
  it("counts all usage once, in its own month, though answers are lost and Stripe is down for a while", async () => {
    const { org, organizationId, customerId } = await customer();
    const cluster = { id: "c1", name: "shop", organizationId };
    const { store } = sim.core;
    await sim.advance(new Date("2040-01-31T23:30:00Z"));
    await store.transaction((tx) => tx.meters.run(cluster, 2).then(() => tx.meters.setStorage(cluster, 3 * 2 ** 20)));
    stripe.trouble = "unavailable";
    await sim.advance(new Date("2040-02-01T01:00:00Z"));
    const link = async () => (await api.admin.orgs.list.query({ search: org })).items[0].stripe;
    expect(await link()).toEqual({ customerId, unsentReports: 4, lastError: expect.any(String) });
    stripe.trouble = "answers are lost";
    await sim.advance("1m");
    expect([stripe.events.length, (await link()).unsentReports]).toEqual([4, 4]);
    stripe.trouble = undefined;
    await sim.advance("1m");
    expect((await link()).unsentReports).toBe(0);

    const counted = stripe.events.map(({ event_name, timestamp, payload }) =>
      [new Date(timestamp * 1000).toISOString(), event_name, payload.stripe_customer_id, payload.value].join(" "),
    );
    expect(counted.sort()).toEqual([
      `2040-01-31T23:59:59.000Z airfield_control_plane_seconds ${customerId} 3600`,
      `2040-01-31T23:59:59.000Z airfield_storage_mib_seconds ${customerId} 5400`,
      `2040-02-01T00:59:59.000Z airfield_control_plane_seconds ${customerId} 7200`,
      `2040-02-01T00:59:59.000Z airfield_storage_mib_seconds ${customerId} 10800`,
    ]);
  });

  it("links a customer to one organisation only", async () => {
    const { org, customerId } = await customer();
    await expect(api.admin.orgs.linkStripe.mutate({ org: "default", customerId })).rejects.toThrow(
      `It belongs to ${org}.`,
    );
  });

  it("frees the customer of a deleted organisation once its last usage is reported", async () => {
    const { org, organizationId, customerId } = await customer();
    const { store } = sim.core;
    await sim.advance(new Date("2040-02-01T10:10:00Z"));
    await store.transaction((tx) => tx.meters.run({ id: "c2", name: "shop", organizationId }, 1));
    await sim.advance(new Date("2040-02-01T10:20:00Z"));
    await store.transaction((tx) => tx.meters.stop(organizationId));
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
  it("suspends once Stripe stops trying, and resumes when the last invoice is settled", async () => {
    const { tell } = await customer();
    expect(await tell("invoice.payment_failed", "A", { next_payment_attempt: 2_000_000_000 })).toBeNull();
    expect(await tell("invoice.payment_failed", "A")).toMatchObject({
      sources: ["billing"],
      reason: expect.stringContaining("Invoice A"),
    });
    await tell("invoice.overdue", "B");
    expect(await tell("invoice.paid", "C")).not.toBeNull();
    expect(await tell("invoice.paid", "A")).not.toBeNull();
    expect(await tell("invoice.voided", "B")).toBeNull();
  });

  it("is not moved by a failure that comes after the payment, nor by a replay", async () => {
    const { org, tell } = await customer();
    await tell("invoice.paid", "A");
    expect(await tell("invoice.payment_failed", "A")).toBeNull();
    await tell("invoice.payment_failed", "B");
    expect(await tell("invoice.paid", "A")).not.toBeNull();
    await api.admin.orgs.resume.mutate({ org });
    expect(await tell("invoice.payment_failed", "B")).toBeNull();
  });

  it("leaves an operator's own suspension in place", async () => {
    const { org, tell } = await customer();
    await tell("invoice.payment_failed", "A");
    await api.admin.orgs.suspend.mutate({ org, reason: "Abuse." });
    expect(await tell("invoice.paid", "A")).toMatchObject({ sources: ["operator"], reason: "Abuse." });
  });

  it("refuses a wrong, old or missing signature, and changes nothing", async () => {
    const { org, customerId } = await customer();
    const event = ["invoice.overdue", { id: "in_1", number: "A", customer: customerId, next_payment_attempt: null }];
    const unsigned = signedStripeEvent(webhookSecret, ...event);
    unsigned.headers.delete("stripe-signature");
    const old = signedStripeEvent(webhookSecret, ...event, new Date(Date.now() - 600_000));
    for (const request of [signedStripeEvent("whsec_other", ...event), old, unsigned]) {
      expect((await handleStripeRequest(request, sim.core)).status).toBe(400);
    }
    expect((await api.billing.get.query({ org })).suspension).toBeNull();
  });
});
