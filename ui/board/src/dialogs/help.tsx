import { useEffect, useState } from "preact/hooks";
import { SearchBox } from "../parts/controls";
import { Dialog } from "../parts/dialog";
import { Pending } from "../parts/empty";
import { Markdown } from "../parts/markdown";
import { Note } from "../parts/note";
import { Scroll } from "../parts/scroll";
import { useAnswer } from "../query";
import { wordsOf } from "../search";
import { language, t } from "../text";
import { anchorOf, type Match, matchesOf, type Passage, splitAtWords } from "./help-matches";

/** A page, and the block or the heading at which it opens. */
interface Spot {
  page: string;
  index?: number;
  anchor?: string;
}

const mostMatches = 100;

const guide = "getting-started";
/** These pages head the list, and the rest follow by title. */
const firstPages = [guide, "recipes", "glossary"];
const rankOf = (name: string) => (firstPages.includes(name) ? firstPages.indexOf(name) : firstPages.length);
const inOrder = (pages: { name: string; title: string }[] = []) =>
  [...pages].sort((a, b) => rankOf(a.name) - rankOf(b.name) || a.title.localeCompare(b.title));

const blocksIn = (page: ParentNode) => [...page.querySelectorAll("h1, h2, h3, h4, p, li:not(:has(p)), tr, pre")];
const isHeading = (block: Element) => /^H\d$/.test(block.tagName);

/** The pages as they read, so that neither a link's address nor Markdown's marks are searched. */
function useBlocks(pages?: { name: string; markdown: string }[]) {
  const [blocks, setBlocks] = useState<Map<string, Passage[]>>();
  useEffect(() => {
    if (!pages) return;
    import("../parts/markdown-parser").then(({ toFragment }) => {
      const read = (block: Element) => ({
        text: block.textContent.replace(/\s+/g, " ").trim(),
        isHeading: isHeading(block),
      });
      setBlocks(new Map(pages.map(({ name, markdown }) => [name, blocksIn(toFragment(markdown, /^$/)).map(read)])));
    });
  }, [pages]);
  return blocks;
}

function markWords(page: Element, words: string[]) {
  const walker = document.createTreeWalker(page, NodeFilter.SHOW_TEXT);
  const texts: ChildNode[] = [];
  while (walker.nextNode()) texts.push(walker.currentNode as ChildNode);
  for (const text of texts) {
    const pieces = splitAtWords(text.textContent ?? "", words);
    if (pieces.length === 1) continue;
    text.replaceWith(
      ...pieces.map((piece, index) =>
        index % 2 ? Object.assign(document.createElement("mark"), { textContent: piece }) : piece,
      ),
    );
  }
}

function reveal(page: Element, { index, anchor }: Spot, words: string[]) {
  markWords(page, words);
  const blocks = blocksIn(page);
  const found = blocks[index ?? -1];
  found?.classList.add("match");
  (found ?? blocks.find((block) => isHeading(block) && anchorOf(block.textContent) === anchor))?.scrollIntoView({
    block: found ? "center" : "start",
  });
}

export function Help() {
  const { data, error } = useAnswer("window.help", {});
  const [chosen, setChosen] = useState<Spot>({ page: guide });
  const [text, setText] = useState("");
  const [cursor, setCursor] = useState(0);
  const words = wordsOf(text);
  const blocks = useBlocks(words.length > 0 ? data?.pages : undefined);
  const matches = blocks && words.length > 0 ? matchesOf(blocks, words) : undefined;
  const listed = matches?.slice(0, mostMatches) ?? [];
  const place: Spot = listed[cursor] ?? chosen;
  const shown = data?.pages.find((page) => page.name === place.page);
  const search = (typed: string) => {
    setChosen(place);
    setText(typed);
    setCursor(0);
  };
  const turnTo = (page: string, anchor?: string) => {
    setText("");
    setChosen({ page, anchor });
  };
  const step = (event: KeyboardEvent) => {
    const by = { ArrowDown: 1, Enter: 1, ArrowUp: listed.length - 1 }[event.key];
    if (!by || listed.length === 0 || event.isComposing || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    const next = (cursor + by) % listed.length;
    setCursor(next);
    document.getElementById(`match-${next}`)?.scrollIntoView({ block: "nearest" });
  };
  const titleOf = ({ page, heading }: Match) =>
    [...new Set([data?.pages.find(({ name }) => name === page)?.title, heading])].join(" › ");
  return (
    <Dialog kind="help" title={t("Help")} onKeyDown={step}>
      <div class="columns">
        <nav class="subnav" aria-label={t("Help")}>
          <SearchBox id="help-search" label={t("Search")} value={text} onChange={search} />
          {matches && <small data-testid="help-count">{t("{0} {match|matches}", matches.length)}</small>}
          {listed.map((match, index) => (
            <button
              key={`${match.page} ${match.index}`}
              id={`match-${index}`}
              type="button"
              class="nav excerpt"
              aria-current={index === cursor}
              data-testid={`match-${index}`}
              onClick={() => setCursor(index)}
            >
              <span>{titleOf(match)}</span>
              <small>
                {splitAtWords(match.excerpt, words).map((piece, at) =>
                  at % 2 ? <mark key={at}>{piece}</mark> : piece,
                )}
              </small>
            </button>
          ))}
          {!matches &&
            inOrder(data?.pages).map((page) => (
              <button
                key={page.name}
                type="button"
                class="nav"
                aria-current={page === shown}
                data-testid={`help-${page.name}`}
                onClick={() => turnTo(page.name)}
              >
                <span>{page.title}</span>
              </button>
            ))}
        </nav>
        <Scroll
          key={[place.page, place.index, place.anchor, ...words].join(" ")}
          id="help-page"
          label={shown?.title ?? t("Help")}
        >
          {language.value !== "en" && <Note>{t("The manual is in English.")}</Note>}
          {!shown ? (
            <Pending error={error} />
          ) : matches?.length === 0 ? (
            <p class="empty">{t("Nothing matches")}</p>
          ) : (
            <Markdown
              text={shown.markdown}
              onPage={(page, anchor) => turnTo(page || shown.name, anchor)}
              onDrawn={(page) => reveal(page, place, words)}
            />
          )}
        </Scroll>
      </div>
    </Dialog>
  );
}
