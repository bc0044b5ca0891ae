import { parentPort } from "node:worker_threads";
import { type Passage, withTerms } from "../../store/text/terms.ts";

parentPort?.on("message", (passages: Passage[]) => parentPort?.postMessage(withTerms(passages)));
