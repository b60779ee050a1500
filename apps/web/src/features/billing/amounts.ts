import { formatMicros } from "@airfield/domain";

const decimal = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const small = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

/** A small amount keeps its digits, so that it never reads as nothing. */
export function formatAmount(value: number): string {
  return (value < 1 ? small : decimal).format(value);
}

export function formatCost(micros: number, currency: string): string {
  const money = new Intl.NumberFormat("en", { style: "currency", currency });
  const least = 10 ** -(money.resolvedOptions().maximumFractionDigits ?? 2);
  return micros > 0 && micros / 1e6 < least ? `< ${money.format(least)}` : money.format(micros / 1e6);
}

export function formatPrice(micros: number, currency: string): string {
  return `${formatMicros(micros)} ${currency}`;
}
