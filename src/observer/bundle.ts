import { join } from "node:path";
import { makeFolder, namesIn, remove, share } from "./disk.ts";
import { Pace } from "./pace.ts";
import { type Contents, contentsIn, PackWriter } from "./pack.ts";
import { type BytePath, parentsOf } from "./paths.ts";
import { type Change, type FileState, inverse, type Snapshot } from "./snapshot.ts";
import { fileFormat } from "./snapshot-file.ts";

const INDEX = "index";

/** The modes of the folders that hold changed paths. A folder that did not exist is absent. */
export type FolderModes = Map<BytePath, number>;

export interface TurnChanges {
  changes: Change[];
  ignored: Set<BytePath>;
  folders: { before: FolderModes; after: FolderModes };
}

/** All that diffs and undo need of one turn, in a directory of its own that owes nothing to any other. */
export interface Bundle extends TurnChanges {
  place: string;
  contents: Contents;
}

const indexFile = fileFormat<TurnChanges>("bundle/1");

export function folderModes({ folders }: Snapshot, changes: Change[]): FolderModes {
  const modes: FolderModes = new Map();
  for (const parent of new Set(changes.flatMap(({ path }) => parentsOf(path)))) {
    const folder = folders.get(parent);
    if (folder) modes.set(parent, folder.mode);
  }
  return modes;
}

export function loadBundle(place: string): Bundle | null {
  const index = indexFile.read(join(place, INDEX));
  return index && { ...index, place, contents: contentsIn(place) };
}

/** Says whether every copy that `contents` should have had was sound. */
export async function saveBundle(place: string, turn: TurnChanges, contents: Contents): Promise<boolean> {
  remove(place);
  makeFolder(place);
  const [pack, pace] = [new PackWriter(place), new Pace()];
  let sound = true;
  const copy = async (file: FileState | null) => {
    const bytes = file && contents(file);
    if (file?.pack && !bytes) sound = false;
    return file && { ...file, ...(bytes ? await pack.add(bytes) : { pack: "", offset: 0 }) };
  };
  const changes: Change[] = [];
  for (const change of turn.changes) {
    changes.push({ ...change, before: await copy(change.before), after: await copy(change.after) });
    if (pace.due) await pace.rest();
  }
  await pack.flush();
  indexFile.write(join(place, INDEX), { ...turn, changes });
  return sound;
}

export const reversed = ({ changes, ignored, folders }: TurnChanges): TurnChanges => ({
  changes: changes.map(inverse),
  ignored,
  folders: { before: folders.after, after: folders.before },
});

/** Saves `turn` as a bundle that shares the copies of `source`. */
export function deriveBundle(
  place: string,
  { changes, ignored, folders }: TurnChanges,
  source: string,
): Bundle {
  makeFolder(place);
  for (const name of namesIn(source)) if (name !== INDEX) share(join(source, name), join(place, name));
  indexFile.write(join(place, INDEX), { changes, ignored, folders });
  return { changes, ignored, folders, place, contents: contentsIn(place) };
}
