import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";

/**
 * Waits on its input, which ends when the leader has exited or Muster has died, then kills the tree. A leader
 * that Muster has released gets a moment to exit by itself.
 * Commands leave the leader's process group and outlive their parents, so they are known by a mark in
 * their environment. Each is frozen before its children are listed, so that none forks out of reach.
 */
const REAPER = `
read -r leader mark || exit
if [ -r /proc/self/environ ]; then
  pids() { for file; do file=\${file#/proc/}; echo "\${file%/*}"; done; }
  marked() { pids $(grep -lsF "$mark" /proc/[0-9]*/environ); }
  children() { pids $(grep -lsE "^PPid:.($(IFS='|'; echo "$*"))$" /proc/[0-9]*/status); }
else
  marked() { ps -AEww -o pid=,command= | while read -r pid rest; do case $rest in *"$mark"*) echo "$pid";; esac; done; }
  children() { pgrep -P "$(IFS=,; echo "$*")"; }
fi
end() { [ $# = 0 ] || { kill -STOP "$@"; end $(children "$@"); kill -KILL "$@"; }; }
read -r state
if [ "$state" = released ]; then
  for pause in 0.1 0.2 0.4 0.8; do kill -0 "$leader" && sleep $pause; done
fi
if [ "$state" != exited ] && kill -TERM "$leader"; then
  for try in 1 2 3 4 5 6; do kill -0 "$leader" && sleep 0.05; done
fi
for try in 1 2 3 4 5 6 7 8; do
  found=$(marked)
  end $found
  [ -n "$found" ] || break
done
kill -KILL "-$leader"
`;

/** How long output may stay open after the tree is gone, held by a process that shed the mark. */
const DRAIN_MS = 1000;

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  env: Record<string, string | undefined>;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why the program could not be started. */
  error?: Error;
}

export interface ProcessTree {
  leader: ChildProcessWithoutNullStreams;
  /** Resolves when the leader has exited, all that it started is gone, and its output has been read. */
  ended: Promise<Exit>;
  /** Leaves a leader that is on its way out to the reaper, so that Muster can exit without waiting for it. */
  release(): void;
}

/**
 * Starts a program in a session of its own, so that Ctrl-C reaches only Muster. Whatever it starts dies
 * with it, and it dies with Muster, even by `kill -9`. To end the tree, kill the leader.
 */
export function spawnTree({ command, args, cwd, env }: Launch): ProcessTree {
  // The mark is in the name, so that a Muster run by an agent adds its own and keeps this one.
  const mark = `MUSTER_TREE_${process.pid}_${process.hrtime.bigint()}`;
  const leader = spawn(command, args, { cwd, env: { ...env, [mark]: "1" }, detached: true });
  // A write to a program that has died is reported by its exit.
  leader.stdin.on("error", () => {});
  if (leader.pid === undefined) return { leader, ended: neverStarted(leader), release() {} };

  const reaper = spawn("/bin/sh", ["-c", REAPER], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  reaper.stdin.on("error", () => {}).write(`${leader.pid} ${mark}=\n`);
  function release() {
    reaper.stdin.write("released\n");
    for (const child of [leader, reaper]) {
      child.unref();
      for (const pipe of child.stdio) if (pipe instanceof Socket) pipe.unref();
    }
  }
  return { leader, ended: reap(leader, reaper), release };
}

async function neverStarted(leader: ChildProcessWithoutNullStreams): Promise<Exit> {
  const error = await new Promise<Error>((resolve) => leader.once("error", resolve));
  return { code: null, signal: null, error };
}

async function reap(leader: ChildProcessWithoutNullStreams, reaper: ChildProcess): Promise<Exit> {
  const reaped = once(reaper, "exit").catch(() => {});
  const drained = new Promise((resolve) => leader.once("close", resolve));

  const exit = await new Promise<Exit>((resolve) => {
    leader.once("exit", (code, signal) => resolve({ code, signal }));
  });
  reaper.stdin?.end("exited\n");
  await reaped;
  await Promise.race([drained, delay(DRAIN_MS, undefined, { ref: false })]);
  leader.stdout.destroy();
  leader.stderr.destroy();
  return exit;
}
