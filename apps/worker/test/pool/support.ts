/** Asks for the deletion of every customer's cluster, and gives them all. */
export async function deleteClusters({ api }) {
  const { items } = await api.admin.clusters.list.query({});
  for (const { org, name, status } of items) {
    // One that is being deleted may be gone by now.
    if (status.deletion === null) await api.clusters.delete.mutate({ org, name });
  }
  return items;
}
