import type { CatalogueOffer } from "@airfield/domain";
import type { Command } from "commander";
import { adminGroup, type Columns, connect, group, leaf, printList } from "../frame/index.ts";
import { addEntryChanges } from "./change-entry.ts";
import { addEntryReads } from "./read-entries.ts";

const columns: Columns<CatalogueOffer> = {
  Name: ({ name }) => name,
  CNI: ({ cni }) => cni,
  Version: ({ version }) => version,
  Policy: ({ policy }) => policy,
  Description: ({ description }) => description,
};

export function addCatalogueCommands(program: Command): void {
  const offers = group(program, "catalogue", "See the CNIs and other software that clusters can choose");
  leaf(offers, "list", "List what --cni and --addon can name", ["airfield catalogue list"]).action(
    async (_flags: object, command: Command) => {
      const page = await (await connect()).api.catalogue.list.query();
      await printList(command, page, columns, "The catalogue is empty. Add your own software as a bundle.");
    },
  );

  const entries = group(adminGroup(program), "catalogue", "Keep the software that clusters can choose");
  addEntryReads(entries);
  addEntryChanges(entries);
}
