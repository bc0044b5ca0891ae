import { Cluster } from "./cluster.ts";

/** Starts the cluster that a project's tests share. */
export default async function setUp(project) {
  const cluster = await Cluster.create();
  project.provide("postgres", cluster.address);
  return () => cluster.close();
}
