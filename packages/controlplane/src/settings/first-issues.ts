import { type FieldIssue, maxIssues } from "@airfield/domain";

/** No more than a refusal shows, since the advice for an unknown name compares it with every known one. */
export function firstIssuesOf<Item>(
  items: Item[],
  check: (item: Item, index: number) => FieldIssue | [],
): FieldIssue[] {
  const issues = items.values().flatMap((item, index) => [check(item, index)].flat());
  return issues.take(maxIssues + 1).toArray();
}
