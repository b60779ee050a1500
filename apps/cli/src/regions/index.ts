import type { RegionChoice } from "@airfield/domain";
import type { Command } from "commander";
import { adminGroup, type Columns, connect, group, leaf, printList } from "../frame/index.ts";
import { addConnectionCommands } from "./connection.ts";
import { addAdminCommands } from "./regions.ts";

const columns: Columns<RegionChoice> = {
  Name: ({ name }) => name,
  Description: ({ description }) => description || null,
  Open: ({ closedBecause }) => closedBecause === null,
  Note: ({ closedBecause, delayedBecause }) => closedBecause ?? delayedBecause,
};

export function addRegionCommands(program: Command): void {
  leaf(group(program, "region", "See where clusters can run"), "list", "List regions", ["airfield region list"]).action(
    async (_flags: object, command: Command) => {
      const page = await (await connect()).api.regions.list.query();
      await printList(command, page, columns, "There is no region yet. Ask the operator.");
    },
  );

  const regions = group(adminGroup(program), "region", "Manage the places where control planes run");
  addAdminCommands(regions);
  addConnectionCommands(regions);
}
