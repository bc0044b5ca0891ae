import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** A network between Muster and the test's own server, which can fail. */
export async function relayTo(target: string) {
  const url = new URL(target);
  const port = Number(url.port);
  const sockets = new Set();
  const relay = {
    url: "",
    isDown: false,
    /** Says whether to lose this commit's `request`, or its `answer`. */
    onCommit: (): "request" | "answer" | undefined => undefined,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
  };
  const server = createServer({ noDelay: true }, (client) => {
    if (relay.isDown) return client.destroy();
    const database = connect({ port, host: "127.0.0.1", noDelay: true });
    let lost: string | undefined;
    for (const socket of [client, database]) sockets.add(socket.on("error", () => {}));
    client.on("data", (bytes) => {
      lost = bytes.includes("; commit") ? relay.onCommit() : undefined;
      if (lost === "request") client.destroy();
      else database.write(bytes);
    });
    database.on("data", (bytes) => (lost ? client.destroy() : client.write(bytes)));
    database.on("close", () => client.destroy());
    // After a loss the server is not told, as when a cable is pulled.
    client.on("close", () => lost || database.end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    relay.cut();
    server.close();
  });
  url.port = server.address().port;
  relay.url = url.href;
  return relay;
}
