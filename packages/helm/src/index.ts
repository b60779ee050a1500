export { type ChartFiles, packChart, unpackChart } from "./archive.ts";
export { ChartError } from "./error.ts";
export { chartLimits } from "./limits.ts";
export { precedesRelease } from "./render/objects.ts";
export { type Render, renderChart } from "./render/render.ts";
