import { readFileSync } from "node:fs";
import { isAirfieldError } from "@airfield/domain";
import { readManifests } from "../src/index.ts";

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");

export const airfield = (rest, name = "shop") =>
  `apiVersion: airfield/v1\nkind: Cluster\nmetadata: {name: ${name}}\n${rest}\n`;

export const kamaji = (rest) =>
  `apiVersion: kamaji.clastix.io/v1alpha1\nkind: TenantControlPlane\nmetadata: {name: shop}\n${rest}\n`;

export function refusalOf(input) {
  try {
    readManifests(input);
  } catch (error) {
    if (isAirfieldError(error)) return error;
    throw error;
  }
  throw new Error("The manifest was accepted.");
}
