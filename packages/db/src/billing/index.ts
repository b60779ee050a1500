import type { Connection } from "../client.ts";
import { AccountRepository } from "./accounts.ts";
import { DeliveryRepository } from "./deliveries.ts";
import { DispatchRepository } from "./dispatch.ts";
import { FeedRepository } from "./feed.ts";
import { FormerPricesRepository } from "./former-prices.ts";
import { HookRepository } from "./hooks.ts";
import { InvoiceRepository } from "./invoices.ts";
import { MeterRepository } from "./meters.ts";
import { OutageRepository } from "./outages.ts";
import { PlanRepository } from "./plans.ts";
import { ProbeRepository } from "./probes.ts";
import { StripeRepository } from "./stripe.ts";
import { UsageRepository } from "./usage.ts";

export type * from "./accounts.ts";
export type * from "./dispatch.ts";
export type * from "./hooks.ts";
export type * from "./invoices.ts";
export type * from "./meters.ts";
export type * from "./probes.ts";
export type * from "./stripe.ts";

export interface BillingRepositories {
  accounts: AccountRepository;
  deliveries: DeliveryRepository;
  dispatch: DispatchRepository;
  feed: FeedRepository;
  formerPrices: FormerPricesRepository;
  hooks: HookRepository;
  invoices: InvoiceRepository;
  meters: MeterRepository;
  outages: OutageRepository;
  plans: PlanRepository;
  probes: ProbeRepository;
  stripe: StripeRepository;
  usage: UsageRepository;
}

export function billingRepositories(connection: Connection): BillingRepositories {
  return {
    accounts: new AccountRepository(connection),
    deliveries: new DeliveryRepository(connection),
    dispatch: new DispatchRepository(connection),
    feed: new FeedRepository(connection),
    formerPrices: new FormerPricesRepository(connection),
    hooks: new HookRepository(connection),
    invoices: new InvoiceRepository(connection),
    meters: new MeterRepository(connection),
    outages: new OutageRepository(connection),
    plans: new PlanRepository(connection),
    probes: new ProbeRepository(connection),
    stripe: new StripeRepository(connection),
    usage: new UsageRepository(connection),
  };
}
