import { chooseDatastore, createDatastoreUser } from "../datastores/index.ts";
import type { Step } from "../engine/step.ts";
import { grantAccess } from "./access.ts";
import { reserveEndpoint } from "./address.ts";
import { issueCertificates } from "./certificates.ts";
import { awaitBootSlot, fetchVersion, startApiServer, startControllers } from "./control-plane.ts";
import { createKeys } from "./keys.ts";
import type { ProvisionPass } from "./provision-pass.ts";
import { verifyEndpoint } from "./served.ts";

export const provisioning: readonly Step<ProvisionPass>[] = [
  fetchVersion,
  chooseDatastore,
  reserveEndpoint,
  createKeys,
  issueCertificates,
  createDatastoreUser,
  awaitBootSlot,
  startApiServer,
  grantAccess,
  verifyEndpoint,
  startControllers,
];
