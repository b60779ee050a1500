import { chooseDatastore, createDatastoreUser } from "../controllers/datastores/index.ts";
import type { Step } from "../engine/step.ts";
import type { ClusterContext } from "./context.ts";
import { grantAccess } from "./steps/access.ts";
import { reserveEndpoint } from "./steps/address.ts";
import { issueCertificates } from "./steps/certificates.ts";
import { awaitBootSlot, fetchVersion, startApiServer, startControllers } from "./steps/control-plane.ts";
import { createKeys } from "./steps/keys.ts";
import { verifyEndpoint } from "./steps/served.ts";

export const provisioning: readonly Step<ClusterContext>[] = [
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
