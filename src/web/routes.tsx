import { readFileSync } from "node:fs";
import { Hono } from "hono";
import type { Child } from "hono/jsx";
import { plain } from "../cli/output.ts";
import { messageOf } from "../core/errors.ts";
import { type Muster, MusterError } from "../index.ts";
import { numberIn, type Query } from "./address.ts";
import { Empty, Page } from "./parts/page.tsx";
import { costView } from "./views/cost.tsx";
import { diffView } from "./views/diff.tsx";
import { memoriesView } from "./views/memories.tsx";
import { sessionsView } from "./views/sessions.tsx";
import { stepView } from "./views/step.tsx";
import { heldSession, pulseOf, transcriptView } from "./views/transcript.tsx";

const VIEWS: Record<string, (muster: Muster, query: Query) => Promise<Child>> = {
  "": sessionsView,
  session: transcriptView,
  step: stepView,
  diff: diffView,
  cost: costView,
  memories: memoriesView,
};

const ASSETS = { "script.js": "text/javascript", "style.css": "text/css", "icon.svg": "image/svg+xml" };

/** JSX escapes markup, and `plain` spells out the controls that would hide or reorder text. */
const rendered = (view: Child) => `<!doctype html>${plain(String(view))}`;

export function routes(muster: Muster): Hono {
  const app = new Hono();
  for (const [name, type] of Object.entries(ASSETS)) {
    const text = readFileSync(new URL(`web/${name}`, import.meta.url), "utf8");
    app.get(`/${name}`, (context) => context.body(text, 200, { "Content-Type": `${type}; charset=utf-8` }));
  }
  app.use(async ({ req: request }, next) => {
    const name = request.query().session;
    if (name) await heldSession(muster, name, { count: 0 });
    await next();
  });
  for (const [path, view] of Object.entries(VIEWS))
    app.get(`/${path}`, async (context) => context.html(rendered(await view(muster, context.req.query()))));
  app.get("/pulse", async (context) =>
    context.text(pulseOf(await heldSession(muster, context.req.query("session"), { count: 0 }))),
  );
  app.get("/receipt", async (context) => {
    const query = context.req.query();
    return context.text(await muster.changes.receipt(query.session ?? "", { turn: numberIn(query, "turn") }));
  });
  app.get("*", () => {
    throw new MusterError("not-found", "There is no such page.");
  });
  app.onError((error, context) => {
    const code = error instanceof MusterError ? error.code : "failed";
    const view = (
      <Page title="Not shown" caller={muster.caller}>
        <Empty>{messageOf(error)}</Empty>
      </Page>
    );
    return context.html(rendered(view), code === "not-found" ? 404 : code === "failed" ? 500 : 400);
  });
  return app;
}
