import { hash, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";

/** A site that points a name of its own at this machine still sends that name. A tunnel may change the port. */
const OWN_HOST = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i;

const HEADERS = {
  "Content-Security-Policy": [
    "default-src 'none'",
    ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
  "Referrer-Policy": "no-referrer",
  "Cache-Control": "no-store",
  "X-Content-Type-Options": "nosniff",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
};

const digest = (text: string) => hash("sha256", text, "buffer");

/** Lets through only reads that name this machine and carry the token. */
export const guard =
  (token: string): MiddlewareHandler =>
  async (context, next) => {
    const { req: request } = context;
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    if (!OWN_HOST.test(request.header("Host") ?? ""))
      return context.text("This page answers only on 127.0.0.1.", 403);
    if (!timingSafeEqual(digest(request.path.split("/")[1] ?? ""), digest(token)))
      return context.text(
        "Open the whole address that `muster web` printed. It changes with every start.",
        403,
      );
    if (request.method !== "GET" && request.method !== "HEAD")
      return context.text("This page is read-only.", 405, { Allow: "GET, HEAD" });
    return next();
  };
