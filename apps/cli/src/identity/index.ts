import type { Command } from "commander";
import { addAuditCommands } from "./audit.ts";
import { addKeyCommands } from "./keys.ts";
import { addOrganizationCommands } from "./organizations.ts";
import { addPeopleCommands } from "./people.ts";
import { addRevocationCommands } from "./revocations.ts";
import { addSignInCommands } from "./sign-in.ts";
import { addUnconfirmedCommands } from "./unconfirmed.ts";
import { addUserCommands } from "./users.ts";

export function addIdentityCommands(program: Command): void {
  addSignInCommands(program);
  addOrganizationCommands(program);
  addPeopleCommands(program);
  addKeyCommands(program);
  addRevocationCommands(program);
  addUnconfirmedCommands(program);
  addAuditCommands(program);
  addUserCommands(program);
}
