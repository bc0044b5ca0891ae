import type { ChangedFile } from "../../core/changes.ts";
import type { Recorded } from "../../core/events.ts";
import { digestOf as receiptDigest, receiptOf } from "../../observer/receipt.ts";
import { digestOf, hashOf, type Link } from "../chain.ts";
import type { Fault } from "./types.ts";

/** Follows one record from its first event, whether it comes from the store or from a file. */
export class RecordCheck {
  seq = 0;
  turn = 0;
  head = "";
  erased = 0;
  receipts = 0;
  private moreFiles: ChangedFile[][] = [];

  /** What is wrong with the next link of the chain, if anything. */
  link(link: Link): Fault | undefined {
    const event = this.seq + 1;
    const problem = this.problemWith(link);
    if (problem) return { check: "chain", event, message: `event ${event} ${problem}` };
    ({ seq: this.seq, turn: this.turn, hash: this.head } = link);
    if (link.payload === null) this.erased++;
    return undefined;
  }

  /** What is wrong with the receipt that an event of a sound chain holds, if anything. */
  receipt(event: Recorded): Fault | undefined {
    if (event.type === "turn.started") this.moreFiles = [];
    if (event.type === "changes.more") this.moreFiles.push(event.files);
    if (event.type !== "changes") return undefined;
    const files = [event.files, ...this.moreFiles.splice(0)].flat();
    this.receipts++;
    if (receiptDigest(receiptOf({ ...event, files })) === event.receipt) return undefined;
    const message = `event ${event.seq}, the receipt of turn ${event.turn}, does not match its digest`;
    return { check: "receipt", event: event.seq, message };
  }

  private problemWith(link: Link): string | undefined {
    if (link.seq !== this.seq + 1) return `is missing or out of place: event ${link.seq} stands there`;
    if (link.payload === null ? link.salt !== null : digestOf(link.salt ?? "", link.payload) !== link.digest)
      return "has been changed: its contents do not match its digest";
    if (hashOf(this.head, link) !== link.hash) return "has been changed or moved: its hash does not follow";
    if (link.turn !== this.turn + Number(link.type === "turn.started")) return "is in the wrong turn";
    return undefined;
  }
}
