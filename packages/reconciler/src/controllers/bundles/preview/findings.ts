import {
  type ChangeAction,
  type Clock,
  type ClusterPreview,
  changeAction,
  type ObjectChange,
  previewLimits,
} from "@airfield/domain";
import { storable } from "../failure.ts";

type Named = Pick<ObjectChange, "apiVersion" | "kind" | "name"> & { namespace?: string | null | undefined };
type Details = { [Field in "fields" | "message" | "replaceable"]?: ObjectChange[Field] | undefined };

/** What a preview has found in one cluster, and what it had no time for. */
export class Findings {
  private readonly objects: ObjectChange[] = [];
  private readonly clock: Clock;
  private readonly deadline: number;
  private unchanged = 0;
  private skipped = 0;

  constructor(clock: Clock, withinMs: number) {
    this.clock = clock;
    this.deadline = clock.now().getTime() + withinMs;
  }

  get isLate(): boolean {
    return this.clock.now().getTime() >= this.deadline;
  }

  get hasRefusal(): boolean {
    return this.objects.some(({ action }) => action === "refuse");
  }

  skip(): void {
    this.skipped += 1;
  }

  leaveAlone(count = 1): void {
    this.unchanged += count;
  }

  add(action: ChangeAction, object: Named, details: Details = {}): void {
    const { apiVersion, kind, namespace = null, name } = object;
    const { fields = [], message = "", replaceable = false } = details;
    const more =
      fields.length > previewLimits.fields ? `${fields.length - previewLimits.fields} more fields change.` : "";
    const words = [storable(message), more].filter(Boolean).join(" ");
    const listed = fields.slice(0, previewLimits.fields);
    this.objects.push({ action, apiVersion, kind, namespace, name, fields: listed, replaceable, message: words });
  }

  /** Within one action, objects stay in the order in which they were added. */
  toPreview(listed: number): Omit<ClusterPreview, "cluster"> {
    const objects = changeAction.options.flatMap((action) => this.objects.filter((each) => each.action === action));
    const rest = Map.groupBy(objects.slice(listed), ({ action }) => action);
    return {
      unknown: this.skipped > 0 ? `The time for a preview ran out, and ${this.skipped} objects were not tried.` : null,
      unchanged: this.unchanged,
      objects: objects.slice(0, listed),
      omitted: [...rest].map(([action, { length }]) => ({ action, count: length })),
    };
  }
}
