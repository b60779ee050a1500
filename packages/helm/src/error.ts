import { AirfieldError } from "@airfield/domain";

/** The chart or its values are at fault. The message is for whoever gave them. */
export class ChartError extends AirfieldError {
  /** As much of it as a viewer may read: nothing of the values, or of what a template looked up. */
  readonly summary: string;

  constructor(message: string, summary = message) {
    super("invalid", `chart: ${message}`, [{ field: "chart", message }]);
    this.summary = summary;
  }
}
