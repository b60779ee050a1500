export { type ChartFiles, packChart, unpackChart } from "./archive.ts";
export { chartInfoOf } from "./chart-info.ts";
export { ChartError } from "./error.ts";
export { fetchChart } from "./fetch/fetch.ts";
export { chartLimits } from "./limits.ts";
export { precedesRelease } from "./render/objects.ts";
export { type Render, renderChart } from "./render/render.ts";
