export { type RouterLayout, routerReadiness, routerStaticConfig } from "./static-config.ts";
export { ensureDefaultCertificate } from "./default-certificate.ts";
