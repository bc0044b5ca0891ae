import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { messageOf } from "../core/errors.ts";
import { type Muster, MusterError } from "../index.ts";
import { guard } from "./guard.ts";
import { routes } from "./routes.tsx";

const LOOPBACK = "127.0.0.1";

interface ServedPage {
  /** Holds the token, which lasts as long as this server. */
  url: string;
  close(): Promise<void>;
}

/** The token is the first part of every path. A cookie would also go to every other port of the machine. */
export async function servePage(muster: Muster, port = 0): Promise<ServedPage> {
  const token = randomBytes(24).toString("hex");
  const root = `/${token}/`;
  const app = new Hono()
    .use(guard(token))
    // Without its last slash, an address would lose the token from every relative link.
    .use(async (context, next) => (context.req.path.startsWith(root) ? next() : context.redirect(root)))
    .route(root, routes(muster));
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, LOOPBACK), "listening").catch((error: unknown) => {
    const hint = "Choose another with --port, or leave it out for any free one.";
    throw new MusterError("unavailable", `Port ${port} cannot be used (${messageOf(error)}).`, hint);
  });
  const address = server.address();
  return {
    url: `http://${LOOPBACK}:${typeof address === "object" ? address?.port : port}${root}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
