import type { PropsWithChildren } from "hono/jsx";
import type { Muster } from "../../index.ts";
import { link } from "../address.ts";

const TABS = { Sessions: "", Cost: "cost", Memories: "memories" };

const KEYS = {
  "j k": "Next and previous row or turn",
  "[ ]": "Previous and next page",
  "1 2 3": "Sessions, cost, memories",
  "/": "Search, or go to a turn",
  "?": "These keys",
};

interface PageProps {
  title: string;
  caller: Muster["caller"];
  tab?: keyof typeof TABS;
}

export const Page = ({ title, caller, tab, children }: PropsWithChildren<PageProps>) => (
  <html lang="en">
    <head>
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>{`${title} · Muster`}</title>
      <link rel="icon" href="icon.svg" />
      <link rel="stylesheet" href="style.css" />
      <script type="module" src="script.js" />
    </head>
    <body>
      <header class="top">
        <span class="brand">
          <img src="icon.svg" alt="" width="18" height="18" />
          <span>Muster</span>
        </span>
        <nav aria-label="Views">
          {Object.entries(TABS).map(([name, view], index) => (
            <a href={link(view)} data-key={index + 1} aria-current={name === tab ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
        <span id="offline" class="tag warn" role="status" />
        <span class="caller">{[caller.user, caller.tenant, ...(caller.roles ?? [])].join(" · ")}</span>
        <button type="button" popovertarget="keys" data-key="?" aria-label="Keyboard shortcuts">
          ?
        </button>
      </header>
      <main>{children}</main>
      <dl id="keys" popover="auto">
        {Object.entries(KEYS).map(([keys, action]) => (
          <div>
            <dt>
              {keys.split(" ").map((key) => (
                <kbd>{key}</kbd>
              ))}
            </dt>
            <dd>{action}</dd>
          </div>
        ))}
      </dl>
    </body>
  </html>
);

export const Empty = ({ children }: PropsWithChildren) => <p class="empty">{children}</p>;
