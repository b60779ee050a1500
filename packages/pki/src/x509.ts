// @peculiar/x509 fails at import unless this polyfill is loaded first, so it is only ever imported through here.
import "reflect-metadata";

export * from "@peculiar/x509";
