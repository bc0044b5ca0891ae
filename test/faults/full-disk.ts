import { spawnSync } from "node:child_process";
import { PROGRAM } from "../support/paths.ts";
import type { RunOptions } from "../support/processes.ts";
import type { World } from "../support/scratch-world.ts";

/** Moves a folder to a tmpfs for one command, and back. The mounts are private, and go with the shell. */
const ON_SMALL_DISK = `
folder=$1 disk=$2 free=$3; shift 3
mount -t tmpfs small "$disk" && cp -a "$folder/." "$disk" || exit 99
mount -o "remount,size=$(( $(df -k --output=used "$disk" | tail -1) + free ))k" "$disk" || exit 99
mount --bind "$disk" "$folder" && cd "$PWD" || exit 99
"$@"; code=$?
mount -o remount,size=1g "$disk" && umount -l "$folder" && find "$folder" -mindepth 1 -delete || exit 99
cp -a "$disk/." "$folder"
exit $code`;

const WITH_FILE_LIMIT = 'ulimit -f "$1"; shift; exec "$@"';

const PRIVATE_MOUNTS = ["--map-root-user", "--mount"];
const mayMount =
  spawnSync("unshare", [...PRIVATE_MOUNTS, "mount", "-t", "tmpfs", "small", "/var/tmp"]).status === 0;

/** Starts Muster with `freeKb` left on the disk that holds `folder`, or else with no file allowed past that. */
export function startOnFullDisk(
  world: World,
  folder: string,
  freeKb: number,
  args: string[],
  options?: RunOptions,
) {
  const muster = [String(freeKb), process.execPath, PROGRAM, ...args];
  if (!mayMount) return world.spawn("bash", ["-c", WITH_FILE_LIMIT, "-", ...muster], options);
  const script = ["bash", "-c", ON_SMALL_DISK, "-", folder, world.dir("disk")];
  return world.spawn("unshare", [...PRIVATE_MOUNTS, ...script, ...muster], options);
}
