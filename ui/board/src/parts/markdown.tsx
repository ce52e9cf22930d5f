import { useLayoutEffect, useRef } from "preact/hooks";
import { call } from "../bridge";
import { attempt } from "../state";

const webLink = /^https?:\/\//i;
const webOrPageLink = /^(https?:\/\/|[\w-]+\.md(#[\w-]*)?$|#[\w-]+$)/i;

interface Props {
  text: string;
  /** Makes links within the manual work too. The name is empty for the same page. */
  onPage?: (name: string, anchor?: string) => void;
  onDrawn?: (element: Element) => void;
}

export function Markdown({ text, onPage, onDrawn }: Props) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    // The parser is in the bundle, but is set up on first use, so that the window opens sooner.
    import("./markdown-parser").then(({ toFragment }) => {
      element.replaceChildren(toFragment(text, onPage ? webOrPageLink : webLink));
      onDrawn?.(element);
    });
    const follow = (event: MouseEvent) => {
      const url = (event.target as Element).closest("a")?.getAttribute("href");
      if (!url) return;
      event.preventDefault();
      if (event.type !== "click") return;
      if (webLink.test(url)) attempt(() => call("window.openLink", { url }));
      else onPage?.(url.replace(/(\.md|#).*/, ""), url.split("#")[1]);
    };
    element.onclick = follow;
    element.onauxclick = follow;
  }, [text]);
  return <div ref={ref} class="markdown" />;
}
