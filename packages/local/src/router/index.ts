export { type RouterLayout, routerReadiness, routerStaticConfig } from "./static-config.ts";
