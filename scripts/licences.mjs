import { readdirSync, readFileSync } from "node:fs";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(`${folder}/${file}`, "utf8").trim());
  if (texts.length === 0)
    texts.push(`The package ships no licence file. See https://spdx.org/licenses/${license}`);
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** The licence of every package that has code in the bundle or a file among `copied`. */
export function licenceNotices(builds, copied) {
  const bundled = builds
    .flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set([...bundled, ...copied].flatMap((path) => PACKAGE_FOLDER.exec(path) ?? []));
  const notices = [...new Set([...folders].map(noticeOf))].sort();
  return `${["Muster includes the following software.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
