import { homedir } from "node:os";
import { isAbsolute, relative, sep } from "node:path";
import type { ScopePolicy } from "../core/changes.ts";
import { realPath } from "../core/paths.ts";
import type { Settings } from "../core/settings.ts";
import { makeFolder } from "./disk.ts";
import { fromText } from "./paths.ts";
import { MIB } from "./read-file.ts";
import { Storage } from "./storage.ts";
import type { Tree } from "./walk.ts";

export interface SiteOptions {
  home: string;
  /** The session's id and directory. */
  session: string;
  directory: string;
  settings: Settings["observer"];
  now?: () => number;
}

/** One session's directory, with the rules and the storage for observing it. */
export interface Site {
  session: string;
  tree: Tree;
  policy: ScopePolicy;
  storage: Storage;
  /** A home or root folder, which is not observed unless the settings ask for it. */
  tooWide: boolean;
}

function below(outer: string, inner: string): string | null {
  const path = relative(outer, inner).replaceAll(sep, "/");
  return /^\.\.(?:\/|$)/.test(path) || isAbsolute(path) ? null : path;
}

export function siteOf({ home, session, directory, settings, now = Date.now }: SiteOptions): Site {
  const { include = [], prune = [], maxFiles = 200_000, maxReadMb = 2048, maxStoreMb = 2048 } = settings;
  makeFolder(home);
  const root = realPath(directory);
  const ownHome = below(root, realPath(home));
  return {
    session,
    tree: {
      root,
      home: ownHome && fromText(ownHome),
      maxFiles,
      maxReadBytes: maxReadMb * MIB,
      rehash: settings.rehash ?? false,
      now,
    },
    policy: { include, prune },
    storage: new Storage(home, maxStoreMb * MIB),
    tooWide: ownHome === "" || (!settings.anyFolder && below(root, realPath(homedir())) !== null),
  };
}
