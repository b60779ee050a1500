export { keepPools } from "./keep.ts";
