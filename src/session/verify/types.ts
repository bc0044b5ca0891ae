export interface Fault {
  check: "database" | "chain" | "receipt" | "ledger";
  session?: string;
  /** The `seq` of the session's first bad event. */
  event?: number;
  message: string;
}

export interface Verification {
  ok: boolean;
  /** How much was checked. `erased` events have a place in their chain, and no contents. */
  sessions: number;
  events: number;
  erased: number;
  receipts: number;
  faults: Fault[];
}
