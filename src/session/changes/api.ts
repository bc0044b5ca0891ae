import type { Services } from "../../store/services.ts";
import { findSession } from "../find.ts";
import type { FileChanges } from "./types.ts";

// Most commands never look at changes, and need not load the observer.
const read = () => import("./read.ts");
const copies = () => import("./copies.ts");
const history = () => import("./history.ts");
const undo = () => import("./undo.ts");

export const changesApi = (services: Services): FileChanges => ({
  list: async (name, options) => (await read()).listChanges(services, name, options),
  lastChangingTurn: async (name) =>
    (await history()).lastChangingTurn(services.store.db, await findSession(services, name)),
  receipt: async (name, options) => (await read()).receiptFor(services, name, options),
  patch: async (name, options) => (await copies()).patchFor(services, name, options),
  diffs: async (name, options) => (await copies()).diffsFor(services, name, options),
  drift: async (name) => (await copies()).driftFor(services, name),
  planUndo: async (name, options) => (await undo()).planUndo(services, name, options),
  undo: async (name, options) => (await undo()).undoTurn(services, name, options),
  history: async (path, options) => (await history()).historyOf(services, path, options),
});
