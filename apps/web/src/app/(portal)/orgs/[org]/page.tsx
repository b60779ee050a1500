import { redirect } from "next/navigation";
import { clustersPath } from "@/features/shell/navigation.ts";

export default async function OrganizationPage({ params }: { params: Promise<{ org: string }> }): Promise<never> {
  redirect(clustersPath((await params).org));
}
