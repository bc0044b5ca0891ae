import { MusterError } from "../../core/errors.ts";
import { shellWord } from "../../core/shell.ts";
import type { Services } from "../../store/services.ts";
import { type Place, placeOf } from "../checkout.ts";
import { createSession, createSessionAfter } from "../create.ts";
import { findSession, lastSessionIn, type Session, sessionNamed } from "../find.ts";
import { checkedName } from "../names.ts";
import type { ChatOptions } from "../types.ts";

/** The session that the options point to, or `undefined` when they ask for a new one. */
export async function findTarget(services: Services, options: ChatOptions): Promise<Session | undefined> {
  if (options.session !== undefined && options.continue !== undefined)
    throw new MusterError("invalid", "--session and --continue each pick a session.", "Give only one.");
  if (typeof options.continue === "string") return continued(services, options.continue);
  const place = placeOf(services.cwd, options.cwd);
  if (options.continue) return lastSessionIn(services, place.checkout);
  if (options.session === undefined) return undefined;
  const session = await sessionNamed(services, checkedName(options.session));
  return session && belongingTo(place, session);
}

export async function createTarget(
  services: Services,
  options: ChatOptions,
  { prompt, runtime }: { prompt: string; runtime: string },
): Promise<Session> {
  const { db } = services.store;
  const fields = { ...placeOf(services.cwd, options.cwd), runtime };
  if (options.session === undefined) return createSessionAfter(db, services, prompt, fields);
  const created = await createSession(db, services, options.session, fields);
  // Another process may have created it a moment ago.
  return created ?? belongingTo(fields, await findSession(services, options.session));
}

/** In `muster chat -c "fix the tests"`, the prompt is taken for the name. */
function continued(services: Services, name: string): Promise<Session> {
  const ifPrompt = `If that is a prompt, put the session's name before it, or use --last in place of -c.`;
  return findSession(services, name, /\S\s+\S/.test(name) ? ifPrompt : undefined);
}

function belongingTo(place: Place, session: Session): Session {
  if (session.checkout === place.checkout) return session;
  throw new MusterError(
    "invalid",
    `The session "${session.name}" belongs to ${session.checkout}.`,
    `Continue it there with \`muster chat --continue ${shellWord(session.name)}\`, or choose another name.`,
  );
}
