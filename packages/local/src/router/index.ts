export { ensureDefaultCertificate } from "./default-certificate.ts";
export { type RouterLayout, routerReadiness, routerStaticConfig } from "./static-config.ts";
