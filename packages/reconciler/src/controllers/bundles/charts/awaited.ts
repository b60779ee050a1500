import type { RenderInputs } from "../../../changes/renders.ts";

/** Whether a set's chart is due to be rendered, and has not failed at it. */
export function awaitsRender({ unrendered, heldAs }: { unrendered?: RenderInputs; heldAs?: string }): boolean {
  return unrendered !== undefined && heldAs === "applying";
}
