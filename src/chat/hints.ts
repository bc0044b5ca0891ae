/** The commands for a shell that the library's hints end with, and what does the same in the chat. */
const IN_THE_CHAT: [RegExp, string][] = [
  [/(?<=To send it then: )muster chat .*$/, 'say "go on".'],
  [/muster undo .* --turn (\d+)$/, "/undo $1"],
  [/^`muster sessions`/, "/resume"],
];

export const inChatTerms = (hint: string): string =>
  IN_THE_CHAT.reduce((text, [command, own]) => text.replace(command, own), hint);
