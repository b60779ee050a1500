export { listPools, setPoolSize } from "./pools.ts";
