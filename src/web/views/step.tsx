import { type Muster, MusterError } from "../../index.ts";
import { numberIn, type Query } from "../address.ts";

/** What an opened step holds: the call's input, and its result. */
export async function stepView(muster: Muster, query: Query) {
  const range = { last: numberIn(query, "turn"), count: 1, after: (numberIn(query, "seq") ?? 1) - 1 };
  const [call, ...later] = await muster.sessions.events(query.session ?? "", range);
  if (call?.type !== "tool.call") throw new MusterError("not-found", "There is no such step.");
  const result = later.filter((event) => event.type === "tool.result").find(({ id }) => id === call.id);
  return (
    <main class="card">
      <dl>
        {Object.entries(call.input).map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{typeof value === "string" ? value : JSON.stringify(value, null, 2)}</dd>
          </div>
        ))}
      </dl>
      {result?.output ? (
        <pre>{result.output}</pre>
      ) : (
        <p>{result ? "No output." : "No result is recorded."}</p>
      )}
    </main>
  );
}
